/* The modes of a search: which side is DNA, and which is translated. */
#pragma once

#include "format/db.h"
#include "format/seq/translation.h"
#include "search/score/statistics.h"
#include "search/swsearch.h"

/* It points into itself, so it must not move. */
typedef struct {
    /* From the table of modes. */
    const char *name;
    bool dna_queries, dna_subjects;
    bool aligns_bases; /* otherwise all DNA is translated */

    /* From the options. */
    bool ungapped;                                    /* which tblastx always is */
    bool plus, minus;                                 /* the strands of a query that are searched */
    bool lone_in_sum;                                 /* as in sw_statistics */
    const sw_genetic_code *query_code, *subject_code; /* NULL for a side that is not translated */
    int64_t query_gencode, db_gencode;                /* their numbers, or 0 */
    sw_genetic_code codes[2];
} sw_mode;

SW_MUST_USE sw_status sw_mode_choose(const sw_search_options *options, sw_mode *out, sw_error *err);

static inline bool sw_mode_has_dna(const sw_mode *mode)
{
    return mode->dna_queries || mode->dna_subjects;
}

/* About how many residues are scanned for subjects with so many letters. */
static inline uint64_t sw_mode_residues(const sw_mode *mode, uint64_t letters)
{
    return mode->subject_code ? 2 * letters : letters;
}

/* Turn the alphabet that was given into the one that queries are read in. */
SW_MUST_USE sw_status sw_mode_alphabet(const sw_mode *mode, sw_alphabet *alphabet, sw_error *err);

/* Refuse databases of the other alphabet. */
SW_MUST_USE sw_status sw_mode_check_databases(const sw_mode *mode, const sw_db_set *databases,
                                              sw_error *err);

/* Adapt the statistics of a database of `sequences`, whose size is still in its own letters. */
void sw_mode_adapt_statistics(const sw_mode *mode, uint64_t sequences, sw_statistics *statistics);

/* Of all that the mode decides about scores. */
uint64_t sw_mode_fingerprint(const sw_mode *mode);
