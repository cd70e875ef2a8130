/* A database, searcher or search of the library, as an object that is safe to close at any time.
 *
 * The GIL guards these fields. Closing never waits for another thread: it cancels, and whoever ends
 * the last use releases the library's object. A forked child has none of that object's threads, so
 * there it is neither used nor released. */
#pragma once

#include "python/core/messages.h"

typedef enum { SWPY_DATABASE, SWPY_SEARCHER, SWPY_SEARCH } swpy_role;

typedef struct swpy_handle {
    PyObject ob_base;
    swpy_role role;
    union {
        sw_database *database;
        sw_searcher *searcher;
        sw_search *search;
    };
    struct swpy_handle *parent; /* a search's searcher, of which it has one use */
    struct swpy_handle *next_open;
    swpy_inbox inbox;
    sw_report *report; /* of a search with an `outfmt` */
    bool report_started;
    char *text; /* what it wrote for the last result */
    size_t text_size;
    pid_t process;
    size_t uses;
    bool closed;
} swpy_handle;

/* Returns the type. */
PyObject *swpy_handles_start(void);

/* It starts with one use, in which to open the library's object. `parent` may be NULL. */
swpy_handle *swpy_handle_new(swpy_role role, PyObject *parent);

/* End that first use. Returns the handle, or if it was not `opened` drops it. */
PyObject *swpy_handle_opened(swpy_handle *self, bool opened);

/* Start a use. Only a searcher can have several. */
swpy_handle *swpy_enter(PyObject *object, swpy_role role);

/* End a use, and return `result`. */
PyObject *swpy_leave(swpy_handle *self, PyObject *result);

/* swpy_conclude() with its inbox, and for a search with its searcher's first. */
bool swpy_handle_conclude(swpy_handle *self, sw_status status, sw_error *err);

#define SWPY_WITHOUT_GIL(statement)                                                                \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)
