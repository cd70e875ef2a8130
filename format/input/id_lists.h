/* A list of ids, one for each line: a plain list, FASTA headers, or a column of a table. The text
 * may be in any form that format/input/lines.h reads.
 *
 * An id may hold commas and quotes, and a second word may be a description or another id, so only
 * the records can tell what a line means. After reading, call sw_id_list_take_literal() for each of
 * `literals` that names a record, then sw_id_list_settle(), and then refuse the list if one of
 * `others` names a record that `ids` do not. sw_db_read_id_list() does all that for databases. */
#pragma once

#include "format/base/buffer.h"

typedef struct {
    const char *text; /* NUL-terminated */
    size_t length;
} sw_id;

typedef struct {
    size_t id; /* the index of its line's id */
    uint64_t line;
} sw_word_place;

/* Words of a list that may or may not be ids. */
typedef struct {
    sw_id *ids;
    size_t count;
    sw_buffer storage;
    SW_ARRAY(sw_word_place) places;
} sw_id_words;

/* Start from {0}. */
typedef struct {
    sw_id *ids; /* in file order; until the list is settled, a heading or a comment is empty */
    size_t count;
    sw_buffer storage;
    sw_id_words literals; /* first words as they stand, where that is not the line's id */
    sw_id_words others;   /* the remaining words, up to a limit */
    const char *name;
} sw_id_list;

/* "-" is standard input. Free the list after a failure too. */
SW_MUST_USE sw_status sw_id_list_read(const char *path, sw_id_list *list, sw_error *err);

void sw_id_list_take_literal(sw_id_list *list, size_t literal);
void sw_id_list_settle(sw_id_list *list);
SW_MUST_USE sw_status sw_id_list_refuse(const sw_id_list *list, size_t other, sw_error *err);

void sw_id_list_free(sw_id_list *list);
