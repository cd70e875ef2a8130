/* The functions of swsearch._core that align given pairs. */
#include "python/core/core.h"

/* Getting the GIL back can take milliseconds, so it is kept for one pair of up to this length. */
enum { SHORT_SEQUENCE = 1 << 10 };

PyObject *swpy_pair_aligner_open(PyObject *Py_UNUSED(module), PyObject *values)
{
    swpy_handle *self = swpy_handle_new(SWPY_PAIR_ALIGNER, NULL);
    if (!self)
        return NULL;
    const sw_observer observer = swpy_observer(&self->inbox);
    sw_pair_options options;
    sw_pair_options_init(&options);
    options.observer = &observer;
    bool opened = swpy_fill("sw_pair_options", &options, values, NULL);
    if (opened) {
        sw_status status;
        sw_error err = {0};
        sw_pair_aligner *aligner; /* which another thread must not see half open */
        SWPY_WITHOUT_GIL(status = sw_pair_aligner_open(&options, &aligner, &err));
        self->pair_aligner = aligner;
        opened = swpy_handle_conclude(self, status, &err);
    }
    return swpy_handle_opened(self, opened);
}

static bool align(swpy_handle *self, const char *const *queries, const char *const *subjects,
                  size_t count, PyObject *list)
{
    const sw_alignment **found = (const sw_alignment **)PyMem_Calloc(count + 1, sizeof(void *));
    if (!found)
        return PyErr_NoMemory();
    sw_status status;
    sw_error err = {0};
    if (count == 1 && strnlen(*queries, SHORT_SEQUENCE) < SHORT_SEQUENCE &&
        strnlen(*subjects, SHORT_SEQUENCE) < SHORT_SEQUENCE)
        status = sw_align_pairs(self->pair_aligner, queries, subjects, count, found, &err);
    else
        SWPY_WITHOUT_GIL(
            status = sw_align_pairs(self->pair_aligner, queries, subjects, count, found, &err));
    bool listed = true;
    for (size_t i = 0; listed && found[i]; i++) {
        PyObject *alignment = swpy_read("sw_alignment", found[i]);
        listed = alignment && PyList_Append(list, alignment) == 0;
        Py_XDECREF(alignment);
    }
    PyMem_Free((void *)found);
    if (!listed)
        sw_error_clear(&err);
    return listed && swpy_handle_conclude(self, status, &err);
}

/* The letters are one tuple, of the queries and then their subjects. After a failure, the list has
 * gained the alignments of the pairs before the faulty one. */
PyObject *swpy_align_pairs(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *handle, *letters, *list;
    if (!PyArg_ParseTuple(arguments, "OOO!", &handle, &letters, &PyList_Type, &list))
        return NULL;
    swpy_handle *self = swpy_enter(handle, SWPY_PAIR_ALIGNER);
    if (!self)
        return NULL;
    size_t count;
    PyObject *kept = PyList_New(0);
    const char *const *texts = kept ? swpy_texts(letters, &count, kept) : NULL;
    const bool aligned = texts && align(self, texts, texts + count / 2, count / 2, list);
    Py_XDECREF(kept);
    return swpy_leave(self, aligned ? Py_NewRef(Py_None) : NULL);
}
