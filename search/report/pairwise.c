/* Format 0: alignments for people to read. It has as much of blastp's layout as the parsers of
 * BioPerl and Biopython need. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "search/report/format.h"

enum { NAME_WIDTH = 68, BITS_WIDTH = 6 };

static void put_title(sw_text *text, const sw_report_options *options)
{
    sw_put(text, "Database: ");
    sw_put_escaped(text, options->title, strlen(options->title));
    sw_put_char(text, '\n');
}

static void put_heading(sw_text *text, const sw_report *report)
{
    sw_put_program(text, report);
    sw_put(text, "\n\n\nReference: written by swsearch, an exact Smith-Waterman search.\n\n\n");
    put_title(text, &report->options);
    sw_put(text, "           ");
    sw_put_grouped(text, report->search->database_sequences);
    sw_put(text, " sequences; ");
    sw_put_grouped(text, report->search->database_residues);
    sw_put(text, " total letters\n\n\n");
}

static void put_subject(sw_text *text, const sw_report_options *options, const sw_hit *hit)
{
    sw_put_description(text, hit->subject, options->parsed_subjects,
                       options->show_gis ? SW_SEQID_FULL : SW_SEQID_VERSIONED);
}

/* Here blastp gives a small E-value one digit. */
static void put_evalue(sw_text *text, const sw_alignment *alignment, sw_dialect dialect)
{
    if (dialect == SW_BLAST_DIALECT && alignment->evalue >= 1e-180 && alignment->evalue < 0.0009)
        sw_put_format(text, "%.0e", alignment->evalue);
    else
        sw_put_evalue(text, alignment, dialect);
}

static void pad(sw_text *text, size_t start, size_t width)
{
    sw_put_format(text, "%*s  ", (int)(width - SW_MIN(text->out->size - start, width)), "");
}

/* The id stays whole, since parsers find the alignments by it. */
static void put_shortened(sw_text *text, const char *name, size_t size)
{
    const char *space = memchr(name, ' ', size);
    size_t kept = NAME_WIDTH - strlen("...");
    while (kept > 0 && (name[kept] & 0xc0) == 0x80)
        kept--;
    const bool title_shows = space && space < name + kept;
    sw_put_bytes(text, name, title_shows ? kept : space ? (size_t)(space - name) : size);
    sw_put(text, title_shows ? "..." : "");
}

static void put_listed_hit(sw_text *text, const sw_report_options *options, const sw_hit *hit)
{
    size_t start = text->out->size;
    put_subject(text, options, hit);
    if (text->out->size - start > NAME_WIDTH)
        sw_put_again(text, start, put_shortened);
    pad(text, start, NAME_WIDTH);
    start = text->out->size;
    sw_put_bits(text, hit->alignments[0], options->dialect);
    pad(text, start, BITS_WIDTH);
    put_evalue(text, hit->alignments[0], options->dialect);
    sw_put_char(text, '\n');
}

static void put_statistics(sw_text *text, const sw_report *report, const sw_result *result)
{
    const sw_search_summary *search = report->search;
    const bool known = !isnan(search->lambda);
    sw_put_format(text, "Lambda      K\n%#8.3g %#8.3g\n\nEffective search space used: %.0f\n\n\n",
                  known ? result->lambda : -1, known ? result->k : -1,
                  (double)result->query->length * (double)search->database_residues);
}

static void put_footer(sw_text *text, const sw_report *report)
{
    const sw_search_summary *search = report->search;
    if (report->options.dialect != SW_BLAST_DIALECT)
        return;
    sw_put(text, "  ");
    put_title(text, &report->options);
    sw_put(text, "    Posted date:  Unknown\n  Number of letters in database: ");
    sw_put_grouped(text, search->database_residues);
    sw_put(text, "\n  Number of sequences in database:  ");
    sw_put_grouped(text, search->database_sequences);
    sw_put(text, "\n\n\n\nMatrix: ");
    if (search->match)
        sw_put_format(text, "blastn matrix %" PRId32 " %" PRId32, search->match, search->mismatch);
    else
        sw_put(text, search->matrix ? search->matrix : "none");
    const bool linear = search->match && search->gap_open == 0 && search->gap_extend == 0;
    sw_put_char(text, '\n');
    if (!search->ungapped)
        sw_put_format(text, "Gap Penalties: Existence: %" PRId32 ", Extension: %.10g\n",
                      search->gap_open,
                      linear ? search->match / 2.0 - search->mismatch : search->gap_extend);
}

static void put_share(sw_text *text, const char *label, size_t part, size_t whole)
{
    const size_t rounded = (200 * part + whole) / (2 * whole);
    sw_put_format(text, "%s = %zu/%zu (%zu%%)", label, part, whole,
                  part < whole ? SW_MIN(rounded, 99) : rounded);
}

static void put_summary(sw_text *text, const sw_report_options *options,
                        const sw_alignment *alignment)
{
    sw_put(text, " Score = ");
    sw_put_bits(text, alignment, options->dialect);
    sw_put_format(text, " bits (%" PRId32 "),  Expect = ", alignment->score);
    put_evalue(text, alignment, options->dialect);
    sw_put(text, options->corrected ? ", Method: Composition-based stats." : "");
    put_share(text, "\n Identities", alignment->identities, alignment->length);
    if (!sw_aligns_bases(alignment))
        put_share(text, ", Positives", alignment->positives, alignment->length);
    put_share(text, ", Gaps", alignment->gaps, alignment->length);
    if (sw_aligns_bases(alignment))
        sw_put(text, alignment->subject_frame < 0 ? "\n Strand=Plus/Minus" : "\n Strand=Plus/Plus");
    else if (alignment->query_frame != 0 && alignment->subject_frame != 0)
        sw_put_format(text, "\n Frame = %+" PRId32 "/%+" PRId32, alignment->query_frame,
                      alignment->subject_frame);
    else if (alignment->query_frame + alignment->subject_frame != 0)
        sw_put_format(text, "\n Frame = %+" PRId32,
                      alignment->query_frame + alignment->subject_frame);
    sw_put(text, "\n\n");
}

/* The position in one sequence, from one line of an alignment to the next. */
typedef struct {
    int64_t passed; /* the position before the next letter */
    int direction, stride;
} walker;

static walker walk_from(uint32_t start, int32_t frame, const sw_alignment *alignment)
{
    const int direction = frame < 0 ? -1 : 1;
    return (walker){(int64_t)start - direction, direction,
                    frame && !sw_aligns_bases(alignment) ? 3 : 1};
}

/* A line that is all gap shows the last position before it at both ends. */
static void put_line(sw_text *text, const char *label, int width, const char *letters, int count,
                     walker *walk)
{
    const int64_t before = walk->passed;
    for (int i = 0; i < count; i++)
        walk->passed += letters[i] == '-' ? 0 : walk->direction * walk->stride;
    sw_put_format(text, "%s  %-*" PRId64 "  %.*s  %" PRId64 "\n", label, width,
                  before + (walk->passed == before ? 0 : walk->direction), count, letters,
                  walk->passed);
}

static void put_alignment(sw_text *text, const sw_report_options *options,
                          const sw_alignment *alignment)
{
    const uint32_t columns = (uint32_t)options->line_length;
    const uint32_t highest = SW_MAX(SW_MAX(alignment->query_start, alignment->query_end),
                                    SW_MAX(alignment->subject_start, alignment->subject_end));
    const int width = snprintf(NULL, 0, "%" PRIu32, highest);
    walker query = walk_from(alignment->query_start, alignment->query_frame, alignment);
    walker subject = walk_from(alignment->subject_start, alignment->subject_frame, alignment);
    put_summary(text, options, alignment);
    for (uint32_t at = 0; at < alignment->length; at += columns) {
        const int count = (int)SW_MIN(alignment->length - at, columns);
        put_line(text, "Query", width, alignment->query_row + at, count, &query);
        sw_put_format(text, "       %*s  %.*s\n", width, "", count, alignment->middle_row + at);
        put_line(text, "Sbjct", width, alignment->subject_row + at, count, &subject);
        sw_put_char(text, '\n');
    }
    sw_put_char(text, '\n');
}

/* The value by which -sorthsps lists an alignment, the highest first. */
static double alignment_key(const sw_alignment *alignment, int order)
{
    const double keys[] = {0, alignment->score,
                           -(double)SW_MIN(alignment->query_start, alignment->query_end),
                           (double)alignment->identities / alignment->length,
                           -(double)SW_MIN(alignment->subject_start, alignment->subject_end)};
    return keys[order];
}

/* The same for -sorthits. */
static double hit_key(const sw_hit *hit, int order)
{
    double best = 0, total = 0, identity = 0;
    for (size_t i = 0; i < hit->alignment_count; i++) {
        const sw_alignment *each = hit->alignments[i];
        best = SW_MAX(best, each->bits);
        total += each->bits;
        identity = SW_MAX(identity, (double)each->identities / each->length);
    }
    const double keys[] = {0, best, total, identity, hit->query_covered};
    return keys[order];
}

typedef struct {
    double key;
    size_t index;
} sort_item;

static int by_key(const void *left, const void *right)
{
    const sort_item *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key ? -1 : 1) : SW_COMPARE(a->index, b->index);
}

static sort_item *new_items(sw_text *text, size_t count)
{
    sort_item *items = calloc(count, sizeof *items);
    if (!items && text->status == SW_OK)
        text->status = sw_out_of_memory(text->err);
    return items;
}

static void put_hit(sw_text *text, const sw_report_options *options, const sw_hit *hit)
{
    sort_item *order = new_items(text, hit->alignment_count);
    if (!order)
        return;
    for (size_t i = 0; i < hit->alignment_count; i++)
        order[i] = (sort_item){alignment_key(hit->alignments[i], options->sort_alignments), i};
    qsort(order, hit->alignment_count, sizeof *order, by_key);
    sw_put_char(text, '>');
    put_subject(text, options, hit);
    sw_put_format(text, "\nLength=%" PRIu32 "\n\n", hit->subject->length);
    for (size_t i = 0; i < hit->alignment_count; i++)
        put_alignment(text, options, hit->alignments[order[i].index]);
    free(order);
}

static void put_hits(sw_text *text, const sw_report_options *options, const sw_result *result)
{
    const size_t count = result->hit_count;
    const size_t listed = SW_MIN(count, (uint64_t)options->descriptions);
    const size_t aligned = SW_MIN(count, (uint64_t)options->alignments);
    sort_item *order = new_items(text, count);
    if (!order)
        return;
    for (size_t i = 0; i < count; i++)
        order[i] = (sort_item){hit_key(result->hits[i], options->sort_hits), i};
    qsort(order, count, sizeof *order, by_key);
    if (listed > 0)
        sw_put_format(text, "%-*s  Score     E\n%-*s (Bits)  Value\n\n", NAME_WIDTH, "", NAME_WIDTH,
                      "Sequences producing significant alignments:");
    for (size_t i = 0; i < listed; i++)
        put_listed_hit(text, options, result->hits[order[i].index]);
    sw_put(text, "\n\n");
    for (size_t i = 0; i < aligned; i++)
        put_hit(text, options, result->hits[order[i].index]);
    free(order);
}

static void put_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    const sw_report_options *options = &report->options;
    if (options->rounds)
        sw_put_format(text, "Results from round %" PRIu32 "\n\n\n", result->round);
    sw_put(text, "Query= ");
    sw_put_description(text, result->query, options->parsed_queries, SW_SEQID_VERSIONED);
    sw_put_format(text, "\n\nLength=%" PRIu32 "\n", result->query->length);
    if (result->hit_count > 0)
        put_hits(text, options, result);
    else
        sw_put(text, "\n***** No hits found *****\n\n\n");
}

const sw_format sw_pairwise_format = {
    .name = "0",
    .needs = SW_NEEDS_ROWS,
    .whole_lists = true,
    .start = put_heading,
    .start_query = put_query,
    .finish_query = put_statistics,
    .finish = put_footer,
};
