/* The functions of swsearch._core that cluster. */
#include "python/core/core.h"

/* The options point into the two dicts and the list, which the caller keeps until it has closed the
 * handle. */
PyObject *swpy_clustering_open(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *searcher, *values, *search_values, *kept;
    if (!PyArg_ParseTuple(arguments, "OO!O!O!", &searcher, &PyDict_Type, &values, &PyDict_Type,
                          &search_values, &PyList_Type, &kept))
        return NULL;
    swpy_handle *self = swpy_handle_new(SWPY_CLUSTERING, searcher);
    if (!self)
        return NULL;
    const sw_observer observer = swpy_observer(&self->inbox);
    sw_search_options search;
    sw_search_options_init(&search);
    sw_cluster_options options;
    sw_cluster_options_init(&options);
    options.search = &search;
    options.observer = &observer;
    bool opened = swpy_fill("sw_cluster_options", &options, values, kept) &&
                  swpy_fill("sw_search_options", &search, search_values, kept);
    if (opened) {
        sw_status status;
        sw_error err = {0};
        sw_clustering *clustering; /* which another thread must not see half open */
        SWPY_WITHOUT_GIL(
            status = sw_clustering_open(self->parent->searcher, &options, &clustering, &err));
        self->clustering = clustering;
        opened = swpy_handle_conclude(self, status, &err);
    }
    return swpy_handle_opened(self, opened);
}

/* The id, the representative's position, and the part or 0. */
static PyObject *list_members(const sw_cluster_summary *summary)
{
    const uint64_t count = summary->representatives ? summary->sequences : 0;
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (uint64_t i = 0; list && i < count; i++) {
        PyObject *row = Py_BuildValue("NKI", swpy_text(summary->entries[i].id),
                                      (unsigned long long)summary->representatives[i],
                                      summary->parts ? summary->parts[i] : 0);
        if (!row || PyList_SetItem(list, (Py_ssize_t)i, row) < 0)
            Py_CLEAR(list);
    }
    return list;
}

/* None if the work goes on after so many seconds. */
PyObject *swpy_clustering_wait(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *handle;
    double seconds;
    if (!PyArg_ParseTuple(arguments, "Od", &handle, &seconds))
        return NULL;
    swpy_handle *self = swpy_enter(handle, SWPY_CLUSTERING);
    if (!self)
        return NULL;
    bool ended;
    SWPY_WITHOUT_GIL(ended = sw_clustering_wait(self->clustering, seconds));
    const sw_cluster_summary *summary = NULL;
    sw_error err = {0};
    const sw_status status = ended ? sw_clustering_finish(self->clustering, &summary, &err) : SW_OK;
    if (!swpy_handle_conclude(self, status, &err))
        return swpy_leave(self, NULL);
    return swpy_leave(self, summary ? list_members(summary) : Py_NewRef(Py_None));
}

PyObject *swpy_clustering_next_link(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_CLUSTERING);
    if (!self)
        return NULL;
    const sw_link *link;
    sw_error err = {0};
    const sw_status status = sw_clustering_next_link(self->clustering, &link, &err);
    const bool taken = swpy_handle_conclude(self, status, &err);
    return swpy_leave(self, taken ? swpy_read("sw_link", link) : NULL);
}

static sw_status print_overview(sw_clustering *clustering, FILE *stream, sw_error *err)
{
    return sw_clustering_write(clustering, SW_CLUSTER_OVERVIEW,
                               &(sw_sink){sw_write_to_file, stream}, err);
}

PyObject *swpy_clustering_overview(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_CLUSTERING);
    if (!self)
        return NULL;
    char *text = NULL;
    size_t size;
    sw_error err = {0};
    FILE *stream = open_memstream(&text, &size);
    sw_status status = stream ? print_overview(self->clustering, stream, &err) : SW_ENOMEM;
    if (stream && (fclose(stream) != 0 || !text) && status == SW_OK)
        status = SW_ENOMEM;
    PyObject *overview = swpy_handle_conclude(self, status, &err) ? swpy_text(text) : NULL;
    free(text);
    return swpy_leave(self, overview);
}
