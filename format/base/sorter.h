/* Stable sorts by a 64-bit key: of fixed entries in memory, and of items of any size in bounded
 * memory. */
#pragma once

#include "format/base/status.h"

typedef struct {
    uint64_t key;
    union {
        uint64_t value;
        struct {
            uint32_t place, size;
        };
    };
} sw_keyed;

/* `spare` has room for as many. */
void sw_radix_sort(sw_keyed *entries, sw_keyed *spare, size_t count);

typedef struct {
    uint64_t key;
    uint32_t size;
    const void *bytes; /* 8-byte aligned, and valid until the next item is asked for */
} sw_sort_item;

typedef struct sw_sorter sw_sorter;

/* Items beyond `memory` bytes go to a scratch file in `directory`, which must outlive the sorter.
 * One item is always held, whatever its size. */
SW_MUST_USE sw_status sw_sorter_new(size_t memory, const char *directory, sw_sorter **out,
                                    sw_error *err);

/* Add an item made of `head` followed by `tail`. */
SW_MUST_USE sw_status sw_sorter_add(sw_sorter *sorter, uint64_t key, const void *head,
                                    uint32_t head_size, const void *tail, uint32_t tail_size,
                                    sw_error *err);

/* The next item, lowest key first; item->bytes is NULL after the last. Nothing can be added after
 * the first call. */
SW_MUST_USE sw_status sw_sorter_next(sw_sorter *sorter, sw_sort_item *item, sw_error *err);

/* Takes NULL. */
void sw_sorter_free(sw_sorter *sorter);
