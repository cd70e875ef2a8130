/* A search's options, checked and turned into what its stages work from. */
#ifndef SW_SEARCH_PLAN_PLAN_H
#define SW_SEARCH_PLAN_PLAN_H

#include "format/input/fasta.h"
#include "search/plan/modes.h"
#include "search/query/hit_list.h"
#include "search/score/composition.h"
#include "search/score/scoring.h"
#include "search/swsearch.h"

/* It points into itself, so it must not move. */
typedef struct {
    sw_search_options options; /* what they point to is gone once the search is open */
    const sw_observer *observer;
    sw_observer own_observer; /* a copy of the options', if they have one */
    sw_mode mode;
    sw_fasta_options reading;
    sw_scoring scoring;
    sw_corrector corrector;          /* with `comp_based_stats` */
    const sw_statistics *statistics; /* NULL if the scoring system has none */
    sw_hit_rules rules;              /* for each job's scan */
    sw_top_rule top;                 /* for a query's alignments */
    uint64_t hits_sought;            /* `max_hits`, and one more if that is the default */
    bool sifts; /* candidates and hits do not go one for one, or in one order */
    bool by_evalue;
    bool later_first;                 /* of subjects that tie, as in BLAST */
    struct sw_profile_model *model;   /* NULL for a search without profiles */
    struct sw_pssm_input *pssm_input; /* with `in_pssm` */

    sw_statistics statistics_storage, scan_statistics;
    char *matrix_name;
} sw_settings;

/* Release with sw_settings_free(), after a failure too. */
SW_MUST_USE sw_status sw_settings_make(sw_settings *settings, const sw_search_options *options,
                                       const sw_observer *observer, sw_error *err);

/* Complete the statistics, once the size of the database is known. */
void sw_settings_measure(sw_settings *settings, uint64_t sequences, uint64_t residues,
                         uint32_t longest);

/* Make `own` as the measured `shared`, but with these statistics, unless NULL. It is not freed. */
void sw_settings_adapt(sw_settings *own, const sw_settings *shared, const sw_gumbel *gumbel);

/* Whether it is one round of several, and not the last. */
static inline bool sw_settings_hand_on(const sw_settings *settings)
{
    return settings->options.round > 0 && settings->options.round < settings->options.iterations;
}

void sw_settings_free(sw_settings *settings);

#endif
