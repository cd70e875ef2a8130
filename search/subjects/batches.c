/* Lists a shard's batches, and reads them with the selection applied and the copies left out. */
#include "search/subjects/batches.h"

#include <stdlib.h>

int sw_compare_batches(const void *left, const void *right)
{
    const sw_subject_batch *a = left, *b = right;
    if (a->info.longest != b->info.longest)
        return a->info.longest > b->info.longest ? -1 : 1;
    if (a->member != b->member)
        return a->member < b->member ? -1 : 1;
    return SW_COMPARE(a->index, b->index);
}

/* Returns how many have something to scan. */
static size_t list_batches(const sw_db_set *databases, const sw_selection *selections,
                           sw_subject_batch *batches)
{
    sw_subject_batch *next = batches;
    for (size_t i = 0; i < databases->count; i++) {
        const sw_db_set_member *member = &databases->members[i];
        const sw_db_summary *summary = sw_db_describe(member->db);
        for (size_t index = 0; index < summary->batch_count; index++) {
            *next = (sw_subject_batch){member, index, summary->batches[index], NULL};
            if (selections) {
                next->selection = &selections[i];
                next->info.count = selections[i].batches[index].count;
                next->info.residues = selections[i].batches[index].residues;
            }
            next += next->info.count > 0;
        }
    }
    qsort(batches, (size_t)(next - batches), sizeof *batches, sw_compare_batches);
    return (size_t)(next - batches);
}

/* Give each batch to the shard that has the fewest residues so far, and keep those of `shard`. */
static sw_status take_shard(sw_subject_batch *batches, size_t count, uint32_t shard,
                            uint32_t shards, sw_subjects *out, sw_error *err)
{
    const size_t used = SW_MIN(shards, count);
    uint64_t *loads = calloc(SW_MAX(used, 1), sizeof *loads);
    if (!loads)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        size_t lightest = 0;
        for (size_t other = 1; other < used; other++)
            if (loads[other] < loads[lightest])
                lightest = other;
        const sw_batch_info *info = &batches[i].info;
        loads[lightest] += info->residues;
        if (lightest + 1 == shard) {
            out->sequences += info->count;
            out->residues += info->residues;
            batches[out->batch_count++] = batches[i];
        }
    }
    free(loads);
    return SW_OK;
}

sw_status sw_subjects_among(const sw_db_set *databases, const sw_selection *selections,
                            uint32_t shard, uint32_t shards, sw_subjects *out, sw_error *err)
{
    *out = (sw_subjects){.databases = databases};
    size_t count = 0;
    for (size_t i = 0; i < databases->count; i++)
        count += sw_db_describe(databases->members[i].db)->batch_count;
    if (count == 0)
        return SW_OK;
    sw_subject_batch *batches = calloc(count, sizeof *batches);
    if (!batches)
        return sw_out_of_memory(err);
    out->batches = batches;
    count = list_batches(databases, selections, batches);
    sw_status status = take_shard(batches, count, shard, shards, out, err);
    if (status == SW_OK)
        status = sw_copies_new(out->batch_count, SW_MOST_COPIES, &out->copies, err);
    if (status != SW_OK)
        sw_subjects_free(out);
    return status;
}

void sw_subjects_free(sw_subjects *subjects)
{
    if (subjects->segments)
        subjects->segments->release(subjects->segments);
    free(subjects->batches);
    sw_copies_free(subjects->copies);
    *subjects = (sw_subjects){0};
}

/* From a batch's own tables to those of the search. */
static sw_status take_tables(const sw_subject_batch *batch, sw_batch *out, sw_error *err)
{
    if (batch->selection)
        SW_TRY(sw_selection_trim(batch->selection, batch->member->db, batch->index, out, err));
    uint64_t *positions = (uint64_t *)out->positions;
    for (uint32_t i = 0; batch->member->first_position > 0 && i < out->count; i++)
        positions[i] += batch->member->first_position;
    return SW_OK;
}

static sw_status read_whole(const sw_subjects *subjects, size_t index, uint8_t *space,
                            sw_batch *out, sw_error *err)
{
    const sw_subject_batch *batch = &subjects->batches[index];
    if (subjects->segments)
        return subjects->segments->read(subjects->segments, batch->index, space, out, err);
    SW_TRY(sw_db_read_batch(batch->member->db, batch->index, space, out, err));
    return take_tables(batch, out, err);
}

sw_status sw_subjects_read_all(const sw_subjects *subjects, size_t index, uint8_t *space,
                               sw_batch *out, sw_error *err)
{
    SW_TRY(read_whole(subjects, index, space, out, err));
    sw_batch_unpack(out);
    return SW_OK;
}

sw_status sw_subjects_read_packed(const sw_subjects *subjects, size_t index, uint8_t *space,
                                  sw_batch *out, sw_error *err)
{
    SW_TRY(read_whole(subjects, index, space, out, err));
    return sw_copies_leave_out(subjects->copies, index, subjects->unwanted, out, err);
}

sw_status sw_subjects_read(const sw_subjects *subjects, size_t index, uint8_t *space, sw_batch *out,
                           sw_error *err)
{
    SW_TRY(sw_subjects_read_packed(subjects, index, space, out, err));
    sw_batch_unpack(out);
    return SW_OK;
}

sw_status sw_subjects_list(const sw_subjects *subjects, size_t index, sw_buffer *tables,
                           sw_batch *out, sw_error *err)
{
    const sw_subject_batch *batch = &subjects->batches[index];
    const sw_batch_info *stored = &sw_db_describe(batch->member->db)->batches[batch->index];
    SW_TRY(sw_buffer_reserve(tables, (size_t)stored->count * SW_BATCH_TABLE_BYTES, err));
    SW_TRY(sw_db_read_batch_tables(batch->member->db, batch->index, tables->data, out, err));
    return take_tables(batch, out, err);
}

sw_status sw_subjects_fetch(const sw_subjects *subjects, sw_db_set_cursor *cursor,
                            uint64_t position, sw_record *out, sw_error *err)
{
    position = sw_without_margin(position);
    if (subjects->segments)
        return subjects->segments->fetch(subjects->segments, cursor, position, out, err);
    return sw_db_set_read(cursor, position, SW_READ_RESIDUES, out, err);
}
