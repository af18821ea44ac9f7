/* The stop matcher. */
#include "binding.h"

PyObject *stop_wrap(sampling_stop *handle)
{
    Stop *stop = PyObject_New(Stop, &stop_type);
    if (stop)
        stop->handle = handle;
    else
        sampling_stop_destroy(handle);
    return (PyObject *)stop;
}

static sampling_stop *matcher_of(PyObject *self)
{
    return ((Stop *)self)->handle;
}

static bool stop_succeeded(PyObject *self, sampling_status status)
{
    return succeeded(status, sampling_stop_error(matcher_of(self)));
}

static PyObject *stop_outcome(PyObject *self, sampling_status status)
{
    return none_or_raise(status, sampling_stop_error(matcher_of(self)));
}

static PyObject *stop_create(PyObject *Py_UNUSED(type), PyObject *args)
{
    PyObject *given, *self = NULL;
    struct texts strings = {0};
    sampling_stop *created;
    if (PyArg_ParseTuple(args, "O!", &PyTuple_Type, &given) && texts_read(&strings, given) &&
        succeeded(sampling_stop_create(&created), NULL))
        self = stop_wrap(created);
    if (self && !stop_succeeded(self, sampling_stop_set_strings(created, strings.starts,
                                                                strings.sizes, strings.count)))
        Py_CLEAR(self);
    texts_free(&strings);
    return self;
}

static void stop_destroy(PyObject *self)
{
    sampling_stop_destroy(matcher_of(self));
    PyObject_Free(self);
}

static PyObject *stop_clone(PyObject *self, PyObject *Py_UNUSED(args))
{
    sampling_stop *made;
    return succeeded(sampling_stop_clone(matcher_of(self), &made), NULL) ? stop_wrap(made) : NULL;
}

static PyObject *stop_save(PyObject *self, PyObject *Py_UNUSED(args))
{
    size_t size;
    (void)sampling_stop_save(matcher_of(self), NULL, 0, &size);
    PyObject *saved = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (saved &&
        !succeeded(sampling_stop_save(matcher_of(self), PyBytes_AS_STRING(saved), size, &size),
                   NULL))
        Py_CLEAR(saved);
    return saved;
}

static PyObject *stop_load(PyObject *Py_UNUSED(type), PyObject *args)
{
    const char *saved;
    Py_ssize_t size;
    sampling_stop *loaded;
    if (!PyArg_ParseTuple(args, "y#", &saved, &size) ||
        !succeeded(sampling_stop_load(saved, (size_t)size, &loaded), NULL))
        return NULL;
    return stop_wrap(loaded);
}

static PyObject *stop_string(PyObject *self, PyObject *args)
{
    Py_ssize_t index;
    if (!PyArg_ParseTuple(args, "n", &index))
        return NULL;
    size_t size;
    const char *string = sampling_stop_string(matcher_of(self), (size_t)index, &size);
    return string ? PyBytes_FromStringAndSize(string, (Py_ssize_t)size) : Py_NewRef(Py_None);
}

static PyObject *stop_set(PyObject *self, PyObject *args)
{
    int field;
    long long value;
    if (!PyArg_ParseTuple(args, "iL", &field, &value))
        return NULL;
    return stop_outcome(self,
                        sampling_stop_set(matcher_of(self), (sampling_stop_field)field, value));
}

static PyObject *stop_get(PyObject *self, PyObject *args)
{
    int field;
    int64_t value;
    if (!PyArg_ParseTuple(args, "i", &field) ||
        !succeeded(sampling_stop_get(matcher_of(self), (sampling_stop_field)field, &value), NULL))
        return NULL;
    return PyLong_FromLongLong(value);
}

static PyObject *stop_feed(PyObject *self, PyObject *args)
{
    const char *piece, *text;
    Py_ssize_t piece_size;
    size_t size;
    if (!PyArg_ParseTuple(args, "y#", &piece, &piece_size) ||
        !stop_succeeded(
            self, sampling_stop_feed(matcher_of(self), piece, (size_t)piece_size, &text, &size)))
        return NULL;
    return PyBytes_FromStringAndSize(text, (Py_ssize_t)size);
}

static PyObject *stop_flush(PyObject *self, PyObject *Py_UNUSED(args))
{
    const char *text;
    size_t size;
    if (!stop_succeeded(self, sampling_stop_flush(matcher_of(self), &text, &size)))
        return NULL;
    return PyBytes_FromStringAndSize(text, (Py_ssize_t)size);
}

static PyObject *stop_rollback(PyObject *self, PyObject *args)
{
    Py_ssize_t n_tokens;
    if (!PyArg_ParseTuple(args, "n", &n_tokens))
        return NULL;
    return stop_outcome(self, sampling_stop_rollback(matcher_of(self), (size_t)n_tokens));
}

static PyObject *stop_reset(PyObject *self, PyObject *Py_UNUSED(args))
{
    return stop_outcome(self, sampling_stop_reset(matcher_of(self)));
}

static PyMethodDef stop_methods[] = {
    {"create", stop_create, METH_VARARGS | METH_STATIC, NULL},
    {"load", stop_load, METH_VARARGS | METH_STATIC, NULL},
    {"clone", stop_clone, METH_NOARGS, NULL},
    {"save", stop_save, METH_NOARGS, NULL},
    {"string", stop_string, METH_VARARGS, NULL},
    {"set", stop_set, METH_VARARGS, NULL},
    {"get", stop_get, METH_VARARGS, NULL},
    {"feed", stop_feed, METH_VARARGS, NULL},
    {"flush", stop_flush, METH_NOARGS, NULL},
    {"rollback", stop_rollback, METH_VARARGS, NULL},
    {"reset", stop_reset, METH_NOARGS, NULL},
    {0},
};

PyTypeObject stop_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "libsampling._core.Stop",
    .tp_basicsize = sizeof(Stop),
    .tp_dealloc = stop_destroy,
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_methods = stop_methods,
};
