/* Queries, read ahead on a thread of their own and handed out in groups. */
#ifndef SW_SEARCH_FEED_H
#define SW_SEARCH_FEED_H

#include "format/fasta.h"
#include "search/query.h"

typedef struct sw_feed sw_feed;

/* Start reading `path`; a failure to open it comes from sw_feed_take(). `setup` must outlive the
 * feed. `path` and the observer must last until the process ends: see sw_feed_close(). */
SW_MUST_USE sw_status sw_feed_open(const char *path, const sw_fasta_options *options,
                                   const sw_query_setup *setup, sw_feed **out, sw_error *err);

/* In residues. Groups are smaller where their hits could take much memory. */
typedef struct {
    uint64_t usual;
    uint64_t last; /* if not 0, end with a group of up to this size */
} sw_group_sizes;

typedef struct {
    sw_query_list queries;
    bool last;
    double residues_in_all; /* an estimate for the whole input; 0 if there is none */
} sw_group;

/* Wait for a group, but only briefly: from a slow pipe it is short, or empty. */
SW_MUST_USE sw_status sw_feed_take(sw_feed *feed, sw_group_sizes sizes, sw_group *out,
                                   sw_error *err);

/* How many faulty records were left out. */
uint64_t sw_feed_faults(sw_feed *feed);

/* Never waits for input: a thread that is blocked on a pipe is left to end by itself.
 * Takes NULL. */
void sw_feed_close(sw_feed *feed);

/* Whether `path` can be read twice, and without waiting for another process. */
bool sw_is_plain_file(const char *path);

#endif
