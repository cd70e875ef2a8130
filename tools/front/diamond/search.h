/* What DIAMOND's searches share. */
#ifndef SW_TOOLS_FRONT_DIAMOND_SEARCH_H
#define SW_TOOLS_FRONT_DIAMOND_SEARCH_H

#include "tools/front/diamond/diamond.h"

/* What sw_diamond_search_options stores outside sw_front_search. */
typedef struct {
    sw_words queries, format, header;
    bool queries_given, header_given;
    int64_t max_hits, max_hsps, composition, unal, best_subjects;
    double evalue, approximate_identity, overlap;
    const char *sorted[2]; /* the files for the queries without hits, and for those with */
    int as_fastq[2];
} sw_diamond_search_settings;

extern sw_diamond_search_settings sw_diamond_asked;

SW_MUST_USE sw_status sw_diamond_search(const char *program, sw_error *err);

#endif
