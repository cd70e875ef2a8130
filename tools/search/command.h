/* One search as a command line asks for it, whichever program's spellings that has. */
#pragma once

#include "search/swsearch.h"
#include "tools/cli/cli.h"

enum { SW_MAX_EXTRA_REPORTS = 3 };

typedef struct {
    sw_words databases;
    const char *queries, *output; /* "-" is standard input or output */
    const char *stats;            /* may be NULL */
    const char *output_dir;       /* if not NULL, each query gets a file there instead */
    const char *format;
    struct {
        const char *path, *format; /* no report if the path is NULL */
    } extra_reports[SW_MAX_EXTRA_REPORTS];
    sw_report_options style; /* of all reports; with no `database`, the paths stand for it */
    int compression;         /* an sw_compression */
    bool cpu_memory_given;
    sw_searcher_options searcher;
    sw_search_options search;
    sw_status (*on_result)(const sw_result *result, sw_error *err); /* may be NULL */
} sw_command;

/* With sw-search's defaults. */
void sw_command_init(sw_command *command);

/* ".gz", ".zst" or "". */
const char *sw_command_compression_suffix(const sw_command *command);

/* Its files are declared and opened as in tools/cli/cli.h, so they take their names when the
 * program ends. */
SW_MUST_USE sw_status sw_command_run(sw_command *command, const sw_common *common, sw_error *err);
