/* Turns batches, as they lie in the file, into bundles, with a byte for each residue. A block makes
 * one bundle, and a warp one stream. */
#pragma once

#include "kernels/cuda/abi.h"

template <class Entry> __device__ Entry table_entry(const uint8_t *table, unsigned index)
{
    return __ldg(reinterpret_cast<const Entry *>(table) + index);
}

/* Columns j and j + 1 of a subject, for an even j. At either width, two residues lie in two bytes.
 */
__device__ inline unsigned two_columns(const uint8_t *residues, unsigned length, unsigned width,
                                       unsigned j)
{
    if (j >= length)
        return SW_GPU_SEPARATOR * 0x101;
    const uint8_t *at = residues + j * width / 8;
    const unsigned shift = j * width % 8, mask = (1 << width) - 1;
    const bool both = j + 1 < length;
    const unsigned bits =
        (__ldg(at) | (both || shift + width > 8 ? __ldg(at + 1) << 8 : 0)) >> shift;
    return (bits & mask) | (both ? bits >> width & mask : SW_GPU_PAD) << 8;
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
    const uint8_t *batch = launch.arena + bundle.batch;
    const unsigned streams = sw_gpu_streams(&bundle);
    for (unsigned i = first; i < end; i++) {
        const unsigned row = sw_gpu_dealt(&bundle, streams, stream, i - first);
        const unsigned length = table_entry<uint32_t>(batch + bundle.lengths, row);
        const uint8_t *residues = batch + table_entry<uint32_t>(batch + bundle.offsets, row);
        if (lane == 0)
            reinterpret_cast<sw_gpu_subject *>(bytes)[i] = {
                table_entry<uint64_t>(batch + bundle.positions, row), length, at};
        const unsigned columns = sw_gpu_columns(length);
#pragma unroll 4
        for (unsigned j = 2 * lane; j < columns; j += 2 * SW_GPU_WARP)
            *reinterpret_cast<uint16_t *>(bytes + at + j) =
                two_columns(residues, length, bundle.width, j);
        at += columns;
    }
    pad(bytes, at,
        sw_gpu_stream_start(&bundle, stream + 1) +
            (end == bundle.subjects ? SW_GPU_READ_AHEAD : 0));
}
