/* Writes a section of sealed pages, and takes the checksum of the whole on the way. */
#ifndef SW_FORMAT_SWDB_PAGER_H
#define SW_FORMAT_SWDB_PAGER_H

#include <xxhash.h>

#include "format/base/file.h"
#include "format/swdb/layout.h"

/* Start with the first two fields set, and release with swdb_pager_free(). */
typedef struct {
    sw_appender *out;
    const swdb_header *header;
    XXH3_state_t *whole;
    swdb_pair_page page;
    size_t count; /* of pairs in it */
} swdb_pager;

/* Add a page that is already sealed. */
SW_MUST_USE sw_status swdb_pager_add_page(swdb_pager *pager, const void *page, size_t size,
                                          sw_error *err);

SW_MUST_USE sw_status swdb_pager_add_pair(swdb_pager *pager, swdb_pair pair, sw_error *err);

/* Write the last page of pairs, and give the section's checksum. */
SW_MUST_USE sw_status swdb_pager_finish(swdb_pager *pager, uint64_t *checksum, sw_error *err);

void swdb_pager_free(swdb_pager *pager);

#endif
