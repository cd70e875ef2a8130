/* A query on its way through the stages: jobs, scan, rank, align. */
#ifndef SW_SEARCH_QUERY_QUERY_H
#define SW_SEARCH_QUERY_QUERY_H

#include "format/seq/frames.h"
#include "search/plan/plan.h"
#include "search/query/ends.h"

/* One profile of a query, and the subjects that it scores well against. */
typedef struct {
    sw_profile plain;   /* the matrix as it is, which tells the positive pairs */
    sw_profile profile; /* what is searched with */
    sw_buffer storage;  /* what that points to */
    uint64_t serial;    /* no other profile in the process has it */
    sw_frame frame;     /* of the query */
    int32_t floor;      /* no lower score can be among its hits, as is known before the scan */
    sw_hit_list *hits;  /* from the scan on */
    sw_ends *ends;      /* likewise, if it is a long frame that will be traced */
} sw_query_job;

typedef struct sw_query sw_query;
struct sw_query {
    sw_query *next;
    sw_record record;
    char *qualities;             /* NULL unless it came as FASTQ */
    const sw_settings *settings; /* the search's, or in one with profiles its own */
    struct sw_iteration *course; /* NULL in one without */
    uint64_t footprint;          /* the memory that it takes, hits aside */

    sw_query_job *jobs; /* an empty query has none */
    size_t job_count;
    uint64_t rows;   /* of all its jobs */
    uint8_t *frames; /* the residues of the jobs of a DNA query */

    const sw_scored *candidates; /* once ranked */
    size_t candidate_count;
    sw_buffer pairs;       /* of sw_scored, with DNA: see search/rank/pairs.h */
    sw_hit_list *subjects; /* what `candidates` then points to */

    uint8_t text[]; /* what `record` points to */
};

/* Copy `record`, and make its jobs. `settings` must outlive the query. */
SW_MUST_USE sw_status sw_query_new(const sw_settings *settings, const sw_record *record,
                                   sw_query **out, sw_error *err);

/* Takes NULL. */
void sw_query_free(sw_query *query);

/* Leave it nothing to scan. It must be in no list. */
void sw_query_drop_jobs(sw_query *query);

/* What a part file knows it by: with a profile, that stands in place of the residues. */
sw_record sw_query_identity(const sw_query *query);

/* The jobs stage. A query that sw_jobs_check() passes can fail only for want of memory. */
SW_MUST_USE sw_status sw_jobs_check(const sw_settings *settings, const sw_record *record,
                                    sw_error *err);
SW_MUST_USE sw_status sw_jobs_make(const sw_settings *settings, sw_query *query, sw_error *err);

/* Give a job of this query empty lists, for a scan. */
SW_MUST_USE sw_status sw_job_begin(const sw_query *query, const sw_hit_rules *rules,
                                   sw_query_job *job, sw_error *err);

/* One that no profile has had. */
uint64_t sw_job_serial(void);

/* The rank stage: from the jobs' hits to the query's candidates, best first. */
SW_MUST_USE sw_status sw_rank(sw_query *query, sw_error *err);

/* Queries in input order, which the list owns. Start from {0}. */
typedef struct {
    sw_query *first, *last;
    size_t count;
    uint64_t rows, footprint;
} sw_query_list;

void sw_query_list_push(sw_query_list *list, sw_query *query);

/* NULL if the list is empty. */
sw_query *sw_query_list_pop(sw_query_list *list);

/* Move all of `from` to the end of `to`. */
void sw_query_list_move(sw_query_list *to, sw_query_list *from);

void sw_query_list_free(sw_query_list *list);

#endif
