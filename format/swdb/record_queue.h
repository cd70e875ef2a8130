/* Records that wait, in their order and in bounded memory, until all inputs have been seen. */
#ifndef SW_FORMAT_SWDB_RECORD_QUEUE_H
#define SW_FORMAT_SWDB_RECORD_QUEUE_H

#include "format/swdb/draft.h"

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

SW_MUST_USE sw_status swdb_queue_put(swdb_record_queue *queue, const sw_build_options *options,
                                     const swdb_input_record *input, sw_error *err);

typedef sw_status (*swdb_record_visitor)(void *context, const swdb_input_record *input,
                                         sw_error *err);

/* Visit each record, and free the queue. */
SW_MUST_USE sw_status swdb_queue_drain(swdb_record_queue *queue, swdb_record_visitor visit,
                                       void *context, sw_error *err);

void swdb_queue_free(swdb_record_queue *queue);

#endif
