/* Runs the trace kernel's own code, one warp after another, and checks that no two share scratch.
 */
#include <stdlib.h>
#include <string.h>

#include "kernels/cuda/trace.h"
#include "tests/gpu/substitute.h"

/* The units that a warp may use: those of any pair that it can be given. */
static uint64_t needed_from(const sw_gpu_trace_launch *launch, const sw_gpu_trace_pair *pairs,
                            uint32_t first)
{
    uint64_t units = 0;
    for (uint32_t i = first; i < launch->count; i++)
        units = highest_of_lanes(units, sw_gpu_trace_units(&pairs[i]));
    return units;
}

static uint64_t scratch_units(const sw_gpu_trace_launch *launch, const sw_gpu_trace_pair *pairs)
{
    REQUIRE(launch->large_warps <= launch->large_count &&
            launch->large_count <= launch->first_tile);
    REQUIRE(launch->large_warps > 0 || launch->large_count == 0);
    REQUIRE(needed_from(launch, pairs, launch->large_count) <= launch->small_units);
    uint64_t end = launch->edge_units + (uint64_t)launch->warps * launch->small_units;
    for (uint32_t i = 0; i < launch->large_warps; i++) {
        REQUIRE(pairs[i].slot >= end);
        end = pairs[i].slot + needed_from(launch, pairs, i);
    }
    return end;
}

void run_trace_kernel(const sw_gpu_trace_launch *launch)
{
    trace_arrays arrays = {
        on_device(launch->input, launch->pairs - launch->input),
        on_device(launch->pairs, launch->count * sizeof(sw_gpu_trace_pair)),
        on_device(launch->answers, launch->count * sizeof(sw_gpu_trace_answer)),
        on_device(launch->words, launch->word_room * sizeof(uint32_t)),
        NULL,
    };
    REQUIRE(launch->pairs + launch->count * sizeof(sw_gpu_trace_pair) <= launch->answers);
    REQUIRE(launch->words + launch->word_room * sizeof(uint32_t) <= launch->scratch);
    const size_t size = scratch_units(launch, arrays.pairs) * SW_GPU_TRACE_UNIT;
    const size_t edges = (size_t)launch->edge_units * SW_GPU_TRACE_UNIT;
    arrays.scratch = on_device(launch->scratch, size);
    memset(arrays.scratch + edges, POISON, size - edges);
    sw_gpu_trace_shared shared;
    for (uint32_t warp = launch->warps; warp-- > 0;)
        trace_pairs(launch, &arrays, warp, memset(&shared, POISON, sizeof shared));
}
