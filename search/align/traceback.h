/* The one interface to traceback. A caller lists the subjects of a query, and for each the boxes in
 * which alignments are wanted. It then reads their paths, subject by subject, on the pool. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "format/base/pool.h"
#include "kernels/aligner.h"
#include "kernels/extent.h"
#include "kernels/segmenter.h"
#include "search/align/mask_bound.h"
#include "search/align/split.h"
#include "search/align/used_anchors.h"

/* A rectangle of one pair's matrix: some rows of a job, against some columns of a subject's frame.
 */
typedef struct {
    size_t subject; /* its index in the batch */
    const sw_query_job *job;
    sw_frame frame;
    unsigned frame_index; /* for the caller */
    sw_range rows, columns;
    int32_t best;      /* the box's score, or 0 if it is not known and may be below `least` */
    int32_t least;     /* of the alignments that are wanted */
    uint64_t most;     /* of them; 0 for no limit */
    bool is_alignment; /* its diagonal is the only one that is wanted */
    /* If there are any: every wanted alignment holds a word of one of these. */
    const sw_anchor *anchors;
    size_t anchor_count;
    /* If they are known: the residues of its columns, and its alignments in short form. */
    const uint8_t *residues;
    const uint32_t *words;
} sw_box;

typedef SW_ARRAY(sw_box) sw_boxes;

/* Some neighbouring candidates of a query, whose boxes have been listed beforehand. */
typedef struct {
    const sw_query *query;
    const sw_scored *candidates;
    size_t count;
    sw_boxes boxes;
} sw_prepared;

/* The box for the best alignment of a job with a whole protein, whose score is known. */
static inline sw_box sw_whole_box(const sw_query_job *job, const sw_scored *subject, size_t index)
{
    return (sw_box){index,
                    job,
                    {.whole = subject->length},
                    0,
                    {0, job->profile.length},
                    {0, subject->length},
                    subject->score,
                    subject->score,
                    .most = 1};
}

/* One alignment, or one part of it. Its path counts from the corner of its box. */
typedef struct {
    const sw_box *box;
    sw_path path;
    int32_t score;
    const uint8_t *residues; /* of the box's columns */
} sw_traced;

/* What one thread needs to fetch and align subjects. */
typedef struct sw_tracer sw_tracer;
struct sw_tracer {
    /* For the one who visits a subject. */
    sw_db_set_cursor *cursor;
    sw_locator locator;
    sw_extent_finder extent_finder;
    sw_mask_bound mask_bound;
    unsigned worker; /* as in sw_pool_for() */
    sw_buffer space, lengthened;

    sw_aligner *aligner;
    sw_profile profile;         /* the aligner's: the rows of `last` */
    uint64_t serial;            /* of its job */
    sw_box last;                /* the box that `paths` are of, while `residues` is not empty */
    bool last_was_first;        /* no paths of other boxes cut them short */
    const sw_part_rules *parts; /* by which they were split */
    sw_buffer residues, fetched, steps, pairs;
    SW_ARRAY(sw_traced) paths;
    const uint32_t *next_word; /* of the box in hand, if it has words */
    SW_ARRAY(sw_path) read;    /* from those; they have no steps */
    sw_anchors unused;         /* of the box in hand */
    sw_taken_pairs taken;
    const sw_box *next_box, *end_box; /* of the subject in hand */
    SW_ARRAY(int32_t) best_scores;    /* of its paths so far, descending, up to the boxes' `most` */
    size_t next_path;
    uint64_t position;
    pthread_t last_user;
    sw_tracer *next;
};

/* A searcher keeps its tracers, and lends them out. Start with the first four fields set. */
typedef struct {
    const sw_db_set *databases;
    const sw_isa *isa;
    sw_pool *pool;
    pthread_mutex_t lock;
    sw_tracer *idle;
} sw_tracers;

void sw_tracers_free(sw_tracers *tracers);

/* What the work of one search on its hits needs. */
typedef struct {
    sw_tracers *tracers;
    const sw_output_rules *output;
    const atomic_bool
        *cancelled;              /* once it is set, work ends with SW_ESTOPPED, within a pair too */
    const sw_prepared *prepared; /* for the result in hand, or NULL */
} sw_aligning;

sw_stop sw_aligning_stop(const sw_aligning *aligning);

typedef struct {
    const sw_scored *subjects;
    size_t count;
    const sw_boxes *boxes; /* in the order of their subjects; NULL for none */
    uint64_t rows;         /* about how many are worked through for each residue of a subject */
    bool in_input_order;   /* which makes subjects far cheaper to fetch */
    unsigned threads;      /* the most to use; 0 for the pool's */
    /* Called once for each subject, from any thread. */
    sw_status (*visit)(void *context, size_t subject, sw_tracer *tracer, sw_error *err);
    void *context;
    const sw_part_rules *parts; /* NULL for whole alignments */
} sw_trace_batch;

SW_MUST_USE sw_status sw_trace_all(const sw_aligning *aligning, const sw_trace_batch *batch,
                                   sw_error *err);

/* During a visit: the subject's next alignment, box by box and in each the best first, or NULL.
 * Parts come in no order, and include the subject's best `most`. Each is valid until the next call,
 * and while the cursor does not move. */
SW_MUST_USE sw_status sw_tracer_next(sw_tracer *tracer, const sw_traced **out, sw_error *err);

/* During a visit: the best whole alignment in a box, or a score of 0 if it is below the box's
 * least. */
SW_MUST_USE sw_status sw_tracer_best(sw_tracer *tracer, const sw_box *box, sw_traced *out,
                                     sw_error *err);

/* During a visit: some columns of the subject's frame, valid for as long. */
SW_MUST_USE sw_status sw_tracer_fetch(sw_tracer *tracer, sw_frame frame, sw_range columns,
                                      sw_sequence *out, sw_error *err);

/* Set the score of each protein to the job's against it. */
SW_MUST_USE sw_status sw_rescore(const sw_aligning *aligning, const sw_query_job *job,
                                 sw_scored *subjects, size_t count, sw_error *err);
