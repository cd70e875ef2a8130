/* Format 5: XML after NCBI's BlastOutput.dtd. It is all ASCII, whatever the headers hold. */
#include <inttypes.h>
#include <math.h>

#include "search/report/format.h"

/* An element that holds whatever is put between open_text() and close_text(). */
typedef struct {
    const char *group, *name;
    size_t start;
} element;

static element open_text(sw_text *text, int indent, const char *group, const char *name)
{
    sw_put_format(text, "%*s<%s_%s>", indent, "", group, name);
    return (element){group, name, text->out->size};
}

static void close_text(sw_text *text, element open)
{
    sw_put_again(text, open.start, sw_put_entities);
    sw_put_format(text, "</%s_%s>\n", open.group, open.name);
}

static void put_string(sw_text *text, int indent, const char *group, const char *name,
                       const char *value)
{
    const element open = open_text(text, indent, group, name);
    sw_put_escaped(text, value, strlen(value));
    close_text(text, open);
}

static void put_count(sw_text *text, int indent, const char *group, const char *name, int64_t value)
{
    sw_put_format(text, "%*s<%s_%s>%" PRId64 "</%s_%s>\n", indent, "", group, name, value, group,
                  name);
}

/* -1 is BLAST's mark for statistics that are not known. */
static void put_real(sw_text *text, const char *group, const char *name, double value)
{
    sw_put_format(text, "      <%s_%s>%g</%s_%s>\n", group, name, isnan(value) ? -1 : value, group,
                  name);
}

static void put_query_fields(sw_text *text, const char *group, const sw_report_options *options,
                             const sw_result *result)
{
    const sw_entry *query = result->query;
    element open = open_text(text, 2, group, "query-ID");
    if (options->parsed_queries)
        sw_put_seqid(text, query->id, query->id_length, SW_SEQID_FULL);
    else
        sw_put_format(text, "Query_%" PRIu64, result->number + 1);
    close_text(text, open);
    open = open_text(text, 2, group, "query-def");
    (options->parsed_queries ? sw_put_after_id : sw_put_header)(text, query);
    close_text(text, open);
    put_count(text, 2, group, "query-len", query->length);
}

static void put_heading(sw_text *text, const sw_report *report, const sw_result *first)
{
    const sw_search_summary *search = report->search;
    sw_put(text, "<?xml version=\"1.0\"?>\n"
                 "<!DOCTYPE BlastOutput PUBLIC \"-//NCBI//NCBI BlastOutput/EN\" "
                 "\"http://www.ncbi.nlm.nih.gov/dtd/NCBI_BlastOutput.dtd\">\n<BlastOutput>\n");
    put_string(text, 2, "BlastOutput", "program", report->options.program);
    const element version = open_text(text, 2, "BlastOutput", "version");
    if (report->options.dialect == SW_DIAMOND_DIALECT)
        sw_put(text, "diamond " SW_DIAMOND_VERSION);
    else
        sw_put_program(text, report);
    close_text(text, version);
    put_string(text, 2, "BlastOutput", "reference", "swsearch, an exact Smith-Waterman search");
    put_string(text, 2, "BlastOutput", "db", report->options.database);
    put_query_fields(text, "BlastOutput", &report->options, first);
    sw_put(text, "  <BlastOutput_param>\n    <Parameters>\n");
    if (search->matrix)
        put_string(text, 6, "Parameters", "matrix", search->matrix);
    put_real(text, "Parameters", "expect", search->evalue);
    if (search->match) {
        put_count(text, 6, "Parameters", "sc-match", search->match);
        put_count(text, 6, "Parameters", "sc-mismatch", search->mismatch);
    }
    put_count(text, 6, "Parameters", "gap-open", search->gap_open);
    put_count(text, 6, "Parameters", "gap-extend", search->gap_extend);
    put_string(text, 6, "Parameters", "filter", "F");
    sw_put(text, "    </Parameters>\n  </BlastOutput_param>\n<BlastOutput_iterations>\n");
}

static void start_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    const bool rounds = report->options.rounds;
    sw_put(text, "<Iteration>\n");
    put_count(text, 2, "Iteration", "iter-num",
              rounds ? result->round : (int64_t)result->number + 1);
    put_query_fields(text, "Iteration", &report->options, result);
    sw_put(text, "<Iteration_hits>\n");
}

static void start_hit(sw_text *text, const sw_row *row)
{
    const sw_entry *subject = row->hit->subject;
    const bool ordinal = row->options->ordinal_ids;
    sw_put(text, "<Hit>\n");
    put_count(text, 2, "Hit", "num", (int64_t)row->rank + 1);
    element open = open_text(text, 2, "Hit", "id");
    if (ordinal)
        sw_put_format(text, "gnl|BL_ORD_ID|%" PRIu64, row->hit->position);
    else
        sw_put_seqid(text, subject->id, subject->id_length,
                     row->options->parsed_subjects ? SW_SEQID_FULL : SW_SEQID_AS_WRITTEN);
    close_text(text, open);
    open = open_text(text, 2, "Hit", "def");
    const bool with_id =
        ordinal || (row->options->dialect == SW_BLAST_DIALECT && !row->options->parsed_subjects);
    (with_id ? sw_put_header : sw_put_after_id)(text, subject);
    close_text(text, open);
    open = open_text(text, 2, "Hit", "accession");
    if (ordinal)
        sw_put_number(text, row->hit->position);
    else if (row->options->whole_accessions)
        sw_put_id(text, subject);
    else
        sw_put_seqid(text, subject->id, subject->id_length, SW_SEQID_ACCESSION);
    close_text(text, open);
    put_count(text, 2, "Hit", "len", subject->length);
    sw_put(text, "  <Hit_hsps>\n");
}

static void put_letters(sw_text *text, const char *name, const char *letters, uint32_t length)
{
    sw_put_format(text, "      <Hsp_%s>%.*s</Hsp_%s>\n", name, (int)length, letters, name);
}

/* In a translated frame the lower end comes first. */
static void put_place(sw_text *text, const sw_alignment *alignment)
{
    const uint32_t query[] = {alignment->query_start, alignment->query_end};
    const uint32_t subject[] = {alignment->subject_start, alignment->subject_end};
    const bool query_reversed = alignment->query_frame < 0;
    const bool subject_reversed = alignment->subject_frame < 0 && !sw_aligns_bases(alignment);
    put_count(text, 6, "Hsp", "query-from", query[query_reversed]);
    put_count(text, 6, "Hsp", "query-to", query[!query_reversed]);
    put_count(text, 6, "Hsp", "hit-from", subject[subject_reversed]);
    put_count(text, 6, "Hsp", "hit-to", subject[!subject_reversed]);
    put_count(text, 6, "Hsp", "query-frame", alignment->query_frame);
    put_count(text, 6, "Hsp", "hit-frame", alignment->subject_frame);
}

static void put_alignment(sw_text *text, const sw_report *report, const sw_row *row)
{
    (void)report;
    const sw_alignment *alignment = row->alignment;
    const size_t number = row->index + 1;
    if (number == 1)
        start_hit(text, row);
    sw_put(text, "    <Hsp>\n");
    put_count(text, 6, "Hsp", "num", (int64_t)number);
    put_real(text, "Hsp", "bit-score", alignment->bits);
    put_count(text, 6, "Hsp", "score", alignment->score);
    put_real(text, "Hsp", "evalue", alignment->evalue < 1e-180 ? 0 : alignment->evalue);
    put_place(text, alignment);
    put_count(text, 6, "Hsp", "identity", alignment->identities);
    put_count(text, 6, "Hsp", "positive", alignment->positives);
    put_count(text, 6, "Hsp", "gaps", alignment->gaps);
    put_count(text, 6, "Hsp", "align-len", alignment->length);
    put_letters(text, "qseq", alignment->query_row, alignment->length);
    put_letters(text, "hseq", alignment->subject_row, alignment->length);
    put_letters(text, "midline", alignment->middle_row, alignment->length);
    sw_put(text, "    </Hsp>\n");
    if (number == row->hit->alignment_count)
        sw_put(text, "  </Hit_hsps>\n</Hit>\n");
}

static void finish_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    const sw_search_summary *search = report->search;
    sw_put(text, "</Iteration_hits>\n  <Iteration_stat>\n    <Statistics>\n");
    put_count(text, 6, "Statistics", "db-num", (int64_t)search->database_sequences);
    put_count(text, 6, "Statistics", "db-len", (int64_t)search->database_residues);
    put_count(text, 6, "Statistics", "hsp-len", 0);
    sw_put_format(text, "      <Statistics_eff-space>%.0f</Statistics_eff-space>\n",
                  (double)result->query->length * (double)search->database_residues);
    put_real(text, "Statistics", "kappa", search->ungapped ? result->k : search->k);
    put_real(text, "Statistics", "lambda", search->ungapped ? result->lambda : search->lambda);
    put_real(text, "Statistics", "entropy", NAN);
    sw_put(text, "    </Statistics>\n  </Iteration_stat>\n");
    if (result->hits_in_all == 0)
        put_string(text, 2, "Iteration", "message", "No hits found");
    sw_put(text, "</Iteration>\n");
}

static void finish(sw_text *text, const sw_report *report)
{
    if (report->search->earlier_queries + report->search->queries == 0)
        put_heading(text, report, &(sw_result){.query = &(sw_entry){.id = "", .header = ""}});
    sw_put(text, "</BlastOutput_iterations>\n</BlastOutput>\n");
}

const sw_format sw_xml_format = {
    .name = "5",
    .needs = SW_NEEDS_ROWS,
    .first_query = put_heading,
    .start_query = start_query,
    .hit = put_alignment,
    .finish_query = finish_query,
    .finish = finish,
};
