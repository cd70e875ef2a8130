#include "search/report/report.h"

#include <stdlib.h>
#include <strings.h>

#include "search/report/format.h"

static const sw_format *const formats[] = {
    &sw_table_format,
    &sw_commented_table_format,
    &sw_pairwise_format,
    &sw_a3m_format,
};

static const char *const standard_columns[] = {
    "qaccver", "saccver", "pident", "length", "mismatch", "gapopen",
    "qstart",  "qend",    "sstart", "send",   "evalue",   "bitscore",
};

static sw_status refuse_column(const char *name, sw_error *err)
{
    sw_error_set(err, "`outfmt`: unknown column '%s'; the columns are std", name);
    for (size_t i = 0; i < sw_column_count && err->text; i++)
        sw_error_set(err, "%s %s", sw_error_text(err), sw_columns[i].name);
    return SW_EUSAGE;
}

static sw_status add_column(sw_report *report, const char *name, sw_error *err)
{
    for (size_t i = 0; i < sw_column_count; i++) {
        if (strcmp(name, sw_columns[i].name) != 0)
            continue;
        const uint8_t index = (uint8_t)i;
        report->needs_alignment |= sw_columns[i].needs_alignment;
        /* blastp prints a column once, however often it is named. */
        if (report->columns.size > 0 && memchr(report->columns.data, index, report->columns.size))
            return SW_OK;
        return sw_buffer_append(&report->columns, &index, 1, err);
    }
    return refuse_column(name, err);
}

static sw_status add_columns(sw_report *report, const char *name, sw_error *err)
{
    if (strcmp(name, "std") != 0)
        return add_column(report, name, err);
    for (size_t i = 0; i < SW_COUNT(standard_columns); i++)
        SW_TRY(add_column(report, standard_columns[i], err));
    return SW_OK;
}

/* `words` is cut up in place. */
static sw_status parse_spec(sw_report *report, char *words, sw_error *err)
{
    static const char blanks[] = " \t\r\n";
    char *rest;
    const char *word = strtok_r(words, blanks, &rest);
    for (size_t i = 0; word && i < SW_COUNT(formats); i++)
        if (strcasecmp(word, formats[i]->name) == 0)
            report->format = formats[i];
    if (!report->format)
        return sw_fail(err, SW_EUSAGE,
                       "`outfmt`: there is no format '%s'; use 6 (table), 7 (table with "
                       "comments), 0 (pairwise) or a3m, as in `outfmt` '6 qseqid sseqid evalue'",
                       word ? word : "");
    word = strtok_r(NULL, blanks, &rest);
    if (!report->format->has_columns) {
        report->needs_alignment = true;
        return word ? sw_fail(err, SW_EUSAGE, "`outfmt`: format %s takes no columns; use 6 or 7",
                              report->format->name)
                    : SW_OK;
    }
    for (word = word ? word : "std"; word; word = strtok_r(NULL, blanks, &rest))
        SW_TRY(add_columns(report, word, err));
    return SW_OK;
}

sw_status sw_report_new(const char *spec, const char *database, sw_report **out, sw_error *err)
{
    *out = NULL;
    sw_report *report = calloc(1, sizeof *report);
    if (!report)
        return sw_out_of_memory(err);
    report->database = strdup(database);
    char *words = strdup(spec);
    const sw_status status =
        report->database && words ? parse_spec(report, words, err) : sw_out_of_memory(err);
    free(words);
    if (status == SW_OK)
        *out = report;
    else
        sw_report_free(report);
    return status;
}

void sw_report_free(sw_report *report)
{
    if (!report)
        return;
    sw_buffer_free(&report->columns);
    free(report->database);
    free(report);
}

bool sw_report_needs_alignment(const sw_report *report)
{
    return report->needs_alignment;
}

sw_status sw_report_begin(const sw_report *report, const sw_record *query, uint64_t index,
                          uint64_t hits, sw_buffer *out, sw_error *err)
{
    sw_text text = sw_text_begin(out, err);
    if (report->format->begin)
        report->format->begin(&text, report, query, index, hits);
    return sw_text_end(&text);
}

sw_status sw_report_hit(const sw_report *report, const sw_reported_hit *hit, sw_buffer *out,
                        sw_error *err)
{
    sw_text text = sw_text_begin(out, err);
    report->format->hit(&text, report, hit);
    return sw_text_end(&text);
}

sw_status sw_report_finish(const sw_report *report, uint64_t queries, sw_buffer *out, sw_error *err)
{
    sw_text text = sw_text_begin(out, err);
    if (report->format->finish)
        report->format->finish(&text, queries);
    return sw_text_end(&text);
}

sw_status sw_report_score(const sw_record *query, const sw_record *subject, int32_t score,
                          sw_buffer *out, sw_error *err)
{
    sw_text text = sw_text_begin(out, err);
    sw_put_id(&text, query);
    sw_put_char(&text, '\t');
    sw_put_id(&text, subject);
    sw_put_char(&text, '\t');
    sw_put_number(&text, score);
    sw_put_char(&text, '\n');
    return sw_text_end(&text);
}
