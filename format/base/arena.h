/* Memory that is taken in small pieces, which never move, and given back all at once. */
#ifndef SW_FORMAT_BASE_ARENA_H
#define SW_FORMAT_BASE_ARENA_H

#include <stddef.h>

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

#endif
