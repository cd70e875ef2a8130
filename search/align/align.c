#include "search/align/align.h"

#include <string.h>

#include "search/align/filters.h"
#include "search/align/frames.h"
#include "search/align/lca.h"
#include "search/rank/rank.h"

enum { HIT_BYTES = 400, SELECTED_HIT_BYTES = 1100 }; /* with a usual header */

size_t sw_align_total(const sw_query *query)
{
    const sw_cutoffs *cutoffs = query->cutoffs;
    if (cutoffs->selects || cutoffs->max_hits == 0)
        return query->candidate_count;
    size_t count = SW_MIN(query->candidate_count, cutoffs->max_hits);
    while (cutoffs->keep_ties && count < query->candidate_count &&
           query->candidates[count].score == query->candidates[count - 1].score)
        count++;
    return count;
}

size_t sw_align_count(const sw_output_rules *output, const sw_query *query, size_t first)
{
    const uint64_t most = query->cutoffs->selects ? 0 : output->hits_at_once;
    return SW_MIN(sw_align_total(query) - first, most > 0 ? most : SIZE_MAX);
}

uint64_t sw_align_bytes(const sw_output_rules *output, const sw_query *query, size_t first,
                        size_t count)
{
    const sw_cutoffs *cutoffs = query->cutoffs;
    const uint64_t copies = output->with_letters + 3 * output->with_rows;
    /* A chromosome is far longer than its alignments. */
    const uint64_t longest = output->with_letters ? UINT32_MAX : 4 * query->rows;
    if (cutoffs->selects && cutoffs->max_hits > 0)
        count = SW_MIN(count, cutoffs->max_hits);
    uint64_t bytes =
        (count + 1) * (cutoffs->selects ? SELECTED_HIT_BYTES : HIT_BYTES) + query->record.length;
    for (size_t i = first; copies > 0 && i < first + count; i++)
        bytes += copies * SW_MIN(query->candidates[i].length, longest);
    return bytes;
}

/* Each candidate is a hit. */
static sw_status take_all(const sw_aligning *aligning, const sw_query *query,
                          const sw_scored *candidates, size_t count, sw_hit_set *out, sw_error *err)
{
    const size_t threads = SW_MIN(sw_pool_threads(aligning->tracers->pool), count);
    SW_TRY(sw_array_reserve(&out->hits, count, err));
    for (size_t i = 0; i < threads; i++)
        SW_TRY(sw_array_push(&out->arenas, err, (sw_arena){0}));
    out->hits.count = count;
    return sw_make_hits(aligning, query, candidates, count, NULL, out->hits.items,
                        out->arenas.items, threads, err);
}

static sw_status measure_cover(sw_hit *hit, sw_ranges *ranges, sw_error *err)
{
    ranges->count = 0;
    for (size_t i = 0; i < hit->alignment_count; i++)
        SW_TRY(sw_array_push(ranges, err, sw_query_range_of(hit->alignments[i])));
    sw_ranges_join(ranges);
    for (size_t i = 0; i < ranges->count; i++)
        hit->query_covered += ranges->items[i].end - ranges->items[i].start;
    return SW_OK;
}

static sw_status finish_hits(const sw_aligning *aligning, const sw_query *query, sw_hit **hits,
                             size_t count, sw_error *err)
{
    sw_order_hits(query->cutoffs, hits, count);
    const int32_t scale = query->scoring->system.nucleotide.scale;
    for (size_t i = 0; scale > 1 && i < count; i++)
        for (size_t k = 0; k < hits[i]->alignment_count; k++)
            ((sw_alignment *)hits[i]->alignments[k])->score /= scale;
    sw_ranges ranges = {0};
    sw_status status = SW_OK;
    for (size_t i = 0; aligning->output->with_alignments && status == SW_OK && i < count; i++)
        status = measure_cover(hits[i], &ranges, err);
    sw_array_free(&ranges);
    return status;
}

sw_status sw_align(const sw_aligning *aligning, const sw_query *query, size_t first, size_t count,
                   sw_result *result, sw_hit_set *memory, sw_error *err)
{
    const sw_cutoffs *cutoffs = query->cutoffs;
    *result =
        (sw_result){.query = sw_entry_of(&query->record, true, &memory->own), .first_hit = first};
    if (query->qualities)
        result->qualities = sw_arena_text(&memory->own, query->qualities, query->record.length);
    if (!result->query || (query->qualities && !result->qualities))
        return sw_out_of_memory(err);
    if (count == 0)
        return SW_OK;
    SW_TRY((cutoffs->selects ? sw_select_hits : take_all)(
        aligning, query, query->candidates + first, count, memory, err));
    const size_t found = cutoffs->selects ? memory->hits.count : query->candidate_count;
    result->hits = (const sw_hit *const *)memory->hits.items;
    result->hit_count = cutoffs->selects ? memory->within_limit : count;
    result->hits_in_all = cutoffs->selects ? result->hit_count : sw_align_total(query);
    result->truncated = cutoffs->hits_sought > cutoffs->max_hits && found >= cutoffs->hits_sought;
    if (aligning->output->with_lca)
        SW_TRY(sw_find_lca(aligning, query, memory, &result->lca, err));
    return finish_hits(aligning, query, memory->hits.items, result->hit_count, err);
}

static sw_status prove(const sw_aligning *aligning, const sw_query *query,
                       const sw_scored *candidates, size_t count, int32_t *floor, sw_error *err)
{
    const sw_cutoffs *cutoffs = query->cutoffs;
    sw_hit_set found = {0};
    const sw_status status = sw_select_hits(aligning, query, candidates, count, &found, err);
    if (status == SW_OK && found.hits.count >= cutoffs->proof_size) {
        /* Another frame may score above a candidate, so the hits need not be in order. */
        int32_t score = INT32_MAX;
        for (size_t i = 0; i < cutoffs->proof_size; i++)
            score = SW_MIN(score, found.hits.items[i]->alignments[0]->score);
        *floor = cutoffs->options->top >= 0 ? sw_top_floor(&cutoffs->top, score) : score;
        if (cutoffs->past_limit)
            *floor = SW_MIN(*floor,
                            sw_top_floor(&cutoffs->lca, found.hits.items[0]->alignments[0]->score));
    }
    sw_hit_set_free(&found);
    return status;
}

sw_status sw_align_prove(const sw_aligning *aligning, const sw_query *query,
                         const sw_scored *candidates, size_t count, int32_t *floor, sw_error *err)
{
    if (!query->cutoffs->selects || query->cutoffs->proof_size == 0 ||
        (sw_frames_may_be_hidden(query) && !sw_frames_are_short(query)))
        return SW_OK;
    if (!query->scoring->mode.dna_subjects)
        return prove(aligning, query, candidates, count, floor, err);
    sw_scored_list subjects = {0};
    sw_status status = sw_list_subjects_of(aligning, candidates, count, &subjects, err);
    if (status == SW_OK)
        status = prove(aligning, query, subjects.items, subjects.count, floor, err);
    sw_array_free(&subjects);
    return status;
}
