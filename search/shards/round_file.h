/* Round files: what one round of an iterated search hands to the next, for each query in order.
 * Like part files they are for one run, and are in the machine's own byte order. */
#ifndef SW_SEARCH_SHARDS_ROUND_FILE_H
#define SW_SEARCH_SHARDS_ROUND_FILE_H

#include "format/base/file.h"
#include "search/iterate/iteration.h"
#include "search/subjects/subject_set.h"

/* Writing appends to a buffer, which the caller may drain between calls. */
SW_MUST_USE sw_status sw_round_file_begin(const sw_settings *settings, const sw_subject_set *view,
                                          sw_buffer *out, sw_error *err);
SW_MUST_USE sw_status sw_round_file_add(const sw_query *query, sw_buffer *out, sw_error *err);

/* Start from {0}. */
typedef struct {
    char *path;
    sw_file file;
    uint64_t offset, size;
} sw_round_reader;

/* Refuse a file that is not for this round of this search. Close it after a failure too. */
SW_MUST_USE sw_status sw_round_reader_open(sw_round_reader *reader, const sw_settings *settings,
                                           const sw_subject_set *view, sw_error *err);

/* Give the next query's course its round, its included subjects and its profile's columns. */
SW_MUST_USE sw_status sw_round_reader_next(sw_round_reader *reader, sw_query *query, sw_error *err);

void sw_round_reader_close(sw_round_reader *reader);

#endif
