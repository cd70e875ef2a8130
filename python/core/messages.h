/* The library's messages and failures, as Python's warnings and exceptions. */
#pragma once

#include <Python.h>
#include <stdatomic.h>

#include "search/swsearch.h"

/* Messages wait here, so that the library's threads never need the GIL. Start from {0}. */
typedef struct {
    atomic_bool lost_one; /* first, because clang 14 takes no 0 for an atomic pointer */
    _Atomic(struct swpy_message *) newest;
} swpy_inbox;

sw_observer swpy_observer(swpy_inbox *inbox);

void swpy_inbox_clear(swpy_inbox *inbox);

/* `tell(severity, text)` passes a message on, and `make_error(status, text)` gives an exception. */
void swpy_set_messengers(PyObject *tell, PyObject *make_error);

/* Takes over the reference to `text`, which is NULL if an exception is set already. */
void swpy_raise(sw_status status, PyObject *text);

/* End a call of the library: pass on what waits in `inbox`, raise a failure, and clear `err`. */
bool swpy_conclude(swpy_inbox *inbox, sw_status status, sw_error *err);
