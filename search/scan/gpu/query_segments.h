/* What a card scans for a job: all of it, or else overlapping segments of its rows. The overlap
 * follows the subjects' length, so that each alignment lies wholly in one segment. */
#pragma once

#include <pthread.h>

#include "kernels/segmenter.h"
#include "search/scan/engine.h"

typedef struct {
    const sw_job *job;
    sw_range rows;    /* of the job's profile */
    sw_range window;  /* those of them that are scanned */
    uint32_t lead;    /* how many of the first are the last of the segment before */
    uint32_t counted; /* its share of the job's window, for progress and statistics */
    uint32_t longest; /* with a longer subject, an alignment might lie in no segment */
} sw_query_segment;

typedef SW_ARRAY(sw_query_segment) sw_query_segments;

static inline sw_profile sw_query_segment_profile(const sw_query_segment *segment)
{
    return sw_profile_part(segment->job->profile, segment->rows.start,
                           segment->rows.end - segment->rows.start);
}

static inline bool sw_query_segment_is_whole(const sw_query_segment *segment)
{
    return segment->rows.end - segment->rows.start == segment->job->profile->length;
}

/* The one segment of a job that is not cut. */
sw_query_segment sw_whole_segment(const sw_job *job);

/* What decides how jobs are cut. */
typedef struct {
    uint32_t most_rows, most_table_rows; /* of one segment, on any of the cards */
    uint32_t pass_rows;                  /* the most in a pass */
    uint32_t longest_subject;            /* that a card takes */
    double chains_at_once;               /* that it takes to give every thread block a bundle */
} sw_cutting;

/* Replace `out` with the segments of these jobs, in their order. */
SW_MUST_USE sw_status sw_cut_jobs(const sw_cutting *cutting, const sw_job *jobs, size_t count,
                                  sw_query_segments *out, sw_error *err);

/* Holds the scores of segments until each subject's best is known. Start with `lock` set. */
typedef struct {
    pthread_mutex_t lock;
    SW_ARRAY(struct sw_segment_score) scores;
    size_t joined; /* how many there were when they were last joined */
} sw_segment_scores;

/* Where a pair's alignments end that reach the floor. */
typedef struct {
    sw_range rows;                         /* of the job's profile */
    uint32_t column_blocks, block_columns; /* as in a sw_gpu_pair and its launch */
} sw_hit_ends;

/* Take a segment's scores, from any thread. A whole job's hits get them at once. */
SW_MUST_USE sw_status sw_segment_scores_add(sw_segment_scores *held,
                                            const sw_query_segment *segment, const sw_scored *hits,
                                            const sw_hit_ends *ends, size_t count, sw_error *err);

/* Offer the hits of the jobs before `end`, whose segments have all been scanned. */
SW_MUST_USE sw_status sw_segment_scores_offer(sw_segment_scores *held, const sw_job *end,
                                              sw_error *err);
