/* One page that needs no other file. After the fixed part, which the build joins from page/, each
 * query is a <section> with its picture and its rows. A browser reads both as plain text, and the
 * scripts lay out only the query that is being looked at, so a large page opens at once. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "format/base/text.h"
#include "search/report/picture.h"

static const char fixed_part[] =
#include "search/report/page.inc"
    ;

/* The limits of a page. The manual and the notes below state them. */
enum { MOST_QUERIES = 10000, MOST_MB_WITH_LETTERS = 100, MOST_MB = 150, MB = 1000000 };
enum { LONGEST_ALIGNMENT = 100000, LONGEST_TEXT = 500, MOST_TAXA = 5 };

typedef struct {
    uint64_t size; /* of the sections so far */
    bool without_letters, full;
} page_state;

/* ---- Text ---- */

static void put_attribute(sw_text *text, const char *name, const char *value, size_t size)
{
    sw_put_format(text, " data-%s=\"", name);
    const size_t start = text->out->size;
    sw_put_at_most(text, value, size, LONGEST_TEXT);
    sw_put_again(text, start, sw_put_entities);
    sw_put_char(text, '"');
}

/* A JSON string that cannot end its <script>. Control characters are gone by now. */
static void put_quoted(sw_text *text, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t length = sw_next_character(bytes + at, size - at, &code);
        if (code == '<' || code == '"' || code == '\\' || (length == 1 && code >= 0x80))
            sw_put_format(text, "\\u%04" PRIx32, code);
        else
            sw_put_bytes(text, bytes + at, length);
        at += length;
    }
}

static void put_string(sw_text *text, const char *bytes, size_t size)
{
    const size_t start = text->out->size;
    sw_put_at_most(text, bytes, size, LONGEST_TEXT);
    sw_put_again(text, start, put_quoted);
}

/* What follows the id in the first defline. */
static sw_defline title_of(const sw_entry *entry)
{
    sw_defline first = {0};
    return sw_entry_defline(entry, &first) && first.title_length > 0 ? first
                                                                     : (sw_defline){.title = ""};
}

/* ---- Rows: arrays of the FIELDS of page/table.js ---- */

static void put_taxa(sw_text *text, const sw_hit *hit)
{
    for (size_t i = 0; i < SW_MIN(hit->taxon_count, MOST_TAXA); i++) {
        const char *name = hit->taxa[i]->scientific_name;
        sw_put(text, i > 0 ? "; " : "");
        put_string(text, name, strlen(name));
        sw_put_format(text, *name ? " (%" PRIu32 ")" : "%" PRIu32, hit->taxa[i]->id);
    }
    if (hit->taxon_count > MOST_TAXA)
        sw_put_format(text, "; and %zu more", hit->taxon_count - MOST_TAXA);
}

/* The subject's letters are in lower case where the pair is not positive. The section has those of
 * a protein query. */
static void put_letters(sw_text *text, const sw_alignment *alignment)
{
    sw_put_format(text, ",\"%s\",\"", alignment->cigar);
    for (uint32_t i = 0; i < alignment->length; i++) {
        const unsigned char letter = (unsigned char)alignment->subject_row[i];
        if (letter != '-')
            sw_put_char(text, (char)(alignment->middle_row[i] == ' ' ? tolower(letter) : letter));
    }
    if (alignment->query_frame != 0) {
        sw_put(text, "\",\"");
        sw_put_ungapped(text, alignment->query_row);
    }
    sw_put_char(text, '"');
}

static void put_row(sw_text *text, const sw_row *row, bool with_letters)
{
    const sw_alignment *alignment = row->alignment;
    const sw_entry *subject = row->hit->subject;
    const sw_defline title = title_of(subject);
    sw_put_format(text, "[%zu,\"", row->rank + 1);
    put_string(text, subject->id, subject->id_length);
    sw_put(text, "\",\"");
    put_string(text, title.title, title.title_length);
    sw_put(text, "\",\"");
    put_taxa(text, row->hit);
    sw_put_format(text, "\",\"%s\",\"", sw_score_colour(alignment));
    sw_put_bits(text, alignment, SW_OWN_DIALECT);
    sw_put(text, "\",\"");
    sw_put_evalue(text, alignment, SW_OWN_DIALECT);
    sw_put_format(text, "\",%" PRId32 ",%" PRId32 ",%" PRId32, alignment->score,
                  alignment->query_frame, alignment->subject_frame);
    const uint32_t counts[] = {
        subject->length,          alignment->query_start, alignment->query_end,
        alignment->subject_start, alignment->subject_end, alignment->length,
        alignment->identities,    alignment->positives,   alignment->gaps};
    for (size_t i = 0; i < SW_COUNT(counts); i++) {
        sw_put_char(text, ',');
        sw_put_number(text, counts[i]);
    }
    if (with_letters && alignment->length <= LONGEST_ALIGNMENT)
        put_letters(text, alignment);
    sw_put_char(text, ']');
}

/* ---- Sections ---- */

/* Count the text from `start` on, and give the next start. */
static size_t count_and_flush(sw_text *text, const sw_report *report, size_t start)
{
    ((page_state *)report->state)->size += text->out->size - start;
    sw_report_flush_if_long(text, report);
    return text->out->size;
}

static bool has_room_for_letters(const page_state *state)
{
    return state->size < (uint64_t)MOST_MB_WITH_LETTERS * MB;
}

static void open_section(sw_text *text, const sw_result *result, const sw_shown_rows *shown)
{
    const sw_entry *query = result->query;
    const sw_defline title = title_of(query);
    sw_put_format(text,
                  "<section data-number=\"%" PRIu64 "\" data-length=\"%" PRIu32
                  "\" data-hits=\"%zu\" "
                  "data-alignments=\"%" PRIu64 "\" data-round=\"%" PRIu32 "\"%s",
                  result->number + 1, query->length, result->hit_count, shown->in_all,
                  result->round, result->truncated ? " data-truncated" : "");
    put_attribute(text, "id", query->id, query->id_length);
    put_attribute(text, "title", title.title, title.title_length);
    if (result->lca)
        put_attribute(text, "taxon", result->lca->scientific_name,
                      strlen(result->lca->scientific_name));
    if (result->hit_count > 0)
        sw_put_format(text, " data-colour=\"%s\"", sw_score_colour(result->hits[0]->alignments[0]));
    /* Without scripts, a browser shows these. */
    sw_put(text, "><noscript><h2>");
    const size_t start = text->out->size;
    sw_put_at_most(text, query->id, query->id_length, LONGEST_TEXT);
    sw_put_again(text, start, sw_put_entities);
    sw_put(text, "</h2>");
    sw_put_picture(text, query, shown, false);
    sw_put(text, "</noscript>\n");
}

static void put_section(sw_text *text, const sw_report *report, const sw_result *result,
                        const sw_shown_rows *shown)
{
    const page_state *state = report->state;
    size_t start = text->out->size;
    open_section(text, result, shown);
    const bool needs_query = shown->rows.count > 0 && !(report->mode & SW_DNA_QUERIES);
    sw_put_format(text, "<script type=\"application/json\">{\"letters\":\"%s\",\"rows\":[",
                  needs_query && has_room_for_letters(state) ? result->query->letters : "");
    for (size_t i = 0; i < shown->rows.count; i++) {
        sw_put(text, i > 0 ? ",\n" : "\n");
        put_row(text, &shown->rows.items[i], has_room_for_letters(state));
        start = count_and_flush(text, report, start);
    }
    sw_put(text, "]}</script></section>\n");
    count_and_flush(text, report, start);
}

/* Say it in the page and to the user. */
static void put_note(sw_text *text, const sw_report *report, int limit, const char *unit,
                     const char *what, uint64_t first)
{
    sw_put(text, "<p class=\"note\">");
    const size_t start = text->out->size;
    sw_put(text, "Past ");
    sw_put_grouped(text, limit);
    sw_put_format(text, " %s, the page leaves out %s, from query ", unit, what);
    sw_put_grouped(text, first + 1);
    sw_put(text, " on");
    if (text->status == SW_OK)
        sw_tell(report->options.observer, SW_WARNING,
                "p%.*s; split the queries, or use another `outfmt`",
                (int)(text->out->size - start - 1), (const char *)text->out->data + start + 1);
    sw_put(text, ". The other formats have no limit.</p>\n");
}

static void add_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    page_state *state = report->state;
    if (!state->full && result->number == MOST_QUERIES && !result->more_rounds)
        put_note(text, report, MOST_QUERIES, "queries", "the rest", result->number);
    if (state->full || result->number >= MOST_QUERIES)
        return;
    if ((state->full = state->size >= (uint64_t)MOST_MB * MB)) {
        put_note(text, report, MOST_MB, "MB", "the rest", result->number);
        return;
    }
    sw_shown_rows shown = {0};
    if (text->status == SW_OK)
        text->status = sw_choose_shown_rows(result, &shown, text->err);
    if (text->status == SW_OK)
        put_section(text, report, result, &shown);
    sw_array_free(&shown.rows);
    if (!state->without_letters && (state->without_letters = !has_room_for_letters(state)))
        put_note(text, report, MOST_MB_WITH_LETTERS, "MB", "the letters of alignments",
                 result->number);
}

static void start(sw_text *text, const sw_report *report)
{
    const sw_search_summary *search = report->search;
    const char *database = report->options.database;
    sw_put_format(text, "<div id=\"data\" data-mode=\"%s\"", search->mode);
    put_attribute(text, "database", database, strlen(database));
    sw_put_format(text, " data-sequences=\"%" PRIu64 "\" data-residues=\"%" PRIu64 "\"",
                  search->database_sequences, search->database_residues);
    if (search->matrix)
        put_attribute(text, "scores", search->matrix, strlen(search->matrix));
    else if (search->match)
        sw_put_format(text, " data-scores=\"match %" PRId32 ", mismatch %" PRId32 "\"",
                      search->match, search->mismatch);
    if (!search->ungapped && search->gap_extend > 0)
        sw_put_format(text, " data-gaps=\"%" PRId32 "/%" PRId32 "\"", search->gap_open,
                      search->gap_extend);
    if (isfinite(search->evalue))
        sw_put_format(text, " data-evalue=\"%g\"", search->evalue);
    sw_put(text, ">\n");
}

static void finish(sw_text *text, const sw_report *report)
{
    sw_put_format(text,
                  "<div id=\"end\" data-queries=\"%" PRIu64 "\"></div>\n</div>\n</body>\n</html>\n",
                  report->search->earlier_queries + report->search->queries);
}

const sw_format sw_html_format = {
    .name = "html",
    .needs = SW_NEEDS_ROWS | SW_NEEDS_TAXA,
    .whole_lists = true,
    .state_size = sizeof(page_state),
    .heading = fixed_part,
    .start = start,
    .start_query = add_query,
    .finish = finish,
};
