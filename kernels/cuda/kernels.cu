/* The entry points that the host looks up by name. */
#include "kernels/cuda/arithmetic.cuh"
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

/* The host takes the most special kernel that it finds. These are blastp's default gap costs. */
#if __CUDA_ARCH__ >= 900
SCAN_KERNELS(dpx, Dpx, 0, 0)
SCAN_KERNELS(dpx_9_1, Dpx, 9, 1)
SCAN_KERNELS(dpx_10_1, Dpx, 10, 1)
SCAN_KERNELS(dpx_11_1, Dpx, 11, 1)
SCAN_KERNELS(dpx_13_2, Dpx, 13, 2)
SCAN_KERNELS(dpx_14_2, Dpx, 14, 2)
#endif

extern "C" __global__ void __launch_bounds__(SW_GPU_RESCORE_WARPS *SW_GPU_WARP, 4)
    sw_rescore(const __grid_constant__ sw_gpu_launch launch)
{
    rescore(launch);
}
