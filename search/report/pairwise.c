/* Format 0: alignments for people to read, laid out as blastp does. */
#include <inttypes.h>
#include <stdio.h>

#include "search/report/format.h"

enum { LINE_COLUMNS = 60 };

static void put_query(sw_text *text, const sw_report *report, const sw_record *query,
                      uint64_t index, uint64_t hits)
{
    if (index == 0) {
        sw_put(text, "Database: ");
        sw_put_escaped(text, report->database, strlen(report->database));
        sw_put(text, "\n\n\n");
    }
    sw_put(text, "Query= ");
    sw_put_header(text, query);
    sw_put_format(text, "\n\nLength=%" PRIu32 "\n\n", query->length);
    if (hits == 0)
        sw_put(text, "***** No hits found *****\n\n\n");
}

static void put_share(sw_text *text, const char *label, size_t part, size_t whole)
{
    const size_t rounded = (200 * part + whole) / (2 * whole);
    sw_put_format(text, "%s = %zu/%zu (%zu%%)", label, part, whole,
                  part < whole ? SW_MIN(rounded, 99) : rounded);
}

static void put_summary(sw_text *text, const sw_reported_hit *hit)
{
    const sw_tally tally = sw_tally_columns(hit);
    sw_put_char(text, '>');
    sw_put_header(text, hit->subject);
    sw_put_format(text, "\nLength=%" PRIu32 "\n\n Score = ", hit->subject->length);
    sw_put_bits(text, hit);
    sw_put_format(text, " bits (%" PRId32 "),  Expect = ", hit->score);
    sw_put_evalue(text, hit);
    put_share(text, "\n Identities", tally.identical, tally.length);
    put_share(text, ", Positives", tally.positive, tally.length);
    put_share(text, ", Gaps", tally.gaps, tally.length);
    sw_put(text, "\n\n");
}

/* The line holds residues `from` to `to`, from 0 and the end excluded. One that is all gap shows
 * the last position before it at both ends. */
static void put_line(sw_text *text, const char *label, int width, uint32_t from, uint32_t to,
                     const char *letters)
{
    sw_put_format(text, "%s  %-*" PRIu32 "  %s  %" PRIu32 "\n", label, width, SW_MIN(from + 1, to),
                  letters, to);
}

static void put_block(sw_text *text, sw_walk *walk, int width)
{
    char query[LINE_COLUMNS + 1] = "", middle[LINE_COLUMNS + 1] = "",
                              subject[LINE_COLUMNS + 1] = "";
    const sw_walk before = *walk;
    for (size_t i = 0; i < LINE_COLUMNS && sw_walk_step(walk); i++) {
        query[i] = walk->query;
        subject[i] = walk->subject;
        middle[i] = (char)(walk->query == walk->subject ? walk->query : walk->positive ? '+' : ' ');
    }
    put_line(text, "Query", width, before.query_at, walk->query_at, query);
    sw_put_format(text, "       %*s  %s\n", width, "", middle);
    put_line(text, "Sbjct", width, before.subject_at, walk->subject_at, subject);
    sw_put_char(text, '\n');
}

static void put_alignment(sw_text *text, const sw_report *report, const sw_reported_hit *hit)
{
    (void)report;
    const sw_path *alignment = hit->alignment;
    const int width =
        snprintf(NULL, 0, "%" PRIu32, SW_MAX(alignment->query_end, alignment->subject_end));
    put_summary(text, hit);
    for (sw_walk walk = sw_walk_begin(hit); walk.column < alignment->length;)
        put_block(text, &walk, width);
    sw_put_char(text, '\n');
}

const sw_format sw_pairwise_format = {.name = "0", .begin = put_query, .hit = put_alignment};
