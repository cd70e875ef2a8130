/* The library's picture of a result, from the values that Python has of it. */
#include "python/core/core.h"

/* Each alignment stands as a hit of its own, which draws the same. */
typedef struct {
    sw_entry subject;
    sw_alignment alignment;
    const sw_alignment *alignments[1];
    sw_hit hit;
} lone_alignment;

static bool read_alignment(PyObject *values, lone_alignment *out)
{
    sw_alignment *own = &out->alignment;
    if (!PyArg_Parse(values, "(yiddIIii)", &out->subject.id, &own->score, &own->bits, &own->evalue,
                     &own->query_start, &own->query_end, &own->query_frame, &own->subject_frame))
        return false;
    out->subject.id_length = strlen(out->subject.id);
    out->alignments[0] = own;
    out->hit = (sw_hit){&out->subject, .alignments = out->alignments, .alignment_count = 1};
    return true;
}

/* The library writes the picture at once. */
static sw_status keep_text(void *picture, const void *bytes, size_t size, sw_error *err)
{
    (void)err;
    *(PyObject **)picture = PyUnicode_FromStringAndSize(bytes, (Py_ssize_t)size);
    return SW_OK;
}

PyObject *swpy_draw(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sw_entry query = {0};
    PyObject *rows, *picture = NULL;
    if (!PyArg_ParseTuple(arguments, "IO!", &query.length, &PyTuple_Type, &rows))
        return NULL;
    const size_t count = (size_t)PyTuple_Size(rows);
    lone_alignment *alignments = calloc(count + 1, sizeof *alignments);
    const sw_hit **hits = calloc(count + 1, sizeof(const sw_hit *));
    bool read = alignments && hits;
    if (!read)
        PyErr_NoMemory();
    for (size_t i = 0; read && i < count; i++) {
        read = read_alignment(PyTuple_GetItem(rows, (Py_ssize_t)i), &alignments[i]);
        hits[i] = &alignments[i].hit;
    }
    sw_error err = {0};
    const sw_result result = {&query, .hits = hits, .hit_count = count};
    const sw_status status =
        read ? sw_result_draw(&result, &(sw_sink){keep_text, (void *)&picture}, &err) : SW_OK;
    if (status != SW_OK)
        swpy_raise(status, swpy_text(sw_error_text(&err)));
    sw_error_clear(&err);
    free(alignments);
    free((void *)hits);
    return picture;
}
