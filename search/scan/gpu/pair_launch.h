/* One launch of the trace kernel: the given pairs that fit it, as the card gets them. */
#pragma once

#include "search/scan/gpu/card.h"
#include "search/scan/pairs.h"

/* Bytes of the input that several pairs may share: a table, its rows, or a subject. */
typedef struct {
    const void *from; /* NULL for a subject that is fetched */
    uint64_t position;
    uint32_t size, offset;
} sw_input_part;

typedef struct {
    sw_gpu_trace_pair pair;
    size_t index; /* among the given ones */
    uint32_t size_class;
} sw_listed_pair;

/* Start from {0}. It keeps its memory from one launch to the next. */
typedef struct {
    sw_card *card;
    sw_gpu_queue queue;
    SW_ARRAY(sw_listed_pair) listed;
    SW_ARRAY(size_t) order; /* the index of each pair, as the card has them */
    SW_ARRAY(sw_input_part) parts;
    SW_ARRAY(uint32_t) places; /* a hash table of 1 + the number of each part */
    const sw_profile *profile; /* of the last pair */
    uint64_t part_bytes, cells;
    uint32_t tiles, edge_units; /* of the pairs that several warps share */
    sw_buffer input;
    SW_ARRAY(sw_gpu_trace_answer) answers;
} sw_pair_launch;

/* The cells that the card must work through one after another, for the score or for each sweep. */
uint64_t sw_pair_serial_cells(const sw_given_pair *pair, sw_gpu_queue queue);

/* Whether the kernel can take the pair, and an empty launch has room for it. */
bool sw_pair_launch_suits(const sw_pair_launch *launch, const sw_given_pair *pair, uint32_t sweeps);

/* Empty it, for up to `count` pairs. */
SW_MUST_USE sw_status sw_pair_launch_clear(sw_pair_launch *launch, size_t count, sw_error *err);

/* For a pair that suits it. */
bool sw_pair_launch_has_room(const sw_pair_launch *launch, const sw_given_pair *pair);
SW_MUST_USE sw_status sw_pair_launch_add(sw_pair_launch *launch, const sw_given_pair *pair,
                                         size_t index, uint32_t sweeps, sw_error *err);

/* Fetch the subjects, send everything, and queue the kernel. */
SW_MUST_USE sw_status sw_pair_launch_start(sw_pair_launch *launch, const sw_engine_options *options,
                                           sw_error *err);

/* Wait for it, and set the pairs' scores. `paths` is NULL if the launch is for scores alone. */
SW_MUST_USE sw_status sw_pair_launch_collect(sw_pair_launch *launch, sw_given_pair *pairs,
                                             sw_pair_paths *paths, sw_path_words *words,
                                             sw_error *err);

void sw_pair_launch_free(sw_pair_launch *launch);
