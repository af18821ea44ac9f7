/* The calls that take one sampler and logits. */
#include "binding.h"

struct call {
    Sampler *sampler;
    struct rows row;
    struct position position;
    struct workspace *work;
    const sampling_step *step;
    sampling_logprobs *logprobs;
    struct ranked out; /* for the calls that write ids and values */
};

#define CALL_ARGUMENTS(call)                                                                       \
    (call).work->handle, (call).sampler->handle, ROW_ARGUMENTS((call).row), (call).step

/* `call` starts zeroed, and is ended even after a failure. */
static bool call_begin(struct call *call, PyObject *self, PyObject *step, PyObject *logprobs)
{
    call->sampler = (Sampler *)self;
    size_t n_vocab = call->sampler->n_vocab;
    if (call->row.n_rows != 1)
        return succeeded(SAMPLING_INVALID_ARGUMENT, "logits must be one row");
    if (!position_read(&call->position, step, logprobs, call->row.n_logits, n_vocab) ||
        !sampler_is_free(call->sampler))
        return false;
    call->step = step == Py_None ? NULL : &call->position.step;
    call->logprobs = logprobs == Py_None ? NULL : &call->position.logprobs;
    call->work = workspace_take(n_vocab);
    return call->work;
}

static bool call_begin_ranked(struct call *call, PyObject *self, PyObject *step, size_t most)
{
    return call_begin(call, self, step, Py_None) &&
           ranked_create(&call->out, Py_MIN(most, call->sampler->n_vocab));
}

static PyObject *call_end(struct call *call, PyObject *result)
{
    workspace_return(call->work);
    position_release(&call->position);
    PyBuffer_Release(&call->row.view);
    return result;
}

PyObject *sampler_draw(PyObject *self, PyObject *args)
{
    struct call call = {0};
    PyObject *step, *logprobs;
    int accepts;
    if (!PyArg_ParseTuple(args, "O&OOp", read_rows, &call.row, &step, &logprobs, &accepts))
        return NULL;
    int32_t token;
    bool drawn = call_begin(&call, self, step, logprobs) &&
                 sampler_succeeded(call.sampler, (accepts ? sampling_next_with : sampling_draw)(
                                                     CALL_ARGUMENTS(call), call.logprobs, &token));
    return call_end(&call, drawn ? position_report(&call.position, token) : NULL);
}

PyObject *sampler_score(PyObject *self, PyObject *args)
{
    struct call call = {0};
    PyObject *step, *logprobs;
    int token;
    if (!PyArg_ParseTuple(args, "O&OOi", read_rows, &call.row, &step, &logprobs, &token))
        return NULL;
    bool scored =
        call_begin(&call, self, step, logprobs) &&
        sampler_succeeded(call.sampler, sampling_score(CALL_ARGUMENTS(call), call.logprobs, token));
    return call_end(&call, scored ? position_report(&call.position, token) : NULL);
}

PyObject *sampler_distribution(PyObject *self, PyObject *args)
{
    struct call call = {0};
    PyObject *step;
    if (!PyArg_ParseTuple(args, "O&O", read_rows, &call.row, &step))
        return NULL;
    struct ranked *out = &call.out;
    bool filled = call_begin_ranked(&call, self, step, call.row.n_logits) &&
                  sampler_succeeded(call.sampler,
                                    sampling_distribution(CALL_ARGUMENTS(call), out->ids,
                                                          out->values, out->capacity, &out->count));
    return call_end(&call, ranked_finish(out, filled));
}

PyObject *sampler_candidates(PyObject *self, PyObject *args)
{
    struct call call = {0};
    PyObject *step;
    Py_ssize_t k;
    if (!PyArg_ParseTuple(args, "O&On", read_rows, &call.row, &step, &k))
        return NULL;
    struct ranked *out = &call.out;
    bool filled =
        call_begin_ranked(&call, self, step, (size_t)k) &&
        sampler_succeeded(call.sampler, sampling_candidates(CALL_ARGUMENTS(call), out->capacity,
                                                            out->ids, out->values, &out->count));
    return call_end(&call, ranked_finish(out, filled));
}

PyObject *sampler_explain(PyObject *self, PyObject *args)
{
    struct call call = {0};
    PyObject *step;
    if (!PyArg_ParseTuple(args, "O&O", read_rows, &call.row, &step))
        return NULL;
    struct ranked *out = &call.out;
    double temperature = 0;
    bool filled =
        call_begin_ranked(&call, self, step, SIZE_MAX) &&
        sampler_succeeded(call.sampler, sampling_explain(CALL_ARGUMENTS(call), out->values,
                                                         out->ids, out->capacity, &temperature));
    out->count = out->capacity;
    PyObject *pair = ranked_finish(out, filled);
    return call_end(&call, pair ? Py_BuildValue("Nd", pair, temperature) : NULL);
}

struct verification {
    struct rows rows;
    Py_buffer draft, probs, prob_ids;
    struct position *positions;
    int32_t *tokens;
    size_t n_tokens;
};

static bool verify_rows(Sampler *sampler, struct verification *job, PyObject *steps,
                        PyObject *logprobs)
{
    const struct rows *rows = &job->rows;
    if (job->prob_ids.buf && job->prob_ids.len != job->probs.len)
        return succeeded(SAMPLING_INVALID_ARGUMENT, "each draft probability needs one id");
    sampling_draft draft = {sizeof draft, job->draft.buf, n_words(&job->draft), NULL, NULL, 0};
    if (draft.n_tokens) {
        draft.probs = job->probs.buf;
        draft.prob_ids = job->prob_ids.buf;
        draft.n_probs = n_words(&job->probs) / draft.n_tokens;
    }

    job->positions = positions_create(rows->n_rows, steps, logprobs);
    if (!job->positions)
        return false;
    for (size_t i = 0; i < rows->n_rows; i++)
        if (!position_read(&job->positions[i], PyTuple_GET_ITEM(steps, i),
                           PyTuple_GET_ITEM(logprobs, i), rows->n_logits, sampler->n_vocab))
            return false;
    job->tokens = PyMem_New(int32_t, rows->n_rows);
    if (!job->tokens)
        return succeeded(SAMPLING_OUT_OF_MEMORY, NULL);

    struct workspace *work = sampler_is_free(sampler) ? workspace_take(sampler->n_vocab) : NULL;
    if (!work)
        return false;
    sampling_rows all = rows_with_positions(rows, job->positions, 0, rows->n_rows);
    sampling_status status = sampling_verify(work->handle, sampler->handle, &all, &draft,
                                             job->tokens, rows->n_rows, &job->n_tokens);
    workspace_return(work);
    return sampler_succeeded(sampler, status);
}

PyObject *sampler_verify(PyObject *self, PyObject *args)
{
    struct verification job = {0};
    PyObject *steps, *logprobs;
    if (!PyArg_ParseTuple(args, "O&O!O!y*z*z*", read_rows, &job.rows, &PyTuple_Type, &steps,
                          &PyTuple_Type, &logprobs, &job.draft, &job.probs, &job.prob_ids))
        return NULL;
    bool verified = verify_rows((Sampler *)self, &job, steps, logprobs);
    PyObject *accepted = verified ? PyList_New((Py_ssize_t)job.n_tokens) : NULL;
    for (size_t i = 0; accepted && i < job.n_tokens; i++) {
        PyObject *item = position_report(&job.positions[i], job.tokens[i]);
        PyList_SET_ITEM(accepted, i, item);
        if (!item)
            Py_CLEAR(accepted);
    }
    PyMem_Free(job.tokens);
    positions_destroy(job.positions, job.rows.n_rows);
    PyBuffer_Release(&job.rows.view);
    PyBuffer_Release(&job.draft);
    PyBuffer_Release(&job.probs);
    PyBuffer_Release(&job.prob_ids);
    return accepted;
}
