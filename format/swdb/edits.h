/* The two steps between the inputs and the builder: the remove list, and `replace`. */
#ifndef SW_FORMAT_SWDB_EDITS_H
#define SW_FORMAT_SWDB_EDITS_H

#include "format/swdb/builder.h"
#include "format/swdb/name_set.h"

/* Records that wait, in their order and in bounded memory, until all inputs have been seen. */

typedef struct {
    sw_record record;
    swdb_origin origin;
    sw_taxa stored;
} swdb_input_record;

/* Start from {0}. */
typedef struct {
    sw_sorter *sorter; /* NULL until a record is put */
    sw_buffer head;
} swdb_record_queue;

/* For each of the sorters that stand between the inputs and the draft. */
static inline size_t swdb_queue_memory(const sw_build_options *options)
{
    return (size_t)SW_MAX(options->memory / 64, 4096);
}

typedef sw_status (*swdb_record_visitor)(void *context, const swdb_input_record *input,
                                         sw_error *err);

/* The last step before a draft. With `replace`, it keeps out each record whose id a later input
 * has. A record with no taxon then takes the stored taxa of those that it replaces. */

/* Start with `draft` set, and free it after a failure too. */
typedef struct {
    swdb_draft *draft;
    swdb_record_queue waiting;
    uint64_t put, taken;      /* records of the queue */
    sw_sorter *ids, *changes; /* by an id's hash; by a record's place in the queue */
    sw_sort_item change;      /* the next one */
    sw_buffer group, taxa;
} swdb_replacer;

SW_MUST_USE sw_status swdb_replacer_finish(swdb_replacer *replacer, sw_error *err);

void swdb_replacer_free(swdb_replacer *replacer);

/* The first step after the inputs, which keeps the records of the remove list out. */

/* Start with the first three fields set, and free it after a failure too. */
typedef struct {
    const sw_build_options *options;
    swdb_replacer *next;
    sw_build_result *result;
    sw_id_list list;
    sw_name_set literals, set, others;
    struct swdb_first_removed *first;            /* for each key of `set` */
    swdb_record_queue before_list, before_names; /* are settled */
    bool settled;
} swdb_removal;

/* Read the list, if there is one. */
SW_MUST_USE sw_status swdb_removal_start(swdb_removal *removal, sw_error *err);

/* The record may be passed on only with swdb_removal_finish(). */
SW_MUST_USE sw_status swdb_removal_pass(swdb_removal *removal, const swdb_input_record *input,
                                        sw_error *err);
SW_MUST_USE sw_status swdb_removal_finish(swdb_removal *removal, sw_error *err);

void swdb_removal_warn_of_unfound(const swdb_removal *removal);

void swdb_removal_free(swdb_removal *removal);

#endif
