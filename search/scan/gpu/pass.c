/* Packs the jobs' query windows into chains of tiles, and sends them to a card. */
#include "search/scan/gpu/pass.h"

#include <stdlib.h>
#include <string.h>

#include "format/seq/alphabet.h"

/* A chain gets more tiles than it needs only if that fills this much more of its lanes. */
static const double LEAST_GAIN = 0.02;
enum { MOST_EXTRA_TILES = 6 };

/* Knowing the span of a longer query would spare no rescoring. */
enum { LONGEST_SPANNED = 1 << 14 };

enum { ROWS_AT_ONCE = 1 << 17 }; /* so that they stay in the cache until they are sent */

static bool has_new_table(const sw_query_segment *segments, size_t index)
{
    if (index == 0)
        return true;
    const sw_profile own = sw_query_segment_profile(&segments[index]),
                     before = sw_query_segment_profile(&segments[index - 1]);
    return own.table != before.table || own.table_rows != before.table_rows;
}

size_t sw_pass_fit(const sw_query_segment *segments, size_t count, const sw_card_summary *card)
{
    uint64_t rows = 0, table_rows = 1; /* of padding */
    size_t taken = 0;
    for (; taken < SW_MIN(count, card->layout.query_room); taken++) {
        const sw_profile profile = sw_query_segment_profile(&segments[taken]);
        rows += profile.length;
        table_rows += has_new_table(segments, taken) ? profile.table_rows : 0;
        if (rows > card->pass_rows || table_rows > card->layout.table_room)
            break;
    }
    return taken;
}

/* Without `rows`, add padding. */
static sw_status add_table(sw_pass *pass, const sw_score_row *rows, size_t count, sw_error *err)
{
    SW_TRY(sw_array_reserve(&pass->table, count, err));
    sw_score_row *added = pass->table.items + pass->table.count, padding;
    for (int letter = 0; letter < SW_GPU_ROW_SIZE; letter++)
        padding.against[letter] = SW_GPU_NEVER;
    for (size_t i = 0; i < count; i++) {
        added[i] = padding;
        if (rows)
            memcpy(&added[i], &rows[i], SW_ALPHABET_SIZE * sizeof(int16_t));
    }
    pass->table.count += count;
    return SW_OK;
}

static uint32_t window_length(const sw_query_segment *segment)
{
    return segment->window.end - segment->window.start;
}

static sw_status send_rows(sw_pass *pass, sw_card *card, sw_error *err)
{
    const size_t count = pass->rows.count, size = sizeof *pass->rows.items;
    const uint64_t place = sw_card_describe(card)->layout.rows + pass->sent_rows * size;
    pass->sent_rows += count;
    pass->rows.count = 0;
    return sw_card_write(card, place, pass->rows.items, count * size, err);
}

static sw_status add_query(sw_pass *pass, size_t index, sw_card *card, sw_error *err)
{
    const sw_query_segment *segment = &pass->segments[index];
    const sw_profile profile = sw_query_segment_profile(segment);
    if (has_new_table(pass->segments, index))
        SW_TRY(add_table(pass, profile.table, profile.table_rows, err));
    const uint32_t first = (uint32_t)pass->table.count - profile.table_rows;
    const uint64_t span = profile.length < LONGEST_SPANNED ? sw_span(&profile, 0) : UINT32_MAX;
    if (pass->rows.count >= ROWS_AT_ONCE)
        SW_TRY(send_rows(pass, card, err));
    const sw_gpu_query query = {(uint32_t)(pass->sent_rows + pass->rows.count), profile.length,
                                (uint32_t)SW_MIN(span, UINT32_MAX),
                                window_length(segment) == profile.length};
    SW_TRY(sw_array_reserve(&pass->rows, profile.length, err));
    uint32_t *rows = pass->rows.items + pass->rows.count;
    for (uint32_t i = 0; i < profile.length; i++)
        rows[i] = first + (profile.rows ? profile.rows[i] : i);
    pass->rows.count += profile.length;
    pass->window_rows += segment->counted;
    pass->lowest = SW_MIN(pass->lowest, profile.lowest);
    pass->highest = SW_MAX(pass->highest, profile.highest);
    pass->shortest = SW_MIN(pass->shortest, segment->job->shortest);
    return sw_array_push(&pass->queries, err, query);
}

typedef struct {
    uint32_t query, lanes, shortest;
    uint32_t second; /* 1 + the query whose window shares its last lane, or 0 */
} window;

/* Windows that wait for a chain, and take the same number of lanes. */
typedef struct {
    const window *next, *end;
} run;

/* The windows, longest first, and their runs. */
typedef struct {
    SW_ARRAY(window) windows;
    SW_ARRAY(run) runs;
} waiting_list;

/* Among equals, those that pass over the same short subjects come together. */
static int longest_first(const void *a, const void *b)
{
    const window *x = a, *y = b;
    if (x->lanes != y->lanes)
        return SW_COMPARE(y->lanes, x->lanes);
    if (x->shortest != y->shortest)
        return SW_COMPARE(x->shortest, y->shortest);
    return SW_COMPARE(x->query, y->query);
}

static int by_shortest(const void *a, const void *b)
{
    const window *x = a, *y = b;
    return x->shortest != y->shortest ? SW_COMPARE(x->shortest, y->shortest)
                                      : SW_COMPARE(x->query, y->query);
}

/* Put windows of half a lane into the last lanes of others that leave as much. The others must want
 * subjects that are as short, or their chains would scan more. Returns how many windows are left.
 */
static size_t share_lanes(const sw_pass *pass, window *windows)
{
    qsort(windows, pass->count, sizeof *windows, by_shortest);
    size_t kept = 0, open = 0; /* the first `open` of those kept have room */
    for (size_t i = 0; i < pass->count; i++) {
        const window next = windows[i];
        const uint32_t rows = window_length(&pass->segments[next.query]);
        const bool shares = !pass->queries.items[next.query].is_whole &&
                            (rows - 1) % SW_GPU_LANE_ROWS < SW_GPU_WINDOW_STEP;
        if (shares && next.lanes == 1 && open > 0) {
            windows[--open].second = next.query + 1;
            continue;
        }
        windows[kept++] = shares ? windows[open] : next;
        if (shares)
            windows[open++] = next;
    }
    return kept;
}

static sw_status list_windows(const sw_pass *pass, waiting_list *waiting, sw_error *err)
{
    SW_TRY(sw_array_reserve(&waiting->windows, pass->count, err));
    window *windows = waiting->windows.items;
    for (uint32_t i = 0; i < pass->count; i++)
        windows[i] = (window){i, (window_length(&pass->segments[i]) - 1) / SW_GPU_LANE_ROWS + 1,
                              .shortest = pass->segments[i].job->shortest};
    const size_t count = share_lanes(pass, windows);
    qsort(windows, count, sizeof *windows, longest_first);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && windows[end].lanes == windows[first].lanes)
            end++;
        SW_TRY(sw_array_push(&waiting->runs, err, (run){windows + first, windows + end}));
    }
    return SW_OK;
}

/* Where a query's window starts in the launch's `rows`. */
static uint32_t first_row_of(const sw_pass *pass, uint32_t query)
{
    const sw_query_segment *segment = &pass->segments[query];
    return pass->queries.items[query].first_row + segment->window.start - segment->rows.start;
}

static void place(const sw_pass *pass, const window *placed, sw_gpu_lane *lanes, int half,
                  sw_gpu_chain *chain)
{
    const sw_query_segment *segment = &pass->segments[placed->query];
    const uint32_t first = first_row_of(pass, placed->query), length = window_length(segment);
    for (uint32_t i = 0, done = 0; i < placed->lanes; i++, done += SW_GPU_LANE_ROWS) {
        lanes[i].first_row[half] = first + done;
        lanes[i].rows[half] = (uint16_t)SW_MIN(length - done, SW_GPU_LANE_ROWS);
        lanes[i].queries[half] = placed->query + 1;
        if (i > 0)
            lanes[i].keep |= 0xffffU << 16 * half;
    }
    lanes[placed->lanes - 1].ends[half] = true;
    chain->rows += segment->counted;
    chain->shortest = SW_MIN(chain->shortest, placed->shortest);
    chain->longest = SW_MAX(chain->longest, sw_job_longest(segment->job));
    if (placed->second == 0)
        return;
    const sw_query_segment *second = &pass->segments[placed->second - 1];
    lanes[placed->lanes - 1].second[half] =
        (sw_gpu_second_window){first_row_of(pass, placed->second - 1),
                               (uint16_t)window_length(second), (uint16_t)placed->second};
    chain->rows += second->counted;
    chain->longest = SW_MAX(chain->longest, sw_job_longest(second->job));
}

/* Fill both halves of a chain with the longest windows that fit, and tell how many lanes each
 * then has in use. Without `lanes`, this is only a trial. */
static void fill(const sw_pass *pass, waiting_list *waiting, sw_gpu_chain *chain,
                 sw_gpu_lane *lanes, uint32_t used[2])
{
    used[0] = used[1] = 0;
    for (run *r = waiting->runs.items; r < waiting->runs.items + waiting->runs.count; r++) {
        const window *next = r->next;
        for (; next < r->end; next++) {
            const int half = used[1] < used[0];
            /* The carry enters a later tile unmasked, so no window may start in its first lane. */
            const uint32_t start = used[half] + (used[half] > 0 && used[half] % chain->lanes == 0);
            if (start + next->lanes > chain->tiles * chain->lanes)
                break;
            used[half] = start + next->lanes;
            if (lanes && start == 0)
                chain->lead = SW_MIN(chain->lead, pass->segments[next->query].lead);
            if (lanes)
                place(pass, next, lanes + start, half, chain);
        }
        r->next = lanes ? next : r->next;
    }
}

/* A chain must hold the longest window that waits. A longer chain often leaves less empty, but its
 * tiles run in turn, so it must gain something. */
static uint32_t choose_tiles(const sw_pass *pass, waiting_list *waiting, uint32_t longest,
                             uint32_t tile_lanes)
{
    const uint32_t fewest = (longest - 1) / tile_lanes + 1;
    uint32_t chosen = fewest, used[2];
    double to_beat = 0;
    for (uint32_t tiles = fewest; tiles <= fewest + MOST_EXTRA_TILES && to_beat < 1; tiles++) {
        fill(pass, waiting, &(sw_gpu_chain){.tiles = tiles, .lanes = tile_lanes}, NULL, used);
        const double share = (used[0] + used[1]) / (2.0 * tiles * tile_lanes);
        if (share > to_beat) {
            chosen = tiles;
            to_beat = share + LEAST_GAIN;
        }
    }
    return chosen;
}

static sw_status add_chain(sw_pass *pass, waiting_list *waiting, uint32_t longest,
                           uint32_t tile_lanes, sw_error *err)
{
    sw_gpu_chain chain = {.first_lane = (uint32_t)pass->lanes.count,
                          .tiles = choose_tiles(pass, waiting, longest, tile_lanes),
                          .lanes = tile_lanes,
                          .lead = UINT32_MAX,
                          .shortest = UINT32_MAX};
    const size_t room = (size_t)chain.tiles * tile_lanes;
    SW_TRY(sw_array_reserve(&pass->lanes, room, err));
    sw_gpu_lane *lanes = pass->lanes.items + pass->lanes.count;
    uint32_t used[2];
    fill(pass, waiting, &chain, memset(lanes, 0, room * sizeof *lanes), used);

    /* A tile of few lanes is repeated across the warp. Both halves of a warp read a tile of 16
     * lanes, so there it must come out even. */
    chain.lanes = SW_MAX(SW_MIN(SW_MAX(used[0], used[1]), tile_lanes), 1);
    while (tile_lanes < SW_GPU_WARP && tile_lanes % chain.lanes != 0)
        chain.lanes++;
    chain.one_half = used[1] == 0;
    const uint32_t groups = SW_GPU_WARP / chain.lanes;
    pass->swept_rows += (double)SW_GPU_SWEEP_ROWS * chain.tiles / groups;
    pass->most_tiles = SW_MAX(pass->most_tiles, chain.tiles);
    pass->lanes.count += (size_t)chain.tiles * chain.lanes;
    return sw_array_push(&pass->chains, err, chain);
}

static int most_tiles_first(const void *a, const void *b)
{
    const sw_gpu_chain *x = a, *y = b;
    return x->tiles != y->tiles ? SW_COMPARE(y->tiles, x->tiles)
                                : SW_COMPARE(x->first_lane, y->first_lane);
}

static sw_status add_chains(sw_pass *pass, uint32_t tile_lanes, sw_error *err)
{
    waiting_list waiting = {0};
    sw_status status = list_windows(pass, &waiting, err);
    for (size_t i = 0; i < waiting.runs.count; i++)
        for (const run *r = &waiting.runs.items[i]; status == SW_OK && r->next < r->end;)
            status = add_chain(pass, &waiting, r->next->lanes, tile_lanes, err);
    sw_array_sort(&pass->chains, most_tiles_first);
    sw_array_free(&waiting.windows);
    sw_array_free(&waiting.runs);
    return status;
}

/* Copy one of the pass's arrays to the place of that name on the card. */
#define WRITE(name)                                                                                \
    sw_card_write(card, layout->name, pass->name.items,                                            \
                  pass->name.count * sizeof *pass->name.items, err)

sw_status sw_pass_send(sw_pass *pass, const sw_query_segment *segments, size_t count, sw_card *card,
                       sw_error *err)
{
    const sw_gpu_layout *layout = &sw_card_describe(card)->layout;
    sw_pass_free(pass);
    *pass = (sw_pass){.segments = segments, .count = count, .shortest = UINT32_MAX};
    SW_TRY(add_table(pass, NULL, 1, err));
    for (size_t i = 0; i < count; i++)
        SW_TRY(add_query(pass, i, card, err));
    SW_TRY(add_chains(pass, layout->tile_lanes, err));
    SW_TRY(WRITE(table));
    SW_TRY(send_rows(pass, card, err));
    SW_TRY(WRITE(queries));
    SW_TRY(WRITE(lanes));
    return WRITE(chains);
}

uint64_t sw_pass_rows_against(const sw_pass *pass, const sw_gpu_bundle *bundle)
{
    const sw_gpu_chain *chains = pass->chains.items;
    uint64_t rows = 0;
    for (size_t i = 0; i < pass->chains.count; i++)
        if (bundle->longest >= chains[i].shortest && bundle->shortest <= chains[i].longest)
            rows += chains[i].rows;
    return rows;
}

void sw_pass_free(sw_pass *pass)
{
    sw_array_free(&pass->table);
    sw_array_free(&pass->rows);
    sw_array_free(&pass->queries);
    sw_array_free(&pass->lanes);
    sw_array_free(&pass->chains);
}
