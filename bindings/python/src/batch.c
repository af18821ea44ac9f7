/* A batch, drawn without the GIL. Its threads last for one call, so none is lost in a fork. */
#include "binding.h"

#include <stdatomic.h>

/* Rows differ in cost, so each thread comes back for more several times. */
enum {
    SHARES_PER_THREAD = 8
};

struct worker {
    struct batch *batch;
    struct workspace *work;
    PyThread_type_lock running; /* NULL for the calling thread */
};

struct batch {
    PyObject *samplers;
    struct rows rows;
    struct position *positions;
    sampling_sampler **handles;
    sampling_status *statuses;
    PyObject *tokens;
    int32_t *token_ids;
    size_t n_claimed;

    struct worker *workers;
    size_t n_workers, share;
    atomic_size_t next_row;
};

static Sampler *sampler_of_row(const struct batch *batch, size_t row)
{
    return (Sampler *)PyTuple_GET_ITEM(batch->samplers, row);
}

static bool read_batch(struct batch *batch, PyObject *steps, PyObject *logprobs)
{
    size_t n_rows = batch->rows.n_rows;
    if ((size_t)PyTuple_GET_SIZE(batch->samplers) != n_rows) {
        PyErr_Format(sampling_error, "there are %zd samplers for %zu rows",
                     PyTuple_GET_SIZE(batch->samplers), n_rows);
        return false;
    }
    batch->positions = positions_create(n_rows, steps, logprobs);
    if (!batch->positions)
        return false;
    batch->handles = PyMem_New(sampling_sampler *, n_rows);
    batch->statuses = PyMem_New(sampling_status, n_rows);
    batch->tokens = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(n_rows * sizeof(int32_t)));
    if (!batch->handles || !batch->statuses || !batch->tokens)
        return succeeded(SAMPLING_OUT_OF_MEMORY, NULL);
    batch->token_ids = (int32_t *)PyByteArray_AsString(batch->tokens);
    for (size_t i = 0; i < n_rows; i++) {
        Sampler *sampler = sampler_of_row(batch, i);
        if (!Py_IS_TYPE(sampler, &sampler_type))
            return succeeded(SAMPLING_INVALID_ARGUMENT, "each row needs a sampler");
        batch->handles[i] = sampler->handle;
        if (!position_read(&batch->positions[i], PyTuple_GET_ITEM(steps, i),
                           PyTuple_GET_ITEM(logprobs, i), batch->rows.n_logits, sampler->n_vocab))
            return false;
    }
    return true;
}

static bool claim_samplers(struct batch *batch)
{
    for (; batch->n_claimed < batch->rows.n_rows; batch->n_claimed++) {
        Sampler *sampler = sampler_of_row(batch, batch->n_claimed);
        for (size_t earlier = 0; sampler->in_batch && earlier < batch->n_claimed; earlier++) {
            if (sampler_of_row(batch, earlier) == sampler) {
                PyErr_Format(sampling_error, "rows %zu and %zu have the same sampler", earlier,
                             batch->n_claimed);
                return false;
            }
        }
        if (!sampler_is_free(sampler))
            return false;
        sampler->in_batch = true;
    }
    return true;
}

static bool equip_workers(struct batch *batch, size_t n_threads)
{
    size_t n_rows = batch->rows.n_rows, capacity = 1;
    for (size_t i = 0; i < n_rows; i++)
        capacity = Py_MAX(capacity, sampler_of_row(batch, i)->n_vocab);
    n_threads = Py_MAX(Py_MIN(n_threads, n_rows), 1);
    batch->share = Py_MAX(n_threads == 1 ? n_rows : n_rows / n_threads / SHARES_PER_THREAD, 1);
    batch->workers = PyMem_Calloc(n_threads, sizeof *batch->workers);
    if (!batch->workers)
        return succeeded(SAMPLING_OUT_OF_MEMORY, NULL);
    for (; batch->n_workers < n_threads; batch->n_workers++) {
        batch->workers[batch->n_workers] = (struct worker){batch, workspace_take(capacity), NULL};
        if (!batch->workers[batch->n_workers].work)
            return false;
    }
    return true;
}

static void draw_shares(void *argument)
{
    struct worker *worker = argument;
    struct batch *batch = worker->batch;
    const struct rows *rows = &batch->rows;
    for (size_t first; (first = atomic_fetch_add(&batch->next_row, batch->share)) < rows->n_rows;) {
        sampling_rows share = rows_with_positions(rows, batch->positions, first,
                                                  Py_MIN(batch->share, rows->n_rows - first));
        (void)sampling_next_batch(worker->work->handle, batch->handles + first, &share,
                                  batch->token_ids + first, batch->statuses + first);
    }
    if (worker->running)
        PyThread_release_lock(worker->running);
}

/* If the system has no thread to give, the other workers take this one's rows. */
static void start_worker(struct worker *worker)
{
    worker->running = PyThread_allocate_lock();
    if (worker->running && PyThread_acquire_lock(worker->running, NOWAIT_LOCK) &&
        PyThread_start_new_thread(draw_shares, worker) == (unsigned long)-1)
        PyThread_release_lock(worker->running);
}

static void join_worker(struct worker *worker)
{
    if (!worker->running)
        return;
    PyThread_acquire_lock(worker->running, WAIT_LOCK);
    PyThread_release_lock(worker->running);
    PyThread_free_lock(worker->running);
}

static void run_batch(struct batch *batch)
{
    for (size_t i = 1; i < batch->n_workers; i++)
        start_worker(&batch->workers[i]);
    PyThreadState *state = PyEval_SaveThread();
    draw_shares(&batch->workers[0]);
    for (size_t i = 1; i < batch->n_workers; i++)
        join_worker(&batch->workers[i]);
    PyEval_RestoreThread(state);
}

/* The tokens, the errors by row, and the logprobs by row. */
static PyObject *report_batch(const struct batch *batch)
{
    PyObject *errors = PyDict_New(), *logprobs = PyDict_New();
    bool is_whole = errors && logprobs;
    for (size_t i = 0; is_whole && i < batch->rows.n_rows; i++) {
        bool failed = batch->statuses[i] != SAMPLING_OK;
        if (!failed && !batch->positions[i].logprobs.size)
            continue;
        PyObject *item =
            failed ? make_error(batch->statuses[i], sampling_sampler_error(batch->handles[i]))
                   : position_report(&batch->positions[i], batch->token_ids[i]);
        PyObject *row = item ? PyLong_FromSize_t(i) : NULL;
        is_whole = row && PyDict_SetItem(failed ? errors : logprobs, row, item) == 0;
        Py_XDECREF(item);
        Py_XDECREF(row);
    }
    PyObject *report = is_whole ? PyTuple_Pack(3, batch->tokens, errors, logprobs) : NULL;
    Py_XDECREF(errors);
    Py_XDECREF(logprobs);
    return report;
}

static void release_batch(struct batch *batch)
{
    for (size_t i = 0; i < batch->n_claimed; i++)
        sampler_of_row(batch, i)->in_batch = false;
    while (batch->n_workers)
        workspace_return(batch->workers[--batch->n_workers].work);
    PyMem_Free(batch->workers);
    PyMem_Free(batch->handles);
    PyMem_Free(batch->statuses);
    Py_XDECREF(batch->tokens);
    positions_destroy(batch->positions, batch->rows.n_rows);
    PyBuffer_Release(&batch->rows.view);
}

static PyObject *next_batch(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct batch batch = {0};
    PyObject *steps, *logprobs, *report = NULL;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(args, "O!O&O!O!n", &PyTuple_Type, &batch.samplers, read_rows, &batch.rows,
                          &PyTuple_Type, &steps, &PyTuple_Type, &logprobs, &n_threads))
        return NULL;
    if (read_batch(&batch, steps, logprobs) && claim_samplers(&batch) &&
        equip_workers(&batch, (size_t)n_threads)) {
        run_batch(&batch);
        report = report_batch(&batch);
    }
    release_batch(&batch);
    return report;
}

PyMethodDef batch_functions[] = {
    {"next_batch", next_batch, METH_VARARGS, NULL},
    {0},
};
