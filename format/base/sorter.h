/* A stable sort of items of any size by a 64-bit key, in bounded memory. */
#ifndef SW_FORMAT_BASE_SORTER_H
#define SW_FORMAT_BASE_SORTER_H

#include <stddef.h>

#include "format/base/runs.h"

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

#endif
