/* What the host and the trace kernel agree on. docs/search.md explains the words. */
#pragma once

#include <stdalign.h>
#include <stddef.h>

#include "kernels/cuda/abi.h"

enum {
    SW_GPU_TRACE_LANE_ROWS = 8,
    SW_GPU_TRACE_TILE = SW_GPU_TRACE_LANE_ROWS * SW_GPU_WARP,
    SW_GPU_TRACE_STEPS = SW_GPU_WARP, /* of the wavefront, in a section */
    SW_GPU_TRACE_WARPS = 16,          /* in a block, at most */
    SW_GPU_TRACE_LETTERS = SW_GPU_PAD + 1,

    /* A pair is shorter than this on both sides, and its substitution scores fit a byte. */
    SW_GPU_TRACE_SIDE = 1 << 20,
    SW_GPU_TRACE_HIGHEST = UINT16_MAX, /* a pair that scores more gets no alignment */
    SW_GPU_TRACE_WORDS = 2048,         /* for all the alignments of a pair */
    SW_GPU_TRACE_TAG = 1 << 24,        /* see below; no pair scores as much */
    SW_GPU_TRACE_SHARED_TILES = UINT32_MAX / SW_GPU_TRACE_TAG,
    SW_GPU_TRACE_UNIT = 128, /* of scratch memory, in bytes */
};

/* Places are offsets in the launch's input. */
typedef struct {
    uint32_t table;    /* int16 [row][SW_GPU_ROW_SIZE], aligned to 16 bytes */
    uint32_t rows;     /* a byte for each position, or 0 if the table has a row for each */
    uint32_t residues; /* of the subject */
    uint32_t length, columns;
    int32_t gap_open, gap_extend;
    int32_t least;   /* of an alignment; at least 1 */
    uint32_t sweeps; /* 0 for the score, 1 for the best alignment, or the most to spend on all */
    uint32_t slot;   /* for the first large pairs: their warp's scratch, in units */

    /* Several warps share the score of a pair of up to SW_GPU_TRACE_SHARED_TILES. It is then listed
     * once for each tile, in order. They hand on their carry through one row of edges in the
     * scratch, which starts as zeros. There an H has SW_GPU_TRACE_TAG added for each tile so far.
     */
    uint32_t only_tile; /* from 1; 0 for all */
    uint32_t edges;     /* in units */
} sw_gpu_trace_pair;

/* The words hold the alignments, best first, in the short form of kernels/path.h. */
typedef struct {
    int32_t score;
    uint32_t first_word, words; /* no words if the kernel gave up */
} sw_gpu_trace_answer;

/* The input starts with these, as zeros. */
typedef struct {
    uint32_t next_large, next_small, next_tile, words;
} sw_gpu_trace_counters;

/* A row of the matrix, where it passes from one tile to the next. */
typedef struct {
    alignas(8) int32_t h;
    int32_t down;
} sw_gpu_trace_edge;

/* A byte for each step and lane, with a bit for each row whose pair an alignment has used. */
typedef struct {
    alignas(16) uint8_t lanes[SW_GPU_WARP];
} sw_gpu_trace_used;

/* What a sweep leaves of one section of one tile. A pair keeps only the first fields that it needs.
 */
typedef struct {
    sw_gpu_trace_edge carry[SW_GPU_TRACE_STEPS];
    uint32_t checkpoint[SW_GPU_TRACE_LANE_ROWS + 1][SW_GPU_WARP];
    sw_gpu_trace_used used[SW_GPU_TRACE_STEPS];
} sw_gpu_trace_section;

typedef struct {
    alignas(8) uint32_t words[SW_GPU_TRACE_LANE_ROWS / 4]; /* a byte for each row */
} sw_gpu_trace_scores;

/* The shared memory of one warp: the tile's scores, and the section in hand. */
typedef struct {
    sw_gpu_trace_scores scores[SW_GPU_TRACE_LETTERS][SW_GPU_WARP];
    uint32_t moves[SW_GPU_TRACE_STEPS][SW_GPU_WARP];
    sw_gpu_trace_used used[SW_GPU_TRACE_STEPS];
    sw_gpu_trace_edge above[SW_GPU_TRACE_STEPS];
    uint8_t letters[SW_GPU_WARP + SW_GPU_TRACE_STEPS];
} sw_gpu_trace_shared;

SW_GPU_INLINE uint32_t sw_gpu_trace_tiles(const sw_gpu_trace_pair *pair)
{
    return (pair->length - 1) / SW_GPU_TRACE_TILE + 1;
}

/* Of each tile. Its last lane runs that many columns behind its first, less one. */
SW_GPU_INLINE uint32_t sw_gpu_trace_sections(const sw_gpu_trace_pair *pair)
{
    return (pair->columns + SW_GPU_WARP - 2) / SW_GPU_TRACE_STEPS + 1;
}

SW_GPU_INLINE uint32_t sw_gpu_trace_section_size(const sw_gpu_trace_pair *pair)
{
    return pair->sweeps == 0   ? offsetof(sw_gpu_trace_section, checkpoint)
           : pair->sweeps == 1 ? offsetof(sw_gpu_trace_section, used)
                               : sizeof(sw_gpu_trace_section);
}

/* The scratch that a pair needs, in units: its words, then its sections. For a score alone, all
 * tiles use the same sections, and a lone tile needs only one. */
SW_GPU_INLINE uint64_t sw_gpu_trace_units(const sw_gpu_trace_pair *pair)
{
    const uint64_t sections = pair->only_tile ? 1 : sw_gpu_trace_sections(pair);
    const uint64_t tile = sections * sw_gpu_trace_section_size(pair);
    return (SW_GPU_TRACE_WORDS * sizeof(uint32_t) +
            tile * (pair->sweeps ? sw_gpu_trace_tiles(pair) : 1)) /
           SW_GPU_TRACE_UNIT;
}

/* The pairs come largest first, and then the lone tiles, which are taken first. Each of the first
 * `large_warps` has the slot of the pair with its number, which suits all that follow. The other
 * warps have slots for the small pairs alone. */
typedef struct {
    SW_GPU_ARRAY(uint8_t, input);
    SW_GPU_ARRAY(const sw_gpu_trace_pair, pairs);
    SW_GPU_ARRAY(sw_gpu_trace_answer, answers);
    SW_GPU_ARRAY(uint32_t, words);
    SW_GPU_ARRAY(uint8_t, scratch);
    uint32_t count, large_count, first_tile;
    uint32_t warps, large_warps;
    uint32_t edge_units, small_units; /* the small slots follow the edges */
    uint32_t word_room;
} sw_gpu_trace_launch;
