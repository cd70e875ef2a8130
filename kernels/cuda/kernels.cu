/* The entry points that the host looks up by name. */
#include "kernels/cuda/arithmetic.cuh"
#include "kernels/cuda/rescore.cuh"
#include "kernels/cuda/scan.cuh"

#define SCAN_KERNEL(name, Form, Strip)                                                             \
    extern "C" __global__ void __launch_bounds__(SW_GPU_SCAN_THREADS, 1)                           \
        name(const __grid_constant__ sw_gpu_launch launch)                                         \
    {                                                                                              \
        scan<Form, Strip<Form>>(launch);                                                           \
    }

SCAN_KERNEL(sw_exact_dpx, Dpx, ExactStrip)
SCAN_KERNEL(sw_bound_dpx, Dpx, BoundStrip)
SCAN_KERNEL(sw_exact_half2, Half2, ExactStrip)
SCAN_KERNEL(sw_bound_half2, Half2, BoundStrip)

extern "C" __global__ void __launch_bounds__(SW_GPU_RESCORE_WARPS *SW_GPU_WARP, 4)
    sw_rescore(const __grid_constant__ sw_gpu_launch launch)
{
    rescore(launch);
}
