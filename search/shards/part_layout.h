/* The bytes of a part file, little-endian and without padding:
 *
 *     header, checksum
 *     for each query: entry, `hits` times sw_scored, checksum
 *     an entry whose `hits` is SW_PART_END, checksum
 *
 * A checksum is the 64-bit XXH3 of the bytes since the one before, seeded with that one (the first
 * with 0). So no piece can be dropped, moved or taken from another file. */
#ifndef SW_SEARCH_SHARDS_PART_LAYOUT_H
#define SW_SEARCH_SHARDS_PART_LAYOUT_H

#include "search/shards/parts.h"

#define SW_PART_MAGIC "\x89SWPART\n"
#define SW_PART_END UINT64_MAX
enum { SW_PART_VERSION = 1 };

typedef struct {
    char magic[8];
    uint64_t version;
    uint32_t shard, shards;
    sw_part_origin origin;
} sw_part_header;

typedef struct {
    uint64_t queries; /* the fingerprint of this query and all before it */
    uint64_t hits;
} sw_part_entry;

_Static_assert(sizeof(sw_part_header) == 56 && sizeof(sw_scored) == 16,
               "changing these structures needs a new SW_PART_VERSION");

#endif
