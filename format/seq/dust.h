/* Symmetric DUST (Morgulis, Gertz, Schaffer and Agarwala, 2006), which finds repeats in DNA.
 *
 * A stretch with n overlapping triplets scores its pairs of equal triplets, divided by n - 1. It is
 * masked if it fits the window, scores over a tenth of the level, and holds no stretch that scores
 * higher. A triplet with an N equals no other, and other ambiguous bases count as A. As in
 * dustmasker, a run of N is masked if it is longer than the window, or at an end. */
#pragma once

#include <stdint.h>

enum { SW_DUST_MOST_WINDOW = 64 };

typedef struct {
    uint32_t level;
    uint32_t window; /* in bases, at least 4 */
    uint32_t linker; /* masks with fewer bases between them are joined */
} sw_dust_rules;

/* Set a byte of `masked` for each base: 1 if it is masked, otherwise 0. */
void sw_dust(const sw_dust_rules *rules, const uint8_t *bases, uint32_t length, uint8_t *masked);
