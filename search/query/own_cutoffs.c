#include "search/query/own_cutoffs.h"

typedef struct {
    sw_cutoffs cutoffs;
    sw_gumbel gumbel;
} own_cutoffs;

static sw_status add_to_job(sw_query *query, sw_query_job *job, sw_error *err)
{
    const sw_scoring *system = &query->scoring->system;
    const sw_mode *mode = &query->scoring->mode;
    const sw_cutoffs *shared = query->cutoffs;
    /* BLAST counts masked bases, but no masked amino acids. */
    double counts[SW_ALPHABET_SIZE] = {0};
    for (uint32_t i = 0; i < job->plain.length; i++)
        counts[job->plain.rows[i]] += !job->masked || !job->masked[i] || mode->aligns_bases;
    sw_gumbel gumbel;
    if (!sw_scoring_for_composition(system, counts, mode->query_code, &gumbel))
        return SW_OK;
    own_cutoffs *own = malloc(sizeof *own);
    if (!own)
        return sw_out_of_memory(err);
    *own = (own_cutoffs){*shared, gumbel};
    job->own_cutoffs = &own->cutoffs;
    query->footprint += sizeof *own;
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

sw_status sw_add_own_cutoffs(sw_query *query, sw_error *err)
{
    const sw_mode *mode = &query->scoring->mode;
    if (!mode->ungapped || !query->cutoffs->statistics || query->job_count == 0)
        return SW_OK;
    for (size_t i = 0; i < query->job_count; i++)
        SW_TRY(add_to_job(query, &query->jobs[i], err));
    if (!mode->query_code)
        query->cutoffs = sw_job_cutoffs(query, query->jobs);
    return SW_OK;
}
