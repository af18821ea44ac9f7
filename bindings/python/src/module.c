/* The module, its exception, and the tables that the library describes itself with. */
#include "binding.h"

PyObject *sampling_error;

/* Interned, or Python's attribute cache would fill with copies. */
static PyObject *status_name;

PyObject *make_error(sampling_status status, const char *message)
{
    if (!message || !*message)
        message = sampling_status_text(status);
    /* %s replaces a character that the message's length limit has cut in two. */
    PyObject *error =
        PyObject_CallFunction(sampling_error, "N", PyUnicode_FromFormat("%s", message));
    PyObject *number = error ? PyLong_FromLong(status) : NULL;
    if (!number || PyObject_SetAttr(error, status_name, number) < 0)
        Py_CLEAR(error);
    Py_XDECREF(number);
    return error;
}

bool succeeded(sampling_status status, const char *message)
{
    if (status == SAMPLING_OK)
        return true;
    PyObject *error =
        status == SAMPLING_OUT_OF_MEMORY ? PyErr_NoMemory() : make_error(status, message);
    if (error)
        PyErr_SetObject(sampling_error, error);
    Py_XDECREF(error);
    return false;
}

PyObject *none_or_raise(sampling_status status, const char *message)
{
    return succeeded(status, message) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *describe_setting(PyObject *Py_UNUSED(module), PyObject *args)
{
    int setting;
    sampling_setting_info info = {.size = sizeof info};
    if (!PyArg_ParseTuple(args, "i", &setting) ||
        !succeeded(sampling_setting_describe((sampling_setting)setting, &info), NULL))
        return NULL;
    return Py_BuildValue("ssssdddii", info.name, info.aliases, info.description, info.choices,
                         info.minimum, info.maximum, info.default_value, info.kind, info.is_stage);
}

static PyObject *find_setting(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name;
    sampling_setting setting;
    if (!PyArg_ParseTuple(args, "y", &name))
        return NULL;
    if (sampling_setting_find(name, &setting) != SAMPLING_OK)
        Py_RETURN_NONE;
    return PyLong_FromLong(setting);
}

static PyMethodDef table_functions[] = {
    {"describe_setting", describe_setting, METH_VARARGS, NULL},
    {"find_setting", find_setting, METH_VARARGS, NULL},
    {0},
};

static bool add_functions(PyObject *module)
{
    PyMethodDef *tables[] = {table_functions,    workspace_functions, pack_functions,
                             position_functions, kernel_functions,    batch_functions};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(tables); i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            return false;
    return true;
}

static bool add_error(PyObject *module)
{
    status_name = PyUnicode_InternFromString("status");
    PyObject *defaults = Py_BuildValue("{Oi}", status_name, SAMPLING_INVALID_ARGUMENT);
    if (!defaults)
        return false;
    sampling_error = PyErr_NewExceptionWithDoc(
        "libsampling.SamplingError", "A refusal. `status` equals one of libsampling.Status.",
        PyExc_ValueError, defaults);
    Py_DECREF(defaults);
    return PyModule_AddObjectRef(module, "SamplingError", sampling_error) == 0;
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "libsampling._core",
                                     .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (!module || !add_error(module) || !add_functions(module) ||
        PyModule_AddType(module, &sampler_type) || PyModule_AddType(module, &stop_type) ||
        PyModule_AddType(module, &request_type) ||
        PyModule_AddStringConstant(module, "VERSION", sampling_version()) ||
        PyModule_AddIntConstant(module, "N_SETTINGS", (long)sampling_setting_count()) ||
        PyModule_AddIntConstant(module, "LIMIT_VOCAB", SAMPLING_LIMIT_VOCAB) ||
        PyModule_AddIntConstant(module, "LIMIT_LIST", SAMPLING_LIMIT_LIST))
        Py_CLEAR(module);
    return module;
}
