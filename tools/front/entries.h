/* Choosing records of databases and printing them, for blastdbcmd and diamond getseq. */
#pragma once

#include "tools/cli/cli.h"

typedef struct {
    const char *format; /* blastdbcmd's -outfmt */
    int64_t line_length;
    bool parsed, long_seqids, ctrl_a;
    bool target_only, get_dups;
} sw_entry_layout;

typedef struct sw_entries sw_entries;

/* Open the databases, which act as their concatenation, and call `write`. The output is complete
 * even if some entries were skipped, but that is an error. */
SW_MUST_USE sw_status sw_entries_run(sw_words paths, const sw_entry_layout *layout,
                                     const char *output,
                                     sw_status (*write)(sw_entries *entries, sw_error *err),
                                     sw_error *err);

/* Show and clear `fault`, which keeps one entry from being written, and go on with SW_OK. */
SW_MUST_USE sw_status sw_entries_skip(sw_entries *entries, sw_error *fault);

uint64_t sw_entries_count(const sw_entries *entries);

/* Cut the following records to "FROM-TO" or "FROM-", counted from 1. NULL is the whole. With
 * `minus`, nucleotides come as their reverse complement. */
SW_MUST_USE sw_status sw_entries_cut(sw_entries *entries, const char *range, bool minus,
                                     sw_error *err);

SW_MUST_USE sw_status sw_entries_write_at(sw_entries *entries, uint64_t position, sw_error *err);
SW_MUST_USE sw_status sw_entries_write_id(sw_entries *entries, const char *id, sw_error *err);
SW_MUST_USE sw_status sw_entries_write_all(sw_entries *entries, sw_error *err);
SW_MUST_USE sw_status sw_entries_write_taxa(sw_entries *entries, const char *taxa, sw_error *err);
