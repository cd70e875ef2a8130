/* Error messages, and calls to an observer. */
#include "format/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void sw_error_set(sw_error *err, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    free(err->text);
    err->text = text;
}

const char *sw_error_text(const sw_error *err)
{
    return err->text ? err->text : "out of memory";
}

void sw_error_clear(sw_error *err)
{
    free(err->text);
    err->text = NULL;
}

void sw_error_move(sw_error *to, sw_error *from)
{
    free(to->text);
    to->text = from->text;
    from->text = NULL;
}

void sw_tell(const sw_observer *observer, sw_severity severity, const char *format, ...)
{
    if (!observer || !observer->message)
        return;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    observer->message(observer->context, severity, text ? text : "out of memory for a message");
    free(text);
}

void sw_progress(const sw_observer *observer, const char *unit, double done, double total)
{
    if (observer && observer->progress)
        observer->progress(observer->context, unit, done, total);
}
