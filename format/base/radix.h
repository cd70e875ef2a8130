/* A stable sort in memory by a 64-bit key. */
#ifndef SW_FORMAT_BASE_RADIX_H
#define SW_FORMAT_BASE_RADIX_H

#include <stddef.h>
#include <stdint.h>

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

#endif
