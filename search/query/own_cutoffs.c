#include "search/query/own_cutoffs.h"

typedef struct {
    sw_cutoffs cutoffs;
    sw_gumbel gumbel;
} own_cutoffs;

sw_status sw_own_cutoffs_new(const sw_scoring_rules *scoring, const sw_cutoffs *shared,
                             const sw_profile *letters, const uint8_t *masked, sw_cutoffs **out,
                             sw_error *err)
{
    const sw_scoring *system = &scoring->system;
    const sw_mode *mode = &scoring->mode;
    *out = NULL;
    if (!mode->ungapped || !shared->statistics)
        return SW_OK;
    /* BLAST counts masked bases, but no masked amino acids. */
    double counts[SW_ALPHABET_SIZE] = {0};
    for (uint32_t i = 0; i < letters->length; i++)
        counts[letters->rows[i]] += !masked || !masked[i] || mode->aligns_bases;
    sw_gumbel gumbel;
    if (!sw_scoring_for_composition(system, counts, mode->query_code, &gumbel))
        return SW_OK;
    own_cutoffs *own = malloc(sizeof *own);
    if (!own)
        return sw_out_of_memory(err);
    *own = (own_cutoffs){*shared, gumbel};
    *out = &own->cutoffs;
    sw_statistics statistics = *shared->statistics;
    statistics.gapped = &own->gumbel;
    sw_cutoffs_set_statistics(&own->cutoffs, &statistics);
    if (sw_mode_has_dna(mode))
        sw_cutoffs_adapt_to_dna(&own->cutoffs, mode, system->nucleotide.scale, 1);
    own->cutoffs.proof_size = shared->proof_size;
    own->cutoffs.scan.max_hits = shared->scan.max_hits;
    if (mode->query_code) /* the best of one frame sets the floor of the others */
        own->cutoffs.scan.top = shared->scan.top;
    return SW_OK;
}
