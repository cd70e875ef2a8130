/* The lines of a text table, in any form that format/input/lines.h reads. */
#ifndef SW_FORMAT_TAXA_TABLE_H
#define SW_FORMAT_TAXA_TABLE_H

#include "format/base/observer.h"
#include "format/input/lines.h"

/* An SW_EINPUT gives the cause alone; the file's name and the line are put before it. */
typedef sw_status (*sw_row_visitor)(void *context, sw_line row, uint64_t line, sw_error *err);

/* Visit each line that holds more than blanks, commas and semicolons. */
SW_MUST_USE sw_status sw_read_rows(const char *path, sw_row_visitor visit, void *context,
                                   sw_error *err);

/* The same, but for comments after '#'. There must be a row. */
SW_MUST_USE sw_status sw_read_table(const char *path, const sw_observer *observer,
                                    sw_row_visitor visit, void *context, sw_error *err);

#endif
