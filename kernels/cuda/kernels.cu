/* The entry points that the host looks up by name. */
#include "kernels/cuda/arrange.cuh"
#include "kernels/cuda/rescore.cuh"
#include "kernels/cuda/scan.cuh"
#include "kernels/cuda/trace.h"

#define SCAN_KERNEL(name, kind, Form, Strip, open, extend, top, slack)                             \
    extern "C" __global__ void __launch_bounds__(SW_GPU_SCAN_THREADS, 1)                           \
        name(const __grid_constant__ sw_gpu_launch launch)                                         \
    {                                                                                              \
        scan<Form, Strip<Form, open, extend>>(launch);                                             \
    }

SW_GPU_TURING_KERNELS(SCAN_KERNEL)
#if SW_GPU_HAS_HALF2(__CUDA_ARCH__ / 10)
SW_GPU_HALF2_KERNELS(SCAN_KERNEL)
#endif
#if SW_GPU_HAS_DPX(__CUDA_ARCH__ / 10)
SW_GPU_DPX_KERNELS(SCAN_KERNEL)
#endif

extern "C" __global__ void __launch_bounds__(SW_GPU_RESCORE_WARPS *SW_GPU_WARP, 4)
    sw_rescore(const __grid_constant__ sw_gpu_launch launch)
{
    if (launch.scores_fit_bytes)
        rescore<int8_t>(launch);
    else
        rescore<int16_t>(launch);
}

extern "C" __global__ void __launch_bounds__(SW_GPU_SCAN_THREADS)
    sw_arrange(const __grid_constant__ sw_gpu_launch launch)
{
    arrange(launch);
}

extern "C" __global__ void __launch_bounds__(SW_GPU_TRACE_WARPS *SW_GPU_WARP, 1)
    sw_trace_pairs(const __grid_constant__ sw_gpu_trace_launch launch)
{
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / SW_GPU_WARP, 0);
    const trace_arrays arrays = {launch.input, launch.pairs, launch.answers, launch.words,
                                 launch.scratch};
    trace_pairs(&launch, &arrays, blockIdx.x * (blockDim.x / SW_GPU_WARP) + warp,
                reinterpret_cast<sw_gpu_trace_shared *>(shared_scores) + warp);
}
