/* Round files: what one round of an iterated search hands to the next, for each query in order. */
#pragma once

#include "search/iterate/iteration.h"
#include "search/shards/container.h"

/* Each takes the origin of the search, whichever round it is in. End the file with
 * sw_container_finish(). */
SW_MUST_USE sw_status sw_round_file_begin(sw_container_writer *writer, const sw_round_rules *rules,
                                          const sw_origin *origin, sw_error *err);
SW_MUST_USE sw_status sw_round_file_add(sw_container_writer *writer, const sw_iteration *iteration,
                                        sw_error *err);

/* Start from {0}. */
typedef struct {
    sw_container_reader file;
    uint64_t queries; /* the fingerprint of those read */
} sw_round_reader;

/* Refuse a file that is not for this round of this search. Close it after a failure too. */
SW_MUST_USE sw_status sw_round_reader_open(sw_round_reader *reader, const char *path,
                                           const sw_round_rules *rules, const sw_origin *origin,
                                           sw_error *err);

/* Give the next query its round, its included subjects and its profile's columns. */
SW_MUST_USE sw_status sw_round_reader_next(sw_round_reader *reader, sw_iteration *iteration,
                                           sw_error *err);

/* After the last query, check the rest of the file up to its end. */
SW_MUST_USE sw_status sw_round_reader_finish(sw_round_reader *reader, sw_error *err);

void sw_round_reader_close(sw_round_reader *reader);
