#include "search/plan/candidates.h"

#include <math.h>

sw_status sw_options_for_pairs(sw_search_options *options, const char *user, sw_error *err)
{
    sw_mode mode;
    SW_TRY(sw_mode_choose(options, &mode, err));
    if (mode.query_code || mode.subject_code)
        return sw_fail(err, SW_EUSAGE, "%s takes `mode` blastp or blastn, not %s", user, mode.name);
    const bool cuts = options->max_hits > 0 || options->top >= 0 || options->culling_limit > 0;
    const bool profiles = options->iterations > 1 || options->query_msa || options->in_pssm;
    if (cuts || profiles || options->all_scores || options->shards > 0 || options->merge_count > 0)
        return sw_fail(err, SW_EUSAGE,
                       "%s judges each pair by itself, so it takes no profiles, shards, "
                       "`all_scores`, `max_hits`, `top` or `culling_limit`",
                       user);
    options->max_hits = 0;
    return SW_OK;
}

sw_status sw_candidates_loosen_options(sw_search_options *options, sw_error *err)
{
    SW_TRY(sw_options_for_pairs(options, "`only_candidates`", err));
    options->comp_based_stats = 0;
    options->mask = "none";
    options->mask_lower_case = options->hard_mask = options->with_alignments = false;
    if (options->ungapped) { /* each query has statistics of its own, which bound no other's */
        options->evalue = INFINITY;
        options->min_bits = 0;
        options->max_drop = 0;
    }
    return SW_OK;
}

void sw_candidates_loosen_scores(sw_scoring *system)
{
    sw_score_row *rows = system->matrix.rows;
    for (int a = 0; a < SW_ALPHABET_SIZE; a++)
        for (int b = 0; b < SW_ALPHABET_SIZE; b++)
            rows[a].against[b] = (int16_t)SW_MAX(rows[a].against[b], rows[b].against[a]);
}

/* A protein's E-value is the lower where the subject is the longer, so that cut-off stays. DNA's
 * depends on the query's length alone, and not quite steadily; it is lowest for one base. */
void sw_candidates_loosen_cutoffs(sw_cutoffs *cutoffs)
{
    if (!cutoffs->scan.statistics || !cutoffs->statistics->shortens)
        return;
    cutoffs->scan.min_score = sw_cutoffs_least_score(cutoffs, 1, 1, SW_MAX_SCORE + 1, 0);
    cutoffs->scan.statistics = NULL;
}
