#include "search/gpu/tapes.h"

#include <stdlib.h>
#include <string.h>

#include "format/alphabet.h"

static const double LEAST_GAIN = 0.02;
enum { MOST_EXTRA_TILES = 6 };

typedef struct {
    int16_t against[SW_GPU_ROW_SIZE];
} row;

typedef struct {
    uint32_t query, lanes;
} item;

uint64_t sw_tape_rows(uint32_t query_length)
{
    return ((uint64_t)query_length + SW_GPU_LANE_ROWS - 1) / SW_GPU_LANE_ROWS * SW_GPU_LANE_ROWS;
}

/* Append `count` rows: those of `profile`, if there is one, and then padding. */
static sw_status add_rows(sw_buffer *rows, const sw_profile *profile, size_t count, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(rows, count * sizeof(row), err));
    row *added = (row *)(rows->data + rows->size), padding;
    for (int letter = 0; letter < SW_GPU_ROW_SIZE; letter++)
        padding.against[letter] = SW_GPU_NEVER;
    for (size_t i = 0; i < count; i++) {
        added[i] = padding;
        if (profile && i < profile->length)
            memcpy(&added[i], sw_profile_row(profile, (uint32_t)i),
                   SW_ALPHABET_SIZE * sizeof(int16_t));
    }
    rows->size += count * sizeof(row);
    return SW_OK;
}

static int longest_first(const void *a, const void *b)
{
    const item *x = a, *y = b;
    if (x->lanes != y->lanes)
        return x->lanes < y->lanes ? 1 : -1;
    return (x->query > y->query) - (x->query < y->query);
}

static void place(const sw_tapes *tapes, item placed, sw_gpu_lane *lanes, int half)
{
    const sw_gpu_query *query = (const sw_gpu_query *)tapes->queries.data + placed.query;
    for (uint32_t i = 0; i < placed.lanes; i++) {
        lanes[i].row[half] = query->first_row + i * SW_GPU_LANE_ROWS;
        if (i > 0)
            lanes[i].keep |= 0xffffU << 16 * half;
    }
    lanes[placed.lanes - 1].ends[half] = placed.query + 1;
}

/* The two tapes of a chain while it is filled. */
typedef struct {
    uint32_t tile_lanes, room, used[2];
} filling;

/* Take lanes on the emptier tape for a query, if it fits. */
static bool take_lanes(filling *f, uint32_t lanes, uint32_t *start, int *half)
{
    *half = f->used[1] < f->used[0];
    const uint32_t used = f->used[*half];
    /* The carry enters a later tile unmasked, so no query may start in its first lane. */
    *start = used + (used > 0 && used % f->tile_lanes == 0);
    if (*start + lanes > f->room)
        return false;
    f->used[*half] = *start + lanes;
    return true;
}

/* A chain must hold the first of the waiting queries. A longer one often leaves less empty, but
 * its tiles run in turn, so it must gain something. */
static uint32_t choose_tiles(const item *waiting, size_t count, uint32_t tile_lanes)
{
    const uint32_t fewest = (waiting[0].lanes + tile_lanes - 1) / tile_lanes;
    uint32_t chosen = fewest;
    double to_beat = 0;
    for (uint32_t tiles = fewest; tiles <= fewest + MOST_EXTRA_TILES && to_beat < 1; tiles++) {
        filling f = {tile_lanes, tiles * tile_lanes, {0, 0}};
        uint32_t start;
        int half;
        for (size_t i = 0; i < count; i++)
            take_lanes(&f, waiting[i].lanes, &start, &half);
        const double share = (f.used[0] + f.used[1]) / (2.0 * f.room);
        if (share > to_beat) {
            chosen = tiles;
            to_beat = share + LEAST_GAIN;
        }
    }
    return chosen;
}

/* Fill a chain with the longest of the waiting queries that fit, and take those off the list. */
static sw_status add_chain(sw_tapes *tapes, item *waiting, size_t *count, uint32_t tile_lanes,
                           sw_error *err)
{
    sw_gpu_chain chain = {.first_lane = (uint32_t)(tapes->lanes.size / sizeof(sw_gpu_lane)),
                          .tiles = choose_tiles(waiting, *count, tile_lanes),
                          .lanes = tile_lanes};
    filling f = {tile_lanes, chain.tiles * tile_lanes, {0, 0}};
    SW_TRY(sw_buffer_reserve(&tapes->lanes, f.room * sizeof(sw_gpu_lane), err));
    sw_gpu_lane *lanes = (sw_gpu_lane *)tapes->lanes.data + chain.first_lane;
    memset(lanes, 0, f.room * sizeof *lanes);

    size_t left = 0;
    for (size_t i = 0; i < *count; i++) {
        uint32_t start;
        int half;
        if (take_lanes(&f, waiting[i].lanes, &start, &half))
            place(tapes, waiting[i], lanes + start, half);
        else
            waiting[left++] = waiting[i];
    }
    *count = left;

    while (chain.lanes > SW_GPU_FEWEST_LANES && SW_MAX(f.used[0], f.used[1]) <= chain.lanes / 2)
        chain.lanes /= 2;
    tapes->lanes.size += chain.tiles * chain.lanes * sizeof *lanes;
    return sw_buffer_append(&tapes->chains, &chain, sizeof chain, err);
}

sw_status sw_tapes_fill(sw_tapes *tapes, const sw_job *jobs, size_t count, uint32_t tile_lanes,
                        sw_error *err)
{
    tapes->rows.size = tapes->queries.size = tapes->lanes.size = tapes->chains.size = 0;
    SW_TRY(add_rows(&tapes->rows, NULL, SW_GPU_LANE_ROWS, err));
    for (size_t i = 0; i < count; i++) {
        const sw_profile *profile = jobs[i].profile;
        const sw_gpu_query query = {(uint32_t)(tapes->rows.size / sizeof(row)), profile->length};
        SW_TRY(sw_buffer_append(&tapes->queries, &query, sizeof query, err));
        SW_TRY(add_rows(&tapes->rows, profile, sw_tape_rows(profile->length), err));
    }

    item *waiting = malloc(SW_MAX(count, 1) * sizeof *waiting);
    if (!waiting)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        waiting[i] = (item){(uint32_t)i,
                            (uint32_t)(sw_tape_rows(jobs[i].profile->length) / SW_GPU_LANE_ROWS)};
    qsort(waiting, count, sizeof *waiting, longest_first);
    sw_status status = SW_OK;
    while (status == SW_OK && count > 0)
        status = add_chain(tapes, waiting, &count, tile_lanes, err);
    free(waiting);
    return status;
}

void sw_tapes_free(sw_tapes *tapes)
{
    sw_buffer_free(&tapes->rows);
    sw_buffer_free(&tapes->queries);
    sw_buffer_free(&tapes->lanes);
    sw_buffer_free(&tapes->chains);
}
