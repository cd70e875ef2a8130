/* What the host and the CUDA kernels agree on. Launch arguments are not type-checked, so the
 * scan's kernels take the one struct at the end of this file. docs/search.md explains the words. */
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define SW_GPU_INLINE __host__ __device__ inline
#define SW_GPU_ARRAY(type, name) type *name
#else
#define SW_GPU_INLINE static inline
#define SW_GPU_ARRAY(type, name) uint64_t name /* a device address */
#endif

/* Whether a compute capability, such as 90, gets the DPX kernels. 9 and 10 have DPX in hardware, 12
 * takes two instructions for each fused one, and others emulate it at length. */
#define SW_GPU_HAS_DPX(capability)                                                                 \
    ((capability) / 10 == 9 || (capability) / 10 == 10 || (capability) / 10 == 12)

/* Whether it has maxima of half2, and bfloat16. Turing has neither. */
#define SW_GPU_HAS_HALF2(capability) ((capability) >= 80)

/* Each has its own scan kernels. A card can also run those of the ones before its own. */
typedef enum { SW_GPU_TURING, SW_GPU_HALF2, SW_GPU_DPX } sw_gpu_arithmetic;

/* The three scans. Each is faster than the one before it, and lets more pairs through. */
typedef enum { SW_GPU_EXACT, SW_GPU_BOUND, SW_GPU_COARSE, SW_GPU_SCANS } sw_gpu_scan;

/* BoundStrip reads its best score on one row in this many, given the gap costs that its kernel is
 * compiled for, or 0. With blastn's, reading one row in four would lower the floor by two more
 * extensions, and let twelve times as many pairs pass. */
#define SW_GPU_SAMPLE_ROWS(open, extend) ((open) == 5 && (extend) == 2 ? 2 : 4)

/* The tables of scan kernels, from which the entry points and the host's choice follow. A row is
 * X(name, scan, form, strip, gap open, gap extend, top, slack).
 * - recurrences.cuh and odds.cuh have the forms and strips.
 * - Gap costs of 0 and 0 stand for any, and a later row that suits is preferred. The fixed costs
 *   are blastn's, and blastp's for each matrix.
 * - The top is the highest score that the form can hold.
 * - A score may fall short of the exact one by the slack times the cost of extending a gap. */
#define SW_GPU_EXACT_AND_BOUND(X, suffix, Form, open, extend, top)                                 \
    X(sw_exact_##suffix, SW_GPU_EXACT, Form, ExactStrip, open, extend, top, 0)                     \
    X(sw_bound_##suffix, SW_GPU_BOUND, Form, BoundStrip, open, extend, top,                        \
      SW_GPU_SAMPLE_ROWS(open, extend) + 1)
#define SW_GPU_COARSE_KERNEL(X, suffix, Form, Strip, top)                                          \
    X(sw_coarse_##suffix, SW_GPU_COARSE, Form, Strip, SW_GPU_COARSE_OPEN, SW_GPU_COARSE_EXTEND,    \
      top, 5)
#define SW_GPU_TURING_KERNELS(X)                                                                   \
    SW_GPU_EXACT_AND_BOUND(X, turing, TuringHalf2, 0, 0, 2048)                                     \
    SW_GPU_COARSE_KERNEL(X, turing, ByteOdds<Float2>, OddsCoarseStrip, SW_GPU_ODDS_TOP)
#define SW_GPU_HALF2_KERNELS(X)                                                                    \
    X(sw_exact_half2, SW_GPU_EXACT, Half2, ExactStrip, 0, 0, 2048, 0)                              \
    X(sw_bound_half2, SW_GPU_BOUND, Odds<Bfloat2>, OddsBoundStrip, 0, 0, SW_GPU_ODDS_TOP, 3)       \
    SW_GPU_COARSE_KERNEL(X, half2, ByteOdds<Bfloat2>, OddsCoarseStrip, SW_GPU_ODDS_TOP)
#define SW_GPU_DPX_KERNELS(X)                                                                      \
    SW_GPU_EXACT_AND_BOUND(X, dpx, Dpx, 0, 0, INT16_MAX)                                           \
    SW_GPU_EXACT_AND_BOUND(X, dpx_5_2, Dpx, 5, 2, INT16_MAX)                                       \
    SW_GPU_EXACT_AND_BOUND(X, dpx_9_1, Dpx, 9, 1, INT16_MAX)                                       \
    SW_GPU_EXACT_AND_BOUND(X, dpx_10_1, Dpx, 10, 1, INT16_MAX)                                     \
    SW_GPU_EXACT_AND_BOUND(X, dpx_11_1, Dpx, 11, 1, INT16_MAX)                                     \
    SW_GPU_EXACT_AND_BOUND(X, dpx_13_2, Dpx, 13, 2, INT16_MAX)                                     \
    SW_GPU_EXACT_AND_BOUND(X, dpx_14_2, Dpx, 14, 2, INT16_MAX)                                     \
    X(sw_coarse_dpx_5_2, SW_GPU_COARSE, PlainBytes, ByteBoundStrip, 5, 2, INT8_MAX,                \
      SW_GPU_SAMPLE_ROWS(5, 2) + 1)                                                                \
    SW_GPU_COARSE_KERNEL(X, dpx, Bytes, CoarseStrip, INT8_MAX)

enum {
    SW_GPU_WARP = 32,
    SW_GPU_LANE_ROWS = 32,                     /* query rows that one thread keeps in registers */
    SW_GPU_WINDOW_STEP = SW_GPU_LANE_ROWS / 2, /* two windows of so many rows can share a lane */
    SW_GPU_STREAMS = 16, /* in a bundle, at most; also the warps of a scan block */
    SW_GPU_SCAN_THREADS = SW_GPU_STREAMS * SW_GPU_WARP,
    SW_GPU_STREAM_SUBJECTS = 32, /* at most */
    SW_GPU_BUNDLE_SUBJECTS = SW_GPU_STREAMS * SW_GPU_STREAM_SUBJECTS,

    /* A subject is padded to an even length and followed by a pair of separators. */
    SW_GPU_PAD = 27,
    SW_GPU_SEPARATOR = 28,
    SW_GPU_LETTERS = 29,
    SW_GPU_MARGIN = 64,       /* padding columns around each stream, for the wavefront's slope */
    SW_GPU_COLUMN_STEP = 16,  /* a stream's stride is a multiple of this */
    SW_GPU_READ_AHEAD = 16,   /* more padding at the end of a bundle */
    SW_GPU_CARRY_BYTES = 8,   /* for each column that passes from one tile to the next */
    SW_GPU_CARRY_SLACK = 256, /* columns after a block's carry that may be read but not used */

    SW_GPU_ROW_SIZE = 32,  /* int16 scores in a row of the table */
    SW_GPU_NEVER = -32768, /* the score of padding, in a row or a column */

    /* The coarse scan is for these gap costs, and with DPX for blastn's. */
    SW_GPU_COARSE_OPEN = 11,
    SW_GPU_COARSE_EXTEND = 1,
    SW_GPU_BYTE_HIGHEST = 24, /* the highest substitution for a scan whose top fits a byte */
    SW_GPU_ODDS_TOP = 125,

    SW_GPU_RESCORE_LANE_ROWS = 8,
    SW_GPU_RESCORE_WARPS = 4,
    SW_GPU_HIGHEST_RESCORE = 1 << 29, /* no pair that a card takes can score more */
    /* The substitution scores in a block's shared memory. Where they fit, they are bytes. */
    SW_GPU_RESCORE_SCORES =
        SW_GPU_RESCORE_WARPS * (SW_GPU_PAD + 1) * SW_GPU_WARP * SW_GPU_RESCORE_LANE_ROWS,

    SW_GPU_MOST_ROWS =
        UINT16_MAX * SW_GPU_LANE_ROWS, /* of a query; a pair numbers lanes in 16 bits */
    /* Where a stream has one subject, a scan keeps a best score for each of up to this many
     * column blocks. They take the places of the other subjects', as does what follows the subject.
     */
    SW_GPU_COLUMN_BLOCKS = SW_GPU_STREAM_SUBJECTS - 2,
    SW_GPU_BLOCKED_STRIDE = 4096, /* the shortest stream for which that pays */
    SW_GPU_LENGTH_CLASSES = 104,
    SW_GPU_UNSCORED = -1,
};

/* Lengths fall into four classes for each power of two; a query has one floor for each class. */
SW_GPU_INLINE uint32_t sw_gpu_length_class(uint32_t length)
{
    uint32_t doublings = 0;
    while (length >> doublings >= 8)
        doublings++;
    return 4 * doublings + (length >> doublings);
}

SW_GPU_INLINE uint32_t sw_gpu_class_longest(uint32_t length_class)
{
    return length_class < 8 ? length_class : ((length_class % 4 + 5) << (length_class / 4 - 1)) - 1;
}

/* A bundle in device memory is a table of these, then its streams. */
typedef struct {
    uint64_t position;
    uint32_t length;
    uint32_t offset; /* of its residues, from the start of the bundle */
} sw_gpu_subject;

/* The top bits of a position are the subject's margin, by which its floors are lower. */
enum { SW_GPU_MARGIN_SHIFT = 58, SW_GPU_NO_FLOOR = INT16_MAX };

/* What a scan's score must reach, given an entry of `floors`. A score from `wraps_from` on may
 * stand for any higher one, so it always passes. */
SW_GPU_INLINE int sw_gpu_floor(int entry, uint64_t position, int wraps_from)
{
    const int lowered = entry - (int)(position >> SW_GPU_MARGIN_SHIFT);
    return entry == SW_GPU_NO_FLOOR ? entry : lowered < wraps_from ? lowered : wraps_from;
}

/* Subject i lies in stream i / per_stream. The last SW_GPU_MARGIN bytes of a stream are padding. */
typedef struct {
    uint64_t offset; /* in the arena */
    uint32_t subjects, per_stream;
    uint32_t stride;
    uint32_t residues;
    uint32_t shortest, longest;
    /* What it is arranged from. */
    uint64_t batch;                       /* in the arena */
    uint32_t positions, lengths, offsets; /* its part of each table, from the start of the batch */
    uint32_t width;                       /* the bits of a residue: 5 or 8 */
} sw_gpu_bundle;

/* A subject takes this many columns of a stream. */
SW_GPU_INLINE uint32_t sw_gpu_columns(uint32_t length)
{
    return length + length % 2 + 2;
}

SW_GPU_INLINE uint32_t sw_gpu_streams(const sw_gpu_bundle *bundle)
{
    return (bundle->subjects + bundle->per_stream - 1) / bundle->per_stream;
}

/* Subjects come longest first, and are dealt to the streams forth and back, which evens those out.
 * This tells which of them gets a place in a stream. Only the last stream may lack places. */
SW_GPU_INLINE uint32_t sw_gpu_dealt(const sw_gpu_bundle *bundle, uint32_t streams, uint32_t stream,
                                    uint32_t place)
{
    const uint32_t in_last = bundle->subjects - (streams - 1) * bundle->per_stream;
    const uint32_t takers = streams - (place >= in_last);
    const uint32_t before = place * takers + (place >= in_last ? in_last : 0);
    return before + (place % 2 ? takers - 1 - stream : stream);
}

SW_GPU_INLINE uint32_t sw_gpu_stream_start(const sw_gpu_bundle *bundle, uint32_t stream)
{
    return bundle->subjects * (uint32_t)sizeof(sw_gpu_subject) + SW_GPU_MARGIN +
           stream * bundle->stride;
}

/* A whole query window in the rows that another leaves of its last lane. The lane's best score then
 * counts for both, so neither may be a whole query. */
typedef struct {
    uint32_t first_row;
    uint16_t rows, query; /* as in a lane */
} sw_gpu_second_window;

/* What one thread scans in one tile. Index 0 is the low half of each register. */
typedef struct {
    uint32_t first_row[2]; /* in `rows` */
    uint16_t rows[2];      /* how many; the rest of the lane is padding */
    uint32_t queries[2];   /* 1 + the query that they belong to, or 0 */
    uint16_t ends[2];      /* whether its window ends in this lane */
    uint32_t keep;         /* 0xffff in each half that goes on from the lane before */
    sw_gpu_second_window second[2];
} sw_gpu_lane;

/* Where row r of one half of a lane is in the launch's `rows`, from 1; 0 for padding. */
SW_GPU_INLINE uint32_t sw_gpu_lane_row(const sw_gpu_lane *lane, int half, uint32_t r)
{
    if (r < lane->rows[half])
        return 1 + lane->first_row[half] + r;
    r -= lane->rows[half];
    return r < lane->second[half].rows ? 1 + lane->second[half].first_row + r : 0;
}

/* Tiles that must run one after another, because queries cross from each into the next. */
typedef struct {
    uint32_t first_lane;
    uint32_t tiles;
    uint32_t lanes;    /* in each tile. A warp sweeps 32 / lanes streams at once. */
    uint32_t rows;     /* of queries, without padding and overlaps */
    uint32_t lead;     /* its first rows, which in both halves only overlap an earlier segment */
    uint32_t shortest; /* no query of it wants a shorter subject */
    uint32_t longest;  /* nor a longer one */
    uint32_t one_half; /* the high half holds no query */
} sw_gpu_chain;

/* The tiles of a chain's lead from which no alignment with a subject of up to `longest` residues
 * can go beyond the lead. They are not scanned. */
SW_GPU_INLINE uint32_t sw_gpu_skipped_tiles(const sw_gpu_chain *chain, uint32_t longest,
                                            uint32_t rows_a_residue)
{
    const uint64_t reach = (uint64_t)longest * rows_a_residue;
    return reach < chain->lead ? (chain->lead - (uint32_t)reach) / (chain->lanes * SW_GPU_LANE_ROWS)
                               : 0;
}

/* To the kernels, each segment of a long query is a query. */
typedef struct {
    uint32_t first_row, length; /* the whole profile, in `rows` */
    uint32_t span;              /* the most residues of a subject that an alignment can cover */
    uint32_t is_whole; /* no window: with one, the scan only picks the subjects to rescore */
} sw_gpu_query;

/* A pair of query and subject whose score in a scan reached its floor. */
typedef struct {
    uint64_t position;
    uint64_t residues : 48; /* the subject's offset in the arena */
    uint64_t query : 16;
    uint32_t length;
    int32_t score; /* exact if that reaches the floor, and never higher; or SW_GPU_UNSCORED */
    /* An alignment that reaches the floor ends in these lanes of the query. */
    uint16_t first_lane, end_lane;
    uint32_t column_blocks; /* and in one of these, a bit for each; 0 stands for any column */
} sw_gpu_pair;

/* More lanes than an alignment with a subject of this length can go on for. */
SW_GPU_INLINE uint64_t sw_gpu_reach(uint32_t length, uint32_t rows_a_residue)
{
    return (uint64_t)length * rows_a_residue / SW_GPU_LANE_ROWS + 2;
}

/* Zero before a scan. */
typedef struct {
    unsigned long long pairs;          /* found, which may be more than there was room for */
    unsigned long long unscored_cells; /* the fewest that rescoring them can take */
    unsigned long long further_cells;  /* that it took beyond those */
    unsigned long long large_pairs;
    unsigned long long next_item, next_pair, next_large_pair;
} sw_gpu_counters;

typedef struct {
    SW_GPU_ARRAY(uint8_t, arena); /* holds the batches, as they lie in the file, and the bundles */
    SW_GPU_ARRAY(const sw_gpu_bundle, bundles);
    SW_GPU_ARRAY(const uint4, table);   /* int16 [row][SW_GPU_ROW_SIZE]; row 0 is padding */
    SW_GPU_ARRAY(const uint32_t, rows); /* the row of the table for each position of each query */
    SW_GPU_ARRAY(const sw_gpu_query, queries);
    SW_GPU_ARRAY(const sw_gpu_lane, lanes);
    SW_GPU_ARRAY(const sw_gpu_chain, chains);
    SW_GPU_ARRAY(const int16_t, floors); /* [query][length class], less the bound's slack */
    SW_GPU_ARRAY(sw_gpu_pair, pairs);
    SW_GPU_ARRAY(uint32_t, large_pairs); /* indexes of the pairs that a whole block rescores */
    SW_GPU_ARRAY(sw_gpu_counters, counters);
    SW_GPU_ARRAY(uint4, carry);    /* [scan block][carry_columns + SW_GPU_CARRY_SLACK] */
    SW_GPU_ARRAY(uint32_t, bests); /* [scan block][thread][SW_GPU_STREAM_SUBJECTS] */

    uint64_t pair_room;
    uint64_t most_unscored_cells; /* beyond this, or pair_room, nothing is rescored */
    uint64_t most_pair_cells;     /* a larger pair is left to the host */
    uint32_t chain_count, bundle_count;
    uint32_t first_class, class_count; /* of the lengths that `floors` covers */
    uint32_t carry_columns;
    uint32_t block_columns; /* in a column block: a multiple of SW_GPU_COLUMN_STEP */
    uint32_t tile_lanes;    /* that shared memory has room for: 16 or 32 */
    int32_t gap_open, gap_extend;
    int32_t scan_open, scan_extend; /* what the scan adds for each, within int16 */
    int32_t trusted_below;          /* a scan's score from here up is not exact, and is rescored */
    int32_t wraps_from;             /* after a score this high, later lanes prove nothing */
    uint32_t rows_a_residue;        /* an optimal alignment's most rows for each subject residue */
    uint32_t scores_fit_bytes;      /* every substitution score does */
    uint32_t unit;                  /* 256, hidden from the compiler: see CoarseStrip */
} sw_gpu_launch;

/* The compiled kernels, for every card chosen at configure time. */
extern const unsigned char sw_cuda_image[];
