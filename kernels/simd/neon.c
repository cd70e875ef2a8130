/* The kernels for NEON, which every 64-bit Arm processor has. */
#include "kernels/kernel_set.h"

#ifdef __aarch64__
#include <arm_neon.h>

typedef uint8x16_t vec;
#define TARGET

#include "kernels/simd/extension_kernel.h"
#include "kernels/simd/inter_sequence_kernel.h"
#include "kernels/simd/striped_kernel.h"

/* Apply the intrinsic `name` to lanes of `width` bytes, signed (s, int) or unsigned (u, uint). */
#define BY_WIDTH(name, sign, type, a, b)                                                           \
    (width == 1   ? (vec)name##_##sign##8((type##8x16_t)(a), (type##8x16_t)(b))                    \
     : width == 2 ? (vec)name##_##sign##16((type##16x8_t)(a), (type##16x8_t)(b))                   \
                  : (vec)name##_##sign##32((type##32x4_t)(a), (type##32x4_t)(b)))

INLINE vec splat(unsigned width, int32_t value)
{
    return width == 1   ? vdupq_n_u8((uint8_t)value)
           : width == 2 ? (vec)vdupq_n_u16((uint16_t)value)
                        : (vec)vdupq_n_s32(value);
}

INLINE vec add(unsigned width, vec a, vec b)
{
    return BY_WIDTH(vaddq, u, uint, a, b);
}

INLINE vec max(unsigned width, vec a, vec b)
{
    return BY_WIDTH(vmaxq, s, int, a, b);
}

INLINE vec max_bytes(vec a, vec b)
{
    return vmaxq_u8(a, b);
}

INLINE vec sub_sat(unsigned width, vec a, vec cost)
{
    return BY_WIDTH(vqsubq, u, uint, a, cost);
}

INLINE bool same(vec a, vec b)
{
    return vmaxvq_u32((uint32x4_t)(a ^ b)) == 0;
}

INLINE vec shift_up(vec a, unsigned bytes)
{
    const vec zero = vdupq_n_u8(0);
    return bytes == 1   ? vextq_u8(zero, a, 15)
           : bytes == 2 ? vextq_u8(zero, a, 14)
           : bytes == 4 ? vextq_u8(zero, a, 12)
                        : vextq_u8(zero, a, 8);
}

INLINE vec interleave(bool upper, vec a, vec b)
{
    return upper ? vzip2q_u8(a, b) : vzip1q_u8(a, b);
}

INLINE vec add_sat(vec a, vec b)
{
    return (vec)vqaddq_s8((int8x16_t)a, (int8x16_t)b);
}

INLINE vec shuffle(vec table, vec codes)
{
    return vqtbl1q_u8(table, codes);
}

INLINE vec look_up(const uint8_t *table, vec codes)
{
    return vqtbl2q_u8((uint8x16x2_t){{vld1q_u8(table), vld1q_u8(table + 16)}}, codes);
}

const sw_isa sw_isa_neon = {NULL, sizeof(vec), 3, inter_sequence, striped, extend_words};
#endif
