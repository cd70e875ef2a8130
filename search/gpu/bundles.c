#include "search/gpu/bundles.h"

#include <string.h>

enum { SEPARATORS = 2 };

static uint32_t columns_of(const sw_slab_subject *subject)
{
    return subject->length + subject->length % 2 + SEPARATORS;
}

static uint64_t columns_of_all(const sw_slab_subject *subjects, size_t count)
{
    uint64_t columns = 0;
    for (size_t i = 0; i < count; i++)
        columns += columns_of(&subjects[i]);
    return columns;
}

sw_gpu_bundle sw_bundle_plan(const sw_slab_subject *subjects, size_t count,
                             const sw_gpu_layout *layout)
{
    /* Few subjects are spread over all the streams, so that every warp has work. */
    const size_t most =
        SW_MIN((count + SW_GPU_STREAMS - 1) / SW_GPU_STREAMS, SW_GPU_STREAM_SUBJECTS);
    sw_gpu_bundle bundle = {.per_stream = 1, .shortest = UINT32_MAX};
    uint32_t columns = columns_of(&subjects[0]);
    while (bundle.per_stream < most &&
           columns + columns_of(&subjects[bundle.per_stream]) <= layout->stream_columns)
        columns += columns_of(&subjects[bundle.per_stream++]);
    columns = (columns + SW_GPU_COLUMN_STEP - 1) / SW_GPU_COLUMN_STEP * SW_GPU_COLUMN_STEP;
    bundle.stride = columns + SW_GPU_MARGIN;

    /* Subjects come longest first, so later streams fit unless two databases interleave. */
    const uint32_t streams = SW_MIN(layout->bundle_columns / bundle.stride, SW_GPU_STREAMS);
    for (uint32_t stream = 0; stream < streams && bundle.subjects < count; stream++) {
        const uint32_t taken = (uint32_t)SW_MIN(bundle.per_stream, count - bundle.subjects);
        const uint64_t filled = columns_of_all(subjects + bundle.subjects, taken);
        const bool sparse = filled + SW_GPU_COLUMN_STEP < columns - columns / 4;
        if (filled > columns || (sparse && taken == bundle.per_stream))
            break;
        bundle.subjects += taken;
    }
    for (uint32_t i = 0; i < bundle.subjects; i++) {
        bundle.residues += subjects[i].length;
        bundle.shortest = SW_MIN(bundle.shortest, subjects[i].length);
        bundle.longest = SW_MAX(bundle.longest, subjects[i].length);
    }
    return bundle;
}

static size_t stream_start(const sw_gpu_bundle *bundle, uint32_t stream)
{
    return bundle->subjects * sizeof(sw_gpu_subject) + SW_GPU_MARGIN +
           (size_t)stream * bundle->stride;
}

size_t sw_bundle_size(const sw_gpu_bundle *bundle)
{
    const uint32_t streams = (bundle->subjects + bundle->per_stream - 1) / bundle->per_stream;
    return stream_start(bundle, streams) + SW_GPU_ARENA_SLACK;
}

void sw_bundle_pack(const sw_gpu_bundle *bundle, const sw_slab_subject *subjects, uint8_t *out)
{
    sw_gpu_subject *table = (sw_gpu_subject *)out;
    size_t at = bundle->subjects * sizeof *table;
    for (uint32_t i = 0; i < bundle->subjects; i++) {
        if (i % bundle->per_stream == 0) {
            const size_t start = stream_start(bundle, i / bundle->per_stream);
            memset(out + at, SW_GPU_PAD, start - at);
            at = start;
        }
        const sw_slab_subject *subject = &subjects[i];
        table[i] = (sw_gpu_subject){subject->position, subject->length, (uint32_t)at};
        memcpy(out + at, subject->residues, subject->length);
        out[at + subject->length] = SW_GPU_PAD;
        at += columns_of(subject);
        memset(out + at - SEPARATORS, SW_GPU_SEPARATOR, SEPARATORS);
    }
    memset(out + at, SW_GPU_PAD, sw_bundle_size(bundle) - at);
}
