/* The request reader. _requests.py walks the body. */
#include "binding.h"

typedef struct {
    PyObject ob_base;
    sampling_request *handle;
} Request;

static PyObject *request_create(PyObject *Py_UNUSED(type), PyObject *args)
{
    Sampler *base;
    Stop *base_stop;
    sampling_request *created;
    if (!PyArg_ParseTuple(args, "O!O!", &sampler_type, &base, &stop_type, &base_stop) ||
        !sampler_is_free(base) ||
        !succeeded(sampling_request_create(base->handle, base_stop->handle, &created), NULL))
        return NULL;
    Request *self = PyObject_New(Request, &request_type);
    if (self)
        self->handle = created;
    else
        sampling_request_destroy(created);
    return (PyObject *)self;
}

static void request_destroy(PyObject *self)
{
    sampling_request_destroy(((Request *)self)->handle);
    PyObject_Free(self);
}

/* An integer comes as the pair (negative, magnitude). The types list and dict open one. */
static sampling_status send_event(sampling_request *request, const char *name, PyObject *value)
{
    int negative;
    unsigned long long magnitude;
    if (value == Py_None)
        return sampling_request_set_null(request, name);
    if (value == (PyObject *)&PyList_Type)
        return sampling_request_open_list(request, name);
    if (value == (PyObject *)&PyDict_Type)
        return sampling_request_open_object(request, name);
    if (PyBool_Check(value))
        return sampling_request_set_flag(request, name, value == Py_True);
    if (PyFloat_Check(value))
        return sampling_request_set_number(request, name, PyFloat_AS_DOUBLE(value));
    if (PyBytes_Check(value))
        return sampling_request_set_text(request, name, PyBytes_AS_STRING(value),
                                         (size_t)PyBytes_GET_SIZE(value));
    if (PyArg_Parse(value, "(pK)", &negative, &magnitude))
        return sampling_request_set_integer(request, name, negative, magnitude);
    return SAMPLING_INVALID_ARGUMENT;
}

/* False if the field is the host's. */
static PyObject *request_send(PyObject *self, PyObject *args)
{
    sampling_request *request = ((Request *)self)->handle;
    const char *name;
    Py_ssize_t name_size;
    PyObject *value;
    if (!PyArg_ParseTuple(args, "z#O", &name, &name_size, &value))
        return NULL;
    sampling_status status = send_event(request, name, value);
    if (status == SAMPLING_UNKNOWN_NAME)
        Py_RETURN_FALSE;
    if (PyErr_Occurred() || !succeeded(status, sampling_request_error(request)))
        return NULL;
    Py_RETURN_TRUE;
}

static PyObject *request_close(PyObject *self, PyObject *Py_UNUSED(args))
{
    sampling_request *request = ((Request *)self)->handle;
    sampling_status status = sampling_request_close(request);
    return none_or_raise(status, sampling_request_error(request));
}

static PyObject *request_finish(PyObject *self, PyObject *Py_UNUSED(args))
{
    sampling_request *request = ((Request *)self)->handle;
    sampling_request_result result = {.size = sizeof result};
    sampling_status status = sampling_request_finish(request, &result);
    if (!succeeded(status, sampling_request_error(request)))
        return NULL;
    return Py_BuildValue("NNii", sampler_wrap(result.sampler), stop_wrap(result.stop),
                         result.n_top_logprobs, result.logprobs_mode);
}

static PyMethodDef request_methods[] = {
    {"create", request_create, METH_VARARGS | METH_STATIC, NULL},
    {"send", request_send, METH_VARARGS, NULL},
    {"close", request_close, METH_NOARGS, NULL},
    {"finish", request_finish, METH_NOARGS, NULL},
    {0},
};

PyTypeObject request_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "libsampling._core.Request",
    .tp_basicsize = sizeof(Request),
    .tp_dealloc = request_destroy,
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_methods = request_methods,
};
