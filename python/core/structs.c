/* Converts the structures of swsearch.h to and from Python. */
#include "python/core/core.h"

#include <structmember.h>

/* Numbers and flags have the kinds of structmember.h, such as T_DOUBLE. These are the rest. */
enum {
    SWPY_OTHER = 100,
    SWPY_TEXT,
    SWPY_RECORD,
    SWPY_SCORES, /* of a sw_result_profile */
    /* The next field is the count of these. */
    SWPY_NUMBERS, /* given as the bytes of an array */
    SWPY_TEXTS,
    SWPY_RECORDS,
};

typedef struct swpy_layout swpy_layout;

typedef struct {
    const char *name;
    size_t offset;
    int kind;
    const swpy_layout *layout; /* of the records that it points to */
    PyMemberDef *slot;         /* NULL if the bound class leaves it out */
} swpy_field;

struct swpy_layout {
    const char *name;
    swpy_field *fields; /* up to one with no name */
    PyObject *type;
};

#include "python/layouts.inc"

static swpy_layout *layout_named(const char *name)
{
    for (swpy_layout *const *layout = layouts; *layout; layout++)
        if (strcmp((*layout)->name, name) == 0)
            return *layout;
    PyErr_Format(PyExc_KeyError, "swsearch.h has no structure %s", name);
    return NULL;
}

static swpy_field *field_named(const swpy_layout *layout, const char *name)
{
    name = strcmp(name, "lambda_") == 0 ? "lambda" : name; /* a keyword in Python */
    for (swpy_field *field = layout->fields; field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    PyErr_Format(PyExc_KeyError, "%s has no field %s", layout->name, name);
    return NULL;
}

bool swpy_bind(const char *name, PyObject *type)
{
    swpy_layout *layout = layout_named(name);
    if (!layout)
        return false;
    PyMemberDef *slot = PyType_GetSlot((PyTypeObject *)type, Py_tp_members);
    for (; slot && slot->name; slot++) {
        swpy_field *field = field_named(layout, slot->name);
        if (!field)
            return false;
        field->slot = slot;
    }
    layout->type = Py_NewRef(type);
    return true;
}

/* ---- From C ---- */

PyObject *swpy_text(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape")
                : Py_NewRef(Py_None);
}

static PyObject *read_scores(const sw_result_profile *profile)
{
    enum { LETTERS = 'Z' - 'A' + 2 };
    PyObject *rows = PyList_New(profile->length);
    for (size_t i = 0; rows && i < profile->length; i++) {
        PyObject *row = PyDict_New();
        for (int k = 0; row && k < LETTERS; k++) {
            const char letter[] = {(char)(k + 1 < LETTERS ? 'A' + k : '*'), '\0'};
            PyObject *score = PyLong_FromLong(profile->scores[i * profile->stride + k]);
            if (!score || PyDict_SetItemString(row, letter, score) < 0)
                Py_CLEAR(row);
            Py_XDECREF(score);
        }
        if (!row || PyList_SetItem(rows, (Py_ssize_t)i, row) < 0)
            Py_CLEAR(rows);
    }
    return rows;
}

/* Results form no cycles, and the collector would spend longer on them than their making takes. */
static PyObject *untracked(PyObject *object)
{
    if (object)
        PyObject_GC_UnTrack(object);
    return object;
}

static PyObject *read_record(const swpy_layout *layout, const char *record);

static PyObject *read_records(const swpy_field *field, const char *record)
{
    const void *const *items = *(const void *const *const *)(record + field->offset);
    const Py_ssize_t count = *(const Py_ssize_t *)(record + field[1].offset);
    PyObject *list = untracked(PyList_New(count));
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *item = read_record(field->layout, items[i]);
        if (!item || PyList_SetItem(list, i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *read_field(const swpy_field *field, const char *record)
{
    const void *at = record + field->offset;
    switch (field->kind) {
    case SWPY_TEXT:
        return swpy_text(*(const char *const *)at);
    case SWPY_RECORD:
        return read_record(field->layout, *(const void *const *)at);
    case SWPY_SCORES:
        return read_scores((const sw_result_profile *)record);
    case SWPY_RECORDS:
        return read_records(field, record);
    case SWPY_NUMBERS:
    case SWPY_TEXTS:
    case SWPY_OTHER:
        return PyErr_Format(PyExc_NotImplementedError, "the type of %s", field->name);
    default:
        return PyMember_GetOne(at, &(PyMemberDef){.name = field->name, .type = field->kind});
    }
}

static PyObject *read_record(const swpy_layout *layout, const char *record)
{
    if (!record)
        return Py_NewRef(Py_None);
    if (!layout->type)
        return PyErr_Format(PyExc_NotImplementedError, "a class for %s", layout->name);
    PyObject *object = untracked(PyType_GenericAlloc((PyTypeObject *)layout->type, 0));
    for (const swpy_field *field = layout->fields; object && field->name; field++) {
        if (!field->slot)
            continue;
        PyObject *value = read_field(field, record);
        if (!value || PyMember_SetOne((char *)object, field->slot, value) < 0)
            Py_CLEAR(object);
        Py_XDECREF(value);
    }
    return object;
}

PyObject *swpy_read(const char *name, const void *record)
{
    const swpy_layout *layout = layout_named(name);
    return layout ? read_record(layout, record) : NULL;
}

/* ---- To C ---- */

const char *const *swpy_texts(PyObject *tuple, size_t *count, PyObject *kept)
{
    const Py_ssize_t size = PyTuple_Size(tuple);
    PyObject *room = size < 0 ? NULL : PyByteArray_FromStringAndSize(NULL, size * sizeof(char *));
    const bool stored = room && PyList_Append(kept, room) == 0;
    Py_XDECREF(room);
    if (!stored)
        return NULL;
    char **texts = (char **)PyByteArray_AsString(room);
    for (Py_ssize_t i = 0; i < size; i++)
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), &texts[i], NULL) < 0)
            return NULL;
    *count = (size_t)size;
    return (const char *const *)texts;
}

static bool fill_field(const swpy_field *field, char *options, PyObject *value, PyObject *kept)
{
    void *at = options + field->offset;
    if (field->kind < SWPY_OTHER)
        PyMember_SetOne(at, &(PyMemberDef){.name = field->name, .type = field->kind}, value);
    else if (field->kind == SWPY_TEXT)
        PyBytes_AsStringAndSize(value, at, NULL);
    else if (field->kind == SWPY_NUMBERS && (*(char **)at = PyBytes_AsString(value)))
        *(size_t *)(options + field[1].offset) = (size_t)PyBytes_Size(value) / sizeof(uint64_t);
    else if (field->kind == SWPY_TEXTS)
        *(const char *const **)at = swpy_texts(value, (size_t *)(options + field[1].offset), kept);
    else
        PyErr_Format(PyExc_NotImplementedError, "the type of %s", field->name);
    return !PyErr_Occurred();
}

bool swpy_fill(const char *name, void *options, PyObject *values, PyObject *kept)
{
    const swpy_layout *layout = layout_named(name);
    if (!layout)
        return false;
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Next(values, &at, &key, &value);) {
        const char *option = PyUnicode_AsUTF8AndSize(key, NULL);
        const swpy_field *field = option ? field_named(layout, option) : NULL;
        if (!field || !fill_field(field, options, value, kept))
            return false;
    }
    return true;
}
