#include "search/scan/gpu/loads.h"

#include <string.h>

#include "search/query/hit_list.h"

enum {
    TABLE_BYTES = sizeof(uint64_t) + 2 * sizeof(uint32_t), /* for each sequence in a batch */
    BATCH_EXTRA = 1024, /* so that the margins of a tiny batch's bundles have room */
    USUAL_LOAD = 1 << 20,
    LARGEST_LOAD = 17 << 20,
};

static uint64_t size_of(const sw_subjects *subjects, size_t index)
{
    const sw_batch_info *info = &subjects->batches[index].info;
    const uint64_t listed = info->residues + (uint64_t)info->count * TABLE_BYTES;
    return SW_MAX(sw_subjects_room(subjects, index), listed / 64 * 64) + BATCH_EXTRA;
}

/* A part takes the subjects that begin in its half a load of the batch, so the last has room. */
static sw_status add_parts(const sw_subjects *subjects, size_t index, uint32_t size,
                           sw_buffer *loads, sw_error *err)
{
    const sw_batch_info *info = &subjects->batches[index].info;
    const uint64_t residues = info->residues;
    const uint32_t parts = (uint32_t)(size_of(subjects, index) / (size / 2)) + 1;
    for (uint32_t part = 0; part < parts; part++) {
        const uint64_t share = residues * (part + 1) / parts - residues * part / parts;
        const sw_load load = {index, 1, part, parts, size, info->longest, share};
        SW_TRY(sw_buffer_append(loads, &load, sizeof load, err));
    }
    return SW_OK;
}

sw_status sw_loads_cut(const sw_subjects *subjects, uint64_t most, sw_buffer *loads, sw_error *err)
{
    const uint32_t usual = (uint32_t)SW_MIN(most, USUAL_LOAD);
    for (size_t next = 0; next < subjects->batch_count;) {
        if (size_of(subjects, next) > SW_MIN(most, LARGEST_LOAD)) {
            SW_TRY(add_parts(subjects, next++, usual, loads, err));
            continue;
        }
        sw_load load = {.first_batch = next, .longest = subjects->batches[next].info.longest};
        do {
            load.batches++;
            load.size += (uint32_t)size_of(subjects, next);
            load.residues += subjects->batches[next++].info.residues;
        } while (next < subjects->batch_count && load.size + size_of(subjects, next) <= usual);
        SW_TRY(sw_buffer_append(loads, &load, sizeof load, err));
    }
    return SW_OK;
}

static sw_status hold_batch(sw_huge_batch *huge, const sw_subjects *subjects, size_t index,
                            sw_error *err)
{
    if (huge->number == index + 1)
        return SW_OK;
    huge->number = 0;
    SW_TRY(sw_buffer_reserve(&huge->space, sw_subjects_room(subjects, index), err));
    SW_TRY(sw_subjects_read(subjects, index, huge->space.data, &huge->batch, err));
    huge->number = index + 1;
    return SW_OK;
}

sw_status sw_load_read_part(sw_huge_batch *huge, const sw_subjects *subjects, const sw_load *load,
                            uint8_t *space, sw_batch *out, sw_buffer *left, sw_error *err)
{
    SW_TRY(hold_batch(huge, subjects, load->first_batch, err));
    const sw_batch *whole = &huge->batch;
    const uint64_t from = (uint64_t)load->part * (load->size / 2);
    uint32_t first = 0, count = 0;
    uint64_t at = 0, size = 0;
    while (first < whole->count && at < from)
        at += whole->lengths[first++] + TABLE_BYTES;
    while (first + count < whole->count && at < from + load->size / 2) {
        const uint32_t i = first + count, bytes = whole->lengths[i] + TABLE_BYTES;
        at += bytes;
        if (size + bytes > load->size) {
            const sw_scored subject = {whole->positions[i], whole->lengths[i], 0};
            SW_TRY(sw_buffer_append(left, &subject, sizeof subject, err));
            break;
        }
        size += bytes;
        count++;
    }

    uint64_t *positions = memcpy(space, whole->positions + first, count * sizeof *positions);
    uint32_t *lengths = memcpy(positions + count, whole->lengths + first, count * sizeof *lengths);
    uint32_t *offsets = lengths + count;
    for (uint32_t i = 0, offset = count * TABLE_BYTES; i < count; offset += lengths[i++]) {
        offsets[i] = offset;
        memcpy(space + offset, whole->bytes + whole->offsets[first + i], lengths[i]);
    }
    *out = (sw_batch){space, count, positions, lengths, offsets};
    return SW_OK;
}
