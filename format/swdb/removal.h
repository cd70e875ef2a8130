/* Stands between the inputs and a draft, and keeps the records of the remove list out. */
#ifndef SW_FORMAT_SWDB_REMOVAL_H
#define SW_FORMAT_SWDB_REMOVAL_H

#include "format/name_set.h"
#include "format/swdb/draft.h"

/* Start with the first two fields set, and free it after a failure too. */
typedef struct {
    swdb_draft *draft;
    sw_build_result *result;
    sw_id_list list;
    sw_name_set set;
    sw_sorter *waiting;
    sw_buffer head;
} swdb_removal;

/* Read the list, if there is one. */
SW_MUST_USE sw_status swdb_removal_start(swdb_removal *removal, sw_error *err);

/* As swdb_draft_add(). The record may reach the draft only with swdb_removal_finish(). */
SW_MUST_USE sw_status swdb_removal_pass(swdb_removal *removal, const sw_record *record,
                                        swdb_origin origin, sw_taxa stored, sw_error *err);
SW_MUST_USE sw_status swdb_removal_finish(swdb_removal *removal, sw_error *err);

void swdb_removal_warn_of_unfound(const swdb_removal *removal);

void swdb_removal_free(swdb_removal *removal);

#endif
