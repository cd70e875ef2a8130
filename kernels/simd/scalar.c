/* The striped kernel with one lane of width 4, for traceback where there are no vectors. */
#include <stdint.h>

typedef int32_t vec;
#define TARGET

#include "kernels/simd/striped_kernel.h"

INLINE vec splat(unsigned width, int32_t value)
{
    (void)width;
    return value;
}

INLINE vec add(unsigned width, vec a, vec b)
{
    (void)width;
    return a + b;
}

INLINE vec max(unsigned width, vec a, vec b)
{
    (void)width;
    return SW_MAX(a, b);
}

INLINE vec max_bytes(vec a, vec b)
{
    return max(1, a, b);
}

INLINE vec sub_sat(unsigned width, vec a, vec cost)
{
    return max(width, a - cost, 0);
}

INLINE bool same(vec a, vec b)
{
    return a == b;
}

INLINE vec shift_up(vec a, unsigned bytes)
{
    return (vec)((uint32_t)a << 8 * bytes);
}

const sw_isa sw_isa_scalar = {NULL, sizeof(vec), 0, NULL, striped, NULL};
