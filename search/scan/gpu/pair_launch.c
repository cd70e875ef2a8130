/* Lays out the trace kernel's input, shares its scratch among the warps, and reads its answers. */
#include "search/scan/gpu/pair_launch.h"

#include <string.h>

#include "search/scan/scorer.h"

enum {
    PART_ALIGNMENT = 16,
    MOST_PAIRS = 1 << 17,
    PARTS_AT_ONCE = 256,         /* for one thread to copy */
    LARGEST_SHARE = 8,           /* one pair takes at most one part in so many of the scratch */
    PAIR_CELLS = 1 << 26,        /* take one warp some tens of milliseconds */
    SHARED_FROM_CELLS = 1 << 21, /* the score of a larger pair is shared among warps */
    SHARED_CELLS = 1 << 30,
    EDGE_SHARE = 4,
    WATCHED_BLOCK_CELLS = 1 << 27,
    BLOCK_CELLS = 1 << 29,      /* in a launch, so that no card takes more than a second */
    ANSWER_BYTES_A_TRACE = 256, /* with the words of usual alignments */
};

static const sw_gpu_queue_room *room_of(const sw_pair_launch *self)
{
    return &sw_card_describe(self->card)->queues[self->queue];
}

static uint64_t cells_of(const sw_given_pair *pair)
{
    return (uint64_t)pair->profile->length * pair->length;
}

static uint64_t table_size(const sw_profile *profile)
{
    return (profile->rows ? profile->table_rows : profile->length) * sizeof(sw_score_row);
}

/* How often the pair is listed: once, or once for each tile. */
static uint32_t entries_of(const sw_given_pair *pair, sw_gpu_queue queue)
{
    const uint32_t tiles = (pair->profile->length - 1) / SW_GPU_TRACE_TILE + 1;
    const bool is_shared = queue == SW_GPU_SCORES && cells_of(pair) > SHARED_FROM_CELLS &&
                           cells_of(pair) <= SHARED_CELLS && tiles <= SW_GPU_TRACE_SHARED_TILES;
    return is_shared ? tiles : 1;
}

/* Each tile runs about three sections behind the one above it. */
uint64_t sw_pair_serial_cells(const sw_given_pair *pair, sw_gpu_queue queue)
{
    const uint64_t tiles = entries_of(pair, queue);
    return tiles > 1 ? (pair->length + tiles * 3 * SW_GPU_TRACE_STEPS) * SW_GPU_TRACE_TILE
                     : cells_of(pair);
}

static uint32_t edge_units(const sw_pair_launch *self, const sw_given_pair *pair)
{
    const uint32_t edges_a_unit = SW_GPU_TRACE_UNIT / sizeof(sw_gpu_trace_edge);
    return entries_of(pair, self->queue) > 1 ? pair->length / edges_a_unit + 1 : 0;
}

static uint32_t scratch_units(const sw_pair_launch *self)
{
    return (uint32_t)(room_of(self)->scratch_size / SW_GPU_TRACE_UNIT);
}

/* The most that the pair adds to the input. */
static uint64_t input_size(const sw_pair_launch *self, const sw_given_pair *pair)
{
    return table_size(pair->profile) + pair->profile->length + pair->length +
           3 * (uint64_t)PART_ALIGNMENT + entries_of(pair, self->queue) * sizeof(sw_gpu_trace_pair);
}

static size_t most_pairs(const sw_pair_launch *self)
{
    const size_t each =
        self->queue == SW_GPU_TRACES ? ANSWER_BYTES_A_TRACE : sizeof(sw_gpu_trace_answer);
    return SW_MIN(room_of(self)->output_size / each, MOST_PAIRS);
}

static sw_gpu_trace_pair shape_of(const sw_given_pair *pair, uint32_t sweeps)
{
    const sw_profile *profile = pair->profile;
    return (sw_gpu_trace_pair){.length = profile->length,
                               .columns = pair->length,
                               .gap_open = profile->gap_open,
                               .gap_extend = profile->gap_extend,
                               .least = SW_MAX(pair->least, 1),
                               .sweeps = sweeps};
}

bool sw_pair_launch_suits(const sw_pair_launch *launch, const sw_given_pair *pair, uint32_t sweeps)
{
    const sw_profile *profile = pair->profile;
    const sw_gpu_queue_room *room = room_of(launch);
    const sw_gpu_trace_pair shape = shape_of(pair, sweeps);
    return profile->lowest >= INT8_MIN && profile->highest <= INT8_MAX && pair->length > 0 &&
           SW_MAX(profile->length, pair->length) < SW_GPU_TRACE_SIDE &&
           sw_pair_serial_cells(pair, launch->queue) <= PAIR_CELLS &&
           entries_of(pair, launch->queue) <= most_pairs(launch) &&
           sizeof(sw_gpu_trace_counters) + input_size(launch, pair) <= room->input_size &&
           sw_gpu_trace_units(&shape) <= scratch_units(launch) / LARGEST_SHARE;
}

sw_status sw_pair_launch_clear(sw_pair_launch *launch, size_t count, sw_error *err)
{
    size_t places = 16;
    while (places < 4 * SW_MIN(count, most_pairs(launch))) /* a pair has up to three parts */
        places *= 2;
    launch->listed.count = launch->parts.count = launch->places.count = 0;
    launch->profile = NULL;
    launch->part_bytes = sizeof(sw_gpu_trace_counters);
    launch->cells = launch->tiles = launch->edge_units = 0;
    SW_TRY(sw_array_reserve(&launch->places, places, err));
    memset(launch->places.items, 0, places * sizeof *launch->places.items);
    launch->places.count = places;
    return SW_OK;
}

bool sw_pair_launch_has_room(const sw_pair_launch *launch, const sw_given_pair *pair)
{
    const uint64_t taken = launch->part_bytes + launch->listed.count * sizeof(sw_gpu_trace_pair);
    const sw_card_summary *card = sw_card_describe(launch->card);
    const uint64_t block_cells = card->has_watchdog ? WATCHED_BLOCK_CELLS : BLOCK_CELLS;
    return launch->listed.count + entries_of(pair, launch->queue) <= most_pairs(launch) &&
           launch->edge_units + edge_units(launch, pair) <= scratch_units(launch) / EDGE_SHARE &&
           taken + input_size(launch, pair) <= room_of(launch)->input_size &&
           launch->cells < block_cells * card->trace_blocks;
}

/* Give the part an offset in the input, or the one that it already has. */
static sw_status place(sw_pair_launch *self, const void *from, uint64_t position, uint64_t size,
                       uint32_t *offset, sw_error *err)
{
    const uint64_t key = from ? (uintptr_t)from : position;
    const size_t mask = self->places.count - 1;
    size_t at = (key + size) * UINT64_C(0x9E3779B97F4A7C15) >> 32 & mask;
    for (; self->places.items[at]; at = (at + 1) & mask) {
        const sw_input_part *known = &self->parts.items[self->places.items[at] - 1];
        *offset = known->offset;
        if (known->from == from && known->size == size && (from || known->position == position))
            return SW_OK;
    }
    *offset = (uint32_t)self->part_bytes;
    SW_TRY(sw_array_push(&self->parts, err,
                         ((sw_input_part){from, position, (uint32_t)size, *offset})));
    self->places.items[at] = (uint32_t)self->parts.count;
    self->part_bytes += (size + PART_ALIGNMENT - 1) / PART_ALIGNMENT * PART_ALIGNMENT;
    return SW_OK;
}

sw_status sw_pair_launch_add(sw_pair_launch *launch, const sw_given_pair *pair, size_t index,
                             uint32_t sweeps, sw_error *err)
{
    const sw_profile *profile = pair->profile;
    sw_listed_pair listed = {shape_of(pair, sweeps), index, 0};
    if (profile == launch->profile) {
        const sw_gpu_trace_pair *last = &launch->listed.items[launch->listed.count - 1].pair;
        listed.pair.table = last->table;
        listed.pair.rows = last->rows;
    } else {
        SW_TRY(place(launch, profile->table, 0, table_size(profile), &listed.pair.table, err));
        if (profile->rows)
            SW_TRY(place(launch, profile->rows, 0, profile->length, &listed.pair.rows, err));
    }
    SW_TRY(place(launch, pair->residues, pair->position, pair->length, &listed.pair.residues, err));
    /* Scores alone take little scratch, so they are ordered by their work, which is never less. */
    sw_gpu_trace_pair traced = listed.pair;
    traced.sweeps = SW_MAX(sweeps, 1);
    listed.size_class = sw_gpu_length_class((uint32_t)sw_gpu_trace_units(&traced));
    launch->profile = profile;
    launch->cells += cells_of(pair) * SW_MAX(SW_MIN(sweeps, 4), 1);
    const uint32_t entries = entries_of(pair, launch->queue);
    if (entries == 1)
        return sw_array_push(&launch->listed, err, listed);
    listed.size_class = 0;
    listed.pair.edges = launch->edge_units;
    launch->edge_units += edge_units(launch, pair);
    launch->tiles += entries;
    while (listed.pair.only_tile++ < entries)
        SW_TRY(sw_array_push(&launch->listed, err, listed));
    return SW_OK;
}

/* ---- Starting ---- */

typedef struct {
    sw_pair_launch *launch;
    sw_scorer *scorers; /* for their cursors */
} copying;

static sw_status copy_parts(void *context, size_t slice, unsigned worker, sw_error *err)
{
    const copying *self = context;
    const sw_pair_launch *launch = self->launch;
    const size_t end = SW_MIN((slice + 1) * PARTS_AT_ONCE, launch->parts.count);
    for (size_t i = slice * PARTS_AT_ONCE; i < end; i++) {
        const sw_input_part *part = &launch->parts.items[i];
        sw_sequence bytes = {part->from, part->size};
        if (!part->from)
            SW_TRY(sw_scorer_fetch(&self->scorers[worker], part->position, &bytes, err));
        memcpy(launch->input.data + part->offset, bytes.residues, SW_MIN(part->size, bytes.length));
    }
    return SW_OK;
}

static sw_status copy_all_parts(sw_pair_launch *self, const sw_engine_options *options,
                                sw_error *err)
{
    copying all = {self, sw_scorers_new(options)};
    if (!all.scorers)
        return sw_out_of_memory(err);
    const sw_status status =
        sw_pool_for(options->pool, options->threads,
                    (self->parts.count + PARTS_AT_ONCE - 1) / PARTS_AT_ONCE, copy_parts, &all, err);
    sw_scorers_free(all.scorers);
    return status;
}

/* Largest first, by counting. */
static void order_pairs(sw_pair_launch *self, sw_gpu_trace_pair *pairs)
{
    size_t starts[SW_GPU_LENGTH_CLASSES + 1] = {0};
    for (size_t i = 0; i < self->listed.count; i++)
        starts[SW_GPU_LENGTH_CLASSES - self->listed.items[i].size_class]++;
    for (size_t i = 1; i <= SW_GPU_LENGTH_CLASSES; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < self->listed.count; i++) {
        const sw_listed_pair *listed = &self->listed.items[i];
        const size_t at = starts[SW_GPU_LENGTH_CLASSES - 1 - listed->size_class]++;
        pairs[at] = listed->pair;
        self->order.items[at] = listed->index;
    }
}

/* Small pairs get at most half of the scratch, in equal slots. Large ones get as many slots as fit
 * the rest, each with room for its own pair and all later ones. Returns the number of warps. */
static uint32_t share_scratch(const sw_pair_launch *self, sw_gpu_trace_pair *pairs,
                              sw_gpu_trace_launch *launch)
{
    const sw_card_summary *card = sw_card_describe(self->card);
    const uint32_t room = scratch_units(self) - self->edge_units;
    const uint32_t tile_units = (uint32_t)sw_gpu_trace_units(&(sw_gpu_trace_pair){.only_tile = 1});
    const uint32_t warps = SW_MIN(SW_MIN(card->trace_blocks * card->trace_warps, launch->count),
                                  room / 2 / tile_units);
    uint32_t largest = 0;
    for (uint32_t i = launch->count; i-- > 0;) {
        pairs[i].slot = largest = SW_MAX(largest, (uint32_t)sw_gpu_trace_units(&pairs[i]));
        if (largest <= room / 2 / warps)
            launch->small_units = largest;
        else
            launch->large_count++;
    }
    uint32_t taken = warps * launch->small_units;
    for (; launch->large_warps < SW_MIN(launch->large_count, warps); launch->large_warps++) {
        const uint32_t units = pairs[launch->large_warps].slot;
        if (units > room - taken)
            break;
        pairs[launch->large_warps].slot = self->edge_units + taken;
        taken += units;
    }
    return launch->large_count == launch->count ? launch->large_warps : warps;
}

sw_status sw_pair_launch_start(sw_pair_launch *launch, const sw_engine_options *options,
                               sw_error *err)
{
    const size_t count = launch->listed.count;
    const size_t size = launch->part_bytes + count * sizeof(sw_gpu_trace_pair);
    SW_TRY(sw_buffer_reserve(&launch->input, size, err));
    SW_TRY(sw_array_reserve(&launch->order, count, err));
    memset(launch->input.data, 0, sizeof(sw_gpu_trace_counters));
    SW_TRY(copy_all_parts(launch, options, err));
    sw_gpu_trace_pair *pairs = (sw_gpu_trace_pair *)(launch->input.data + launch->part_bytes);
    order_pairs(launch, pairs);
    const size_t answers = count * sizeof(sw_gpu_trace_answer);
    sw_gpu_trace_launch arguments = {
        .pairs = launch->part_bytes,
        .words = answers,
        .count = (uint32_t)count,
        .first_tile = (uint32_t)count - launch->tiles,
        .edge_units = launch->edge_units,
        .word_room = (uint32_t)((room_of(launch)->output_size - answers) / sizeof(uint32_t))};
    arguments.warps = share_scratch(launch, pairs, &arguments);
    SW_TRY(sw_card_enter(launch->card, err));
    return sw_card_leave(
        launch->card,
        sw_card_trace(launch->card, launch->queue, launch->input.data, size, arguments, err), err);
}

/* ---- Collecting ---- */

static sw_status collect(sw_pair_launch *self, sw_given_pair *pairs, sw_pair_paths *paths,
                         sw_path_words *words, sw_error *err)
{
    const size_t count = self->listed.count, size = count * sizeof(sw_gpu_trace_answer);
    SW_TRY(sw_array_reserve(&self->answers, count, err));
    SW_TRY(sw_card_read_answers(self->card, self->queue, self->answers.items, 0, size, err));
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const sw_gpu_trace_answer *answer = &self->answers.items[i];
        int32_t *score = &pairs[self->order.items[i]].score;
        const bool goes_on = i > 0 && self->order.items[i - 1] == self->order.items[i];
        *score = goes_on ? SW_MAX(*score, answer->score) : answer->score;
        if (!paths || answer->words == 0)
            continue;
        paths[self->order.items[i]].first_word = words->count + answer->first_word;
        used = SW_MAX(used, (size_t)answer->first_word + answer->words);
    }
    if (used == 0)
        return SW_OK;
    SW_TRY(sw_array_reserve(words, used, err));
    words->count += used;
    return sw_card_read_answers(self->card, self->queue, words->items + words->count - used, size,
                                used * sizeof *words->items, err);
}

sw_status sw_pair_launch_collect(sw_pair_launch *launch, sw_given_pair *pairs, sw_pair_paths *paths,
                                 sw_path_words *words, sw_error *err)
{
    SW_TRY(sw_card_enter(launch->card, err));
    return sw_card_leave(launch->card, collect(launch, pairs, paths, words, err), err);
}

void sw_pair_launch_free(sw_pair_launch *launch)
{
    sw_array_free(&launch->listed);
    sw_array_free(&launch->order);
    sw_array_free(&launch->parts);
    sw_array_free(&launch->places);
    sw_buffer_free(&launch->input);
    sw_array_free(&launch->answers);
}
