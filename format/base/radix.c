#include "format/base/radix.h"

#include "format/base/buffer.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 64 };

static void sort_by_digit(const sw_keyed *from, sw_keyed *to, size_t count, int shift)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].key >> shift) % DIGITS]++;
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        const size_t found = next[digit];
        next[digit] = start;
        start += found;
    }
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

static void sort_few(sw_keyed *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const sw_keyed moved = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].key > moved.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = moved;
    }
}

/* By the two highest digits in which keys differ. Of hashes, few then still tie. */
void sw_radix_sort(sw_keyed *entries, sw_keyed *spare, size_t count)
{
    if (count <= FEW) {
        sort_few(entries, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= entries[i].key ^ entries[0].key;
    if (differing == 0)
        return;
    const int shift = SW_MAX(64 - __builtin_clzll(differing) - 2 * DIGIT_BITS, 0);
    sort_by_digit(entries, spare, count, shift);
    sort_by_digit(spare, entries, count, shift + DIGIT_BITS);
    for (size_t start = 0, end = 0; shift > 0 && start < count; start = end) {
        while (end < count && entries[end].key >> shift == entries[start].key >> shift)
            end++;
        sw_radix_sort(entries + start, spare, end - start);
    }
}
