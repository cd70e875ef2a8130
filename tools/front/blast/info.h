/* What blastdbcmd says about whole databases. */
#ifndef SW_TOOLS_FRONT_BLAST_INFO_H
#define SW_TOOLS_FRONT_BLAST_INFO_H

#include <time.h>

#include "format/base/buffer.h"
#include "tools/front/blast/db.h"

typedef struct {
    const char *title;
    time_t modified;
    bool nucleotides;
    uint64_t sequences, residues, longest, bytes;
} sw_blast_totals;

SW_MUST_USE sw_status sw_blast_add_up(sw_words paths, sw_blast_totals *totals, sw_error *err);

/* -info */
SW_MUST_USE sw_status sw_blast_describe(sw_words paths, sw_buffer *out, sw_error *err);

/* -metadata. `folder` goes before the names of the files. */
SW_MUST_USE sw_status sw_blast_metadata(const char *name, sw_words paths, bool parsed,
                                        const sw_blast_totals *totals, const char *folder,
                                        sw_buffer *out, sw_error *err);

/* -list, with a -list_outfmt */
SW_MUST_USE sw_status sw_blast_list(const char *folder, bool recursive, sw_blast_type type,
                                    const char *format, sw_buffer *out, sw_error *err);

#endif
