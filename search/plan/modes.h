/* What is DNA, and what is translated. */
#ifndef SW_SEARCH_PLAN_MODES_H
#define SW_SEARCH_PLAN_MODES_H

#include "format/db_set.h"
#include "format/seq/translation.h"
#include "search/score/scoring.h"
#include "search/swsearch.h"

typedef struct {
    const char *name;
    bool dna_queries, dna_subjects;
    bool plus, minus; /* the strands of a query that are searched */
    bool lone_in_sum; /* as in sw_statistics */
    int64_t code_number;
    sw_genetic_code code; /* for the side that is translated, if any */
} sw_mode;

SW_MUST_USE sw_status sw_mode_choose(const sw_search_options *options, sw_mode *out, sw_error *err);

static inline bool sw_mode_has_dna(const sw_mode *mode)
{
    return mode->dna_queries || mode->dna_subjects;
}

static inline bool sw_mode_is_blastn(const sw_mode *mode)
{
    return mode->dna_queries && mode->dna_subjects;
}

/* These two are NULL for a side that is not translated. */
static inline const sw_genetic_code *sw_mode_query_code(const sw_mode *mode)
{
    return mode->dna_queries && !mode->dna_subjects ? &mode->code : NULL;
}

static inline const sw_genetic_code *sw_mode_subject_code(const sw_mode *mode)
{
    return mode->dna_subjects && !mode->dna_queries ? &mode->code : NULL;
}

/* About how many residues are scanned for subjects with so many letters. */
static inline uint64_t sw_mode_residues(const sw_mode *mode, uint64_t letters)
{
    return sw_mode_subject_code(mode) ? 2 * letters : letters;
}

/* Turn the alphabet that was given into the one that queries are read in. */
SW_MUST_USE sw_status sw_mode_alphabet(const sw_mode *mode, sw_alphabet *alphabet, sw_error *err);

/* Refuse databases of the other alphabet. */
SW_MUST_USE sw_status sw_mode_check_databases(const sw_mode *mode, const sw_db_set *databases,
                                              sw_error *err);

/* Adapt the statistics of a database of `sequences`, whose size is still in its own letters. */
void sw_mode_measure(const sw_mode *mode, uint64_t sequences, sw_statistics *statistics);

/* Of all that the mode decides about scores; 0 for blastp. */
uint64_t sw_mode_key(const sw_mode *mode);

#endif
