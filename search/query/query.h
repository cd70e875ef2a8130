/* A query on its way through the stages, and its jobs: the profiles that an engine scans for it. A
 * protein has one job, and DNA one for each frame or strand. */
#pragma once

#include "format/seq/translation.h"
#include "search/plan/plan.h"
#include "search/query/anchors.h"
#include "search/query/ends.h"

typedef struct {
    sw_profile plain;       /* the matrix as it is, which tells the positive pairs */
    sw_profile uncorrected; /* the same, but with X or N for the letters under a hard mask */
    sw_profile profile;     /* what is searched with */
    sw_buffer storage;      /* what that points to */
    const uint8_t *masked;  /* for each row, 1 if its letter is masked; NULL if none is */
    uint64_t serial;        /* no other profile in the process has it */
    sw_frame frame;         /* of the query */
    int32_t floor;          /* no lower score can be among its hits, as is known before the scan */
    bool has_early_floor;   /* that has been sought already */
    sw_hit_list *hits;      /* from the scan on */
    sw_ends *ends;          /* likewise, if it is a long frame that will be traced */
    sw_anchors anchors;     /* from a scan by words */

    sw_cutoffs *own_cutoffs; /* NULL if the query's serve */
} sw_query_job;

typedef struct sw_query sw_query;
struct sw_query {
    sw_query *next;
    sw_record record;
    sw_record as_read;  /* the same, but with the case of its letters if that masks them */
    sw_record identity; /* what a part file knows it by: that, or its profile */
    char *qualities;    /* NULL unless it came as FASTQ */
    const sw_scoring_rules *scoring;
    const sw_cutoffs *cutoffs;
    uint64_t footprint;                    /* the memory that it takes, hits aside */
    void (*free_wrapper)(sw_query *query); /* for one that is the start of a larger structure */

    sw_query_job *jobs; /* an empty query has none, and a wholly masked one needs none */
    size_t job_count;
    uint64_t rows; /* of all its jobs */
    uint8_t *text; /* the residues, the header, the residues with their case, the frames of DNA */

    /* Once it is ranked. */
    const sw_scored *candidates; /* the subjects that may be hits, best first */
    size_t candidate_count;
    SW_ARRAY(sw_scored) pairs; /* with DNA: see search/rank/rank.h */
    sw_hit_list *subjects;     /* what `candidates` then points to */
};

static inline const sw_cutoffs *sw_job_cutoffs(const sw_query *query, const sw_query_job *job)
{
    return job->own_cutoffs ? job->own_cutoffs : query->cutoffs;
}

/* Refuse a query that cannot be searched. One that passes can fail only for want of memory. */
SW_MUST_USE sw_status sw_query_check(const sw_scoring_rules *scoring, const sw_record *record,
                                     sw_error *err);

/* Copy `record`, and make its jobs. The query is the start of `size` bytes, of which the others are
 * 0. The rules must outlive it. If they mask lower case, the record's codes have their case. */
SW_MUST_USE sw_status sw_query_new(const sw_scoring_rules *scoring, const sw_cutoffs *cutoffs,
                                   const sw_record *record, size_t size, sw_query **out,
                                   sw_error *err);

/* Takes NULL. */
void sw_query_free(sw_query *query);

/* Leave it nothing to scan. It must be in no list. */
void sw_query_drop_jobs(sw_query *query);

/* One that no profile has had. */
uint64_t sw_job_serial(void);

/* Queries in input order, which the list owns. Start from {0}. */
typedef struct {
    sw_query *first, *last;
    size_t count;
    uint64_t rows, footprint;
} sw_query_list;

/* How large a group may be: the queries that are scanned together. */
typedef struct {
    uint64_t rows;
    uint64_t last_rows; /* if not 0, the input ends with a group of up to this many */
    size_t queries;
    uint64_t next_rows; /* of the queries after it that should be at hand too */
    uint64_t footprint; /* if not 0, its queries may take more memory than usual: so much */
} sw_group_limits;

void sw_query_list_push(sw_query_list *list, sw_query *query);

/* NULL if the list is empty. */
sw_query *sw_query_list_pop(sw_query_list *list);

/* Move all of `from` to the end of `to`. */
void sw_query_list_move(sw_query_list *to, sw_query_list *from);

void sw_query_list_free(sw_query_list *list);
