/* libsampling._core: the C API over flat buffers. The Python modules convert what users pass.
 *
 * Every call but a batch holds the GIL, because getting it back from another thread takes longer
 * than a draw. So calls are atomic, provided that no Python code runs between the check of a handle
 * and the last use of what it lends. Reading arguments may run some, and so may making a list,
 * tuple or dict, which can start the collector. Making bytes runs none. */
#ifndef SAMPLING_PYTHON_BINDING_H
#define SAMPLING_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <sampling/sampling.h>
#include <stdbool.h>

/* ---- module.c ---- */

extern PyObject *sampling_error;

/* `message` is a handle's, or NULL for the status's own sentence. */
PyObject *make_error(sampling_status status, const char *message);

/* True for SAMPLING_OK; otherwise it raises. */
bool succeeded(sampling_status status, const char *message);
PyObject *none_or_raise(sampling_status status, const char *message);

/* ---- workspaces.c ---- */

struct workspace {
    sampling_workspace *handle;
    size_t capacity;
    struct workspace *next;
};

/* Both need the GIL. NULL means that an exception is set. */
struct workspace *workspace_take(size_t capacity);
void workspace_return(struct workspace *work);

extern PyMethodDef workspace_functions[];

/* ---- buffers.c ---- */

/* One row, or several. The buffer format "H" stands for bfloat16. */
struct rows {
    Py_buffer view;
    sampling_dtype dtype;
    size_t n_logits, n_rows, row_stride;
};

#define ROW_ARGUMENTS(rows) (rows).view.buf, (rows).dtype, (rows).n_logits

/* An "O&" converter. The caller releases `view`. */
int read_rows(PyObject *object, void *address);

/* Ids, mask words, lengths and biases are all four bytes wide. */
static inline size_t n_words(const Py_buffer *buffer)
{
    return (size_t)buffer->len / 4;
}

/* The ids and values that a call writes. */
struct ranked {
    PyObject *id_bytes, *value_bytes;
    int32_t *ids;
    float *values;
    size_t capacity, count;
};

bool ranked_create(struct ranked *ranked, size_t capacity);

/* Two bytearrays cut to `count`, or NULL if not `filled`. Either way `ranked` is used up. */
PyObject *ranked_finish(struct ranked *ranked, bool filled);

/* Borrowed from a tuple of bytes. */
struct texts {
    const char **starts;
    size_t *sizes;
    size_t count;
};

/* Free them even after a failure. */
bool texts_read(struct texts *texts, PyObject *tuple);
void texts_free(struct texts *texts);

/* ---- pack.c ---- */

extern PyMethodDef pack_functions[];

/* ---- position.c ---- */

/* What goes with one row. A step or logprobs of size 0 was not given. */
struct position {
    sampling_step step;
    sampling_logprobs logprobs;
    Py_buffer mask, ids, bias_ids, biases, named;
};

/* `position` starts zeroed, and is released even after a failure. */
bool position_read(struct position *position, PyObject *step, PyObject *logprobs, size_t n_logits,
                   size_t n_vocab);
void position_release(struct position *position);

/* A libsampling.Logprobs, or the bare token if none were asked for. */
PyObject *position_report(const struct position *position, int32_t token);

extern PyMethodDef position_functions[];

/* A zeroed position for each row, if both tuples have as many entries. */
struct position *positions_create(size_t n_rows, PyObject *steps, PyObject *logprobs);
void positions_destroy(struct position *positions, size_t n_rows);

/* `count` rows from `first` on, with their positions. */
static inline sampling_rows rows_with_positions(const struct rows *rows, struct position *positions,
                                                size_t first, size_t count)
{
    return (sampling_rows){
        .size = sizeof(sampling_rows),
        .logits = (const char *)rows->view.buf + first * rows->row_stride,
        .dtype = rows->dtype,
        .repeat_row = rows->row_stride == 0,
        .n_logits = rows->n_logits,
        .n_rows = count,
        .row_stride = rows->row_stride,
        .steps = &positions[first].step,
        .step_stride = sizeof *positions,
        .logprobs = &positions[first].logprobs,
        .logprobs_stride = sizeof *positions,
    };
}

/* ---- sampler.c, draw.c and batch.c ---- */

typedef struct {
    PyObject ob_base;
    sampling_sampler *handle;
    size_t n_vocab;
    bool in_batch;
} Sampler;

extern PyTypeObject sampler_type;

/* Takes over the handle. */
PyObject *sampler_wrap(sampling_sampler *handle);

/* Raises while a batch is using the sampler without the GIL. */
bool sampler_is_free(const Sampler *sampler);
bool sampler_succeeded(const Sampler *sampler, sampling_status status);

PyObject *sampler_draw(PyObject *self, PyObject *args);
PyObject *sampler_score(PyObject *self, PyObject *args);
PyObject *sampler_distribution(PyObject *self, PyObject *args);
PyObject *sampler_candidates(PyObject *self, PyObject *args);
PyObject *sampler_explain(PyObject *self, PyObject *args);
PyObject *sampler_verify(PyObject *self, PyObject *args);

extern PyMethodDef batch_functions[];

/* ---- kernels.c, stop.c and request.c ---- */

extern PyMethodDef kernel_functions[];

typedef struct {
    PyObject ob_base;
    sampling_stop *handle;
} Stop;

extern PyTypeObject stop_type, request_type;

/* Takes over the handle. */
PyObject *stop_wrap(sampling_stop *handle);

#endif
