#include "search/gpu/slabs.h"

enum { TABLE_BYTES = sizeof(uint64_t) + 2 * sizeof(uint32_t) }; /* for each sequence in a batch */

sw_status sw_slabs_cut(const sw_subjects *subjects, uint64_t size, sw_buffer *slabs, sw_error *err)
{
    for (size_t first = 0; first < subjects->batch_count;) {
        const uint64_t first_size = subjects->batches[first].info.size;
        size_t end = first + 1;
        for (uint64_t total = first_size; end < subjects->batch_count; end++) {
            total += subjects->batches[end].info.size;
            if (total > size)
                break;
        }
        for (uint64_t from = 0; from < first_size; from += size) {
            const sw_slab slab = {first, end - first, from, from + size};
            SW_TRY(sw_buffer_append(slabs, &slab, sizeof slab, err));
        }
        first = end;
    }
    return SW_OK;
}

static sw_status read_batches(sw_slab_reader *reader, const sw_subjects *subjects,
                              const sw_slab *slab, sw_pool *pool, sw_error *err)
{
    size_t room = SW_FAST_READ_ALIGNMENT;
    for (size_t i = 0; i < slab->batches; i++)
        room += sw_subjects_room(subjects, slab->first_batch + i);
    SW_TRY(sw_buffer_reserve(&reader->space, room, err));
    SW_TRY(sw_buffer_reserve(&reader->views, slab->batches * sizeof(sw_batch), err));
    uint8_t *space = reader->space.data + -(uintptr_t)reader->space.data % SW_FAST_READ_ALIGNMENT;
    return sw_subjects_read_run(subjects, pool, slab->first_batch, slab->batches, space,
                                (sw_batch *)reader->views.data, err);
}

static sw_status list_subjects(sw_buffer *list, const sw_batch *batch, const sw_slab *slab,
                               sw_error *err)
{
    const size_t most = SW_MIN(batch->count, (slab->to - slab->from) / TABLE_BYTES + 1);
    SW_TRY(sw_buffer_reserve(list, most * sizeof(sw_slab_subject), err));
    sw_slab_subject *next = (sw_slab_subject *)(list->data + list->size);
    for (uint32_t i = 0; i < batch->count; i++) {
        /* Counting each sequence's table entries with it keeps slabs of short ones small too. */
        const uint64_t begins = batch->offsets[i] - batch->offsets[0] + (uint64_t)i * TABLE_BYTES;
        if (begins >= slab->from && begins < slab->to)
            *next++ = (sw_slab_subject){batch->bytes + batch->offsets[i], batch->positions[i],
                                        batch->lengths[i]};
    }
    list->size = (size_t)((uint8_t *)next - list->data);
    return SW_OK;
}

sw_status sw_slab_read(sw_slab_reader *reader, const sw_subjects *subjects, const sw_slab *slab,
                       sw_pool *pool, sw_error *err)
{
    if (!reader->held || reader->held->first_batch != slab->first_batch) {
        reader->held = NULL;
        SW_TRY(read_batches(reader, subjects, slab, pool, err));
        reader->held = slab;
    }
    reader->subjects.size = 0;
    for (size_t i = 0; i < slab->batches; i++)
        SW_TRY(
            list_subjects(&reader->subjects, (const sw_batch *)reader->views.data + i, slab, err));
    return SW_OK;
}

void sw_slab_reader_free(sw_slab_reader *reader)
{
    sw_buffer_free(&reader->space);
    sw_buffer_free(&reader->views);
    sw_buffer_free(&reader->subjects);
    reader->held = NULL;
}
