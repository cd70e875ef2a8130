/* The jobs stage: from a query to the profiles that an engine scans. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "search/query/query.h"
#include "search/score/composition.h"
#include "search/score/pssm/pssm.h"

sw_status sw_jobs_check(const sw_settings *settings, const sw_record *record, sw_error *err)
{
    if (settings->model && record->length > SW_PSSM_MOST_LENGTH)
        return sw_fail(err, SW_EINPUT,
                       "a profile has at most %d positions, not %u; split the query",
                       SW_PSSM_MOST_LENGTH, record->length);
    const int32_t highest = settings->scoring.highest;
    const uint32_t rows =
        sw_frame_length((sw_frame){sw_mode_query_code(&settings->mode), 1, record->length});
    if (rows > SW_MAX_SEQUENCE_LENGTH)
        return sw_fail(err, SW_EINPUT,
                       "%u bases are too many for a query; split it, or make it the database of "
                       "`mode` tblastn or `mode` blastn",
                       record->length);
    if ((int64_t)highest * rows <= SW_MAX_SCORE)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%u residues at up to %d each could score over the limit of %d; use smaller "
                   "scores in `match` or `matrix`, or split the query",
                   rows, highest, SW_MAX_SCORE);
}

uint64_t sw_job_serial(void)
{
    static _Atomic uint64_t serials;
    return atomic_fetch_add(&serials, 1) + 1;
}

static sw_status add_job(const sw_settings *settings, sw_query *query, const uint8_t *residues,
                         uint32_t length, sw_error *err)
{
    sw_query_job *job = &query->jobs[query->job_count++];
    job->serial = sw_job_serial();
    job->plain = job->profile = sw_scoring_profile(&settings->scoring, residues, length);
    if (settings->options.comp_based_stats > 0)
        SW_TRY(sw_correct_composition(&settings->corrector, &job->plain, settings->mode.dna_queries,
                                      &job->storage, &job->profile, err));
    query->rows += length;
    query->footprint += sizeof *job + job->storage.capacity;
    return SW_OK;
}

/* Turn each run of fewer than `least` residues between stops into X. */
static void mask_short_orfs(uint8_t *residues, uint32_t length, int64_t least)
{
    for (uint32_t start = 0, end = 0; end <= length; end++) {
        if (end < length && residues[end] != SW_STOP_CODE)
            continue;
        if (end - start < least)
            memset(residues + start, sw_residue_code('X'), end - start);
        start = end + 1;
    }
}

/* One job for each frame, or untranslated for each strand. */
static sw_status add_frames(const sw_settings *settings, sw_query *query, sw_error *err)
{
    const sw_mode *mode = &settings->mode;
    const sw_record *record = &query->record;
    uint8_t *residues = query->frames = malloc(2 * (size_t)record->length);
    if (!residues)
        return sw_out_of_memory(err);
    query->footprint += 2 * (size_t)record->length;
    for (unsigned i = 0; i < SW_FRAMES; i += sw_mode_is_blastn(mode) ? 3 : 1) {
        const sw_frame frame = {sw_mode_query_code(mode), sw_frame_number(i), record->length};
        const uint32_t length = sw_frame_length(frame);
        if (length == 0 || !(frame.number > 0 ? mode->plus : mode->minus))
            continue;
        const sw_range source = sw_frame_source(frame, (sw_range){0, length});
        sw_frame_read(frame, record->residues + source.start, length, residues);
        if (frame.code)
            mask_short_orfs(residues, length, settings->options.min_orf);
        query->jobs[query->job_count].frame = frame;
        SW_TRY(add_job(settings, query, residues, length, err));
        residues += length;
    }
    return SW_OK;
}

sw_status sw_jobs_make(const sw_settings *settings, sw_query *query, sw_error *err)
{
    const sw_record *record = &query->record;
    if (record->length == 0 || record->length < settings->options.min_query_length)
        return SW_OK;
    SW_TRY(sw_jobs_check(settings, record, err));
    query->jobs = calloc(settings->mode.dna_queries ? SW_FRAMES : 1, sizeof *query->jobs);
    if (!query->jobs)
        return sw_out_of_memory(err);
    if (settings->mode.dna_queries)
        return add_frames(settings, query, err);
    return add_job(settings, query, record->residues, record->length, err);
}

sw_status sw_job_begin(const sw_query *query, const sw_hit_rules *rules, sw_query_job *job,
                       sw_error *err)
{
    const sw_settings *settings = query->settings;
    sw_hit_list_free(job->hits);
    sw_ends_free(job->ends);
    job->ends = NULL;
    SW_TRY(sw_hit_list_new(rules, job->profile.length, &job->hits, err));
    sw_hit_list_raise(job->hits, job->floor);
    const bool is_located = settings->mode.dna_queries && settings->options.with_alignments;
    return is_located && job->profile.length >= SW_ENDS_PAY_FROM ? sw_ends_new(&job->ends, err)
                                                                 : SW_OK;
}
