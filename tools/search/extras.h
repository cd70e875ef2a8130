/* Reports beside the main output: further files with every query, and a file for each query. */
#ifndef SW_TOOLS_SEARCH_EXTRAS_H
#define SW_TOOLS_SEARCH_EXTRAS_H

#include "tools/cli/files.h"
#include "tools/search/command.h"

/* Start from {command}, and close after a failure too. */
typedef struct {
    sw_command *command;
    struct {
        sw_report *report;
        sw_output *output;
    } files[SW_MOST_EXTRAS];
    const sw_report *each; /* for a query's own file */
    void *names;           /* a tree of those given so far */
    sw_buffer text, path;
} sw_extras;

/* Parse the formats, and ask the search for what they need. `main` is the main output's report. */
SW_MUST_USE sw_status sw_extras_choose(sw_extras *extras, const sw_report *main,
                                       const sw_report_style *style, sw_error *err);

SW_MUST_USE sw_status sw_extras_open(sw_extras *extras, sw_error *err);

SW_MUST_USE sw_status sw_extras_start(sw_extras *extras, const sw_search_summary *search,
                                      sw_error *err);
SW_MUST_USE sw_status sw_extras_add(sw_extras *extras, const sw_result *result, sw_error *err);
SW_MUST_USE sw_status sw_extras_finish(sw_extras *extras, sw_error *err);

void sw_extras_close(sw_extras *extras);

/* Add a result to `text`, which waits to be written to `output`. A very long one goes there at
 * once. */
SW_MUST_USE sw_status sw_report_toward(const sw_report *report, const sw_result *result,
                                       sw_buffer *text, sw_output *output, sw_error *err);

#endif
