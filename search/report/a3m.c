/* A3M: the query, then each hit with one capital or '-' for each query residue. Subject residues
 * that face a gap are lower case. A blank line parts one query's alignment from the next. */
#include "search/report/rows.h"

static void put_name(sw_text *text, const sw_entry *entry)
{
    sw_put_char(text, '>');
    sw_put_header(text, entry);
    sw_put_char(text, '\n');
}

static void put_gaps(sw_text *text, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        sw_put_char(text, '-');
}

static void put_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    (void)report;
    if (result->number > 0)
        sw_put_char(text, '\n');
    put_name(text, result->query);
    for (uint32_t i = 0; i < result->query->length; i++)
        sw_put_char(text, sw_row_letter(result->query->letters[i], false));
    sw_put_char(text, '\n');
}

static void put_row(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    put_name(text, row->hit->subject);
    put_gaps(text, alignment->query_start - 1);
    for (uint32_t i = 0; i < alignment->length; i++)
        sw_put_char(text, sw_row_letter(alignment->subject_row[i], alignment->query_row[i] == '-'));
    put_gaps(text, row->query->length - alignment->query_end);
    sw_put_char(text, '\n');
}

static void put_rows(sw_text *text, const sw_result *result, const sw_row *rows, size_t count)
{
    (void)result;
    for (size_t i = 0; i < count; i++)
        put_row(text, &rows[i]);
}

const sw_format sw_a3m_format = {.name = "a3m",
                                 .extension = "a3m",
                                 .needs = SW_NEEDS_ROWS,
                                 .by_query_residue = true,
                                 .start_query = put_query,
                                 .rows = put_rows};
