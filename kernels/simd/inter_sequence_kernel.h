/* The inter-sequence kernel: the bound and the exact score, with one subject in each lane.
 * docs/cpu.md has the bound's proof. */
#pragma once

#include "kernels/simd/operations.h"

enum {
    QUAD = 4,        /* columns that share their gap states in the bound */
    EXACT_STRIP = 4, /* the exact scan has twice the state, and registers for half the columns */
    NO_CODE = 0xE0,
    USUAL_FIRST = 12,
};

/* The last operation that an instruction set defines: for each byte of `codes`, that entry of a
 * table of SW_SCORE_ROW_SIZE bytes, or 0 if it has the bits of NO_CODE. */
INLINE vec look_up(const uint8_t *table, vec codes);

typedef struct {
    int32_t first;  /* a gap's first position */
    int32_t extend; /* each later one */
} gap_costs;

/* The bound is never below the cost of a gap's first position, so it makes a dear gap cheaper. */
static inline gap_costs costs_of(unsigned width, bool bound, const sw_profile *profile)
{
    const int32_t dearest =
        SW_MIN(SW_MAX(2 * profile->highest, USUAL_FIRST), sw_lane_top(width) / 2);
    const int32_t first =
        SW_MIN(profile->gap_open + profile->gap_extend, bound ? dearest : INT32_MAX);
    return (gap_costs){first, profile->gap_extend};
}

/* What a query position hands from one strip to the next. */
typedef struct {
    vec score, gap;
} edge;

/* Shuffles look up bytes, so a row of scores becomes one plane for each byte of a lane. */
INLINE void split_row(unsigned width, bool bound, const int16_t *restrict against,
                      uint8_t *restrict planes)
{
    const int16_t top = (int16_t)SW_MIN(sw_lane_top(width), INT16_MAX);
    const int16_t bottom = (int16_t)SW_MAX(sw_lane_lowest(width, bound), -INT16_MAX);
    UNROLLED
    for (unsigned byte = 0; byte < width; byte++, planes += SW_SCORE_ROW_SIZE) {
        for (unsigned code = 0; code < SW_SCORE_ROW_SIZE; code++) {
            const int16_t capped = (int16_t)SW_MIN(against[code], top);
            planes[code] = (uint8_t)((int16_t)SW_MAX(capped, bottom) >> 8 * byte);
        }
        planes[SW_PAD_CODE] = (uint8_t)(bottom >> 8 * byte);
    }
}

INLINE vec lane_scores(unsigned width, const uint8_t *planes, vec codes)
{
    if (width == 1)
        return look_up(planes, codes);
    vec scores = splat(width, 0);
    UNROLLED
    for (unsigned byte = 0; byte < width; byte++) {
        const vec others = splat(width, (int32_t)(NO_CODE * 0x01010101U & ~(0xFFU << 8 * byte)));
        scores |= look_up(planes + byte * SW_SCORE_ROW_SIZE, codes | others);
    }
    return scores;
}

/* strip[row * count + c] scores that table row against column c. */
INLINE void fill_strip(unsigned width, const sw_inter_sequence_task *task, const vec *columns,
                       unsigned count)
{
    for (unsigned c = 0; c < count; c += QUAD) {
        const vec codes[QUAD] = {columns[c], columns[c + 1], columns[c + 2], columns[c + 3]};
        const uint8_t *restrict planes = task->planes;
        vec *restrict strip = (vec *)task->strip + c;
        for (uint32_t rows = task->profiles[0]->table_rows; rows > 0; rows--) {
            UNROLLED
            for (unsigned k = 0; k < QUAD; k++)
                strip[k] = lane_scores(width, planes, codes[k]);
            planes += width * SW_SCORE_ROW_SIZE;
            strip += count;
        }
    }
}

/* Where the scores of a strip come from: the table's strip, or if `direct` each position's planes
 * and the columns' codes. */
typedef struct {
    bool direct;
    unsigned columns;
    const uint8_t *rows, *planes;
    const vec *strip;
    vec codes[SW_STRIP];
} score_source;

/* Where a position's scores are. Given the sum, compilers would add it up again in every load. */
INLINE const void *row_at(unsigned width, const score_source *from, size_t position)
{
    if (from->direct)
        return from->planes + position * width * SW_SCORE_ROW_SIZE;
    const vec *row = from->strip + (size_t)from->rows[position] * from->columns;
    __asm__("" : "+r"(row));
    return row;
}

INLINE vec score_at(unsigned width, const score_source *from, const void *row, unsigned column)
{
    return from->direct ? lane_scores(width, row, from->codes[column]) : ((const vec *)row)[column];
}

INLINE void copy_vectors(vec *to, const vec *from, unsigned count)
{
    UNROLLED
    for (unsigned i = 0; i < count; i++)
        to[i] = from[i];
}

INLINE vec exact_strip(unsigned width, const score_source *from, size_t length, edge *edges,
                       vec *top, gap_costs cost, vec best)
{
    const vec first = cost_of(width, cost.first), extending = cost_of(width, -cost.extend);
    vec corner[EXACT_STRIP] = {0}, down[EXACT_STRIP] = {0};
    if (top) {
        copy_vectors(corner, top, EXACT_STRIP);
        copy_vectors(down, top + EXACT_STRIP, EXACT_STRIP);
    }
    UNROLLED_TWICE
    for (size_t i = 0; i < length; i++, edges++) {
        const void *row = row_at(width, from, i);
        vec here = edges->score, across = edges->gap;
        UNROLLED
        for (unsigned c = 0; c < EXACT_STRIP; c++) {
            const vec pair = add(width, corner[c], score_at(width, from, row, c));
            corner[c] = here;
            best = max(width, best, pair);
            here = max(width, max(width, pair, down[c]), across);
            const vec opened = sub_sat(width, here, first);
            down[c] = max(width, add(width, down[c], extending), opened);
            across = max(width, add(width, across, extending), opened);
        }
        *edges = (edge){here, across};
    }
    if (top) {
        copy_vectors(top, corner, EXACT_STRIP);
        copy_vectors(top + EXACT_STRIP, down, EXACT_STRIP);
    }
    return best;
}

/* `down` and `across` hold the best gap that reaches a quad. Only `down` stops at 0, since on most
 * processors a sum that wraps is quicker. */
INLINE vec bound_strip(unsigned width, const score_source *from, size_t length, edge *edges,
                       vec *top, gap_costs cost, vec best)
{
    const vec opening = splat(width, -cost.first), extend = cost_of(width, cost.extend);
    const vec crossing = splat(width, -SW_MIN(QUAD * cost.extend, cost.first));
    vec best_gap = splat(width, 0);
    vec corner[SW_STRIP] = {0}, down[SW_STRIP / QUAD] = {0};
    if (top) {
        copy_vectors(corner, top, SW_STRIP);
        copy_vectors(down, top + SW_STRIP, SW_STRIP / QUAD);
    }
    UNROLLED_TWICE
    for (size_t i = 0; i < length; i++, edges++) {
        const void *row = row_at(width, from, i);
        vec here = edges->score, across = edges->gap;
        UNROLLED
        for (unsigned b = 0; b < SW_STRIP / QUAD; b++) {
            vec pair[QUAD];
            UNROLLED
            for (unsigned c = 0; c < QUAD; c++)
                pair[c] =
                    add(width, corner[b * QUAD + c], score_at(width, from, row, b * QUAD + c));
            const vec top_pair =
                max(width, max(width, pair[0], pair[1]), max(width, pair[2], pair[3]));
            const vec arriving = max(width, down[b], across);
            const vec opened = add(width, top_pair, opening), gap = max(width, opened, arriving);
            down[b] = max(width, opened, sub_sat(width, down[b], extend));
            across = max(width, opened, add(width, arriving, crossing));
            if (b % 2 == 1) /* the gap that the quad before has opened is in `arriving` */
                best_gap = max(width, best_gap, gap);
            UNROLLED
            for (unsigned c = 0; c < QUAD; c++) {
                corner[b * QUAD + c] = here;
                here = max(width, pair[c], gap);
            }
        }
        *edges = (edge){here, across};
    }
    if (top) {
        copy_vectors(top, corner, SW_STRIP);
        copy_vectors(top + SW_STRIP, down, SW_STRIP / QUAD);
    }
    /* The best pair is the best gap plus its cost, or the lane's top if that is less. */
    const vec room = sub_sat(width, splat(width, sw_lane_top(width) - cost.first), best_gap);
    return max(width, best, sub_sat(width, splat(width, sw_lane_top(width)), room));
}

INLINE void scan_strips(unsigned width, bool bound, bool direct, const sw_inter_sequence_task *task)
{
    const sw_profile *shared = task->profiles[0];
    const gap_costs cost = costs_of(width, bound, shared);
    const unsigned step = bound ? SW_STRIP : EXACT_STRIP;
    vec *best = task->best;
    const uint32_t looked_up = direct ? shared->length : task->fill ? 0 : shared->table_rows;
    for (uint32_t i = 0; i < looked_up; i++)
        split_row(width, bound, (direct ? sw_profile_row(shared, i) : &shared->table[i])->against,
                  task->planes + (size_t)i * width * SW_SCORE_ROW_SIZE);
    score_source from = {direct, step, NULL, task->planes, task->strip, {{0}}};
    for (size_t column = 0; column < task->column_count; column += step) {
        if (direct) {
            UNROLLED
            for (unsigned c = 0; c < step; c++)
                from.codes[c] = ((const vec *)task->columns)[column + c];
        } else if (task->fill) {
            task->fill(task, column, step);
        } else {
            fill_strip(width, task, (const vec *)task->columns + column, step);
        }
        edge *edges = task->edges;
        vec *top = task->tops ? (vec *)task->tops + 2 * column : NULL;
        for (size_t q = 0; q < (direct ? 1 : task->profile_count); q++) {
            const size_t length = task->profiles[q]->length;
            from.rows = task->profiles[q]->rows;
            best[q] = bound ? bound_strip(width, &from, length, edges, top, cost, best[q])
                            : exact_strip(width, &from, length, edges, top, cost, best[q]);
            edges += length;
        }
    }
}

INLINE void scan_width(unsigned width, const sw_inter_sequence_task *task)
{
    if (task->bound && task->direct)
        scan_strips(width, true, true, task);
    else if (task->bound)
        scan_strips(width, true, false, task);
    else if (task->direct)
        scan_strips(width, false, true, task);
    else
        scan_strips(width, false, false, task);
}

static TARGET void inter_sequence(const sw_inter_sequence_task *task)
{
    if (task->width == 1)
        scan_width(1, task);
    else if (task->width == 2)
        scan_width(2, task);
    else
        scan_width(4, task);
}
