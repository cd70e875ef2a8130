#include "format/base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/status.h"

enum { FIRST_BLOCK = 1000, LARGEST_BLOCK = 32 << 10 };

struct sw_arena_block {
    struct sw_arena_block *older;
    uint64_t words[];
};

void *sw_arena_take(sw_arena *arena, size_t size)
{
    size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    if (!arena->newest || size > arena->size - arena->used) {
        const size_t usual = SW_MIN(SW_MAX(2 * arena->size, FIRST_BLOCK), LARGEST_BLOCK);
        struct sw_arena_block *block = malloc(sizeof *block + SW_MAX(size, usual));
        if (!block)
            return NULL;
        block->older = arena->newest;
        *arena = (sw_arena){block, 0, SW_MAX(size, usual)};
    }
    arena->used += size;
    return (char *)arena->newest->words + arena->used - size;
}

char *sw_arena_text(sw_arena *arena, const void *bytes, size_t size)
{
    char *text = sw_arena_take(arena, size + 1);
    if (text) {
        memcpy(text, bytes, size);
        text[size] = '\0';
    }
    return text;
}

void sw_arena_free(sw_arena *arena)
{
    for (struct sw_arena_block *block; (block = arena->newest); free(block))
        arena->newest = block->older;
    *arena = (sw_arena){0};
}
