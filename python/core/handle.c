/* The Python object that holds one of the library's, and closes it safely. */
#include "python/core/core.h"

static const char *const nouns[] = {"database", "searcher", "search", "aligner", "clustering"};

static PyTypeObject *handle_type;
static swpy_handle *open_handles; /* the newest first, so a search comes before its searcher */

static bool is_inherited(const swpy_handle *self)
{
    return self->process != getpid();
}

static void close_in_library(swpy_handle *self)
{
    switch (self->role) {
    case SWPY_DATABASE:
        sw_database_close(self->database);
        break;
    case SWPY_SEARCHER:
        sw_searcher_close(self->searcher);
        break;
    case SWPY_SEARCH:
        sw_search_close(self->search);
        break;
    case SWPY_CLUSTERING:
        sw_clustering_close(self->clustering);
        break;
    case SWPY_PAIR_ALIGNER:
        sw_pair_aligner_close(self->pair_aligner);
        break;
    }
    sw_report_close(self->report);
    free(self->text);
    swpy_inbox_clear(&self->inbox);
}

static void release_if_done(swpy_handle *self)
{
    while (self && self->closed && self->uses == 0 && !is_inherited(self)) {
        SWPY_WITHOUT_GIL(close_in_library(self));
        self = self->parent;
        if (self)
            self->uses--;
    }
}

static void mark_closed(swpy_handle *self)
{
    swpy_handle **link = &open_handles;
    while (*link != self)
        link = &(*link)->next_open;
    *link = self->next_open;
    self->closed = true;
    if (self->role == SWPY_SEARCH && self->search && !is_inherited(self))
        sw_search_cancel(self->search);
    if (self->role == SWPY_CLUSTERING && self->clustering && !is_inherited(self))
        sw_clustering_cancel(self->clustering);
    if (self->role == SWPY_PAIR_ALIGNER && self->pair_aligner)
        sw_pair_aligner_cancel(self->pair_aligner);
}

static swpy_handle *open_search_of(const swpy_handle *self)
{
    swpy_handle *other = open_handles;
    while (other && other->parent != self)
        other = other->next_open;
    return other;
}

static void close_handle(swpy_handle *self)
{
    if (self->closed)
        return;
    mark_closed(self);
    self->uses++;
    for (swpy_handle *search; (search = open_search_of(self));) {
        Py_INCREF(&search->ob_base);
        mark_closed(search);
        release_if_done(search);
        Py_DECREF(&search->ob_base);
    }
    swpy_leave(self, NULL);
}

static bool is_usable(const swpy_handle *self)
{
    const swpy_handle *owner = self->parent && self->parent->closed ? self->parent : self;
    if (is_inherited(self))
        swpy_raise(
            SW_ESTOPPED,
            PyUnicode_FromFormat("this %s was opened before a fork; open another in this process",
                                 nouns[self->role]));
    else if (owner->closed)
        swpy_raise(SW_ESTOPPED, PyUnicode_FromFormat("the %s is closed", nouns[owner->role]));
    else
        return true;
    return false;
}

swpy_handle *swpy_enter(PyObject *object, swpy_role role)
{
    swpy_handle *self = (swpy_handle *)object;
    if (Py_TYPE(object) != handle_type || self->role != role) {
        PyErr_Format(PyExc_TypeError, "this needs the handle of a %s", nouns[role]);
        return NULL;
    }
    if (!is_usable(self))
        return NULL;
    if (self->uses > 0 && role != SWPY_SEARCHER) {
        PyErr_Format(PyExc_RuntimeError, "the %s is already in use", nouns[role]);
        return NULL;
    }
    self->uses++;
    return self;
}

PyObject *swpy_leave(swpy_handle *self, PyObject *result)
{
    self->uses--;
    release_if_done(self);
    return result;
}

bool swpy_handle_conclude(swpy_handle *self, sw_status status, sw_error *err)
{
    /* What concerns the device is the searcher's to tell, through any of its searches. */
    if (!is_usable(self) ||
        (self->parent && !swpy_conclude(&self->parent->inbox, SW_OK, &(sw_error){0}))) {
        sw_error_clear(err);
        return false;
    }
    return swpy_conclude(&self->inbox, status, err);
}

swpy_handle *swpy_handle_new(swpy_role role, PyObject *parent)
{
    swpy_handle *self = (swpy_handle *)PyType_GenericAlloc(handle_type, 0);
    if (!self)
        return NULL;
    self->role = role;
    self->process = getpid();
    self->opener = PyThread_get_thread_ident();
    self->uses = 1;
    self->next_open = open_handles;
    open_handles = self;
    if (parent && !(self->parent = swpy_enter(parent, SWPY_SEARCHER)))
        return (swpy_handle *)swpy_handle_opened(self, false);
    Py_XINCREF(parent);
    return self;
}

PyObject *swpy_handle_opened(swpy_handle *self, bool opened)
{
    PyObject *object = swpy_leave(self, &self->ob_base);
    if (!opened)
        Py_CLEAR(object);
    return object;
}

PyObject *swpy_progress(PyObject *Py_UNUSED(module), PyObject *handle_or_thread)
{
    swpy_handle *self = (swpy_handle *)handle_or_thread;
    if (Py_TYPE(handle_or_thread) != handle_type) {
        const unsigned long thread = PyLong_AsUnsignedLong(handle_or_thread);
        if (PyErr_Occurred())
            return NULL;
        self = open_handles;
        while (self && (self->opener != thread || self->uses == 0))
            self = self->next_open;
    }
    const char *unit = self ? atomic_load(&self->inbox.unit) : NULL;
    return unit ? Py_BuildValue("sdd", unit, atomic_load(&self->inbox.done),
                                atomic_load(&self->inbox.total))
                : Py_NewRef(Py_None);
}

static void destroy(PyObject *object)
{
    swpy_handle *self = (swpy_handle *)object;
    close_handle(self);
    Py_XDECREF((PyObject *)self->parent);
    PyObject_Free(self);
    Py_DECREF((PyObject *)handle_type);
}

static PyObject *close_method(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    close_handle((swpy_handle *)self);
    return Py_NewRef(Py_None);
}

static PyObject *check_method(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return is_usable((swpy_handle *)self) ? Py_NewRef(Py_None) : NULL;
}

/* Python has ended, but what a daemon thread holds is still open. No scan should be running while
 * the GPU's driver is unloaded. */
static void stop_searches(void)
{
    enum { STOP_SECONDS = 5 };
    for (swpy_handle *self = open_handles; self; self = self->next_open) {
        if (self->role == SWPY_CLUSTERING && self->clustering && !is_inherited(self)) {
            sw_clustering_cancel(self->clustering);
            sw_clustering_wait(self->clustering, STOP_SECONDS);
        }
        if (self->role != SWPY_SEARCH || !self->search || is_inherited(self))
            continue;
        if (self->uses == 0)
            sw_search_close(self->search);
        else
            sw_search_cancel(self->search);
    }
    open_handles = NULL;
}

PyObject *swpy_handles_start(void)
{
    static PyMethodDef methods[] = {
        {"close", close_method, METH_NOARGS, NULL},
        {"check", check_method, METH_NOARGS, NULL},
        {0},
    };
    static PyType_Slot slots[] = {{Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {0}};
    static PyType_Spec spec = {"swsearch._core.Handle", sizeof(swpy_handle), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    if (Py_AtExit(stop_searches) < 0)
        return PyErr_Format(PyExc_ImportError, "Python has no room for another exit function");
    handle_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return (PyObject *)handle_type;
}
