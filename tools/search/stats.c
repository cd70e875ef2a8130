#include "tools/search/stats.h"

#include <string.h>

#include "format/base/text.h"

typedef struct {
    const char *key;
    double value;
} entry;

static sw_status put_name(sw_buffer *out, const char *key, const char *name, sw_error *err)
{
    SW_TRY(sw_buffer_printf(out, err, "  \"%s\": ", key));
    SW_TRY(name ? sw_append_json_string(out, name, strlen(name), err)
                : sw_buffer_printf(out, err, "null"));
    return sw_buffer_printf(out, err, ",\n");
}

static sw_status put_counts(sw_buffer *out, const sw_run_stats *stats, sw_error *err)
{
    const sw_search_summary *search = stats->search;
    const entry counts[] = {
        {"threads", search->threads},
        {"queries", (double)search->queries},
        {"query_residues", (double)search->query_residues},
        {"subjects", (double)search->subjects},
        {"subject_residues", (double)search->subject_residues},
        {"hits", (double)search->hits},
        {"cells", search->cells},
        {"cells_bound", search->cells_bound},
        {"cells_exact", search->cells_exact},
        {"cells_rescored", search->cells_rescored},
        {"cells_skipped", search->cells_skipped},
        {"peak_device_memory", (double)search->peak_device_memory},
        {"uploaded_bytes", (double)search->uploaded_bytes},
    };
    for (size_t i = 0; i < SW_COUNT(counts); i++)
        SW_TRY(sw_buffer_printf(out, err, "  \"%s\": %.0f,\n", counts[i].key, counts[i].value));
    return SW_OK;
}

static sw_status put_seconds(sw_buffer *out, const sw_run_stats *stats, sw_error *err)
{
    const sw_search_summary *search = stats->search;
    const entry phases[] = {
        {"database", stats->database_seconds}, {"device", search->device_seconds},
        {"read", search->read_seconds},        {"scan", search->scan_seconds},
        {"stall", search->stall_seconds},      {"finish", search->finish_seconds},
        {"report", search->align_seconds},     {"total", stats->total_seconds},
    };
    SW_TRY(sw_buffer_printf(out, err, "  \"seconds\": {"));
    for (size_t i = 0; i < SW_COUNT(phases); i++)
        SW_TRY(sw_buffer_printf(out, err, "%s\n    \"%s\": %.6f", i > 0 ? "," : "", phases[i].key,
                                phases[i].value));
    return sw_buffer_printf(out, err, "\n  }\n");
}

static sw_status put_object(sw_buffer *out, const sw_run_stats *stats, sw_error *err)
{
    SW_TRY(sw_buffer_printf(out, err, "{\n"));
    SW_TRY(put_name(out, "device", stats->search->device, err));
    SW_TRY(put_name(out, "kernel", stats->search->kernel, err));
    SW_TRY(put_counts(out, stats, err));
    SW_TRY(put_seconds(out, stats, err));
    return sw_buffer_printf(out, err, "}\n");
}

sw_status sw_stats_write(const sw_run_stats *stats, sw_output *output, sw_error *err)
{
    sw_buffer text = {0};
    sw_status status = put_object(&text, stats, err);
    if (status == SW_OK)
        status = sw_output_write(output, text.data, text.size, err);
    sw_buffer_free(&text);
    return status;
}
