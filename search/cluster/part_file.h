/* What a shard of a clustering hands to the merge: links. It lasts for one run, and is
 * little-endian:
 *
 *     header, then blocks of a count and that many sw_link, of which the last has none
 *
 * A checksum follows the header and each block. It is their XXH3, seeded with the one before. */
#pragma once

#include "search/cluster/links.h"

/* With the tester's `kept` links, or if there are none with enough to give its forest. */
SW_MUST_USE sw_status sw_part_file_write(const sw_link_tester *tester, const uint32_t *forest,
                                         const sw_sink *sink, sw_error *err);

/* Join the links of all the parts that the rules name, and keep them if the tester does. */
SW_MUST_USE sw_status sw_part_files_read(const sw_link_tester *tester, uint32_t *forest,
                                         sw_error *err);
