/* Formats 6 and 7: one tab-separated row for each hit. */
#include "search/report/format.h"

static void put_row(sw_text *text, const sw_report *report, const sw_row *row)
{
    for (size_t i = 0; i < report->columns.size; i++) {
        sw_columns[report->columns.data[i]].put(text, row);
        sw_put_char(text, i + 1 < report->columns.size ? '\t' : '\n');
    }
}

static void put_comments(sw_text *text, const sw_report *report, const sw_result *result)
{
    /* Parsers know the format by this line's first two words. */
    sw_put(text, "# BLASTP 2.12.0+ format, written by sw-search\n# Query: ");
    sw_put_header(text, result->query);
    sw_put(text, "\n# Database: ");
    sw_put_escaped(text, report->database, strlen(report->database));
    for (size_t i = 0; result->hits_in_all > 0 && i < report->columns.size; i++) {
        sw_put(text, i == 0 ? "\n# Fields: " : ", ");
        sw_put(text, sw_columns[report->columns.data[i]].label);
    }
    sw_put(text, "\n# ");
    sw_put_number(text, result->hits_in_all);
    sw_put(text, " hits found\n");
}

static void put_last_comment(sw_text *text, const sw_report *report)
{
    sw_put(text, "# BLAST processed ");
    sw_put_number(text, report->search->queries);
    sw_put(text, " queries\n");
}

const sw_format sw_table_format = {.name = "6", .has_columns = true, .hit = put_row};

const sw_format sw_commented_table_format = {
    .name = "7",
    .has_columns = true,
    .start_query = put_comments,
    .hit = put_row,
    .finish = put_last_comment,
};
