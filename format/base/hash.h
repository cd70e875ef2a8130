/* Fingerprints: 64-bit hashes that tell whether two things are the same. */
#pragma once

#include <stdint.h>
#include <xxhash.h>

/* Fold more bytes into a fingerprint, which starts as 0. */
static inline uint64_t sw_fingerprint(uint64_t so_far, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, so_far);
}

#define SW_FOLD(so_far, value) sw_fingerprint((so_far), &(value), sizeof(value))
