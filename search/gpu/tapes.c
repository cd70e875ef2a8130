#include "search/gpu/tapes.h"

#include <stdlib.h>
#include <string.h>

#include "format/alphabet.h"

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
            memcpy(&added[i], &profile->table[profile->rows[i]],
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

/* Make a chain as long as the first of the waiting queries needs, fill it with the longest that
 * fit, and take those off the list. */
static sw_status add_chain(sw_tapes *tapes, item *waiting, size_t *count, uint32_t tile_lanes,
                           sw_error *err)
{
    sw_gpu_chain chain = {.first_lane = (uint32_t)(tapes->lanes.size / sizeof(sw_gpu_lane)),
                          .tiles = (waiting[0].lanes + tile_lanes - 1) / tile_lanes,
                          .lanes = tile_lanes};
    const uint32_t room = chain.tiles * tile_lanes;
    SW_TRY(sw_buffer_reserve(&tapes->lanes, room * sizeof(sw_gpu_lane), err));
    sw_gpu_lane *lanes = (sw_gpu_lane *)tapes->lanes.data + chain.first_lane;
    memset(lanes, 0, room * sizeof *lanes);

    uint32_t used[2] = {0, 0};
    size_t left = 0;
    for (size_t i = 0; i < *count; i++) {
        const int half = used[1] < used[0];
        /* The carry enters a later tile unmasked, so no query may start in its first lane. */
        const uint32_t start = used[half] + (used[half] > 0 && used[half] % tile_lanes == 0);
        if (start + waiting[i].lanes > room) {
            waiting[left++] = waiting[i];
            continue;
        }
        place(tapes, waiting[i], lanes + start, half);
        used[half] = start + waiting[i].lanes;
    }
    *count = left;

    while (chain.lanes > SW_GPU_FEWEST_LANES && SW_MAX(used[0], used[1]) <= chain.lanes / 2)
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
