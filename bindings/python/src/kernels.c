/* The calls that take a row and no sampler. */
#include "binding.h"

struct kernel {
    struct rows row;
    struct workspace *work;
};

#define KERNEL_ARGUMENTS(kernel) (kernel).work->handle, ROW_ARGUMENTS((kernel).row)

/* `kernel` starts zeroed, and is ended even after a failure. */
static bool kernel_begin(struct kernel *kernel)
{
    size_t n_logits = kernel->row.n_logits;
    if (kernel->row.n_rows != 1 || n_logits < 1 || n_logits > SAMPLING_LIMIT_VOCAB) {
        PyErr_Format(sampling_error, "a row must have from 1 to %d logits, not %zu",
                     SAMPLING_LIMIT_VOCAB, n_logits);
        return false;
    }
    kernel->work = workspace_take(n_logits);
    return kernel->work;
}

static bool kernel_succeeded(const struct kernel *kernel, sampling_status status)
{
    return succeeded(status, sampling_workspace_error(kernel->work->handle));
}

static PyObject *kernel_end(struct kernel *kernel, PyObject *result)
{
    workspace_return(kernel->work);
    PyBuffer_Release(&kernel->row.view);
    return result;
}

static PyObject *argmax(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct kernel kernel = {0};
    if (!PyArg_ParseTuple(args, "O&", read_rows, &kernel.row))
        return NULL;
    int32_t token;
    bool found = kernel_begin(&kernel) &&
                 kernel_succeeded(&kernel, sampling_argmax(KERNEL_ARGUMENTS(kernel), &token));
    return kernel_end(&kernel, found ? PyLong_FromLong(token) : NULL);
}

static PyObject *softmax(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct kernel kernel = {0};
    double temperature;
    int as_logarithms;
    Py_buffer out;
    if (!PyArg_ParseTuple(args, "O&dpw*", read_rows, &kernel.row, &temperature, &as_logarithms,
                          &out))
        return NULL;
    bool written = kernel_begin(&kernel) &&
                   kernel_succeeded(
                       &kernel, (as_logarithms ? sampling_log_softmax : sampling_softmax)(
                                    KERNEL_ARGUMENTS(kernel), temperature, out.buf, n_words(&out)));
    PyBuffer_Release(&out);
    return kernel_end(&kernel, written ? Py_NewRef(Py_None) : NULL);
}

static PyObject *log_sum_exp(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct kernel kernel = {0};
    double temperature, sum;
    if (!PyArg_ParseTuple(args, "O&d", read_rows, &kernel.row, &temperature))
        return NULL;
    bool found = kernel_begin(&kernel) &&
                 kernel_succeeded(
                     &kernel, sampling_log_sum_exp(KERNEL_ARGUMENTS(kernel), temperature, &sum));
    return kernel_end(&kernel, found ? PyFloat_FromDouble(sum) : NULL);
}

static PyObject *top_k(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct kernel kernel = {0};
    struct ranked out = {0};
    Py_ssize_t k;
    if (!PyArg_ParseTuple(args, "O&n", read_rows, &kernel.row, &k))
        return NULL;
    bool filled = kernel_begin(&kernel) &&
                  ranked_create(&out, Py_MIN((size_t)k, kernel.row.n_logits)) &&
                  kernel_succeeded(&kernel, sampling_top_k(KERNEL_ARGUMENTS(kernel), out.capacity,
                                                           out.ids, out.values, &out.count));
    return kernel_end(&kernel, ranked_finish(&out, filled));
}

static PyObject *top_p(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct kernel kernel = {0};
    struct ranked out = {0};
    double temperature, p;
    if (!PyArg_ParseTuple(args, "O&dd", read_rows, &kernel.row, &temperature, &p))
        return NULL;
    bool filled =
        kernel_begin(&kernel) && ranked_create(&out, kernel.row.n_logits) &&
        kernel_succeeded(&kernel, sampling_top_p(KERNEL_ARGUMENTS(kernel), temperature, p, out.ids,
                                                 out.values, out.capacity, &out.count));
    return kernel_end(&kernel, ranked_finish(&out, filled));
}

PyMethodDef kernel_functions[] = {
    {"argmax", argmax, METH_VARARGS, NULL},
    {"softmax", softmax, METH_VARARGS, NULL},
    {"log_sum_exp", log_sum_exp, METH_VARARGS, NULL},
    {"top_k", top_k, METH_VARARGS, NULL},
    {"top_p", top_p, METH_VARARGS, NULL},
    {0},
};
