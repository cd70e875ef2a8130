/* SEG (Wootton and Federhen, 1993), which finds stretches of low complexity in proteins.
 *
 * A window whose entropy is at most `trigger` is extended over its neighbours whose entropy is at
 * most `extension`. Of what they cover, the stretch with the least probable composition is masked.
 * Only the 20 standard amino acids are counted, and a window with over two others takes no part. */
#pragma once

#include <stdint.h>

enum { SW_SEG_MOST_WINDOW = 100 };

typedef struct {
    uint32_t window;           /* at least 3 */
    double trigger, extension; /* in bits; the second is no lower */
} sw_seg_rules;

/* Set a byte of `masked` for each residue: 1 if it is masked, otherwise 0. */
void sw_seg(const sw_seg_rules *rules, const uint8_t *residues, uint32_t length, uint8_t *masked);
