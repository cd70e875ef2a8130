#include "search/rank/pairs.h"

#include <stdlib.h>

#include "search/subjects/segments.h"

static int by_position(const void *left, const void *right)
{
    const sw_scored *a = left, *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

static sw_status gather(const sw_mode *mode, sw_query *query, sw_error *err)
{
    for (unsigned job = 0; job < query->job_count; job++) {
        size_t count;
        const sw_scored *hits = sw_hit_list_finish(query->jobs[job].hits, &count);
        for (size_t i = 0; i < count; i++) {
            sw_scored pair = hits[i];
            sw_segment piece = mode->dna_subjects ? sw_segment_at(pair.position)
                                                  : (sw_segment){.subject = pair.position};
            piece.frame += job;
            pair.position = sw_segment_position(piece);
            SW_TRY(sw_buffer_append(&query->pairs, &pair, sizeof pair, err));
        }
        sw_hit_list_free(query->jobs[job].hits);
        query->jobs[job].hits = NULL;
        sw_ends_finish(query->jobs[job].ends);
    }
    if (query->pairs.size > 0)
        qsort(query->pairs.data, query->pairs.size / sizeof(sw_scored), sizeof(sw_scored),
              by_position);
    return SW_OK;
}

/* The scan knew only the lengths of pieces, and so let a little too much through. */
static bool passes(const sw_settings *settings, const sw_query *query, const sw_scored *pair,
                   uint32_t length)
{
    if (!settings->rules.statistics || !sw_mode_subject_code(&settings->mode))
        return true;
    const uint32_t residues = sw_frame_length(sw_pair_frame(settings, pair, length));
    return sw_evalue(settings->statistics, pair->score, query->record.length, residues) <=
           settings->rules.max_evalue;
}

/* Add the subject of the pairs from *next on, unless they all fail, and move past them. Those that
 * pass move down to *kept. */
static sw_status add_subject(const sw_settings *settings, sw_db_set_cursor *cursor, sw_query *query,
                             size_t *next, size_t *kept, sw_error *err)
{
    sw_scored *pairs = (sw_scored *)query->pairs.data;
    const size_t count = query->pairs.size / sizeof *pairs;
    sw_scored best = {sw_segment_at(pairs[*next].position).subject, pairs[*next].length, -1};
    if (settings->mode.dna_subjects)
        SW_TRY(sw_db_set_length(cursor, best.position, &best.length, err));
    for (; *next < count && sw_segment_at(pairs[*next].position).subject == best.position; ++*next)
        if (passes(settings, query, &pairs[*next], best.length)) {
            best.score = SW_MAX(best.score, pairs[*next].score);
            pairs[(*kept)++] = pairs[*next];
        }
    return sw_hit_list_add(query->subjects, &best, 1, err);
}

static sw_status add_subjects(const sw_settings *settings, sw_db_set_cursor *cursor,
                              sw_query *query, sw_error *err)
{
    const sw_search_options *options = &settings->options;
    const bool cuts = !settings->sifts && !options->all_scores;
    const sw_hit_rules rules = {.max_hits = cuts ? settings->hits_sought : 0,
                                .keep_ties = options->keep_ties,
                                .input_order = options->all_scores};
    SW_TRY(sw_hit_list_new(&rules, query->record.length, &query->subjects, err));
    size_t kept = 0;
    for (size_t next = 0; next < query->pairs.size / sizeof(sw_scored);)
        SW_TRY(add_subject(settings, cursor, query, &next, &kept, err));
    query->pairs.size = kept * sizeof(sw_scored);
    query->candidates = sw_hit_list_finish(query->subjects, &query->candidate_count);
    return SW_OK;
}

sw_status sw_pairs_rank(const sw_settings *settings, sw_tracers *tracers, sw_query *query,
                        sw_error *err)
{
    SW_TRY(gather(&settings->mode, query, err));
    if (query->pairs.size == 0)
        return SW_OK;
    sw_tracer *tracer;
    SW_TRY(sw_tracer_borrow(tracers, NULL, &tracer, err));
    const sw_status status = add_subjects(settings, tracer->cursor, query, err);
    sw_tracer_return(tracers, tracer);
    return status;
}

sw_status sw_pairs_offer(const sw_settings *settings, sw_query *query, const sw_scored *pairs,
                         size_t count, sw_error *err)
{
    const sw_mode *mode = &settings->mode;
    for (size_t i = 0; i < count; i++) {
        sw_scored hit = pairs[i];
        sw_segment piece = sw_segment_at(hit.position);
        if (piece.frame >= (mode->dna_queries ? query->job_count : SW_FRAMES))
            return sw_fail(err, SW_EINPUT,
                           "a part has a hit in a frame that was not searched; run "
                           "the shards again");
        const sw_query_job *job = sw_pair_job(settings, query, &hit);
        piece.frame = mode->dna_queries ? 0 : piece.frame;
        hit.position = mode->dna_subjects ? sw_segment_position(piece) : piece.subject;
        SW_TRY(sw_hit_list_add(job->hits, &hit, 1, err));
    }
    return SW_OK;
}

static size_t first_from(const sw_query *query, uint64_t subject)
{
    const sw_scored *pairs = (const sw_scored *)query->pairs.data;
    size_t low = 0, high = query->pairs.size / sizeof *pairs;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (sw_segment_at(pairs[middle].position).subject < subject)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const sw_scored *sw_pairs_with(const sw_query *query, uint64_t subject, size_t *count)
{
    const size_t first = first_from(query, subject);
    *count = first_from(query, subject + 1) - first;
    return (const sw_scored *)query->pairs.data + first;
}

const sw_query_job *sw_pair_job(const sw_settings *settings, const sw_query *query,
                                const sw_scored *pair)
{
    return query->jobs + (settings->mode.dna_queries ? sw_segment_at(pair->position).frame : 0);
}

sw_frame sw_pair_frame(const sw_settings *settings, const sw_scored *pair, uint32_t length)
{
    const sw_mode *mode = &settings->mode;
    if (!mode->dna_subjects)
        return (sw_frame){.whole = length};
    return sw_segment_frame(sw_mode_subject_code(mode),
                            mode->dna_queries ? 0 : sw_segment_at(pair->position).frame, length);
}
