/* A sampler's life, settings and history. */
#include "binding.h"

PyObject *sampler_wrap(sampling_sampler *handle)
{
    Sampler *sampler = PyObject_New(Sampler, &sampler_type);
    if (!sampler) {
        sampling_sampler_destroy(handle);
        return NULL;
    }
    sampler->handle = handle;
    sampler->n_vocab = sampling_sampler_n_vocab(handle);
    sampler->in_batch = false;
    return (PyObject *)sampler;
}

bool sampler_is_free(const Sampler *sampler)
{
    if (sampler->in_batch)
        PyErr_SetString(sampling_error, "the sampler is in use by a batch on another thread");
    return !sampler->in_batch;
}

bool sampler_succeeded(const Sampler *sampler, sampling_status status)
{
    return succeeded(status, sampling_sampler_error(sampler->handle));
}

static sampling_sampler *handle_of(PyObject *self)
{
    return ((Sampler *)self)->handle;
}

static bool is_free(PyObject *self)
{
    return sampler_is_free((Sampler *)self);
}

static PyObject *outcome(PyObject *self, sampling_status status)
{
    return none_or_raise(status, sampling_sampler_error(handle_of(self)));
}

static PyObject *create(PyObject *Py_UNUSED(type), PyObject *args)
{
    Py_ssize_t n_vocab;
    sampling_sampler *created;
    if (!PyArg_ParseTuple(args, "n", &n_vocab) ||
        !succeeded(sampling_sampler_create((size_t)n_vocab, &created), NULL))
        return NULL;
    return sampler_wrap(created);
}

static void destroy(PyObject *self)
{
    sampling_sampler_destroy(handle_of(self));
    PyObject_Free(self);
}

static PyObject *make_clone(PyObject *self, PyObject *Py_UNUSED(args))
{
    sampling_sampler *made;
    if (!is_free(self) || !succeeded(sampling_sampler_clone(handle_of(self), &made), NULL))
        return NULL;
    return sampler_wrap(made);
}

static PyObject *make_fork(PyObject *self, PyObject *args)
{
    unsigned long long branch;
    sampling_sampler *made;
    if (!PyArg_ParseTuple(args, "K", &branch) || !is_free(self) ||
        !succeeded(sampling_sampler_fork(handle_of(self), branch, &made), NULL))
        return NULL;
    return sampler_wrap(made);
}

static PyObject *save(PyObject *self, PyObject *Py_UNUSED(args))
{
    if (!is_free(self))
        return NULL;
    size_t size;
    (void)sampling_sampler_save(handle_of(self), NULL, 0, &size);
    PyObject *saved = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (saved &&
        !succeeded(sampling_sampler_save(handle_of(self), PyBytes_AS_STRING(saved), size, &size),
                   NULL))
        Py_CLEAR(saved);
    return saved;
}

static PyObject *load(PyObject *Py_UNUSED(type), PyObject *args)
{
    const char *saved;
    Py_ssize_t size;
    sampling_sampler *loaded;
    if (!PyArg_ParseTuple(args, "y#", &saved, &size) ||
        !succeeded(sampling_sampler_load(saved, (size_t)size, &loaded), NULL))
        return NULL;
    return sampler_wrap(loaded);
}

static PyObject *n_vocab(PyObject *self, PyObject *Py_UNUSED(args))
{
    return PyLong_FromSize_t(((Sampler *)self)->n_vocab);
}

static PyObject *set_number(PyObject *self, PyObject *args)
{
    int setting;
    double value;
    if (!PyArg_ParseTuple(args, "id", &setting, &value) || !is_free(self))
        return NULL;
    return outcome(self, sampling_set(handle_of(self), (sampling_setting)setting, value));
}

static PyObject *get_number(PyObject *self, PyObject *args)
{
    int setting;
    double value;
    if (!PyArg_ParseTuple(args, "i", &setting) || !is_free(self) ||
        !succeeded(sampling_get(handle_of(self), (sampling_setting)setting, &value), NULL))
        return NULL;
    return PyFloat_FromDouble(value);
}

static PyObject *set_uint64(PyObject *self, PyObject *args)
{
    int setting;
    unsigned long long value;
    if (!PyArg_ParseTuple(args, "iK", &setting, &value) || !is_free(self))
        return NULL;
    return outcome(self, setting == SAMPLING_SEED ? sampling_set_seed(handle_of(self), value)
                                                  : sampling_set_stream(handle_of(self), value));
}

static PyObject *get_uint64(PyObject *self, PyObject *args)
{
    int setting;
    if (!PyArg_ParseTuple(args, "i", &setting) || !is_free(self))
        return NULL;
    return PyLong_FromUnsignedLongLong(setting == SAMPLING_SEED
                                           ? sampling_get_seed(handle_of(self))
                                           : sampling_get_stream(handle_of(self)));
}

static PyObject *store_list(PyObject *self, sampling_setting setting, const Py_buffer *ids,
                            const Py_buffer *lengths, const Py_buffer *biases)
{
    sampling_sampler *sampler = handle_of(self);
    size_t n_ids = n_words(ids), n_entries = lengths->buf ? n_words(lengths) : n_ids;
    if (biases->buf && n_words(biases) != n_entries)
        return none_or_raise(SAMPLING_INVALID_ARGUMENT, "each entry needs one bias");
    if (lengths->buf)
        return outcome(self, sampling_set_sequences(sampler, setting, ids->buf, n_ids, lengths->buf,
                                                    biases->buf, n_entries));
    if (setting == SAMPLING_LOGIT_BIAS)
        return outcome(self, sampling_set_logit_bias(sampler, ids->buf, biases->buf, n_ids));
    if (setting == SAMPLING_ORDER)
        return outcome(self, sampling_set_order(sampler, ids->buf, n_ids));
    return outcome(self, sampling_set_tokens(sampler, setting, ids->buf, n_ids));
}

static PyObject *set_list(PyObject *self, PyObject *args)
{
    int setting;
    Py_buffer ids, lengths, biases;
    if (!PyArg_ParseTuple(args, "iy*z*z*", &setting, &ids, &lengths, &biases))
        return NULL;
    PyObject *result =
        is_free(self) ? store_list(self, (sampling_setting)setting, &ids, &lengths, &biases) : NULL;
    PyBuffer_Release(&ids);
    PyBuffer_Release(&lengths);
    PyBuffer_Release(&biases);
    return result;
}

static PyObject *copy_words(const void *words, size_t count)
{
    return PyByteArray_FromStringAndSize(words, words ? (Py_ssize_t)count * 4 : 0);
}

static PyObject *get_list(PyObject *self, PyObject *args)
{
    int setting;
    sampling_list list = {.size = sizeof list};
    if (!PyArg_ParseTuple(args, "i", &setting) || !is_free(self) ||
        !succeeded(sampling_get_list(handle_of(self), (sampling_setting)setting, &list), NULL))
        return NULL;
    return Py_BuildValue("NNN", copy_words(list.ids, list.n_ids),
                         copy_words(list.lengths, list.n_entries),
                         copy_words(list.biases, list.n_entries));
}

static PyObject *set_dry_breakers(PyObject *self, PyObject *args)
{
    PyObject *given_pieces, *given_breakers, *result = NULL;
    struct texts pieces = {0}, breakers = {0};
    if (PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &given_pieces, &PyTuple_Type,
                         &given_breakers) &&
        texts_read(&pieces, given_pieces) && texts_read(&breakers, given_breakers) && is_free(self))
        result = outcome(self, sampling_set_dry_breakers_from_text(
                                   handle_of(self), pieces.starts, pieces.sizes, pieces.count,
                                   breakers.starts, breakers.sizes, breakers.count));
    texts_free(&pieces);
    texts_free(&breakers);
    return result;
}

static PyObject *lock(PyObject *self, PyObject *args)
{
    int setting;
    if (!PyArg_ParseTuple(args, "i", &setting) || !is_free(self))
        return NULL;
    return outcome(self, sampling_lock(handle_of(self), (sampling_setting)setting));
}

static PyObject *prompt(PyObject *self, PyObject *args)
{
    Py_buffer tokens;
    if (!PyArg_ParseTuple(args, "y*", &tokens))
        return NULL;
    PyObject *result = NULL;
    if (is_free(self))
        result = outcome(self, sampling_prompt(handle_of(self), tokens.buf, n_words(&tokens)));
    PyBuffer_Release(&tokens);
    return result;
}

static PyObject *accept_token(PyObject *self, PyObject *args)
{
    int token;
    if (!PyArg_ParseTuple(args, "i", &token) || !is_free(self))
        return NULL;
    return outcome(self, sampling_accept(handle_of(self), token));
}

static PyObject *rollback(PyObject *self, PyObject *args)
{
    Py_ssize_t n_tokens;
    if (!PyArg_ParseTuple(args, "n", &n_tokens) || !is_free(self))
        return NULL;
    return outcome(self, sampling_rollback(handle_of(self), (size_t)n_tokens));
}

static PyObject *reset(PyObject *self, PyObject *Py_UNUSED(args))
{
    return is_free(self) ? outcome(self, sampling_reset(handle_of(self))) : NULL;
}

static PyObject *history(PyObject *self, PyObject *Py_UNUSED(args))
{
    if (!is_free(self))
        return NULL;
    size_t n_prompt, n_output;
    const int32_t *tokens = sampling_history(handle_of(self), &n_prompt, &n_output);
    return Py_BuildValue("Nn", copy_words(tokens, n_prompt + n_output), (Py_ssize_t)n_prompt);
}

static PyObject *history_lengths(PyObject *self, PyObject *Py_UNUSED(args))
{
    if (!is_free(self))
        return NULL;
    size_t n_prompt, n_output;
    sampling_history(handle_of(self), &n_prompt, &n_output);
    return Py_BuildValue("nn", (Py_ssize_t)n_prompt, (Py_ssize_t)n_output);
}

static PyObject *is_thinking(PyObject *self, PyObject *Py_UNUSED(args))
{
    return is_free(self) ? PyBool_FromLong(sampling_is_thinking(handle_of(self))) : NULL;
}

static PyObject *finish_reason(PyObject *self, PyObject *args)
{
    Stop *stop = NULL;
    if (!PyArg_ParseTuple(args, "|O!", &stop_type, &stop) || !is_free(self))
        return NULL;
    sampling_finish finish = sampling_finish_reason(handle_of(self), stop ? stop->handle : NULL);
    if (finish == SAMPLING_FINISH_NONE)
        Py_RETURN_NONE;
    return PyUnicode_FromString(sampling_finish_name(finish));
}

static PyMethodDef methods[] = {
    {"create", create, METH_VARARGS | METH_STATIC, NULL},
    {"load", load, METH_VARARGS | METH_STATIC, NULL},
    {"clone", make_clone, METH_NOARGS, NULL},
    {"fork", make_fork, METH_VARARGS, NULL},
    {"save", save, METH_NOARGS, NULL},
    {"n_vocab", n_vocab, METH_NOARGS, NULL},
    {"set_number", set_number, METH_VARARGS, NULL},
    {"get_number", get_number, METH_VARARGS, NULL},
    {"set_uint64", set_uint64, METH_VARARGS, NULL},
    {"get_uint64", get_uint64, METH_VARARGS, NULL},
    {"set_list", set_list, METH_VARARGS, NULL},
    {"get_list", get_list, METH_VARARGS, NULL},
    {"set_dry_breakers", set_dry_breakers, METH_VARARGS, NULL},
    {"lock", lock, METH_VARARGS, NULL},
    {"prompt", prompt, METH_VARARGS, NULL},
    {"accept", accept_token, METH_VARARGS, NULL},
    {"rollback", rollback, METH_VARARGS, NULL},
    {"reset", reset, METH_NOARGS, NULL},
    {"history", history, METH_NOARGS, NULL},
    {"history_lengths", history_lengths, METH_NOARGS, NULL},
    {"is_thinking", is_thinking, METH_NOARGS, NULL},
    {"finish_reason", finish_reason, METH_VARARGS, NULL},
    {"draw", sampler_draw, METH_VARARGS, NULL},
    {"score", sampler_score, METH_VARARGS, NULL},
    {"distribution", sampler_distribution, METH_VARARGS, NULL},
    {"candidates", sampler_candidates, METH_VARARGS, NULL},
    {"explain", sampler_explain, METH_VARARGS, NULL},
    {"verify", sampler_verify, METH_VARARGS, NULL},
    {0},
};

/* With no tp_new and no subclasses, there is never an object without a handle. */
PyTypeObject sampler_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "libsampling._core.Sampler",
    .tp_basicsize = sizeof(Sampler),
    .tp_dealloc = destroy,
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_methods = methods,
};
