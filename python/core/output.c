#include "python/core/output.h"

#include <stdlib.h>
#include <string.h>

sw_status swpy_output_open(swpy_output *output, const char *spec, sw_report_style style,
                           sw_search_options *options, sw_error *err)
{
    style.database = output->database = strdup(style.database);
    style.program = output->program = strdup(options->mode ? options->mode : "blastp");
    if (!style.database || !style.program)
        return sw_out_of_memory(err);
    spec = options->all_scores ? "6 qseqid sseqid score" : spec;
    SW_TRY(sw_report_new(spec, &style, &output->report, err));
    sw_search_options needs = *options;
    sw_report_ask(output->report, &needs);
    options->with_alignments |= needs.with_alignments;
    options->with_rows |= needs.with_rows;
    options->with_letters |= needs.with_letters;
    options->with_taxa |= needs.with_taxa;
    options->hits_at_once = needs.hits_at_once ? options->hits_at_once : 0;
    output->has_heading = options->query_shard <= 1;
    output->has_ending = options->query_shard == options->query_shards;
    return SW_OK;
}

sw_status swpy_output_make(swpy_output *output, const sw_search *search, const sw_result *result,
                           sw_error *err)
{
    sw_buffer *text = &output->text;
    text->size = 0;
    if (!output->started)
        SW_TRY(sw_report_start(output->report, sw_search_describe(search), text, err));
    output->started = true;
    text->size = output->has_heading ? text->size : 0;
    if (result)
        return sw_report_result(output->report, result, text, err);
    return output->has_ending ? sw_report_finish(output->report, text, err) : SW_OK;
}

void swpy_output_free(swpy_output *output)
{
    sw_report_free(output->report);
    free(output->database);
    free(output->program);
    sw_buffer_free(&output->text);
}
