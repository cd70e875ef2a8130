/* A3M: the query, then each hit with one capital or '-' for each query residue. Subject residues
 * that face a gap are lower case. A blank line parts one query's alignment from the next. */
#include "search/report/format.h"

/* '*' has no lower case, and A3M readers do not know it. */
static char without_stop(char letter)
{
    return (char)(letter == '*' ? 'X' : letter);
}

static void put_name(sw_text *text, const sw_record *record)
{
    sw_put_char(text, '>');
    sw_put_header(text, record);
    sw_put_char(text, '\n');
}

static void put_gaps(sw_text *text, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        sw_put_char(text, SW_GAP);
}

static void put_query(sw_text *text, const sw_report *report, const sw_record *query,
                      uint64_t index, uint64_t hits)
{
    (void)report;
    (void)hits;
    if (index > 0)
        sw_put_char(text, '\n');
    put_name(text, query);
    for (uint32_t i = 0; i < query->length; i++)
        sw_put_char(text, without_stop(sw_residue_letter(query->residues[i])));
    sw_put_char(text, '\n');
}

static void put_hit(sw_text *text, const sw_report *report, const sw_reported_hit *hit)
{
    (void)report;
    put_name(text, hit->subject);
    put_gaps(text, hit->alignment->query_start);
    for (sw_walk walk = sw_walk_begin(hit); sw_walk_step(&walk);) {
        const char letter = without_stop(walk.subject);
        sw_put_char(text, (char)(walk.query == SW_GAP ? letter - 'A' + 'a' : letter));
    }
    put_gaps(text, hit->query->length - hit->alignment->query_end);
    sw_put_char(text, '\n');
}

const sw_format sw_a3m_format = {.name = "a3m", .begin = put_query, .hit = put_hit};
