/* The structures of swsearch.h to and from Python, by the tables that fields.py makes of it.
 *
 * Here and in the rest of the extension, NULL or false means that an exception is set. */
#pragma once

#include <Python.h>

#include "search/swsearch.h"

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
