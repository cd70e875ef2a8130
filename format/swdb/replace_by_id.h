/* The last step before a draft. With `replace`, it keeps out each record whose id a later input
 * has. A record with no taxon then takes the stored taxa of those that it replaces. */
#ifndef SW_FORMAT_SWDB_REPLACE_BY_ID_H
#define SW_FORMAT_SWDB_REPLACE_BY_ID_H

#include "format/swdb/record_queue.h"

/* Start with `draft` set, and free it after a failure too. */
typedef struct {
    swdb_draft *draft;
    swdb_record_queue waiting;
    uint64_t put, taken;      /* records of the queue */
    sw_sorter *ids, *changes; /* by an id's hash; by a record's place in the queue */
    sw_sort_item change;      /* the next one */
    sw_buffer group, taxa;
} swdb_replacer;

/* As swdb_draft_add(). The record may reach the draft only with swdb_replacer_finish(). */
SW_MUST_USE sw_status swdb_replacer_pass(swdb_replacer *replacer, const swdb_input_record *input,
                                         sw_error *err);
SW_MUST_USE sw_status swdb_replacer_finish(swdb_replacer *replacer, sw_error *err);

void swdb_replacer_free(swdb_replacer *replacer);

#endif
