/* The compiled CUDA kernels, for every card chosen at configure time. */
#ifndef SW_KERNELS_CUDA_IMAGE_H
#define SW_KERNELS_CUDA_IMAGE_H

extern const unsigned char sw_cuda_image[];

#endif
