/* Turning subjects into the bundles that the scan kernel sweeps (kernels/cuda/abi.h). */
#ifndef SW_SEARCH_GPU_BUNDLES_H
#define SW_SEARCH_GPU_BUNDLES_H

#include "search/gpu/layout.h"
#include "search/gpu/slabs.h"

/* Shape a bundle for the first few of `count` subjects, leaving its offset 0. It gets none of them
 * if the first is too long for the layout. */
sw_gpu_bundle sw_bundle_plan(const sw_slab_subject *subjects, size_t count,
                             const sw_gpu_layout *layout);

/* In bytes: a multiple of 16. */
size_t sw_bundle_size(const sw_gpu_bundle *bundle);

/* Write every byte of the bundle to `out`, which is 8-byte aligned. */
void sw_bundle_pack(const sw_gpu_bundle *bundle, const sw_slab_subject *subjects, uint8_t *out);

#endif
