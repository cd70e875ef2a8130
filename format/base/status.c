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
