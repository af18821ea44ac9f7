/* Packs Python's numbers into 32-bit words, which the array module and NumPy are slow to do. */
#include "binding.h"

static bool has_one_of(PyObject *types, PyObject *item)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(types); i++)
        if (PyTuple_GET_ITEM(types, i) == (PyObject *)Py_TYPE(item))
            return true;
    return false;
}

static bool store_id(PyObject *item, void *word)
{
    long long id = PyLong_AsLongLong(item);
    *(int32_t *)word = (int32_t)id;
    return id == (int32_t)id && (id != -1 || !PyErr_Occurred());
}

static bool store_real(PyObject *item, void *word)
{
    double real = PyFloat_AsDouble(item);
    *(float *)word = (float)real;
    return real != -1 || !PyErr_Occurred();
}

/* None if an item is of another type or out of range, for the caller to say why. */
static inline PyObject *pack(PyObject *args, bool (*store)(PyObject *item, void *word))
{
    PyObject *items, *types;
    if (!PyArg_ParseTuple(args, "OO!", &items, &PyTuple_Type, &types))
        return NULL;
    Py_ssize_t count = PyObject_Length(items);
    PyObject *iterator = count < 0 ? NULL : PyObject_GetIter(items);
    PyObject *words = iterator ? PyBytes_FromStringAndSize(NULL, count * 4) : NULL;
    for (Py_ssize_t i = 0; words && i < count; i++) {
        PyObject *item = PyIter_Next(iterator);
        if (!item || !has_one_of(types, item) || !store(item, PyBytes_AS_STRING(words) + i * 4))
            Py_CLEAR(words);
        Py_XDECREF(item);
    }
    Py_XDECREF(iterator);
    if (words || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_OverflowError)))
        return words;
    PyErr_Clear();
    Py_RETURN_NONE;
}

static PyObject *pack_ids(PyObject *Py_UNUSED(module), PyObject *args)
{
    return pack(args, store_id);
}

static PyObject *pack_reals(PyObject *Py_UNUSED(module), PyObject *args)
{
    return pack(args, store_real);
}

PyMethodDef pack_functions[] = {
    {"pack_ids", pack_ids, METH_VARARGS, NULL},
    {"pack_reals", pack_reals, METH_VARARGS, NULL},
    {0},
};
