/* What follows from the table of options: checks, and the fingerprint of a shard. */
#pragma once

#include "format/base/status.h"
#include "format/seq/alphabet.h"
#include "search/swsearch.h"

/* Refuse a number outside its row's range, and a percentage that looks like a fraction. A range
 * that depends on another option is left to the caller. */
SW_MUST_USE sw_status sw_search_options_check(const sw_search_options *options, sw_error *err);
SW_MUST_USE sw_status sw_database_options_check(const sw_database_options *options, sw_error *err);

/* Of the numbers and flags that decide a shard's hits, as they stand: resolve defaults first. */
uint64_t sw_search_options_fingerprint(const sw_search_options *options);

/* Whether a filter looks at the alignments, so that scores alone cannot choose the hits. */
bool sw_search_options_filter(const sw_search_options *options);

/* The index of `text` among `words`, which are parted by '|'. NULL is the first. */
SW_MUST_USE sw_status sw_options_choose(const char *option, const char *text, const char *words,
                                        int *index, sw_error *err);

/* SW_NOT_GIVEN passes. */
SW_MUST_USE sw_status sw_options_range(const char *option, double value, double least, double most,
                                       sw_error *err);

SW_MUST_USE sw_status sw_options_alphabet(const char *text, sw_alphabet *alphabet, sw_error *err);

SW_MUST_USE sw_status sw_options_threads(int64_t given, unsigned *threads, sw_error *err);
