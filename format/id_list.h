/* A list of ids: the first word of each line that is not blank, without a leading '>'. The text may
 * be in any form that format/input/lines.h reads. */
#ifndef SW_FORMAT_ID_LIST_H
#define SW_FORMAT_ID_LIST_H

#include "format/base/buffer.h"

typedef struct {
    const char *text; /* NUL-terminated */
    size_t length;
} sw_id;

/* Start from {0}. */
typedef struct {
    sw_id *ids; /* in file order */
    size_t count;
    sw_buffer storage;
} sw_id_list;

/* "-" is standard input. Free the list after a failure too. */
SW_MUST_USE sw_status sw_id_list_read(const char *path, sw_id_list *list, sw_error *err);

void sw_id_list_free(sw_id_list *list);

#endif
