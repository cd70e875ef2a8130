/* What each instruction set provides. Only kernels/ and its tests look inside.
 *
 * A lane is `width` bytes wide: 1, 2 or 4. It holds a signed number whose sums wrap, so a result
 * counts only if the best score stayed within sw_lane_limit(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"
#include "kernels/extension.h"
#include "kernels/profile.h"

enum {
    SW_STRIP = 8,                        /* a strip is the columns of one pass down the query */
    SW_PAD_CODE = SW_SCORE_ROW_SIZE - 1, /* fills a lane after its subject ends */
};

static inline int32_t sw_lane_top(unsigned width)
{
    return INT32_MAX >> (32 - 8 * width);
}

/* The highest score to which any substitution can be added without wrapping. May be negative. */
static inline int32_t sw_lane_limit(unsigned width, const sw_profile *profile)
{
    return sw_lane_top(width) - SW_MAX(profile->highest, 0);
}

/* No cell is outside 0 to the top, so a larger score or cost acts as the top does. */
static inline int32_t sw_lane_clamp(unsigned width, int64_t value)
{
    const int32_t top = sw_lane_top(width);
    return (int32_t)SW_MAX(SW_MIN(value, top), -top);
}

/* The inter-sequence kernel raises substitution scores to this. The bound subtracts a gap's cost
 * from them, and that must not wrap. */
static inline int32_t sw_lane_lowest(unsigned width, bool bound)
{
    return -sw_lane_top(width) / (bound ? 2 : 1);
}

static inline int32_t sw_lane_get(unsigned width, const void *lanes, size_t index)
{
    return width == 1   ? ((const int8_t *)lanes)[index]
           : width == 2 ? ((const int16_t *)lanes)[index]
                        : ((const int32_t *)lanes)[index];
}

/* For the inter-sequence kernel: queries that share a table and gap costs, against one subject in
 * each lane. */
typedef struct sw_inter_sequence_task sw_inter_sequence_task;
struct sw_inter_sequence_task {
    unsigned width;
    bool bound;
    bool direct; /* there is one query, and each of its positions looks its scores up itself */
    const sw_profile *const *profiles;
    size_t profile_count;
    const void *columns; /* a vector for each position, with a lane's code in all its bytes */
    size_t column_count; /* a multiple of SW_STRIP */
    /* If not NULL, it sets strip[row * count + c] to that table row's scores against `column` + c,
     * and neither the table nor `columns` is read here. */
    void (*fill)(const sw_inter_sequence_task *task, size_t column, unsigned count);
    uint8_t *planes; /* room for `width` times SW_SCORE_ROW_SIZE bytes for each row looked up */
    void *strip;     /* room for SW_STRIP vectors for each table row, unless `direct` */
    void *edges;     /* two vectors for each query position, all zero */
    void *best;      /* a vector for each query: zero before, its scores after */
    /* If not NULL, the one query is a band of a longer one, and this has two vectors for each
     * column: what the band above handed down, or zeros. They are replaced by this band's. */
    void *tops;
};

/* What one column hands from a band of the query to the next: its last score, and the gap that goes
 * on. */
typedef struct {
    int32_t best, gap;
} sw_edge;

/* For the striped kernel: a band of one query against one subject. The band's position i lies in
 * lane i / vectors of vector i % vectors. The state after a column has two vectors for each of
 * those, the scores and the gaps that go on to the next column, and then two more:
 * - the carry, the gap that enters each lane from above. The score of a cell in vector k is the
 *   greater of what is stored and the carry less k extensions;
 * - the best score since the state before, in this lane or a lower one.
 *
 * Here a lane of one byte has no sign, and `scores` says how far each is below the highest. */
typedef struct {
    const sw_profile *profile;
    unsigned width;
    uint32_t vectors;
    const void *scores; /* `vectors` vectors for each residue code */
    const uint8_t *subject;
    uint32_t from, to; /* the residues to go over */
    void *states;      /* the one before them */
    uint32_t every;    /* add a state after so many columns and after the last; 0 to overwrite */
    int32_t stop;      /* end after the first column that reaches this; at least 1 */
    /* NULL, or the pairs that may not be used: `vectors` vectors for each 8 * `width` columns, with
     * a lane's lowest bit for the first of them. */
    const void *forbidden;
    const sw_edge *above; /* for each column from 0; either may be NULL */
    sw_edge *below;
    /* If not NULL, a column that reaches `stop` does not end the task. Its scores are lowered to
     * that, after these `vectors` vectors have been raised to them. */
    void *highest;
} sw_striped_task;

static inline int32_t sw_striped_top(unsigned width)
{
    return width == 1 ? UINT8_MAX : sw_lane_top(width);
}

static inline int32_t sw_striped_get(unsigned width, const void *lanes, size_t index)
{
    return width == 1 ? ((const uint8_t *)lanes)[index] : sw_lane_get(width, lanes, index);
}

static inline void sw_striped_set(unsigned width, void *lanes, size_t index, int32_t value)
{
    if (width == 1)
        ((uint8_t *)lanes)[index] = (uint8_t)value;
    else if (width == 2)
        ((int16_t *)lanes)[index] = (int16_t)value;
    else
        ((int32_t *)lanes)[index] = value;
}

typedef struct sw_isa {
    bool (*runs_here)(void); /* NULL if it always does */
    unsigned vector_size;    /* in bytes */
    /* Looking up the whole table for each strip beats `direct` once a row is used this often. */
    unsigned uses_to_pay_for_table;
    /* NULL for the scalar set, which has a single lane of width 4. */
    void (*inter_sequence)(const sw_inter_sequence_task *task);
    uint32_t (*striped)(const sw_striped_task *task);    /* returns where it ended */
    void (*extend_words)(const sw_extension_task *task); /* NULL for the scalar set */
} sw_isa;

extern const sw_isa sw_isa_avx512vbmi, sw_isa_avx512bw, sw_isa_avx2, sw_isa_sse41, sw_isa_neon,
    sw_isa_scalar;
