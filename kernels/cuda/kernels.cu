/* The entry points that the host looks up by name. */
#include "kernels/cuda/arrange.cuh"
#include "kernels/cuda/rescore.cuh"
#include "kernels/cuda/scan.cuh"

#define SCAN_KERNEL(name, ...)                                                                     \
    extern "C" __global__ void __launch_bounds__(SW_GPU_SCAN_THREADS, 1)                           \
        name(const __grid_constant__ sw_gpu_launch launch)                                         \
    {                                                                                              \
        scan<__VA_ARGS__>(launch);                                                                 \
    }

#define SCAN_KERNELS(suffix, Form, open, extend)                                                   \
    SCAN_KERNEL(sw_exact_##suffix, Form, ExactStrip<Form, open, extend>)                           \
    SCAN_KERNEL(sw_bound_##suffix, Form, BoundStrip<Form, open, extend>)

SCAN_KERNELS(half2, Half2, 0, 0)

#if SW_GPU_HAS_DPX(__CUDA_ARCH__ / 10)
#define FIXED_GAP_KERNELS(open, extend) SCAN_KERNELS(dpx_##open##_##extend, Dpx, open, extend)
SCAN_KERNELS(dpx, Dpx, 0, 0)
SW_GPU_FIXED_GAPS(FIXED_GAP_KERNELS)
SCAN_KERNEL(sw_coarse_dpx, Bytes, CoarseStrip)
#endif

extern "C" __global__ void __launch_bounds__(SW_GPU_RESCORE_WARPS *SW_GPU_WARP, 4)
    sw_rescore(const __grid_constant__ sw_gpu_launch launch)
{
    rescore(launch);
}

extern "C" __global__ void __launch_bounds__(SW_GPU_SCAN_THREADS)
    sw_arrange(const __grid_constant__ sw_gpu_launch launch)
{
    arrange(launch);
}
