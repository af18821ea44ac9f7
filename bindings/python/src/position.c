/* What goes in and comes out beside one row: the step and the logprobs. */
#include "binding.h"

static bool read_step(struct position *position, PyObject *step, size_t n_logits, size_t n_vocab)
{
    unsigned long long retry;
    if (!PyArg_Parse(step, "(z*z*z*z*K)", &position->mask, &position->ids, &position->bias_ids,
                     &position->biases, &retry))
        return false;
    position->step = (sampling_step){.size = sizeof position->step,
                                     .mask = position->mask.buf,
                                     .n_mask_words = n_words(&position->mask),
                                     .ids = position->ids.buf,
                                     .bias_ids = position->bias_ids.buf,
                                     .biases = position->biases.buf,
                                     .n_biases = n_words(&position->bias_ids),
                                     .retry = retry};
    if (position->ids.buf && n_words(&position->ids) != n_logits)
        PyErr_Format(sampling_error, "there are %zu ids for %zu logits", n_words(&position->ids),
                     n_logits);
    else if (n_vocab > 1 && position->step.n_mask_words == n_vocab)
        PyErr_Format(sampling_error,
                     "the mask has an entry for each of the %zu tokens, but must have a bit for "
                     "each, in %zu words of 32 bits",
                     n_vocab, (n_vocab + 31) / 32);
    else if (position->biases.len != position->bias_ids.len)
        PyErr_SetString(sampling_error, "each biased id needs one bias");
    return !PyErr_Occurred();
}

static bool read_logprobs(struct position *position, PyObject *options, size_t n_vocab)
{
    sampling_logprobs *logprobs = &position->logprobs;
    Py_ssize_t top;
    if (!PyArg_Parse(options, "(niz*p)", &top, &logprobs->mode, &position->named,
                     &logprobs->want_entropy))
        return false;
    logprobs->size = sizeof *logprobs;
    logprobs->top_capacity = Py_MIN((size_t)top, n_vocab);
    logprobs->named_ids = position->named.buf;
    logprobs->n_named = n_words(&position->named);

    size_t n_entries = logprobs->top_capacity + logprobs->n_named;
    logprobs->top_ids = PyMem_New(int32_t, n_entries);
    logprobs->top_logprobs = PyMem_New(float, n_entries);
    if (!logprobs->top_ids || !logprobs->top_logprobs)
        return succeeded(SAMPLING_OUT_OF_MEMORY, NULL);
    logprobs->named_ranks = logprobs->top_ids + logprobs->top_capacity;
    logprobs->named_logprobs = logprobs->top_logprobs + logprobs->top_capacity;
    return true;
}

bool position_read(struct position *position, PyObject *step, PyObject *logprobs, size_t n_logits,
                   size_t n_vocab)
{
    return (step == Py_None || read_step(position, step, n_logits, n_vocab)) &&
           (logprobs == Py_None || read_logprobs(position, logprobs, n_vocab));
}

void position_release(struct position *position)
{
    PyBuffer_Release(&position->mask);
    PyBuffer_Release(&position->ids);
    PyBuffer_Release(&position->bias_ids);
    PyBuffer_Release(&position->biases);
    PyBuffer_Release(&position->named);
    PyMem_Free(position->logprobs.top_ids);
    PyMem_Free(position->logprobs.top_logprobs);
}

/* The values are the logprobs, or the ranks if those are NULL. */
static PyObject *by_token(const int32_t *ids, const float *logprobs, const int32_t *ranks,
                          size_t count)
{
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < count; i++) {
        PyObject *id = PyLong_FromLong(ids[i]);
        PyObject *value = logprobs ? PyFloat_FromDouble(logprobs[i]) : PyLong_FromLong(ranks[i]);
        if (!id || !value || PyDict_SetItem(dict, id, value) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(id);
        Py_XDECREF(value);
    }
    return dict;
}

/* The named tuple libsampling.Logprobs. Its own constructor is written in Python, and slow. */
static PyTypeObject *logprobs_type = &PyTuple_Type;

static PyObject *set_logprobs_type(PyObject *Py_UNUSED(module), PyObject *type)
{
    if (!PyType_Check(type) || !PyType_IsSubtype((PyTypeObject *)type, &PyTuple_Type))
        return none_or_raise(SAMPLING_INVALID_ARGUMENT, "logprobs need a kind of tuple");
    logprobs_type = (PyTypeObject *)Py_NewRef(type);
    Py_RETURN_NONE;
}

PyMethodDef position_functions[] = {
    {"set_logprobs_type", set_logprobs_type, METH_O, NULL},
    {0},
};

PyObject *position_report(const struct position *position, int32_t token)
{
    const sampling_logprobs *got = &position->logprobs;
    if (!got->size)
        return PyLong_FromLong(token);
    PyObject *arguments =
        Py_BuildValue("((idiNNNN))", token, (double)got->logprob, got->rank,
                      by_token(got->top_ids, got->top_logprobs, NULL, got->n_top),
                      by_token(got->named_ids, got->named_logprobs, NULL, got->n_named),
                      by_token(got->named_ids, NULL, got->named_ranks, got->n_named),
                      got->want_entropy ? PyFloat_FromDouble(got->entropy) : Py_NewRef(Py_None));
    PyObject *report = arguments ? PyTuple_Type.tp_new(logprobs_type, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    return report;
}

struct position *positions_create(size_t n_rows, PyObject *steps, PyObject *logprobs)
{
    if ((size_t)PyTuple_GET_SIZE(steps) != n_rows || (size_t)PyTuple_GET_SIZE(logprobs) != n_rows) {
        PyErr_SetString(sampling_error, "each row needs its step and its logprobs");
        return NULL;
    }
    struct position *positions = PyMem_Calloc(n_rows + 1, sizeof *positions);
    if (!positions)
        PyErr_NoMemory();
    return positions;
}

void positions_destroy(struct position *positions, size_t n_rows)
{
    for (size_t i = 0; positions && i < n_rows; i++)
        position_release(&positions[i]);
    PyMem_Free(positions);
}
