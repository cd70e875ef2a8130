/* Tables of text, in any form that format/input/lines.h reads: their rows, and the fields of a
 * row. */
#pragma once

#include "format/input/lines.h"

/* An SW_EINPUT gives the cause alone; the file's name and the line are put before it. */
typedef sw_status (*sw_row_visitor)(void *context, sw_line row, uint64_t line, sw_error *err);

/* Visit each line that holds more than blanks, commas and semicolons. */
SW_MUST_USE sw_status sw_read_rows(const char *path, sw_row_visitor visit, void *context,
                                   sw_error *err);

/* The same, but for comments after '#'. There must be a row. */
SW_MUST_USE sw_status sw_read_table(const char *path, const sw_observer *observer,
                                    sw_row_visitor visit, void *context, sw_error *err);

/* The fields of a row of text, as spreadsheets, R and pandas write them. */

typedef struct {
    sw_line rest;
    uint8_t separator; /* a space stands for any run of blanks */
} sw_fields;

/* A tab if the row has one, and otherwise the first comma, semicolon or space outside quotes. */
uint8_t sw_separator_of(sw_line row);

/* Take the next field, without the blanks and quotes around it. False after the last. */
bool sw_next_field(sw_fields *fields, sw_line *field);

/* The field in a column, from 0; empty if the row is too short. */
sw_line sw_field_at(sw_fields fields, size_t column);

/* The id in a field that may hold a whole FASTA header. */
sw_line sw_id_in(sw_line field);

bool sw_is_number(sw_line field);

/* Whether the field is this name, but for letter case, blanks and punctuation. */
bool sw_field_is(sw_line field, const char *name);

#define SW_NO_COLUMN SIZE_MAX

/* The column whose heading comes first in `names`, which ends with NULL; or SW_NO_COLUMN. */
size_t sw_column_named(sw_fields heading, const char *const *names);

/* The column that a heading names for ids, or SW_NO_COLUMN. */
size_t sw_find_id_column(sw_fields heading);
