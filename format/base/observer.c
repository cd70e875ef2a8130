#include "format/base/observer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
