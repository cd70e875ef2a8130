/* Reading one part file, piece by piece. The file is open only while a read lasts, so a merge may
 * have any number of parts. Only the copy of a pipe or of a compressed file stays open. */
#ifndef SW_SEARCH_SHARDS_PART_READER_H
#define SW_SEARCH_SHARDS_PART_READER_H

#include "format/input/binary.h"
#include "search/shards/part_layout.h"

/* Set the first two fields and leave the rest 0. */
typedef struct {
    const char *path;
    size_t read_ahead;
    sw_part_header header;
    sw_buffer window; /* the bytes of the file from `window_offset` on */
    uint64_t window_offset, offset, checksum;
    sw_binary source;
} sw_part_reader;

/* Read and check the header. Call it again to start over. */
SW_MUST_USE sw_status sw_part_reader_start(sw_part_reader *reader, sw_error *err);

/* Read and check the next entry, and append its hits to `hits`. */
SW_MUST_USE sw_status sw_part_reader_next(sw_part_reader *reader, sw_part_entry *entry,
                                          sw_buffer *hits, sw_error *err);

void sw_part_reader_free(sw_part_reader *reader);

#endif
