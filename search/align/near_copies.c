#include "search/align/near_copies.h"

enum {
    MOST_COPIES = 32,
    LEAST_COVER = 4, /* words make up one part in so many */
    CLOSEST_SHARE = 64,
    FURTHEST_SHARE = 8,
    SHARE_STEP = 8, /* of the highest score, that may be lost */
};

static uint32_t shorter_side(const sw_box *whole)
{
    return SW_MIN(whole->rows.end, whole->columns.end);
}

/* It holds every alignment through the anchor that loses at most `lost`, and every other such one
 * that shares a pair with the first or lies around it. */
static sw_box box_around(const sw_box *whole, const sw_anchor *anchor, int32_t lost)
{
    const sw_profile *profile = &whole->job->profile;
    const int64_t length = shorter_side(whole), diagonal = sw_anchor_diagonal(anchor);
    const int64_t margin = lost / profile->highest + 2 * (lost / profile->gap_extend);
    sw_box box = *whole;
    sw_range *longer = length == whole->rows.end ? &box.columns : &box.rows;
    const int64_t start = longer == &box.columns ? diagonal : -diagonal;
    *longer = (sw_range){(uint32_t)SW_MAX(start - margin, 0),
                         (uint32_t)SW_MIN(start + length + margin, longer->end)};
    box.least = SW_MAX(box.least, profile->highest * (int32_t)length - lost);
    return box;
}

/* NULL if together they are too short for a copy. */
static const sw_anchor *longest_of(const sw_anchors *anchors, uint32_t length)
{
    const sw_anchor *longest = anchors->items;
    uint64_t total = 0;
    for (size_t i = 0; i < anchors->count; i++) {
        const sw_range rows = anchors->items[i].rows;
        total += rows.end - rows.start;
        if (rows.end - rows.start > longest->rows.end - longest->rows.start)
            longest = &anchors->items[i];
    }
    return total > length / LEAST_COVER ? longest : NULL;
}

/* *out becomes the rectangle of the best alignment, or scores 0 if there is no near copy. */
static sw_status find_copy(sw_tracer *tracer, const sw_box *whole, const sw_anchor *anchor,
                           sw_taken_pairs *taken, sw_box *out, sw_error *err)
{
    const int32_t highest = whole->job->profile.highest * (int32_t)shorter_side(whole);
    sw_traced best = {0};
    for (int share = CLOSEST_SHARE; best.score == 0 && share >= FURTHEST_SHARE;
         share /= SHARE_STEP) {
        *out = box_around(whole, anchor, highest / share);
        SW_TRY(sw_tracer_best(tracer, out, &best, err));
    }
    out->best = best.score;
    if (best.score == 0)
        return SW_OK;
    const uint32_t row = out->rows.start, column = out->columns.start;
    out->rows = (sw_range){row + best.path.query_start, row + best.path.query_end};
    out->columns = (sw_range){column + best.path.subject_start, column + best.path.subject_end};
    out->least = whole->least;
    out->is_alignment = best.path.length == out->rows.end - out->rows.start &&
                        best.path.length == out->columns.end - out->columns.start;
    return sw_take_pairs(taken, &best.path, row, column, err);
}

static sw_status box_copies(sw_tracer *tracer, const sw_box *whole, uint64_t word_size,
                            sw_anchors *anchors, sw_taken_pairs *taken, sw_boxes *boxes,
                            sw_error *err)
{
    for (size_t copies = 0; copies < MOST_COPIES; copies++) {
        const sw_anchor *longest = longest_of(anchors, shorter_side(whole));
        sw_box box = {0};
        if (longest)
            SW_TRY(find_copy(tracer, whole, longest, taken, &box, err));
        if (box.best == 0 || !sw_anchor_is_used_up(longest, taken, word_size))
            break;
        SW_TRY(sw_array_push(boxes, err, box));
        sw_drop_used_anchors(anchors, taken, word_size);
    }
    return SW_OK;
}

sw_status sw_box_near_copies(sw_tracer *tracer, const sw_box *whole, uint64_t word_size,
                             sw_anchors *anchors, sw_boxes *boxes, sw_error *err)
{
    if (whole->job->profile.gap_extend == 0)
        return SW_OK;
    sw_taken_pairs taken = {0};
    const sw_status status = box_copies(tracer, whole, word_size, anchors, &taken, boxes, err);
    sw_array_free(&taken.diagonals);
    return status;
}
