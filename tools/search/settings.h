/* sw-search's command line: the option table, and the checks that need no file. */
#ifndef SW_TOOLS_SEARCH_SETTINGS_H
#define SW_TOOLS_SEARCH_SETTINGS_H

#include "search/search.h"
#include "tools/cli/options.h"

typedef struct {
    sw_words databases, parts;
    const char *queries, *output, *stats, *format;
    const char *matrix;
    int64_t match, mismatch, gap_open, gap_extend;
    const char *composition;
    double evalue;
    int64_t min_score, max_hits, database_size;
    bool keep_ties, all_scores;
    bool evalue_given, hit_option_given, force_protein;
    const char *device, *isa, *shard;
    uint64_t gpu_memory;
    int scan;
    bool merge, interactive;
    const char *seg, *max_hsps;
} sw_search_settings;

/* The table stores into sw_settings. */
extern sw_search_settings sw_settings;
sw_option_table sw_search_options(void);

/* Check the settings against each other, and fill in what they alone decide. The request's list of
 * cards points into `gpus`. */
SW_MUST_USE sw_status sw_settings_interpret(const sw_observer *observer, sw_search_request *request,
                                            sw_buffer *gpus, sw_error *err);

#endif
