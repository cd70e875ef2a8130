/* Formats 6, 7 and 10: one row for each alignment. */
#include "search/report/format.h"

/* A spreadsheet would run it. Frames and strands start with a sign too. */
static bool is_formula(const char *bytes, size_t size)
{
    size_t plain = 0;
    while (plain < size && strchr("+-/0123456789", bytes[plain]))
        plain++;
    return plain < size && strchr("=+-@", bytes[0]);
}

static void put_quoted(sw_text *text, const char *bytes, size_t size)
{
    sw_put(text, is_formula(bytes, size) ? "\"'" : "\"");
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '"')
            sw_put_char(text, '"');
        sw_put_char(text, bytes[i]);
    }
    sw_put_char(text, '"');
}

/* As RFC 4180 has it. No field holds a tab or a line end. */
static void quote_field(sw_text *text, size_t start, char delimiter)
{
    const size_t size = text->out->size - start;
    if (size == 0)
        return;
    const char *field = (const char *)text->out->data + start;
    if (memchr(field, delimiter, size) || memchr(field, '"', size) || is_formula(field, size))
        sw_put_again(text, start, put_quoted);
}

static void put_row(sw_text *text, const sw_report *report, const sw_row *row)
{
    sw_row field = *row;
    for (size_t i = 0; i < report->columns.count; i++) {
        const sw_column *column = &report->columns.items[i];
        const size_t start = text->out->size;
        field.column = column;
        if (!row->hit && column->without_hit)
            sw_put(text, column->without_hit);
        else
            column->put(text, &field);
        if (report->delimiter != '\t')
            quote_field(text, start, report->delimiter);
        sw_put_char(text, (char)(i + 1 < report->columns.count ? report->delimiter : '\n'));
    }
}

static void put_unaligned(sw_text *text, const sw_report *report, const sw_result *result)
{
    if (report->options.unaligned && result->hits_in_all == 0)
        put_row(text, report,
                &(sw_row){.query = result->query, .options = &report->options, .result = result});
}

static void put_fields(sw_text *text, const sw_report *report)
{
    for (size_t i = 0; i < report->columns.count; i++) {
        const sw_column *column = &report->columns.items[i];
        sw_put(text, i == 0 ? "# Fields: " : ", ");
        sw_put(text, report->options.dialect == SW_DIAMOND_DIALECT ? column->diamond_label
                                                                   : column->label);
    }
    sw_put_char(text, '\n');
}

static void put_header(sw_text *text, const sw_report *report)
{
    const sw_report_options *options = &report->options;
    for (size_t i = 0; options->header == SW_NAMES_HEADER && i < report->columns.count; i++) {
        sw_put(text, report->columns.items[i].name);
        sw_put_char(text, (char)(i + 1 < report->columns.count ? report->delimiter : '\n'));
    }
    if (options->header == SW_COMMENT_HEADER) {
        sw_put(text, "# DIAMOND v" SW_DIAMOND_VERSION ". Written by swsearch\n# Invocation: ");
        sw_put_escaped(text, options->invocation, strlen(options->invocation));
        sw_put_char(text, '\n');
        put_fields(text, report);
    }
}

static void put_comments(sw_text *text, const sw_report *report, const sw_result *result)
{
    const sw_report_options *options = &report->options;
    size_t rows = result->hits_in_all;
    for (size_t i = 0; i < result->hit_count; i++)
        rows += result->hits[i]->alignment_count - 1;
    /* Parsers know the format by this line's first two words. */
    sw_put(text, "# ");
    sw_put_program(text, report);
    sw_put(text, options->dialect == SW_OWN_DIALECT ? " format, written by sw-search" : "");
    if (options->rounds)
        sw_put_format(text, "\n# Iteration: %u", result->round);
    sw_put(text, "\n# Query: ");
    sw_put_description(text, result->query, options->parsed_queries, SW_SEQID_VERSIONED);
    sw_put(text, "\n# Database: ");
    sw_put_escaped(text, options->database, strlen(options->database));
    sw_put_char(text, '\n');
    if (rows > 0)
        put_fields(text, report);
    sw_put(text, "# ");
    sw_put_number(text, rows);
    sw_put(text, " hits found\n");
}

static void put_last_comment(sw_text *text, const sw_report *report)
{
    sw_put(text, "# BLAST processed ");
    sw_put_number(text, report->search->earlier_queries + report->search->queries);
    sw_put(text, " queries\n");
}

const sw_format sw_table_format = {
    .name = "6",
    .delimiter = '\t',
    .start = put_header,
    .start_query = put_unaligned,
    .hit = put_row,
};

const sw_format sw_commented_table_format = {
    .name = "7",
    .delimiter = '\t',
    .whole_lists = true,
    .start_query = put_comments,
    .hit = put_row,
    .finish = put_last_comment,
};

const sw_format sw_csv_format = {
    .name = "10", .delimiter = ',', .start = put_header, .hit = put_row};
