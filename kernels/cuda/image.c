/* Embeds the compiled kernels in the library. */
#include "kernels/cuda/abi.h"

/* The assembler includes the file in an instant, where a C array of it takes seconds to compile. */
__asm__(".pushsection .nv_fatbin, \"a\"\n"
        ".global sw_cuda_image\n"
        ".hidden sw_cuda_image\n"
        ".type sw_cuda_image, %object\n"
        ".balign 16\n"
        "sw_cuda_image:\n"
        ".incbin \"kernels/cuda/kernels.fatbin\"\n"
        ".popsection\n");
