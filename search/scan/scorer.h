/* Exact scores of single pairs, on the host. */
#pragma once

#include "kernels/aligner.h"
#include "kernels/inter_sequence.h"
#include "search/scan/engine.h"

/* Each thread needs its own. Start from {.options}. */
typedef struct {
    const sw_engine_options *options;
    const sw_profile *profile; /* the last one used; set it to NULL when that may have changed */
    sw_aligner *aligner;
    sw_db_set_cursor *cursor;
} sw_scorer;

SW_MUST_USE sw_status sw_scorer_score(sw_scorer *scorer, const sw_profile *profile,
                                      sw_sequence subject, int32_t *score, sw_error *err);

/* The same for a subject that is not in memory. */
SW_MUST_USE sw_status sw_scorer_score_at(sw_scorer *scorer, const sw_profile *profile,
                                         uint64_t position, int32_t *score, sw_error *err);

/* Its residues, which are valid until the next subject is fetched. */
SW_MUST_USE sw_status sw_scorer_fetch(sw_scorer *scorer, uint64_t position, sw_sequence *out,
                                      sw_error *err);

void sw_scorer_free(sw_scorer *scorer);

/* One scorer for each of the engine's threads, or NULL without memory. Freeing takes NULL. */
sw_scorer *sw_scorers_new(const sw_engine_options *options);
void sw_scorers_free(sw_scorer *scorers);
