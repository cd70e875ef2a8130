/* Buffers, arrays and arenas. */
#include "format/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_CAPACITY = 64 };

sw_status sw_buffer_reserve(sw_buffer *buffer, size_t extra, sw_error *err)
{
    if (buffer->data && extra <= buffer->capacity - buffer->size)
        return SW_OK;
    if (extra > SIZE_MAX / 2 - buffer->size)
        return sw_out_of_memory(err);
    size_t capacity = SW_MAX(buffer->size + extra, buffer->capacity + buffer->capacity / 2);
    capacity = SW_MAX(capacity, LEAST_CAPACITY);
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return sw_out_of_memory(err);
    buffer->data = data;
    buffer->capacity = capacity;
    return SW_OK;
}

sw_status sw_array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size,
                        sw_error *err)
{
    sw_buffer bytes = {NULL, count * item_size, *capacity * item_size};
    memcpy(&bytes.data, items, sizeof bytes.data);
    if (bytes.data && extra <= *capacity - count)
        return SW_OK;
    SW_TRY(sw_buffer_reserve(&bytes, SW_MIN(extra, SIZE_MAX / item_size) * item_size, err));
    memcpy(items, &bytes.data, sizeof bytes.data);
    *capacity = bytes.capacity / item_size;
    return SW_OK;
}

sw_status sw_buffer_append(sw_buffer *buffer, const void *bytes, size_t size, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(buffer, size, err));
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    return SW_OK;
}

sw_status sw_buffer_printf(sw_buffer *buffer, sw_error *err, const char *format, ...)
{
    for (size_t wanted = 1;;) {
        SW_TRY(sw_buffer_reserve(buffer, wanted, err));
        const size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        const int length = vsnprintf((char *)buffer->data + buffer->size, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            return sw_out_of_memory(err);
        if ((size_t)length < room) {
            buffer->size += (size_t)length;
            return SW_OK;
        }
        wanted = (size_t)length + 1;
    }
}

size_t sw_sort_unique(void *items, size_t count, size_t item_size,
                      int (*compare)(const void *, const void *))
{
    if (count <= 1)
        return count;
    qsort(items, count, item_size, compare);
    uint8_t *const first = items, *last = first;
    for (const uint8_t *at = first + item_size; at < first + count * item_size; at += item_size)
        if (compare(last, at) != 0)
            last = memmove(last + item_size, at, item_size);
    return (size_t)(last - first) / item_size + 1;
}

void sw_buffer_free(sw_buffer *buffer)
{
    free(buffer->data);
    *buffer = (sw_buffer){0};
}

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
