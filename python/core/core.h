/* What the files of the extension share. Throughout, NULL or false means that an exception is set.
 */
#pragma once

#include <Python.h>
#include <stdatomic.h>

#include "search/swsearch.h"

/* structs.c
 * The structures of swsearch.h to and from Python, by the tables that fields.py makes of it. */

/* Make instances of `type`, whose slots are named after fields, of the structure `name`. */
bool swpy_bind(const char *name, PyObject *type);

/* `record` is a structure that has been bound. */
PyObject *swpy_read(const char *name, const void *record);

/* Set options from a dict, whose texts are bytes. They point into it, and into what is added to
 * the list `kept`. */
bool swpy_fill(const char *name, void *options, PyObject *values, PyObject *kept);

/* A tuple of bytes as an array, which lasts as long as it and the list `kept` do. */
const char *const *swpy_texts(PyObject *tuple, size_t *count, PyObject *kept);

/* Bytes that are not UTF-8 become lone surrogates, as in file names. NULL becomes None. */
PyObject *swpy_text(const char *text);

/* picture.c */

/* _core.draw(). */
PyObject *swpy_draw(PyObject *module, PyObject *arguments);

/* messages.c
 * The library's messages and failures, as Python's warnings and exceptions. */

/* Messages wait here, so that the library's threads never need the GIL. Start from {0}. */
typedef struct {
    atomic_bool lost_one; /* first, because clang 14 takes no 0 for an atomic pointer */
    _Atomic(struct swpy_message *) newest;
    _Atomic(const char *) unit; /* of the latest progress, or NULL */
    _Atomic double done, total;
} swpy_inbox;

sw_observer swpy_observer(swpy_inbox *inbox);

void swpy_inbox_clear(swpy_inbox *inbox);

/* `tell(severity, text)` passes a message on, and `make_error(status, text)` gives an exception. */
void swpy_set_messengers(PyObject *tell, PyObject *make_error);

/* Takes over the reference to `text`, which is NULL if an exception is set already. */
void swpy_raise(sw_status status, PyObject *text);

/* End a call of the library: pass on what waits in `inbox`, raise a failure, and clear `err`. */
bool swpy_conclude(swpy_inbox *inbox, sw_status status, sw_error *err);

/* handle.c
 * A database, searcher, search or pair aligner of the library, as an object that is safe to close
 * at any time.
 *
 * The GIL guards these fields. Closing never waits for another thread: it cancels, and whoever ends
 * the last use releases the library's object. A forked child has none of that object's threads, so
 * there it is neither used nor released. */

typedef enum {
    SWPY_DATABASE,
    SWPY_SEARCHER,
    SWPY_SEARCH,
    SWPY_PAIR_ALIGNER,
    SWPY_CLUSTERING
} swpy_role;

typedef struct swpy_handle {
    PyObject ob_base;
    swpy_role role;
    union {
        sw_database *database;
        sw_searcher *searcher;
        sw_search *search;
        sw_pair_aligner *pair_aligner;
        sw_clustering *clustering;
    };
    struct swpy_handle *parent; /* a search's or clustering's searcher, of which it has one use */
    struct swpy_handle *next_open;
    swpy_inbox inbox;
    sw_report *report; /* of a search with an `outfmt` */
    bool report_started;
    char *text; /* what it wrote for the last result */
    size_t text_size;
    pid_t process;
    unsigned long opener; /* the thread */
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

/* The (unit, done, total) of a handle, or of the newest one in use that a thread has opened, given
 * its ident. None if there has been no progress. */
PyObject *swpy_progress(PyObject *module, PyObject *handle_or_thread);

/* pairs.c */

PyObject *swpy_pair_aligner_open(PyObject *module, PyObject *values);
PyObject *swpy_align_pairs(PyObject *module, PyObject *arguments);

/* clusters.c */

PyObject *swpy_clustering_open(PyObject *module, PyObject *arguments);
PyObject *swpy_clustering_wait(PyObject *module, PyObject *arguments);
PyObject *swpy_clustering_next_link(PyObject *module, PyObject *handle);
PyObject *swpy_clustering_overview(PyObject *module, PyObject *handle);

#define SWPY_WITHOUT_GIL(statement)                                                                \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)
