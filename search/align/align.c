#include "search/align/align.h"

#include <stdlib.h>
#include <string.h>

#include "search/align/entry.h"
#include "search/align/filters.h"
#include "search/align/hits.h"
#include "search/align/select.h"

enum { HIT_BYTES = 400, SIFTED_HIT_BYTES = 1100 }; /* with a usual header */

size_t sw_align_listed(const sw_settings *settings, const sw_query *query)
{
    const size_t most = (size_t)settings->options.max_hits;
    if (settings->sifts || most == 0)
        return query->candidate_count;
    size_t count = SW_MIN(query->candidate_count, most);
    while (settings->options.keep_ties && count < query->candidate_count &&
           query->candidates[count].score == query->candidates[count - 1].score)
        count++;
    return count;
}

/* The same for hits that were sifted, which are still in the order of their scores. */
static size_t count_listed(const sw_settings *settings, const sw_hit *const *hits, size_t found)
{
    const size_t most = (size_t)settings->options.max_hits;
    size_t count = most > 0 ? SW_MIN(found, most) : found;
    while (settings->options.keep_ties && count < found &&
           hits[count]->alignments[0]->score == hits[count - 1]->alignments[0]->score)
        count++;
    return count;
}

size_t sw_align_count(const sw_settings *settings, const sw_query *query, size_t first)
{
    const uint64_t most = settings->sifts ? 0 : settings->options.hits_at_once;
    return SW_MIN(sw_align_listed(settings, query) - first, most > 0 ? most : SIZE_MAX);
}

uint64_t sw_align_bytes(const sw_settings *settings, const sw_query *query, size_t first,
                        size_t count)
{
    const uint64_t copies = settings->options.with_letters + 3 * settings->options.with_rows;
    /* A chromosome is far longer than its alignments. */
    const uint64_t longest = settings->options.with_letters ? UINT32_MAX : 4 * query->rows;
    const size_t most = (size_t)settings->options.max_hits;
    if (settings->sifts && most > 0)
        count = SW_MIN(count, most);
    uint64_t bytes =
        (count + 1) * (settings->sifts ? SIFTED_HIT_BYTES : HIT_BYTES) + query->record.length;
    for (size_t i = first; copies > 0 && i < first + count; i++)
        bytes += copies * SW_MIN(query->candidates[i].length, longest);
    return bytes;
}

/* Each candidate is a hit. */
static sw_status take_all(const sw_aligning *aligning, const sw_query *query,
                          const sw_scored *candidates, size_t count, sw_answer *out, sw_error *err)
{
    const size_t threads = SW_MIN(sw_pool_threads(aligning->searcher->pool), count);
    SW_TRY(sw_buffer_reserve(&out->hits, count * sizeof(sw_hit *), err));
    SW_TRY(sw_buffer_reserve(&out->arenas, threads * sizeof(sw_arena), err));
    out->hits.size = count * sizeof(sw_hit *);
    out->arenas.size = threads * sizeof(sw_arena);
    return sw_assemble(&(sw_assembly){aligning, query, candidates, count, (sw_hit **)out->hits.data,
                                      memset(out->arenas.data, 0, out->arenas.size), threads},
                       err);
}

static int by_first(const void *left, const void *right)
{
    const sw_query_range *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static sw_status measure_cover(sw_hit *hit, sw_buffer *space, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(space, hit->alignment_count * sizeof(sw_query_range), err));
    sw_query_range *ranges = (sw_query_range *)space->data;
    for (size_t i = 0; i < hit->alignment_count; i++)
        ranges[i] = sw_query_range_of(hit->alignments[i]);
    qsort(ranges, hit->alignment_count, sizeof *ranges, by_first);
    uint32_t reached = 0;
    for (size_t i = 0; i < hit->alignment_count; i++) {
        const uint32_t before = SW_MAX(reached, ranges[i].first - 1);
        reached = SW_MAX(reached, ranges[i].last);
        hit->query_covered += reached - before;
    }
    return SW_OK;
}

static int by_evalue(const void *left, const void *right, void *later_first)
{
    const sw_hit *a = *(sw_hit *const *)left, *b = *(sw_hit *const *)right;
    const sw_alignment *x = a->alignments[0], *y = b->alignments[0];
    if (x->evalue < y->evalue || x->evalue > y->evalue)
        return x->evalue < y->evalue ? -1 : 1;
    if (x->score != y->score)
        return x->score > y->score ? -1 : 1;
    const int order = (a->position > b->position) - (a->position < b->position);
    return *(const bool *)later_first ? -order : order;
}

static sw_status finish_hits(const sw_settings *settings, sw_hit **hits, size_t count,
                             sw_error *err)
{
    if (settings->by_evalue && count > 1)
        qsort_r((void *)hits, count, sizeof(sw_hit *), by_evalue, (void *)&settings->later_first);
    const int32_t scale = settings->scoring.nucleotide.scale;
    for (size_t i = 0; scale > 1 && i < count; i++)
        for (size_t k = 0; k < hits[i]->alignment_count; k++)
            ((sw_alignment *)hits[i]->alignments[k])->score /= scale;
    sw_buffer space = {0};
    sw_status status = SW_OK;
    for (size_t i = 0; settings->options.with_alignments && status == SW_OK && i < count; i++)
        status = measure_cover(hits[i], &space, err);
    sw_buffer_free(&space);
    return status;
}

sw_status sw_align(const sw_aligning *aligning, const sw_query *query, size_t first, size_t count,
                   sw_answer *out, sw_error *err)
{
    const sw_settings *settings = aligning->settings;
    sw_result *result = &out->result;
    *result =
        (sw_result){.query = sw_entry_of(&query->record, true, &out->arena), .first_hit = first};
    if (query->qualities)
        result->qualities = sw_arena_text(&out->arena, query->qualities, query->record.length);
    if (!result->query || (query->qualities && !result->qualities))
        return sw_out_of_memory(err);
    if (count == 0)
        return SW_OK;
    if (settings->sifts) /* then no other result reads this list */
        sw_select_arrange(settings, (sw_scored *)query->candidates, count);
    SW_TRY((settings->sifts ? sw_select_hits : take_all)(aligning, query, query->candidates + first,
                                                         count, out, err));
    result->hits = (const sw_hit *const *)out->hits.data;
    const size_t made = out->hits.size / sizeof(sw_hit *);
    result->hit_count = settings->sifts ? count_listed(settings, result->hits, made) : made;
    result->hits_in_all = settings->sifts ? result->hit_count : sw_align_listed(settings, query);
    result->truncated = settings->hits_sought > (uint64_t)settings->options.max_hits &&
                        (settings->sifts ? made : query->candidate_count) >= settings->hits_sought;
    return finish_hits(settings, (sw_hit **)out->hits.data, result->hit_count, err);
}

uint64_t sw_align_proof_size(const sw_settings *settings)
{
    const sw_search_options *options = &settings->options;
    if (!settings->sifts || !sw_filters_need_alignments(options) ||
        sw_mode_has_dna(&settings->mode))
        return 0;
    return options->top >= 0 ? 1 : options->culling_limit > 0 ? 0 : settings->hits_sought;
}

sw_status sw_align_prove(const sw_aligning *aligning, const sw_query *query,
                         const sw_scored *candidates, size_t count, int32_t *floor, sw_error *err)
{
    const sw_settings *settings = aligning->settings;
    const uint64_t needed = sw_align_proof_size(settings);
    sw_answer answer = {0};
    const sw_status status = sw_select_hits(aligning, query, candidates, count, &answer, err);
    if (status == SW_OK && needed > 0 && answer.hits.size / sizeof(sw_hit *) >= needed) {
        const int32_t score = ((sw_hit **)answer.hits.data)[needed - 1]->alignments[0]->score;
        *floor = settings->options.top >= 0 ? sw_top_floor(&settings->top, score) : score;
    }
    sw_answer_free(&answer);
    return status;
}

void sw_answer_free(sw_answer *answer)
{
    for (size_t i = 0; i < answer->arenas.size / sizeof(sw_arena); i++)
        sw_arena_free((sw_arena *)answer->arenas.data + i);
    sw_arena_free(&answer->arena);
    sw_buffer_free(&answer->arenas);
    sw_buffer_free(&answer->hits);
    *answer = (sw_answer){0};
}
