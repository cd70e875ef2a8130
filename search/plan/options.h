/* What the library's option structs have in common. */
#ifndef SW_SEARCH_PLAN_OPTIONS_H
#define SW_SEARCH_PLAN_OPTIONS_H

#include "format/base/status.h"
#include "format/seq/alphabet.h"
#include "search/swsearch.h"

/* Copy a caller's options, which may be NULL or from an earlier version, over the defaults in
 * `own`. Both start with their size. */
SW_MUST_USE sw_status sw_options_adopt(void *own, const void *given, sw_error *err);

/* The index of `text` among `words`, which are parted by '|'. NULL is the first. */
SW_MUST_USE sw_status sw_options_choose(const char *option, const char *text, const char *words,
                                        int *index, sw_error *err);

/* SW_NOT_GIVEN passes. */
SW_MUST_USE sw_status sw_options_range(const char *option, double value, double least, double most,
                                       sw_error *err);

SW_MUST_USE sw_status sw_options_alphabet(const char *text, sw_alphabet *alphabet, sw_error *err);

SW_MUST_USE sw_status sw_options_threads(int64_t given, unsigned *threads, sw_error *err);

#endif
