/* One record as blastdbcmd shows it. */
#ifndef SW_TOOLS_FRONT_BLAST_LAYOUT_H
#define SW_TOOLS_FRONT_BLAST_LAYOUT_H

#include "format/taxa/taxonomy.h"

typedef struct {
    const char *format; /* blastdbcmd's -outfmt */
    int64_t line_length;
    bool parsed, long_seqids, ctrl_a;
    bool target_only, get_dups;
} sw_entry_layout;

typedef struct {
    const char *header;
    uint32_t header_length, length;
    uint64_t position;
    const char *target; /* if not NULL, only the defline with this in its id is wanted */

    bool cut, minus;
    uint32_t start, end; /* of `letters` in the sequence: from 0, the end excluded */
    const char *letters;

    const uint32_t *taxa;
    size_t taxon_count;
    const sw_taxonomy *taxonomy;
} sw_shown_record;

SW_MUST_USE sw_status sw_check_layout(const sw_entry_layout *layout, sw_error *err);

SW_MUST_USE sw_status sw_show_record(const sw_entry_layout *layout, sw_shown_record record,
                                     sw_buffer *out, sw_error *err);

#endif
