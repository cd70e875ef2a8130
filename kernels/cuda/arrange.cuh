/* Turns batches, as they lie in the file, into bundles. A block makes one bundle, and a warp one
 * stream. */
#pragma once

#include "kernels/cuda/abi.h"

template <class Entry>
__device__ Entry table_entry(const sw_gpu_launch &launch, unsigned table, unsigned index)
{
    return reinterpret_cast<const Entry *>(launch.inbox + table)[index];
}

__device__ inline void pad(uint8_t *bytes, unsigned from, unsigned to)
{
    for (unsigned at = from + threadIdx.x % SW_GPU_WARP; at < to; at += SW_GPU_WARP)
        bytes[at] = SW_GPU_PAD;
}

__device__ inline void arrange(const sw_gpu_launch &launch)
{
    const sw_gpu_bundle bundle = launch.bundles[blockIdx.x];
    const unsigned lane = threadIdx.x % SW_GPU_WARP, stream = threadIdx.x / SW_GPU_WARP;
    const unsigned first = stream * bundle.per_stream;
    if (first >= bundle.subjects)
        return;
    const unsigned end = min(first + bundle.per_stream, bundle.subjects);
    uint8_t *__restrict__ bytes = launch.arena + bundle.offset;
    unsigned at = sw_gpu_stream_start(&bundle, stream);
    if (stream == 0)
        pad(bytes, at - SW_GPU_MARGIN, at);
    for (unsigned i = first; i < end; i++) {
        const unsigned length = table_entry<uint32_t>(launch, bundle.lengths, i);
        const uint8_t *residues =
            launch.inbox + bundle.batch + table_entry<uint32_t>(launch, bundle.offsets, i);
        if (lane == 0)
            reinterpret_cast<sw_gpu_subject *>(bytes)[i] = {
                table_entry<uint64_t>(launch, bundle.positions, i), length, at};
        const unsigned columns = sw_gpu_columns(length);
#pragma unroll 4
        for (unsigned j = lane; j < columns; j += SW_GPU_WARP)
            bytes[at + j] = j < length        ? __ldg(residues + j)
                            : j + 2 < columns ? SW_GPU_PAD
                                              : SW_GPU_SEPARATOR;
        at += columns;
    }
    pad(bytes, at,
        sw_gpu_stream_start(&bundle, stream + 1) +
            (end == bundle.subjects ? SW_GPU_READ_AHEAD : 0));
}
