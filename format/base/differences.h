/* How far two runs of bytes differ. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* One byte for each position from `start` up to `end`. */
typedef struct {
    uint32_t start, end;
    const uint8_t *bytes;
} sw_placed_bytes;

/* Whether `other` has all but at most `most` of the bytes of `one`, each at its position. */
static inline bool sw_nearly_within(sw_placed_bytes one, sw_placed_bytes other, uint32_t most)
{
    enum { STRIDE = 16 }; /* a fixed count lets the compiler use vectors */
    const uint32_t first = one.start > other.start ? one.start : other.start;
    const uint32_t end = one.end < other.end ? one.end : other.end;
    if (first >= end)
        return false;
    const uint8_t *a = one.bytes + (first - one.start), *b = other.bytes + (first - other.start);
    uint32_t left = end - first, different = one.end - one.start - left;
    for (; left >= STRIDE && different <= most; left -= STRIDE, a += STRIDE, b += STRIDE) {
        uint8_t here = 0;
        for (int i = 0; i < STRIDE; i++)
            here = (uint8_t)(here + (a[i] != b[i]));
        different += here;
    }
    for (uint32_t i = 0; i < left && different <= most; i++)
        different += a[i] != b[i];
    return different <= most;
}
