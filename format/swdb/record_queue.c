#include "format/swdb/record_queue.h"

/* The taxa, the header and the residues follow. */
typedef struct {
    swdb_origin origin;
    uint64_t taxon_count;
    uint32_t header_length, length;
} queued_record;

sw_status swdb_queue_put(swdb_record_queue *queue, const sw_build_options *options,
                         const swdb_input_record *input, sw_error *err)
{
    if (!queue->sorter)
        SW_TRY(sw_sorter_new(swdb_queue_memory(options), options->tmpdir, &queue->sorter, err));
    const sw_record *record = &input->record;
    const sw_taxa stored = input->stored;
    const queued_record head = {input->origin, stored.count, record->header_length, record->length};
    queue->head.size = 0;
    SW_TRY(sw_buffer_append(&queue->head, &head, sizeof head, err));
    SW_TRY(sw_buffer_append(&queue->head, stored.items, stored.count * sizeof *stored.items, err));
    SW_TRY(sw_buffer_append(&queue->head, record->header, record->header_length, err));
    return sw_sorter_add(queue->sorter, 0, queue->head.data, (uint32_t)queue->head.size,
                         record->residues, record->length, err);
}

sw_status swdb_queue_drain(swdb_record_queue *queue, swdb_record_visitor visit, void *context,
                           sw_error *err)
{
    while (queue->sorter) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(queue->sorter, &item, err));
        const queued_record *head = item.bytes;
        if (!head)
            break;
        const sw_taxa stored = {(const uint32_t *)(head + 1), (size_t)head->taxon_count};
        const char *header = (const char *)(stored.items + stored.count);
        const sw_record record = {.header = header,
                                  .header_length = head->header_length,
                                  .id_length = sw_header_id_length(header, head->header_length),
                                  .residues = (const uint8_t *)header + head->header_length,
                                  .length = head->length};
        SW_TRY(visit(context, &(swdb_input_record){record, head->origin, stored}, err));
    }
    swdb_queue_free(queue);
    return SW_OK;
}

void swdb_queue_free(swdb_record_queue *queue)
{
    sw_sorter_free(queue->sorter);
    sw_buffer_free(&queue->head);
    *queue = (swdb_record_queue){0};
}
