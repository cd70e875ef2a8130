/* One search as a command line asks for it, whichever program's spellings that has. */
#ifndef SW_TOOLS_SEARCH_COMMAND_H
#define SW_TOOLS_SEARCH_COMMAND_H

#include "search/report/report.h"
#include "tools/cli/program.h"

enum { SW_MOST_EXTRAS = 3 };

typedef struct {
    sw_words databases;
    const char *queries, *output; /* "-" is standard input or output */
    const char *stats;            /* may be NULL */
    const char *output_dir;       /* if not NULL, each query gets a file there instead */
    const char *format;
    struct {
        const char *path, *format; /* a further report, unless the path is NULL */
    } extras[SW_MOST_EXTRAS];
    sw_report_style style; /* with no `database`, the paths stand for it */
    int compression;       /* an sw_compression */
    bool cpu_memory_given;
    sw_searcher_options searcher;
    sw_search_options search;
    sw_status (*also)(const sw_result *result, sw_error *err); /* if not NULL, sees each result */
} sw_command;

/* With sw-search's defaults. */
void sw_command_init(sw_command *command);

/* Its files are declared and opened as in tools/cli/files.h, so they take their names when the
 * program ends. */
SW_MUST_USE sw_status sw_command_run(sw_command *command, const sw_common *common, sw_error *err);

#endif
