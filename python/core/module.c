/* swsearch._core: the functions of swsearch.h, nearly one for one. _core.pyi has their types. */
#include "python/core/core.h"

/* Getting the GIL back can take milliseconds, so it is kept while a short query is added. */
enum { LONG_QUERY = 1 << 14 };

/* The classes and the open handles are global, so they serve the first interpreter that asks. */
static bool claim_for_interpreter(void)
{
    static int64_t owner = -1;
    const int64_t id = PyInterpreterState_GetID(PyInterpreterState_Get());
    if (owner < 0)
        owner = id;
    if (owner != id)
        PyErr_SetString(PyExc_ImportError, "swsearch is in use by another interpreter of this "
                                           "process; use threads or processes instead");
    return owner == id;
}

static PyObject *set_up(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *tell, *make_error;
    if (!claim_for_interpreter() || !PyArg_ParseTuple(arguments, "OO", &tell, &make_error))
        return NULL;
    swpy_set_messengers(tell, make_error);
    return Py_NewRef(Py_None);
}

static PyObject *bind_class(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name;
    PyObject *type;
    if (!claim_for_interpreter() ||
        !PyArg_ParseTuple(arguments, "sO!", &name, &PyType_Type, &type) || !swpy_bind(name, type))
        return NULL;
    return Py_NewRef(Py_None);
}

/* ---- Databases ---- */

static PyObject *database_build(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *path;
    PyObject *inputs, *values;
    if (!PyArg_ParseTuple(arguments, "yOO!", &path, &inputs, &PyDict_Type, &values))
        return NULL;
    swpy_handle *self = swpy_handle_new(SWPY_DATABASE, NULL); /* for its inbox alone */
    if (!self)
        return NULL;
    const sw_observer observer = swpy_observer(&self->inbox);
    sw_database_options options;
    sw_database_options_init(&options);
    options.observer = &observer;
    size_t count;
    PyObject *kept = PyList_New(0);
    const char *const *paths = kept ? swpy_texts(inputs, &count, kept) : NULL;
    bool built = paths && swpy_fill("sw_database_options", &options, values, kept);
    if (built) {
        sw_status status;
        sw_error err = {0};
        SWPY_WITHOUT_GIL(status = sw_database_build(path, paths, count, &options, &err));
        built = swpy_handle_conclude(self, status, &err);
    }
    Py_XDECREF(kept);
    swpy_handle_opened(self, false);
    return built ? Py_NewRef(Py_None) : NULL;
}

static PyObject *database_open(PyObject *Py_UNUSED(module), PyObject *name)
{
    const char *path;
    swpy_handle *self = PyArg_Parse(name, "y", &path) ? swpy_handle_new(SWPY_DATABASE, NULL) : NULL;
    if (!self)
        return NULL;
    sw_status status;
    sw_error err = {0};
    SWPY_WITHOUT_GIL(status = sw_database_open(path, &self->database, &err));
    return swpy_handle_opened(self, swpy_handle_conclude(self, status, &err));
}

static PyObject *database_describe(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_DATABASE);
    if (!self)
        return NULL;
    return swpy_leave(self, swpy_read("sw_database_summary", sw_database_describe(self->database)));
}

static PyObject *database_fetch(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *handle;
    unsigned long long position;
    if (!PyArg_ParseTuple(arguments, "OK", &handle, &position))
        return NULL;
    swpy_handle *self = swpy_enter(handle, SWPY_DATABASE);
    if (!self)
        return NULL;
    const sw_entry *entry;
    sw_status status;
    sw_error err = {0};
    SWPY_WITHOUT_GIL(status = sw_database_fetch(self->database, position, &entry, &err));
    const bool fetched = swpy_handle_conclude(self, status, &err);
    return swpy_leave(self, fetched ? swpy_read("sw_entry", entry) : NULL);
}

static PyObject *database_find(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *handle;
    const char *id;
    if (!PyArg_ParseTuple(arguments, "Oy", &handle, &id))
        return NULL;
    swpy_handle *self = swpy_enter(handle, SWPY_DATABASE);
    if (!self)
        return NULL;
    const uint64_t *positions;
    size_t count;
    sw_status status;
    sw_error err = {0};
    SWPY_WITHOUT_GIL(status = sw_database_find(self->database, id, &positions, &count, &err));
    PyObject *list = swpy_handle_conclude(self, status, &err) ? PyList_New(count) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        PyObject *position = PyLong_FromUnsignedLongLong(positions[i]);
        if (!position || PyList_SetItem(list, i, position) < 0)
            Py_CLEAR(list);
    }
    return swpy_leave(self, list);
}

/* ---- Searches ---- */

/* The tuple holds paths, or else headers and then as many strings of letters. */
static PyObject *searcher_open(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *subjects, *values;
    int in_memory = false;
    if (!PyArg_ParseTuple(arguments, "OO!|p", &subjects, &PyDict_Type, &values, &in_memory))
        return NULL;
    swpy_handle *self = swpy_handle_new(SWPY_SEARCHER, NULL);
    if (!self)
        return NULL;
    const sw_observer observer = swpy_observer(&self->inbox);
    sw_searcher_options options;
    sw_searcher_options_init(&options);
    options.observer = &observer;
    size_t count;
    PyObject *kept = PyList_New(0);
    const char *const *texts = kept ? swpy_texts(subjects, &count, kept) : NULL;
    bool opened = texts && swpy_fill("sw_searcher_options", &options, values, kept);
    if (opened) {
        sw_status status;
        sw_error err = {0};
        SWPY_WITHOUT_GIL(
            status = in_memory ? sw_searcher_open_sequences(texts, texts + count / 2, count / 2,
                                                            &options, &self->searcher, &err)
                               : sw_searcher_open(texts, count, &options, &self->searcher, &err));
        opened = swpy_handle_conclude(self, status, &err);
    }
    Py_XDECREF(kept);
    return swpy_handle_opened(self, opened);
}

static PyObject *search_open(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *searcher, *values;
    const char *spec = NULL;
    sw_report_options style;
    sw_report_options_init(&style);
    if (!PyArg_ParseTuple(arguments, "OO!|yyd", &searcher, &PyDict_Type, &values, &spec,
                          &style.database, &style.max_row_identity))
        return NULL;
    swpy_handle *self = swpy_handle_new(SWPY_SEARCH, searcher);
    if (!self)
        return NULL;
    const sw_observer observer = swpy_observer(&self->inbox);
    sw_search_options options;
    sw_search_options_init(&options);
    options.observer = &observer;
    PyObject *kept = PyList_New(0);
    bool opened = kept && swpy_fill("sw_search_options", &options, values, kept);
    if (opened) {
        sw_search *search = NULL; /* which another thread must not see half open */
        sw_error err = {0};
        style.outfmt = spec;
        style.observer = &observer;
        sw_status status = spec ? sw_report_open(&style, &options, &self->report, &err) : SW_OK;
        if (status == SW_OK)
            SWPY_WITHOUT_GIL(status =
                                 sw_search_open(self->parent->searcher, &options, &search, &err));
        self->search = search;
        opened = swpy_handle_conclude(self, status, &err);
    }
    Py_XDECREF(kept);
    return swpy_handle_opened(self, opened);
}

static PyObject *search_add(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *handle;
    const char *header, *letters;
    if (!PyArg_ParseTuple(arguments, "Oyy", &handle, &header, &letters))
        return NULL;
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    sw_status status;
    sw_error err = {0};
    if (strnlen(letters, LONG_QUERY) < LONG_QUERY)
        status = sw_search_add(self->search, header, letters, &err);
    else
        SWPY_WITHOUT_GIL(status = sw_search_add(self->search, header, letters, &err));
    return swpy_leave(self, swpy_handle_conclude(self, status, &err) ? Py_NewRef(Py_None) : NULL);
}

static PyObject *search_wants_more(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    return self ? swpy_leave(self, PyBool_FromLong(sw_search_wants_more(self->search))) : NULL;
}

static PyObject *search_end_queries(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    sw_search_end_queries(self->search);
    return swpy_leave(self, Py_NewRef(Py_None));
}

static PyObject *search_read(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *handle;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "Oy", &handle, &path))
        return NULL;
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    sw_error err = {0};
    const sw_status status = sw_search_read(self->search, path, &err);
    return swpy_leave(self, swpy_handle_conclude(self, status, &err) ? Py_NewRef(Py_None) : NULL);
}

static PyObject *search_wait(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *handle;
    double seconds;
    if (!PyArg_ParseTuple(arguments, "Od", &handle, &seconds))
        return NULL;
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    bool ready = sw_search_wait(self->search, 0);
    if (!ready && seconds > 0)
        SWPY_WITHOUT_GIL(ready = sw_search_wait(self->search, seconds));
    const bool waited = swpy_handle_conclude(self, SW_OK, &(sw_error){0});
    return swpy_leave(self, waited ? PyBool_FromLong(ready) : NULL);
}

static sw_status add_text(void *context, const void *bytes, size_t size, sw_error *err)
{
    swpy_handle *self = context;
    char *text = realloc(self->text, self->text_size + size);
    if (!text) {
        sw_error_clear(err);
        return SW_ENOMEM;
    }
    memcpy(text + self->text_size, bytes, size);
    self->text = text;
    self->text_size += size;
    return SW_OK;
}

/* The heading goes with the first result, and the ending with the NULL after the last. */
static sw_status make_text(swpy_handle *self, const sw_result *result, sw_error *err)
{
    sw_status status = SW_OK;
    self->text_size = 0;
    if (!self->report_started)
        status = sw_report_start(self->report, sw_search_describe(self->search),
                                 &(sw_sink){add_text, self}, err);
    self->report_started = true;
    if (status != SW_OK)
        return status;
    return result ? sw_report_add(self->report, result, err) : sw_report_finish(self->report, err);
}

/* Only for when search_wait() has said that it is ready. */
static PyObject *search_next(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    const sw_result *result;
    sw_error err = {0};
    sw_status status = sw_search_next(self->search, &result, &err);
    if (status == SW_OK && self->report)
        SWPY_WITHOUT_GIL(status = make_text(self, result, &err));
    const bool taken = swpy_handle_conclude(self, status, &err);
    return swpy_leave(self, taken ? swpy_read("sw_result", result) : NULL);
}

static PyObject *search_text(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    return swpy_leave(
        self, PyUnicode_DecodeUTF8(self->text, (Py_ssize_t)self->text_size, "surrogateescape"));
}

static PyObject *search_take_part(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    size_t size;
    const void *bytes = sw_search_take_part(self->search, &size);
    return swpy_leave(self, PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size));
}

static PyObject *search_describe(PyObject *Py_UNUSED(module), PyObject *handle)
{
    swpy_handle *self = swpy_enter(handle, SWPY_SEARCH);
    if (!self)
        return NULL;
    return swpy_leave(self, swpy_read("sw_search_summary", sw_search_describe(self->search)));
}

static PyMethodDef functions[] = {
    {"set_up", set_up, METH_VARARGS, NULL},
    {"bind_class", bind_class, METH_VARARGS, NULL},
    {"draw", swpy_draw, METH_VARARGS, NULL},
    {"database_build", database_build, METH_VARARGS, NULL},
    {"database_open", database_open, METH_O, NULL},
    {"database_describe", database_describe, METH_O, NULL},
    {"database_fetch", database_fetch, METH_VARARGS, NULL},
    {"database_find", database_find, METH_VARARGS, NULL},
    {"searcher_open", searcher_open, METH_VARARGS, NULL},
    {"search_open", search_open, METH_VARARGS, NULL},
    {"search_add", search_add, METH_VARARGS, NULL},
    {"search_wants_more", search_wants_more, METH_O, NULL},
    {"search_end_queries", search_end_queries, METH_O, NULL},
    {"search_read", search_read, METH_VARARGS, NULL},
    {"search_wait", search_wait, METH_VARARGS, NULL},
    {"search_next", search_next, METH_O, NULL},
    {"search_text", search_text, METH_O, NULL},
    {"search_take_part", search_take_part, METH_O, NULL},
    {"search_describe", search_describe, METH_O, NULL},
    {"pair_aligner_open", swpy_pair_aligner_open, METH_O, NULL},
    {"align_pairs", swpy_align_pairs, METH_VARARGS, NULL},
    {"clustering_open", swpy_clustering_open, METH_VARARGS, NULL},
    {"clustering_wait", swpy_clustering_wait, METH_VARARGS, NULL},
    {"clustering_next_link", swpy_clustering_next_link, METH_O, NULL},
    {"clustering_overview", swpy_clustering_overview, METH_O, NULL},
    {"progress", swpy_progress, METH_O, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "swsearch._core",
                                     .m_size = -1, .m_methods = functions};
    PyObject *type = swpy_handles_start();
    PyObject *module = type ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddObjectRef(module, "Handle", type) < 0 ||
                   PyModule_AddStringConstant(module, "version", sw_version()) < 0))
        Py_CLEAR(module);
    return module;
}
