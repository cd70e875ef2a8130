/* From candidates to the hits that the library's callers see: their alignments that pass the
 * filters, their headers and their taxa. */
#pragma once

#include "format/base/buffer.h"
#include "search/align/culling.h"

/* All text goes into the arena. NULL means that memory has run out. */
sw_entry *sw_entry_of(const sw_record *record, bool with_letters, sw_arena *arena);

/* *out lies in the arena, but its names live as long as the taxonomy. */
SW_MUST_USE sw_status sw_organism_of(const sw_taxonomy *taxonomy, uint32_t id, sw_arena *arena,
                                     const sw_organism **out, sw_error *err);

/* The boxes that sw_make_hits() traces, into an empty list. */
SW_MUST_USE sw_status sw_list_boxes(const sw_aligning *aligning, const sw_query *query,
                                    const sw_scored *candidates, size_t count, sw_boxes *boxes,
                                    sw_error *err);

/* Set hits[i] for each candidate, or to NULL if it has no alignment that passes, or if `culler`,
 * which may be NULL, takes it out. With as many arenas as candidates each hit lies in its own, and
 * with fewer they are one for each thread. */
SW_MUST_USE sw_status sw_make_hits(const sw_aligning *aligning, const sw_query *query,
                                   const sw_scored *candidates, size_t count, sw_culler *culler,
                                   sw_hit **hits, sw_arena *arenas, size_t arena_count,
                                   sw_error *err);
