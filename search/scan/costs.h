/* The estimates of speed from which a scan is planned: which device runs it, and which shortcuts
 * are worth their cost. A wrong estimate costs time, and never changes a hit. */
#pragma once

/* Cells a second that one 8-bit SIMD lane of one CPU thread scans. */
static const double SW_COST_CPU_LANE_RATE = 1e9; /* for planning shortcuts */
static const double SW_COST_CPU_LANE_CAUTIOUS_RATE =
    4e8; /* for choosing the device, and forecasts */

/* Cells a second that one CPU thread scores in a single pair of query and subject. */
static const double SW_COST_CPU_PAIR_RATE = 4e9;

/* A query of more rows than this is scanned at that rate. */
enum { SW_COST_CPU_STRIPED_ROWS = 1 << 22 };

/* In cells of the CPU's inter-sequence bound: one of the striped kernel, and one that is scored
 * again because a query window let its subject through. */
enum { SW_COST_CPU_STRIPED_CELL = 8, SW_COST_CPU_RESCORED_CELL = 3 };

/* Cells a second of one large GPU, and its step of rows, assumed for an engine that tells none. */
static const double SW_COST_GPU_RATE = 1e13;
enum { SW_COST_GPU_ROW_STEP = 32 };

/* Cells a second on one multiprocessor, for the slowest cards with each kind of arithmetic. Compute
 * capability 12 takes two instructions for each fused one of DPX; its rate is estimated from their
 * count. */
static const double SW_COST_GPU_DPX_RATE = 5e10;
static const double SW_COST_GPU_UNFUSED_DPX_RATE = 2e10;
static const double SW_COST_GPU_HALF2_RATE = 6e9;

/* The trace kernel: the cells a second of one warp, and the time of an empty launch. */
static const double SW_COST_GPU_WARP_RATE = 1.5e9;
static const double SW_COST_GPU_PAIRS_SECONDS = 2e-4;

/* Alignments that the host can find within this time are not worth the way to a card and back. */
static const double SW_COST_GPU_TRACE_SECONDS = 4e-3;

/* Cells a second in which one CPU thread finds the best alignment of two proteins, and all of
 * their alignments. */
static const double SW_COST_CPU_TRACE_RATE = 6e9;
static const double SW_COST_CPU_TRACE_ALL_RATE = 1.5e9;

/* Starting and stopping a GPU. */
static const double SW_COST_GPU_START_SECONDS = 0.3;

/* Reading the subjects takes the CPU as long as scanning them with this many query rows. */
static const double SW_COST_CPU_READ_ROWS = 30;

/* Cutting the subjects into new segments and reading those takes as long as scanning them with this
 * many rows. A GPU must also be set up again, which takes as long as scanning so many cells. */
static const double SW_COST_CPU_RESEGMENT_ROWS = 500;
static const double SW_COST_GPU_RESEGMENT_ROWS = 5000;
static const double SW_COST_GPU_REOPEN_CELLS = 1e12;

/* At the end of a pass, a large GPU loses the time in which it could scan the longest query against
 * this many segments. */
static const double SW_COST_GPU_IDLE_STREAMS = 4000;

/* What any scan of a group takes, however few its cells. */
static const double SW_COST_CPU_SCAN_SECONDS = 0.005, SW_COST_GPU_SCAN_SECONDS = 0.015;

/* In cells of a scan: scoring one cell of a self-search's pair again, in both directions. */
static const double SW_COST_KNOWN_PAIR_CELL = 10;

/* Seconds that one thread takes for each step of the k-mer search. */
static const double SW_COST_KMER_INDEX_SECONDS = 30e-9;   /* a query row */
static const double SW_COST_KMER_READ_SECONDS = 0.25e-9;  /* a subject residue */
static const double SW_COST_KMER_PROBE_SECONDS = 3e-9;    /* a look-up in the index */
static const double SW_COST_KMER_EXTEND_SECONDS = 200e-9; /* a match */

/* Query windows pay where one thread takes this long to scan a row against all subjects: a hundred
 * times what it takes to plan that row. */
static const double SW_COST_WINDOWS_PAY_FROM_SECONDS = 2e-6;

/* Seconds that one thread takes to read a residue and look for near copies, and to compare a row of
 * a job's table with their gains. */
static const double SW_COST_NEAR_COPIES_SECONDS = 0.5e-9, SW_COST_GAINS_SECONDS = 100e-9;

/* Seconds that it takes to look for a query row's near copies. */
static const double SW_COST_NEAR_QUERIES_SECONDS = 5e-9;

/* Near copies are sought if that takes at most this share of the scan. */
static const double SW_COST_PLANNING_SHARE = 0.03;

/* In cells of a scan, on either engine: one that is rescored because a margin let its subject
 * through, and one of a pair that is scored after the scan. */
enum { SW_COST_RESCORED_CELL = 5, SW_COST_LATE_CELL = 16 };

/* Finding identical subjects pays where one thread takes this long to scan a subject's residue with
 * all rows: forty times what it takes to compare that residue. */
static const double SW_COST_COPIES_PAY_FROM_SECONDS = 4e-9;

/* Seconds that one thread takes for each step of the identity filter. */
static const double SW_COST_IDENTITY_INDEX_SECONDS = 20e-9;  /* a query row */
static const double SW_COST_IDENTITY_READ_SECONDS = 0.5e-9;  /* a subject residue */
static const double SW_COST_IDENTITY_CACHED_SECONDS = 3e-9;  /* a look-up in a small index */
static const double SW_COST_IDENTITY_LOOKUP_SECONDS = 10e-9; /* in an index that fits no cache */
static const double SW_COST_IDENTITY_MATCH_SECONDS = 6e-9;
static const double SW_COST_IDENTITY_EXTEND_SECONDS = 80e-9; /* a match that is extended */
static const double SW_COST_IDENTITY_FETCH_SECONDS = 4e-6;   /* a candidate */
