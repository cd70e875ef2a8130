/* A search's results as the text that sw-search prints. */
#ifndef SW_PYTHON_CORE_OUTPUT_H
#define SW_PYTHON_CORE_OUTPUT_H

#include "search/report/report.h"

/* Start from {0}, which makes no text. None of the functions needs the GIL. */
typedef struct {
    sw_report *report;
    char *database, *program;
    bool started, has_heading, has_ending;
    sw_buffer text; /* of the last result */
} swpy_output;

/* Choose the format, and add what it needs to the options. */
SW_MUST_USE sw_status swpy_output_open(swpy_output *output, const char *spec, sw_report_style style,
                                       sw_search_options *options, sw_error *err);

/* `result` is NULL after the last. */
SW_MUST_USE sw_status swpy_output_make(swpy_output *output, const sw_search *search,
                                       const sw_result *result, sw_error *err);

void swpy_output_free(swpy_output *output);

#endif
