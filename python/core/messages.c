/* Turns the library's messages and failures into warnings and exceptions. */
#include "python/core/core.h"

typedef struct swpy_message {
    struct swpy_message *next;
    sw_severity severity;
    char text[];
} message;

static PyObject *teller, *error_maker;

void swpy_set_messengers(PyObject *tell, PyObject *make_error)
{
    teller = Py_NewRef(tell);
    error_maker = Py_NewRef(make_error);
}

void swpy_raise(sw_status status, PyObject *text)
{
    PyObject *error = PyObject_CallFunction(error_maker, "iN", (int)status, text);
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
}

static void post(void *context, sw_severity severity, const char *text)
{
    swpy_inbox *inbox = context;
    const size_t size = strlen(text) + 1;
    message *posted = malloc(sizeof *posted + size);
    if (!posted) {
        atomic_store(&inbox->lost_one, true);
        return;
    }
    posted->severity = severity;
    memcpy(posted->text, text, size);
    posted->next = atomic_load(&inbox->newest);
    while (!atomic_compare_exchange_weak(&inbox->newest, &posted->next, posted)) {
    }
}

/* The library's units are literals. */
static void note_progress(void *context, const char *unit, double done, double total)
{
    swpy_inbox *inbox = context;
    atomic_store(&inbox->done, done);
    atomic_store(&inbox->total, total);
    atomic_store(&inbox->unit, unit);
}

sw_observer swpy_observer(swpy_inbox *inbox)
{
    return (sw_observer){.message = post, .progress = note_progress, .context = inbox};
}

static bool tell(sw_severity severity, const char *text)
{
    PyObject *outcome = PyObject_CallFunction(teller, "iN", (int)severity, swpy_text(text));
    Py_XDECREF(outcome);
    return outcome;
}

/* Oldest first. Once one has become an exception, the others are dropped. */
static bool empty(swpy_inbox *inbox, bool telling)
{
    message *oldest = NULL;
    for (message *at = atomic_exchange(&inbox->newest, NULL), *next; at; at = next) {
        next = at->next;
        at->next = oldest;
        oldest = at;
    }
    for (message *next; oldest; oldest = next) {
        telling = telling && tell(oldest->severity, oldest->text);
        next = oldest->next;
        free(oldest);
    }
    return telling && (!atomic_exchange(&inbox->lost_one, false) ||
                       tell(SW_WARNING, "out of memory for a message"));
}

void swpy_inbox_clear(swpy_inbox *inbox)
{
    empty(inbox, false);
}

bool swpy_conclude(swpy_inbox *inbox, sw_status status, sw_error *err)
{
    const bool told = empty(inbox, true);
    if (told && status != SW_OK)
        swpy_raise(status, swpy_text(sw_error_text(err)));
    sw_error_clear(err);
    return told && status == SW_OK;
}
