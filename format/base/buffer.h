/* Memory that grows: a run of bytes, a typed array, or an arena. */
#pragma once

#include <stdlib.h>

#include "format/base/status.h"

/* Start from {0}. `data` is aligned as malloc aligns. A failed call leaves the content as
 * it was. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} sw_buffer;

/* Make room for `extra` bytes after the first `size`. */
SW_MUST_USE sw_status sw_buffer_reserve(sw_buffer *buffer, size_t extra, sw_error *err);

SW_MUST_USE sw_status sw_buffer_append(sw_buffer *buffer, const void *bytes, size_t size,
                                       sw_error *err);

/* Append formatted text. A NUL follows it, not counted in `size`. */
SW_MUST_USE SW_PRINTF(3) sw_status
    sw_buffer_printf(sw_buffer *buffer, sw_error *err, const char *format, ...);

void sw_buffer_free(sw_buffer *buffer);

/* An array of one type. Start from {0}, and release with sw_array_free(). The macros below may
 * evaluate `array` more than once. */
#define SW_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

/* Make room for `extra` items after the first `count`. */
#define sw_array_reserve(array, extra, err)                                                        \
    sw_array_grow((void *)&(array)->items, &(array)->capacity, (array)->count, (extra),            \
                  sizeof((array)->items[0]), (err)) /* NOLINT(bugprone-sizeof-expression) */

/* The item comes last, so that it may be a compound literal. */
#define sw_array_push(array, err, ...)                                                             \
    (sw_array_reserve(array, 1, err) == SW_OK                                                      \
         ? ((array)->items[(array)->count++] = (__VA_ARGS__), SW_OK)                               \
         : SW_ENOMEM)

#define sw_array_sort(array, compare)                                                              \
    ((array)->count > 1                                                                            \
         ? qsort((void *)(array)->items, (array)->count, sizeof((array)->items[0]), (compare))     \
         : (void)0) /* NOLINT(bugprone-sizeof-expression) */

/* Sort, and keep one of each run of equal items. */
#define sw_array_sort_unique(array, compare)                                                       \
    ((array)->count =                                                                              \
         sw_sort_unique((array)->items, (array)->count, sizeof((array)->items[0]), (compare)))
#define sw_array_free(array)                                                                       \
    (free((void *)(array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* For sw_array_reserve(). `items` is the address of the array's pointer. */
SW_MUST_USE sw_status sw_array_grow(void *items, size_t *capacity, size_t count, size_t extra,
                                    size_t item_size, sw_error *err);

/* For sw_array_sort_unique(). Returns how many items are left. */
size_t sw_sort_unique(void *items, size_t count, size_t item_size,
                      int (*compare)(const void *, const void *));

/* Of `count` items in the order of a uint64_t `field`: the first with at least `key`, or `count`.
 */
#define sw_first_from(items, count, field, key)                                                    \
    ((count) > 0 ? sw_first_key_from(&(items)->field, (count), sizeof *(items), (key)) : 0)

static inline size_t sw_first_key_from(const uint64_t *keys, size_t count, size_t apart,
                                       uint64_t key)
{
    size_t first = 0;
    for (size_t end = count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (*(const uint64_t *)((const char *)keys + middle * apart) < key)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* For a comparison function: -1, 0 or 1 as `a` is below, equal to or above `b`. */
#define SW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* An arena gives out small pieces, which never move, and frees them all at once. */

/* Start from {0}. */
typedef struct {
    struct sw_arena_block *newest;
    size_t used, size; /* of that block */
} sw_arena;

/* Aligned for 64-bit values. NULL if memory has run out. */
void *sw_arena_take(sw_arena *arena, size_t size);

/* A copy of `size` bytes with a NUL after them, or NULL. */
char *sw_arena_text(sw_arena *arena, const void *bytes, size_t size);

void sw_arena_free(sw_arena *arena);
