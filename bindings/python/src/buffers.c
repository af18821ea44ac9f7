/* Python's buffers as the library's pointers and sizes. */
#include "binding.h"

static bool measure_rows(struct rows *rows)
{
    const Py_buffer *view = &rows->view;
    /* NumPy marks an array that is not aligned with "=". */
    char format = view->format[view->format[0] == '='];
    rows->dtype = format == 'f' ? SAMPLING_F32 : format == 'e' ? SAMPLING_F16 : SAMPLING_BF16;
    if ((format != 'f' && format != 'e' && format != 'H') || view->ndim < 1 || view->ndim > 2)
        return false;
    int last = view->ndim - 1;
    rows->n_logits = (size_t)view->shape[last];
    rows->n_rows = last ? (size_t)view->shape[0] : 1;
    rows->row_stride = rows->n_rows > 1 ? (size_t)view->strides[0] : 0;
    bool are_packed = rows->n_logits <= 1 || view->strides[last] == view->itemsize;
    return are_packed && rows->row_stride <= PY_SSIZE_T_MAX;
}

int read_rows(PyObject *object, void *address)
{
    struct rows *rows = address;
    if (object && PyObject_GetBuffer(object, &rows->view, PyBUF_RECORDS_RO) < 0)
        return 0;
    if (object && measure_rows(rows))
        return Py_CLEANUP_SUPPORTED;
    /* Without an object, this is the cleanup after a later argument was refused. */
    PyBuffer_Release(&rows->view);
    if (object)
        PyErr_SetString(sampling_error, "logits must be packed rows of 16-bit or 32-bit floats");
    return 0;
}

bool ranked_create(struct ranked *ranked, size_t capacity)
{
    Py_ssize_t size = (Py_ssize_t)(capacity * sizeof(float));
    *ranked = (struct ranked){.capacity = capacity};
    ranked->id_bytes = PyByteArray_FromStringAndSize(NULL, size);
    ranked->value_bytes = ranked->id_bytes ? PyByteArray_FromStringAndSize(NULL, size) : NULL;
    if (!ranked->value_bytes)
        return false;
    ranked->ids = (int32_t *)PyByteArray_AsString(ranked->id_bytes);
    ranked->values = (float *)PyByteArray_AsString(ranked->value_bytes);
    return true;
}

/* A copy, because a large block that is shrunk in place costs system calls and keeps a page. */
static PyObject *first_words(PyObject *bytes, size_t count)
{
    Py_ssize_t size = (Py_ssize_t)(count * sizeof(float));
    if (size == PyByteArray_Size(bytes))
        return Py_NewRef(bytes);
    return PyByteArray_FromStringAndSize(PyByteArray_AsString(bytes), size);
}

PyObject *ranked_finish(struct ranked *ranked, bool filled)
{
    PyObject *pair = filled ? Py_BuildValue("NN", first_words(ranked->id_bytes, ranked->count),
                                            first_words(ranked->value_bytes, ranked->count))
                            : NULL;
    Py_CLEAR(ranked->id_bytes);
    Py_CLEAR(ranked->value_bytes);
    return pair;
}

bool texts_read(struct texts *texts, PyObject *tuple)
{
    texts->count = (size_t)PyTuple_GET_SIZE(tuple);
    texts->starts = PyMem_New(const char *, texts->count);
    texts->sizes = PyMem_New(size_t, texts->count);
    if (!texts->starts || !texts->sizes)
        return succeeded(SAMPLING_OUT_OF_MEMORY, NULL);
    for (size_t i = 0; i < texts->count; i++) {
        char *start;
        Py_ssize_t size;
        if (PyBytes_AsStringAndSize(PyTuple_GET_ITEM(tuple, i), &start, &size) < 0)
            return false;
        texts->starts[i] = start;
        texts->sizes[i] = (size_t)size;
    }
    return true;
}

void texts_free(struct texts *texts)
{
    PyMem_Free(texts->starts);
    PyMem_Free(texts->sizes);
}
