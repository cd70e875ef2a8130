/* What DIAMOND's searches share. */
#ifndef SW_TOOLS_FRONT_DIAMOND_SEARCH_H
#define SW_TOOLS_FRONT_DIAMOND_SEARCH_H

#include "tools/front/diamond.h"

/* What sw_diamond_search_options stores outside sw_front_search. */
typedef struct {
    sw_words format, header;
    bool header_given;
    int64_t max_hits, max_hsps, composition, unal;
    double evalue, approximate_identity;
    const char *aligned, *unaligned;
} sw_diamond_search_settings;

extern sw_diamond_search_settings sw_diamond_asked;

SW_MUST_USE sw_status sw_diamond_search(const char *program, sw_error *err);

#endif
