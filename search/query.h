/* A query on its way through a search: read, scanned, then reported. */
#ifndef SW_SEARCH_QUERY_H
#define SW_SEARCH_QUERY_H

#include "format/record.h"
#include "search/hits.h"
#include "search/scoring/scoring.h"

/* What is the same for all queries of a search. */
typedef struct {
    const sw_scoring *scoring;
    bool correct_composition;
    sw_hit_rules rules;
    uint64_t subject_count;
} sw_query_setup;

typedef struct sw_query sw_query;
struct sw_query {
    sw_query *next;
    sw_record record;
    sw_profile plain;    /* the matrix as it is */
    sw_profile profile;  /* what is searched with */
    sw_buffer corrected; /* what a corrected profile points to */
    sw_hits *hits;
    const sw_scored *found; /* the finished list, once the scan is over */
    size_t found_count;
    uint64_t footprint; /* the memory that it is expected to need, hits included */
    uint8_t text[];     /* what `record` points to */
};

/* Copy `record`. `setup` must outlive the query. */
SW_MUST_USE sw_status sw_query_new(const sw_query_setup *setup, const sw_record *record,
                                   sw_query **out, sw_error *err);

/* Takes NULL. */
void sw_query_free(sw_query *query);

/* Queries in input order, which the list owns. Start from {0}. */
typedef struct {
    sw_query *first, *last;
    size_t count;
    uint64_t residues, footprint;
} sw_query_list;

void sw_query_list_push(sw_query_list *list, sw_query *query);

/* NULL if the list is empty. */
sw_query *sw_query_list_pop(sw_query_list *list);

void sw_query_list_free(sw_query_list *list);

#endif
