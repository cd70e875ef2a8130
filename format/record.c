#include "format/record.h"

#include <string.h>

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

bool sw_next_defline(const char *header, uint32_t length, sw_defline *defline)
{
    const char *const end = header + length;
    const char *id = defline->id ? defline->id + defline->length : header;
    while (defline->id && id < end && (*id == SW_DEFLINE_SEPARATOR || is_blank(*id)))
        id++;
    if (id == end)
        return false;
    const uint32_t id_length = sw_header_id_length(id, (uint32_t)(end - id));
    const char *title = id + id_length;
    const char *stop = memchr(title, SW_DEFLINE_SEPARATOR, (size_t)(end - title));
    if (!stop)
        stop = end;
    while (title < stop && is_blank(*title))
        title++;
    *defline = (sw_defline){id, id_length, title, (uint32_t)(stop - title), (uint32_t)(stop - id)};
    return true;
}
