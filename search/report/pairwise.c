/* Format 0: alignments for people to read, laid out as blastp does. */
#include <inttypes.h>
#include <stdio.h>

#include "search/report/format.h"

enum { LINE_COLUMNS = 60 };

static void put_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    const sw_entry *query = result->query;
    if (result->number == 0) {
        sw_put(text, "Database: ");
        sw_put_escaped(text, report->database, strlen(report->database));
        sw_put(text, "\n\n\n");
    }
    sw_put(text, "Query= ");
    sw_put_header(text, query);
    sw_put_format(text, "\n\nLength=%" PRIu32 "\n\n", query->length);
    if (result->hits_in_all == 0)
        sw_put(text, "***** No hits found *****\n\n\n");
}

static void put_share(sw_text *text, const char *label, size_t part, size_t whole)
{
    const size_t rounded = (200 * part + whole) / (2 * whole);
    sw_put_format(text, "%s = %zu/%zu (%zu%%)", label, part, whole,
                  part < whole ? SW_MIN(rounded, 99) : rounded);
}

static void put_summary(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    if (alignment == row->hit->alignments[0]) {
        sw_put_char(text, '>');
        sw_put_header(text, row->hit->subject);
        sw_put_format(text, "\nLength=%" PRIu32 "\n\n", row->hit->subject->length);
    }
    sw_put(text, " Score = ");
    sw_put_bits(text, alignment);
    sw_put_format(text, " bits (%" PRId32 "),  Expect = ", alignment->score);
    sw_put_evalue(text, alignment);
    put_share(text, "\n Identities", alignment->identities, alignment->length);
    put_share(text, ", Positives", alignment->positives, alignment->length);
    put_share(text, ", Gaps", alignment->gaps, alignment->length);
    sw_put(text, "\n\n");
}

/* The line follows `*done` residues. One that is all gap shows the last position before it at both
 * ends. */
static void put_line(sw_text *text, const char *label, int width, const char *letters, int count,
                     uint32_t *done)
{
    const uint32_t before = *done;
    for (int i = 0; i < count; i++)
        *done += letters[i] != '-';
    sw_put_format(text, "%s  %-*" PRIu32 "  %.*s  %" PRIu32 "\n", label, width,
                  SW_MIN(before + 1, *done), count, letters, *done);
}

static void put_alignment(sw_text *text, const sw_report *report, const sw_row *row)
{
    (void)report;
    const sw_alignment *alignment = row->alignment;
    const int width =
        snprintf(NULL, 0, "%" PRIu32, SW_MAX(alignment->query_end, alignment->subject_end));
    uint32_t query_done = alignment->query_start - 1, subject_done = alignment->subject_start - 1;
    put_summary(text, row);
    for (uint32_t at = 0; at < alignment->length; at += LINE_COLUMNS) {
        const int count = (int)SW_MIN(alignment->length - at, LINE_COLUMNS);
        put_line(text, "Query", width, alignment->query_row + at, count, &query_done);
        sw_put_format(text, "       %*s  %.*s\n", width, "", count, alignment->middle_row + at);
        put_line(text, "Sbjct", width, alignment->subject_row + at, count, &subject_done);
        sw_put_char(text, '\n');
    }
    sw_put_char(text, '\n');
}

const sw_format sw_pairwise_format = {
    .name = "0", .needs = SW_NEEDS_ROWS, .start_query = put_query, .hit = put_alignment};
