/* The first step after the inputs, which keeps the records of the remove list out. */
#ifndef SW_FORMAT_SWDB_REMOVAL_H
#define SW_FORMAT_SWDB_REMOVAL_H

#include "format/swdb/name_set.h"
#include "format/swdb/replace_by_id.h"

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
