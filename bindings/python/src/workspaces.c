/* The pool of workspaces. The GIL guards it, so a fork cannot leave it locked. */
#include "binding.h"

static struct workspace *idle;
static int chosen_isa = -1;

struct workspace *workspace_take(size_t capacity)
{
    struct workspace *work = idle ? idle : PyMem_Calloc(1, sizeof *work);
    if (!work) {
        PyErr_NoMemory();
        return NULL;
    }
    idle = work->next;
    sampling_status status = SAMPLING_OK;
    if (!work->handle || work->capacity < capacity) {
        sampling_workspace_destroy(work->handle);
        work->capacity = capacity;
        status = sampling_workspace_create(capacity, &work->handle);
    }
    if (status == SAMPLING_OK && chosen_isa >= 0 &&
        (int)sampling_workspace_isa(work->handle) != chosen_isa)
        status = sampling_workspace_set_isa(work->handle, (sampling_isa)chosen_isa);
    if (status == SAMPLING_OK)
        return work;
    workspace_return(work);
    succeeded(status, status == SAMPLING_UNSUPPORTED_ISA
                          ? "SAMPLING_ISA names no kernel set that this machine can run"
                          : NULL);
    return NULL;
}

void workspace_return(struct workspace *work)
{
    if (!work)
        return;
    work->next = idle;
    idle = work;
}

static PyObject *kernel_sets(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    PyObject *numbers = PyDict_New();
    for (sampling_isa isa = 0; numbers && sampling_isa_name(isa); isa++) {
        if (!sampling_isa_available(isa))
            continue;
        PyObject *number = PyLong_FromLong(isa);
        if (!number || PyDict_SetItemString(numbers, sampling_isa_name(isa), number) < 0)
            Py_CLEAR(numbers);
        Py_XDECREF(number);
    }
    return numbers;
}

static PyObject *kernel_set(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    struct workspace *work = workspace_take(1);
    if (!work)
        return NULL;
    sampling_isa isa = sampling_workspace_isa(work->handle);
    workspace_return(work);
    return PyUnicode_FromString(sampling_isa_name(isa));
}

static PyObject *use_kernel_set(PyObject *Py_UNUSED(module), PyObject *args)
{
    return PyArg_ParseTuple(args, "i", &chosen_isa) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef workspace_functions[] = {
    {"kernel_sets", kernel_sets, METH_NOARGS, NULL},
    {"kernel_set", kernel_set, METH_NOARGS, NULL},
    {"use_kernel_set", use_kernel_set, METH_VARARGS, NULL},
    {0},
};
