#include "search/scan/gpu/pass.h"

#include <stdlib.h>
#include <string.h>

#include "format/seq/alphabet.h"

static const double LEAST_GAIN = 0.02;
enum { MOST_EXTRA_TILES = 6 };

static bool has_new_table(const sw_job *jobs, size_t index)
{
    return index == 0 || jobs[index].profile->table != jobs[index - 1].profile->table ||
           jobs[index].profile->table_rows != jobs[index - 1].profile->table_rows;
}

size_t sw_pass_fit(const sw_job *jobs, size_t count, const sw_card_summary *card)
{
    uint64_t rows = 1; /* of padding */
    size_t taken = 0;
    for (; taken < SW_MIN(count, card->layout.query_room); taken++) {
        const sw_profile *profile = jobs[taken].profile;
        rows += SW_MAX(profile->length, has_new_table(jobs, taken) ? profile->table_rows : 0);
        if (rows > card->layout.row_room || profile->length > card->longest_query)
            break;
    }
    return taken;
}

/* Without `rows`, add padding. */
static sw_status add_table(sw_buffer *table, const sw_score_row *rows, size_t count, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(table, count * sizeof *rows, err));
    sw_score_row *added = (sw_score_row *)(table->data + table->size), padding;
    for (int letter = 0; letter < SW_GPU_ROW_SIZE; letter++)
        padding.against[letter] = SW_GPU_NEVER;
    for (size_t i = 0; i < count; i++) {
        added[i] = padding;
        if (rows)
            memcpy(&added[i], &rows[i], SW_ALPHABET_SIZE * sizeof(int16_t));
    }
    table->size += count * sizeof *rows;
    return SW_OK;
}

static sw_status add_query(sw_pass *pass, size_t index, sw_error *err)
{
    const sw_job *job = &pass->jobs[index];
    const sw_profile *profile = job->profile;
    if (has_new_table(pass->jobs, index))
        SW_TRY(add_table(&pass->table, profile->table, profile->table_rows, err));
    const uint32_t first =
        (uint32_t)(pass->table.size / sizeof(sw_score_row)) - profile->table_rows;
    const uint32_t window = sw_job_window(job).length;
    const sw_gpu_query query = {(uint32_t)(pass->rows.size / sizeof(uint32_t)), profile->length,
                                window == profile->length};
    SW_TRY(sw_buffer_reserve(&pass->rows, profile->length * sizeof(uint32_t), err));
    uint32_t *rows = (uint32_t *)pass->rows.data + query.first_row;
    for (uint32_t i = 0; i < profile->length; i++)
        rows[i] = first + (profile->rows ? profile->rows[i] : i);
    pass->rows.size += profile->length * sizeof *rows;
    pass->window_rows += window;
    pass->highest = SW_MAX(pass->highest, profile->highest);
    pass->shortest = SW_MIN(pass->shortest, job->shortest);
    return sw_buffer_append(&pass->queries, &query, sizeof query, err);
}

typedef struct {
    uint32_t query, lanes, shortest;
} window;

/* Windows that wait for a chain, and take the same number of lanes. */
typedef struct {
    const window *next, *end;
} run;

/* Among equals, those that pass over the same short subjects come together. */
static int longest_first(const void *a, const void *b)
{
    const window *x = a, *y = b;
    if (x->lanes != y->lanes)
        return x->lanes < y->lanes ? 1 : -1;
    if (x->shortest != y->shortest)
        return x->shortest < y->shortest ? -1 : 1;
    return (x->query > y->query) - (x->query < y->query);
}

static sw_status list_windows(sw_pass *pass, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&pass->waiting, pass->count * sizeof(window), err));
    window *windows = (window *)pass->waiting.data;
    for (uint32_t i = 0; i < pass->count; i++)
        windows[i] = (window){i, (sw_job_window(&pass->jobs[i]).length - 1) / SW_GPU_LANE_ROWS + 1,
                              pass->jobs[i].shortest};
    qsort(windows, pass->count, sizeof *windows, longest_first);
    for (size_t first = 0, end = 0; first < pass->count; first = end) {
        while (end < pass->count && windows[end].lanes == windows[first].lanes)
            end++;
        SW_TRY(sw_buffer_append(&pass->runs, &(run){windows + first, windows + end}, sizeof(run),
                                err));
    }
    return SW_OK;
}

static void place(const sw_pass *pass, const window *placed, sw_gpu_lane *lanes, int half,
                  sw_gpu_chain *chain)
{
    const sw_job *job = &pass->jobs[placed->query];
    const uint32_t *rows = (const uint32_t *)pass->rows.data + (job->rows ? job->first_row : 0) +
                           ((const sw_gpu_query *)pass->queries.data)[placed->query].first_row;
    const uint32_t length = sw_job_window(job).length;
    for (uint32_t i = 0, done = 0; i < placed->lanes; i++, done += SW_GPU_LANE_ROWS) {
        memcpy(lanes[i].rows[half], rows + done,
               SW_MIN(length - done, SW_GPU_LANE_ROWS) * sizeof *rows);
        lanes[i].queries[half] = placed->query + 1;
        if (i > 0)
            lanes[i].keep |= 0xffffU << 16 * half;
    }
    lanes[placed->lanes - 1].ends[half] = true;
    chain->rows += length;
    chain->shortest = SW_MIN(chain->shortest, placed->shortest);
}

/* Fill the two tapes of a chain with the longest windows that fit, and tell how many lanes each
 * then has in use. Without `lanes`, this is only a trial. */
static void fill(sw_pass *pass, sw_gpu_chain *chain, sw_gpu_lane *lanes, uint32_t used[2])
{
    used[0] = used[1] = 0;
    for (run *r = (run *)pass->runs.data; r < (run *)(pass->runs.data + pass->runs.size); r++) {
        const window *next = r->next;
        for (; next < r->end; next++) {
            const int half = used[1] < used[0];
            /* The carry enters a later tile unmasked, so no window may start in its first lane. */
            const uint32_t start = used[half] + (used[half] > 0 && used[half] % chain->lanes == 0);
            if (start + next->lanes > chain->tiles * chain->lanes)
                break;
            used[half] = start + next->lanes;
            if (lanes)
                place(pass, next, lanes + start, half, chain);
        }
        r->next = lanes ? next : r->next;
    }
}

/* A chain must hold the longest window that waits. A longer chain often leaves less empty, but its
 * tiles run in turn, so it must gain something. */
static uint32_t choose_tiles(sw_pass *pass, uint32_t longest, uint32_t tile_lanes)
{
    const uint32_t fewest = (longest - 1) / tile_lanes + 1;
    uint32_t chosen = fewest, used[2];
    double to_beat = 0;
    for (uint32_t tiles = fewest; tiles <= fewest + MOST_EXTRA_TILES && to_beat < 1; tiles++) {
        fill(pass, &(sw_gpu_chain){.tiles = tiles, .lanes = tile_lanes}, NULL, used);
        const double share = (used[0] + used[1]) / (2.0 * tiles * tile_lanes);
        if (share > to_beat) {
            chosen = tiles;
            to_beat = share + LEAST_GAIN;
        }
    }
    return chosen;
}

static sw_status add_chain(sw_pass *pass, uint32_t longest, uint32_t tile_lanes, sw_error *err)
{
    sw_gpu_chain chain = {.first_lane = (uint32_t)(pass->lanes.size / sizeof(sw_gpu_lane)),
                          .tiles = choose_tiles(pass, longest, tile_lanes),
                          .lanes = tile_lanes,
                          .shortest = UINT32_MAX};
    const size_t size = chain.tiles * tile_lanes * sizeof(sw_gpu_lane);
    SW_TRY(sw_buffer_reserve(&pass->lanes, size, err));
    uint32_t used[2];
    fill(pass, &chain, memset(pass->lanes.data + pass->lanes.size, 0, size), used);

    /* A narrow tile is repeated across the warp. Both halves of a warp read a tile of 16 lanes, so
     * there it must come out even. */
    chain.lanes = SW_MAX(SW_MIN(SW_MAX(used[0], used[1]), tile_lanes), 1);
    while (tile_lanes < SW_GPU_WARP && tile_lanes % chain.lanes != 0)
        chain.lanes++;
    chain.is_lone = used[1] == 0;
    const uint32_t groups = SW_GPU_WARP / chain.lanes;
    pass->swept_rows += (double)SW_GPU_SWEEP_ROWS * chain.tiles / groups;
    pass->most_tiles = SW_MAX(pass->most_tiles, chain.tiles);
    pass->lanes.size += chain.tiles * chain.lanes * sizeof(sw_gpu_lane);
    pass->chain_count++;
    return sw_buffer_append(&pass->chains, &chain, sizeof chain, err);
}

sw_status sw_pass_send(sw_pass *pass, const sw_job *jobs, size_t count, sw_card *card,
                       sw_error *err)
{
    const sw_gpu_layout *layout = &sw_card_describe(card)->layout;
    sw_pass_free(pass);
    *pass = (sw_pass){.jobs = jobs, .count = count, .shortest = UINT32_MAX};
    SW_TRY(add_table(&pass->table, NULL, 1, err));
    for (size_t i = 0; i < count; i++)
        SW_TRY(add_query(pass, i, err));
    SW_TRY(list_windows(pass, err));
    for (run *r = (run *)pass->runs.data; r < (run *)(pass->runs.data + pass->runs.size); r++)
        while (r->next < r->end)
            SW_TRY(add_chain(pass, r->next->lanes, layout->tile_lanes, err));

    SW_TRY(sw_card_write(card, layout->table, pass->table.data, pass->table.size, err));
    SW_TRY(sw_card_write(card, layout->rows, pass->rows.data, pass->rows.size, err));
    SW_TRY(sw_card_write(card, layout->queries, pass->queries.data, pass->queries.size, err));
    SW_TRY(sw_card_write(card, layout->lanes, pass->lanes.data, pass->lanes.size, err));
    return sw_card_write(card, layout->chains, pass->chains.data, pass->chains.size, err);
}

uint64_t sw_pass_rows_against(const sw_pass *pass, uint32_t longest)
{
    const sw_gpu_chain *chains = (const sw_gpu_chain *)pass->chains.data;
    uint64_t rows = 0;
    for (uint32_t i = 0; i < pass->chain_count; i++)
        rows += longest >= chains[i].shortest ? chains[i].rows : 0;
    return rows;
}

void sw_pass_free(sw_pass *pass)
{
    sw_buffer *buffers[] = {&pass->table,  &pass->rows,    &pass->queries, &pass->lanes,
                            &pass->chains, &pass->waiting, &pass->runs};
    for (size_t i = 0; i < SW_COUNT(buffers); i++)
        sw_buffer_free(buffers[i]);
}
