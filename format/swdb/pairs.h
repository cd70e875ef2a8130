/* Sections that are a sorted table of pairs in sealed pages: the two indexes, and the taxa. */
#ifndef SW_FORMAT_SWDB_PAIRS_H
#define SW_FORMAT_SWDB_PAIRS_H

#include "format/swdb/reader.h"

/* A place in such a table. */
typedef struct {
    _Alignas(SW_FAST_READ_ALIGNMENT) swdb_pair_page page;
    size_t count, at; /* `count` is 0 while no page is loaded */
    const sw_db *db;
    swdb_section_kind kind;
} swdb_pairs;

void swdb_pairs_start(swdb_pairs *pairs, const sw_db *db, swdb_section_kind kind);

/* Load and check a page. */
SW_MUST_USE sw_status swdb_pairs_load(swdb_pairs *pairs, uint64_t number, sw_error *err);

/* Go to the first pair that is not before `wanted`, or on to the next. *out is NULL at the end. */
SW_MUST_USE sw_status swdb_pairs_seek(swdb_pairs *pairs, swdb_pair wanted, const swdb_pair **out,
                                      sw_error *err);
SW_MUST_USE sw_status swdb_pairs_next(swdb_pairs *pairs, const swdb_pair **out, sw_error *err);

static inline bool swdb_pair_precedes(swdb_pair a, swdb_pair b)
{
    return a.key != b.key ? a.key < b.key : a.value < b.value;
}

/* What messages call the table. */
const char *swdb_pairs_label(swdb_section_kind kind);

/* Sort a buffer of uint64_t, and drop repeats. */
void swdb_sort_words(sw_buffer *words);

/* Replace *keys by those, in any order, under which the accession index lists a record with this
 * header. `id_length` is from swdb_id_length(), and `id_key` is the hash of that much.
 * An extended name adds its bit to *features; if that is NULL, such names are left out. */
SW_MUST_USE sw_status swdb_accession_keys(const char *header, uint32_t length, uint32_t id_length,
                                          uint64_t id_key, uint32_t *features, sw_buffer *keys,
                                          sw_error *err);

#endif
