/* From the stages' records and paths to what the library's callers see. All text goes into the
 * arena, and NULL means that memory has run out. */
#ifndef SW_SEARCH_ALIGN_ENTRY_H
#define SW_SEARCH_ALIGN_ENTRY_H

#include "format/base/arena.h"
#include "format/seq/record.h"
#include "kernels/aligner.h"
#include "search/swsearch.h"

sw_entry *sw_entry_of(const sw_record *record, bool with_letters, sw_arena *arena);

/* A path, with the residues that it runs through. */
typedef struct {
    const sw_path *path;
    const sw_profile *plain; /* tells the positive pairs */
    const uint8_t *query, *subject;
} sw_traced;

/* Fill in the coordinates, the counts, the CIGAR and, if they are wanted, the rows. */
SW_MUST_USE sw_status sw_alignment_of(const sw_traced *traced, bool with_rows, sw_arena *arena,
                                      sw_alignment *out, sw_error *err);

#endif
