/* The operations that differ among the x86 sets only in the prefix of their names, X86(). */
#pragma once

#include "kernels/simd/extension_kernel.h"
#include "kernels/simd/inter_sequence_kernel.h"
#include "kernels/simd/striped_kernel.h"

/* The 16 bytes at `bytes`, in each 16 bytes of a vector. */
INLINE vec repeat_16(const uint8_t *bytes);

INLINE vec splat(unsigned width, int32_t value)
{
    return width == 1   ? X86(set1_epi8)((char)value)
           : width == 2 ? X86(set1_epi16)((short)value)
                        : X86(set1_epi32)(value);
}

INLINE vec add(unsigned width, vec a, vec b)
{
    return width == 1   ? X86(add_epi8)(a, b)
           : width == 2 ? X86(add_epi16)(a, b)
                        : X86(add_epi32)(a, b);
}

INLINE vec max(unsigned width, vec a, vec b)
{
    return width == 1   ? X86(max_epi8)(a, b)
           : width == 2 ? X86(max_epi16)(a, b)
                        : X86(max_epi32)(a, b);
}

INLINE vec max_bytes(vec a, vec b)
{
    return X86(max_epu8)(a, b);
}

INLINE vec sub_sat(unsigned width, vec a, vec cost)
{
    return width == 1   ? X86(subs_epu8)(a, cost)
           : width == 2 ? X86(subs_epu16)(a, cost)
                        : X86(sub_epi32)(max(4, a, cost), cost);
}

INLINE vec interleave(bool upper, vec a, vec b)
{
    return upper ? X86(unpackhi_epi8)(a, b) : X86(unpacklo_epi8)(a, b);
}

INLINE vec add_sat(vec a, vec b)
{
    return X86(adds_epi8)(a, b);
}

INLINE vec shuffle(vec table, vec codes)
{
    return X86(shuffle_epi8)(table, codes);
}

#ifndef HAS_LOOK_UP
/* A shuffle reaches 16 entries, and gives 0 for an index with its top bit set. */
INLINE vec look_up(const uint8_t *table, vec codes)
{
    return X86(shuffle_epi8)(repeat_16(table), X86(adds_epu8)(codes, splat(1, 0x70))) |
           X86(shuffle_epi8)(repeat_16(table + 16), add(1, codes, splat(1, -16)));
}
#endif
