/* Cuts jobs so that they fit a card and keep all of it busy, and joins the segments' scores. */
#include "search/scan/gpu/query_segments.h"

#include <string.h>

#include "kernels/cuda/abi.h"

enum {
    SHORTEST_STEP = 16 * SW_SEGMENT_UNIT,
    /* A pair is rescored and traced from its first good row in a segment to its last. */
    LONGEST_STEP = 256 * SW_SEGMENT_UNIT,
    OVERLAPS_A_STEP = 8, /* where that is more */
    JOIN_FROM = 1 << 16, /* scores */
};

/* ---- Cutting ---- */

static uint32_t round_down(uint64_t rows)
{
    return (uint32_t)(rows / SW_SEGMENT_UNIT * SW_SEGMENT_UNIT);
}

/* The longest subject that an overlap serves. Floors go by classes of length, so this ends one. */
static uint32_t longest_served(uint32_t overlap, uint32_t rows_a_residue)
{
    const uint32_t too_long = sw_gpu_length_class(overlap / rows_a_residue + 1);
    return too_long > 0 ? sw_gpu_class_longest(too_long - 1) : 0;
}

sw_query_segment sw_whole_segment(const sw_job *job)
{
    const uint32_t first = job->rows ? job->first_row : 0, rows = sw_job_window(job).length;
    return (sw_query_segment){job,       {0, job->profile->length}, {first, first + rows}, 0, rows,
                              UINT32_MAX};
}

static sw_query_segment segment_of(const sw_job *job, sw_range rows, uint32_t lead,
                                   uint32_t longest)
{
    if (rows.end - rows.start == job->profile->length)
        return sw_whole_segment(job);
    const sw_range window = sw_whole_segment(job).window;
    const uint32_t start = SW_MAX(rows.start + lead, window.start);
    const uint32_t end = SW_MAX(SW_MIN(rows.end, window.end), start);
    return (sw_query_segment){job, rows, rows, lead, end - start, longest};
}

/* A chain has two segments, and should take half of a thread block's share of these rows. */
static double step_for(const sw_cutting *cutting, double rows)
{
    return rows / (4 * cutting->chains_at_once);
}

/* Steps shrink toward the end, so that the thread blocks finish together: each is `share` of the
 * rows that are left. They come in equal twos, for the halves of a register. */
static sw_status cut_job(const sw_cutting *cutting, const sw_job *job, double share,
                         sw_query_segments *out, sw_error *err)
{
    const sw_profile *profile = job->profile;
    const uint32_t length = profile->length;
    const uint32_t most = round_down(
        SW_MIN(cutting->most_rows, profile->rows ? UINT32_MAX : cutting->most_table_rows));
    const uint32_t rows_a_residue = sw_rows_a_residue(profile->highest, profile->gap_extend);
    const uint64_t span = (uint64_t)cutting->longest_subject * rows_a_residue;
    const uint32_t widest = round_down(most / 4 * 3);
    if (length <= most && (span >= widest || length < 2 * (SHORTEST_STEP + span)))
        return sw_array_push(out, err, sw_whole_segment(job));

    sw_segmenter segmenter = {.overlap = round_down(SW_MIN(span + SW_SEGMENT_UNIT - 1, widest))};
    const uint32_t overlap = segmenter.overlap;
    const uint32_t longest = overlap >= span ? UINT32_MAX : longest_served(overlap, rows_a_residue);
    const uint32_t longest_step =
        SW_MIN(SW_MAX(LONGEST_STEP, OVERLAPS_A_STEP * overlap), most - overlap);
    for (uint32_t start = 0, end = 0, made = 0; end < length; start += segmenter.step, made++) {
        const double left = SW_MIN(share * (length - start), step_for(cutting, cutting->pass_rows));
        const double wanted = SW_MAX(left, SW_MAX(SHORTEST_STEP, overlap));
        if (made % 2 == 0)
            segmenter.step = round_down((uint64_t)SW_MIN(wanted, longest_step));
        const sw_range rows = sw_segment_from(segmenter, length, start);
        SW_TRY(sw_array_push(out, err, segment_of(job, rows, made ? overlap : 0, longest)));
        end = rows.end;
    }
    return SW_OK;
}

sw_status sw_cut_jobs(const sw_cutting *cutting, const sw_job *jobs, size_t count,
                      sw_query_segments *out, sw_error *err)
{
    double rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += jobs[i].profile->length;
    const double first_step = step_for(cutting, rows);
    out->count = 0;
    for (size_t i = 0; i < count; i++)
        SW_TRY(cut_job(cutting, &jobs[i], first_step / jobs[i].profile->length, out, err));
    return SW_OK;
}

/* ---- Joining ---- */

typedef struct sw_segment_score {
    const sw_job *job;
    sw_scored hit;
    sw_range rows;
} held_score;

static int32_t floor_of(const sw_job *job, sw_scored hit)
{
    return sw_hit_list_floor(job->hits, hit.length, hit.length);
}

static sw_status note_rows(const sw_job *job, sw_scored hit, sw_range rows, sw_error *err)
{
    if (!job->ends || job->profile->length < SW_ENDS_PAY_FROM)
        return SW_OK;
    return sw_ends_note(job->ends, hit, floor_of(job, hit), rows, err);
}

static sw_status note_columns(const sw_job *job, sw_scored hit, sw_hit_ends ends, sw_error *err)
{
    if (!job->ends || hit.length < SW_ENDS_PAY_FROM)
        return SW_OK;
    const int32_t floor = floor_of(job, hit);
    if (ends.column_blocks == 0)
        return sw_ends_note_columns(job->ends, hit, floor, (sw_range){0, hit.length}, err);
    for (uint32_t block = 0; block < SW_GPU_COLUMN_BLOCKS; block++) {
        const uint32_t start = block * ends.block_columns;
        const sw_range columns = {start - SW_MIN(start, SW_GPU_MARGIN),
                                  SW_MIN(start + ends.block_columns, hit.length)};
        if (ends.column_blocks >> block & 1 && columns.start < columns.end)
            SW_TRY(sw_ends_note_columns(job->ends, hit, floor, columns, err));
    }
    return SW_OK;
}

static bool same_pair(const held_score *a, const held_score *b)
{
    return a->job == b->job && a->hit.position == b->hit.position;
}

static int by_pair(const void *left, const void *right)
{
    const held_score *a = left, *b = right;
    if (a->job != b->job)
        return SW_COMPARE(a->job, b->job);
    return same_pair(a, b) ? SW_COMPARE(a->rows.start, b->rows.start)
                           : SW_COMPARE(a->hit.position, b->hit.position);
}

/* Sort the scores, and keep several for a pair only to tell of separate places in the query. */
static void join(sw_segment_scores *held)
{
    sw_array_sort(&held->scores, by_pair);
    held_score *scores = held->scores.items;
    size_t kept = 0;
    for (size_t i = 0; i < held->scores.count; i++) {
        const held_score next = scores[i];
        if (kept == 0 || !same_pair(&scores[kept - 1], &next) ||
            (next.job->ends && next.rows.start > scores[kept - 1].rows.end))
            scores[kept++] = next;
        held_score *last = &scores[kept - 1];
        last->hit.score = SW_MAX(last->hit.score, next.hit.score);
        last->rows.end = SW_MAX(last->rows.end, next.rows.end);
    }
    held->joined = held->scores.count = kept;
}

static sw_status hold(sw_segment_scores *held, held_score score, sw_error *err)
{
    pthread_mutex_lock(&held->lock);
    if (held->scores.count >= JOIN_FROM + 2 * held->joined)
        join(held);
    const sw_status status = sw_array_push(&held->scores, err, score);
    pthread_mutex_unlock(&held->lock);
    return status;
}

sw_status sw_segment_scores_add(sw_segment_scores *held, const sw_query_segment *segment,
                                const sw_scored *hits, const sw_hit_ends *ends, size_t count,
                                sw_error *err)
{
    const sw_job *job = segment->job;
    const bool whole = sw_query_segment_is_whole(segment);
    for (size_t i = 0; i < count; i++) {
        if (whole) {
            SW_TRY(note_rows(job, hits[i], ends[i].rows, err));
            SW_TRY(note_columns(job, hits[i], ends[i], err));
        } else if (hits[i].score + sw_margin_of(hits[i].position) >= floor_of(job, hits[i])) {
            SW_TRY(hold(held, (held_score){job, hits[i], ends[i].rows}, err));
        }
    }
    return whole ? sw_hit_list_add(job->hits, hits, count, err) : SW_OK;
}

sw_status sw_segment_scores_offer(sw_segment_scores *held, const sw_job *end, sw_error *err)
{
    join(held);
    held_score *scores = held->scores.items;
    const size_t count = held->scores.count;
    size_t first = 0;
    for (size_t next = 0; first < count && scores[first].job < end; first = next) {
        const sw_job *job = scores[first].job;
        sw_scored best = scores[first].hit;
        for (; next < count && same_pair(&scores[first], &scores[next]); next++)
            best.score = SW_MAX(best.score, scores[next].hit.score);
        for (size_t i = first; i < next; i++)
            SW_TRY(note_rows(job, best, scores[i].rows, err));
        SW_TRY(sw_hit_list_add(job->hits, &best, 1, err));
    }
    if (first > 0)
        memmove(scores, scores + first, (count - first) * sizeof *scores);
    held->joined = held->scores.count = count - first;
    return SW_OK;
}
