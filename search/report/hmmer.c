/* jackhmmer's text and tables, filled with Smith-Waterman alignments, each of which stands for a
 * domain. There is no bias, envelope or accuracy to give. */
#include <ctype.h>
#include <inttypes.h>

#include "search/report/format.h"

/* What the number of targets is taken to be. */
static double target_count(const sw_report *report)
{
    const double given = report->options.targets;
    return given > 0 ? given : (double)report->search->database_sequences;
}

/* The E-value in a database of the reported targets alone. */
static double conditional_evalue(const sw_report *report, const sw_result *result,
                                 const sw_alignment *alignment)
{
    const double given = report->options.reported_targets;
    return alignment->evalue / target_count(report) *
           (given > 0 ? given : (double)result->hit_count);
}

/* Whether an alignment passes the thresholds for domains. */
static bool is_reported(const sw_report *report, const sw_result *result,
                        const sw_alignment *alignment)
{
    const sw_report_options *options = &report->options;
    return alignment->bits >= options->domain_bits &&
           conditional_evalue(report, result, alignment) <= options->domain_evalue;
}

bool sw_hmmer_includes(const sw_report *report, const sw_result *result, const sw_hit *hit,
                       const sw_alignment *alignment)
{
    const sw_report_options *options = &report->options;
    return hit->alignments[0]->evalue <= options->inclusion_evalue &&
           is_reported(report, result, alignment) &&
           conditional_evalue(report, result, alignment) <= options->domain_inclusion_evalue;
}

/* How many of a hit's alignments are reported. They are its first. */
static size_t domain_count(const sw_report *report, const sw_result *result, const sw_hit *hit)
{
    size_t count = 0;
    while (count < hit->alignment_count && is_reported(report, result, hit->alignments[count]))
        count++;
    return count;
}

/* The id, in at least `width` columns. */
static void put_padded_id(sw_text *text, const sw_entry *entry, size_t width)
{
    const size_t start = text->out->size;
    sw_put_id(text, entry);
    sw_put_format(text, "%*s", (int)(width - SW_MIN(text->out->size - start, width)), "");
}

/* ---- The main output: the last round, with as much of the layout as Biopython needs ---- */

#define BANNER                                                                                     \
    "# jackhmmer :: iteratively search a protein sequence against a protein database\n"            \
    "# HMMER " SW_HMMER_VERSION " (" PACKAGE_STRING                                                \
    " in its place); the scores are Smith-Waterman's, not HMMER's\n"
#define RULE "# - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - -\n"
#define NO_HITS "\n   [No hits detected that satisfy reporting thresholds]\n"

enum { LEAST_LINE_COLUMNS = 40, NUMBER_WIDTH = 7 };

static void put_heading(sw_text *text, const sw_report *report)
{
    sw_put(text, BANNER RULE "# target sequence database:        ");
    sw_put_escaped(text, report->options.database, strlen(report->options.database));
    sw_put(text, "\n" RULE "\n");
}

static void put_scores(sw_text *text, const sw_report *report, const sw_result *result)
{
    sw_put(text,
           "\nScores for complete sequences (score is that of the best domain):\n"
           "   --- full sequence ---   --- best 1 domain ---    -#dom-\n"
           "    E-value  score  bias    E-value  score  bias    exp  N  Sequence Description\n"
           "    ------- ------ -----    ------- ------ -----   ---- --  -------- -----------\n");
    bool included = true;
    for (size_t i = 0; i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        const sw_alignment *best = hit->alignments[0];
        if (included && !(included = best->evalue <= report->options.inclusion_evalue))
            sw_put(text, "  ------ inclusion threshold ------\n");
        for (int twice = 0; twice < 2; twice++)
            sw_put_format(text, "  %9.2g %6.1f   0.0", best->evalue, best->bits);
        sw_put_format(text, "  %3zu.0 %2zu  ", hit->alignment_count,
                      domain_count(report, result, hit));
        put_padded_id(text, hit->subject, strlen("Sequence"));
        sw_put_char(text, ' ');
        sw_put_after_id(text, hit->subject);
        sw_put_char(text, '\n');
    }
    sw_put(text, result->hit_count > 0 ? "" : NO_HITS);
}

static void put_range(sw_text *text, uint32_t start, uint32_t end, uint32_t length)
{
    sw_put_format(text, " %7" PRIu32 " %7" PRIu32 " %c%c", start, end, start == 1 ? '[' : '.',
                  end == length ? ']' : '.');
}

/* Here a gap in the query is '.', and a residue that faces it is in lower case. */
static void put_line(sw_text *text, const sw_row *row, bool of_query, uint32_t first, uint32_t end,
                     uint32_t *passed)
{
    const sw_alignment *alignment = row->alignment;
    const char *letters = of_query ? alignment->query_row : alignment->subject_row;
    sw_put(text, "  ");
    put_padded_id(text, of_query ? row->query : row->hit->subject,
                  SW_MAX(row->query->id_length, row->hit->subject->id_length));
    sw_put_format(text, " %*" PRIu32 " ", NUMBER_WIDTH, *passed + 1);
    for (uint32_t i = first; i < end; i++) {
        const bool inserted = alignment->query_row[i] == '-';
        sw_put_char(text, (char)(!inserted ? letters[i] : of_query ? '.' : tolower(letters[i])));
        *passed += letters[i] != '-';
    }
    sw_put_format(text, " %" PRIu32 "\n", *passed);
}

static void put_alignment(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    const int64_t margin =
        (int64_t)SW_MAX(row->query->id_length, row->hit->subject->id_length) + NUMBER_WIDTH + 4;
    const int64_t columns =
        SW_MAX(row->options->line_length - margin - NUMBER_WIDTH - 1, LEAST_LINE_COLUMNS);
    uint32_t query = alignment->query_start - 1, subject = alignment->subject_start - 1;
    for (uint32_t first = 0, end; first < alignment->length; first = end) {
        end = (uint32_t)SW_MIN(first + columns, alignment->length);
        put_line(text, row, true, first, end, &query);
        sw_put_format(text, "%*s%.*s\n", (int)margin, "", (int)(end - first),
                      alignment->middle_row + first);
        put_line(text, row, false, first, end, &subject);
        sw_put_char(text, '\n');
    }
}

static void put_domains(sw_text *text, const sw_report *report, const sw_result *result,
                        const sw_hit *hit)
{
    const size_t count = domain_count(report, result, hit);
    sw_put(text, ">> ");
    sw_put_id(text, hit->subject);
    sw_put(text, "  ");
    sw_put_after_id(text, hit->subject);
    sw_put(text, count == 0 ? "\n   [No individual domains that satisfy reporting thresholds]\n"
                            : "\n   #    score  bias  c-Evalue  i-Evalue hmmfrom  hmm to    alifrom"
                              "  ali to    envfrom  env to     acc\n"
                              " ---   ------ ----- --------- --------- ------- -------    -------"
                              " -------    ------- -------    ----\n");
    for (size_t k = 0; k < count; k++) {
        const sw_alignment *own = hit->alignments[k];
        sw_put_format(text, " %3zu %c %6.1f   0.0 %9.2g %9.2g", k + 1,
                      sw_hmmer_includes(report, result, hit, own) ? '!' : '?', own->bits,
                      conditional_evalue(report, result, own), own->evalue);
        put_range(text, own->query_start, own->query_end, result->query->length);
        for (int twice = 0; twice < 2; twice++)
            put_range(text, own->subject_start, own->subject_end, hit->subject->length);
        sw_put(text, " 1.00\n");
    }
    const bool shown = count > 0 && !report->options.no_alignments;
    sw_put(text, shown ? "\n  Alignments for each domain:\n" : "\n");
    for (size_t k = 0; shown && k < count; k++) {
        const sw_alignment *own = hit->alignments[k];
        sw_put_format(text, "  == domain %zu  score: %.1f bits;  conditional E-value: %.2g\n",
                      k + 1, own->bits, conditional_evalue(report, result, own));
        put_alignment(text, &(sw_row){result->query, hit, own, .options = &report->options});
    }
}

static void put_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    const sw_entry *query = result->query;
    sw_put(text, "Query:       ");
    sw_put_id(text, query);
    sw_put_format(text, "  [L=%" PRIu32 "]\n", query->length);
    if (query->header_length > query->id_length) {
        sw_put(text, "Description: ");
        sw_put_after_id(text, query);
        sw_put_char(text, '\n');
    }
    put_scores(text, report, result);
    sw_put_format(text, "\n\nDomain annotation for each sequence%s:\n%s",
                  report->options.no_alignments ? "" : " (and alignments)",
                  result->hit_count > 0 ? "" : NO_HITS);
    for (size_t i = 0; i < result->hit_count; i++)
        put_domains(text, report, result, result->hits[i]);
    sw_put_format(text,
                  "\n\nInternal pipeline statistics summary:\n-------------------------------------"
                  "\nTarget sequences:            %15" PRIu64 "  (%" PRIu64 " residues searched)\n"
                  "Initial search space (Z):    %15.0f\n\n",
                  report->search->database_sequences, report->search->database_residues,
                  target_count(report));
    sw_put_format(text,
                  result->converged ? "@@ CONVERGED (in %" PRIu32 " rounds). \n@@\n\n//\n"
                                    : "@@ Round:                  %" PRIu32 "\n@@\n\n//\n",
                  result->round);
}

const sw_format sw_hmmer_text_format = {.name = "hmmer",
                                        .needs = SW_NEEDS_ROWS,
                                        .whole_lists = true,
                                        .dialect = SW_HMMER_DIALECT,
                                        .start = put_heading,
                                        .start_query = put_query,
                                        .ending = "[ok]\n"};

/* ---- --tblout and --domtblout ---- */

enum { NAME_WIDTH = 20 };

static void put_title(sw_text *text, const sw_entry *entry)
{
    const size_t start = text->out->size;
    sw_put_after_id(text, entry);
    sw_put(text, text->out->size > start ? "\n" : "-\n");
}

static const char target_heading[] =
    "#                                                               "
    "--- full sequence ---- --- best 1 domain ---- --- domain number estimation ----\n"
    "# target name        accession  query name           accession    E-value  score"
    "  bias   E-value  score  bias   exp reg clu  ov env dom rep inc description of "
    "target\n"
    "#------------------- ---------- -------------------- ---------- --------- ------"
    " ----- --------- ------ -----   --- --- --- --- --- --- --- --- ---------------"
    "------\n";

static void put_target_rows(sw_text *text, const sw_report *report, const sw_result *result)
{
    for (size_t i = 0; i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        const size_t count = hit->alignment_count;
        size_t included = 0;
        for (size_t k = 0; k < count; k++)
            included += sw_hmmer_includes(report, result, hit, hit->alignments[k]);
        put_padded_id(text, hit->subject, NAME_WIDTH);
        sw_put(text, " -          ");
        put_padded_id(text, result->query, NAME_WIDTH);
        sw_put(text, " -         ");
        for (int twice = 0; twice < 2; twice++)
            sw_put_format(text, " %9.2g %6.1f   0.0", hit->alignments[0]->evalue,
                          hit->alignments[0]->bits);
        sw_put_format(text, " %3zu.0 %3zu   0   0 %3zu %3zu %3zu %3zu ", count, count, count, count,
                      domain_count(report, result, hit), included);
        put_title(text, hit->subject);
    }
}

static const char domain_heading[] =
    "#                                                                            "
    "--- full sequence --- -------------- this domain -------------   hmm coord   ali"
    " coord   env coord\n"
    "# target name        accession   tlen query name           accession   qlen   "
    "E-value  score  bias   #  of  c-Evalue  i-Evalue  score  bias  from    to  from "
    "   to  from    to  acc description of target\n"
    "#------------------- ---------- ----- -------------------- ---------- ----- ----"
    "----- ------ ----- --- --- --------- --------- ------ ----- ----- ----- ----- --"
    "--- ----- ----- ---- ---------------------\n";

static void put_domain_rows(sw_text *text, const sw_report *report, const sw_result *result)
{
    for (size_t i = 0; i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        for (size_t k = 0, count = domain_count(report, result, hit); k < count; k++) {
            const sw_alignment *best = hit->alignments[0], *own = hit->alignments[k];
            put_padded_id(text, hit->subject, NAME_WIDTH);
            sw_put_format(text, " -          %5" PRIu32 " ", hit->subject->length);
            put_padded_id(text, result->query, NAME_WIDTH);
            sw_put_format(text, " -          %5" PRIu32 " %9.2g %6.1f   0.0 %3zu %3zu",
                          result->query->length, best->evalue, best->bits, k + 1, count);
            sw_put_format(text, " %9.2g %9.2g %6.1f   0.0 %5" PRIu32 " %5" PRIu32,
                          conditional_evalue(report, result, own), own->evalue, own->bits,
                          own->query_start, own->query_end);
            for (int twice = 0; twice < 2; twice++)
                sw_put_format(text, " %5" PRIu32 " %5" PRIu32, own->subject_start,
                              own->subject_end);
            sw_put(text, " 1.00 ");
            put_title(text, hit->subject);
        }
    }
}

static const char table_ending[] =
    "#\n# Program:         jackhmmer\n# Version:         " SW_HMMER_VERSION " (" PACKAGE_STRING
    ")\n# Pipeline mode:   SEARCH\n# [ok]\n";

const sw_format sw_hmmer_table_format = {.name = "tblout",
                                         .whole_lists = true,
                                         .dialect = SW_HMMER_DIALECT,
                                         .heading = target_heading,
                                         .start_query = put_target_rows,
                                         .ending = table_ending};

const sw_format sw_hmmer_domain_format = {.name = "domtblout",
                                          .needs = SW_NEEDS_ALIGNMENTS,
                                          .whole_lists = true,
                                          .dialect = SW_HMMER_DIALECT,
                                          .heading = domain_heading,
                                          .start_query = put_domain_rows,
                                          .ending = table_ending};
