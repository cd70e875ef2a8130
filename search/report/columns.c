#include "search/report/columns.h"

static double percent(size_t part, size_t whole)
{
    return (double)part / (double)whole * 100;
}

/* blastp rounds to nearest, but prints 100 only for the whole sequence. */
static void put_coverage(sw_text *text, size_t covered, size_t length)
{
    const double share = 100.0 * (double)covered / (double)length;
    sw_put_number(text, (uint64_t)(share < 99 ? share + 0.5 : share));
}

static void put_query_id(sw_text *text, const sw_row *row)
{
    sw_put_id(text, row->query);
}

static void put_subject_id(sw_text *text, const sw_row *row)
{
    sw_put_id(text, row->hit->subject);
}

static void put_subject_title(sw_text *text, const sw_row *row)
{
    sw_put_header(text, row->hit->subject);
}

static void put_query_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->query->length);
}

static void put_subject_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->subject->length);
}

static void put_query_start(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->query_start);
}

static void put_query_end(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->query_end);
}

static void put_subject_start(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->subject_start);
}

static void put_subject_end(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->subject_end);
}

static void put_query_letters(sw_text *text, const sw_row *row)
{
    sw_put_bytes(text, row->alignment->query_row, row->alignment->length);
}

static void put_subject_letters(sw_text *text, const sw_row *row)
{
    sw_put_bytes(text, row->alignment->subject_row, row->alignment->length);
}

static void put_evalue(sw_text *text, const sw_row *row)
{
    sw_put_evalue(text, row->alignment);
}

static void put_bits(sw_text *text, const sw_row *row)
{
    sw_put_bits(text, row->alignment);
}

static void put_score(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->score);
}

static void put_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->length);
}

static void put_percent_identical(sw_text *text, const sw_row *row)
{
    sw_put_format(text, "%.3f", percent(row->alignment->identities, row->alignment->length));
}

static void put_identical(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->identities);
}

static void put_mismatches(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->length - row->alignment->identities - row->alignment->gaps);
}

static void put_positives(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->positives);
}

static void put_percent_positive(sw_text *text, const sw_row *row)
{
    sw_put_format(text, "%.2f", percent(row->alignment->positives, row->alignment->length));
}

static void put_gap_opens(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->gap_opens);
}

static void put_gaps(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->gaps);
}

static void put_query_coverage(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    put_coverage(text, alignment->query_end - alignment->query_start + 1, row->query->length);
}

static void put_subject_coverage(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    put_coverage(text, alignment->subject_end - alignment->subject_start + 1,
                 row->hit->subject->length);
}

/* BLAST's BTOP: runs of identities as counts, and every other column as its two letters. */
static void put_traceback(sw_text *text, const sw_row *row)
{
    size_t run = 0;
    const char *query = row->alignment->query_row, *subject = row->alignment->subject_row;
    for (uint32_t i = 0; i < row->alignment->length; i++) {
        if (query[i] == subject[i]) {
            run++;
            continue;
        }
        if (run > 0)
            sw_put_number(text, run);
        run = 0;
        sw_put_char(text, query[i]);
        sw_put_char(text, subject[i]);
    }
    if (run > 0)
        sw_put_number(text, run);
}

/* The accession columns give the id, as blastp does unless makeblastdb had -parse_seqids. */
const sw_column sw_columns[] = {
    {"qseqid", "query id", 0, put_query_id},
    {"qacc", "query acc.", 0, put_query_id},
    {"qaccver", "query acc.ver", 0, put_query_id},
    {"sseqid", "subject id", 0, put_subject_id},
    {"sacc", "subject acc.", 0, put_subject_id},
    {"saccver", "subject acc.ver", 0, put_subject_id},
    {"stitle", "subject title", 0, put_subject_title},
    {"salltitles", "subject titles", 0, put_subject_title},
    {"qlen", "query length", 0, put_query_length},
    {"slen", "subject length", 0, put_subject_length},
    {"qstart", "q. start", SW_NEEDS_ALIGNMENTS, put_query_start},
    {"qend", "q. end", SW_NEEDS_ALIGNMENTS, put_query_end},
    {"sstart", "s. start", SW_NEEDS_ALIGNMENTS, put_subject_start},
    {"send", "s. end", SW_NEEDS_ALIGNMENTS, put_subject_end},
    {"qseq", "query seq", SW_NEEDS_ROWS, put_query_letters},
    {"sseq", "subject seq", SW_NEEDS_ROWS, put_subject_letters},
    {"evalue", "evalue", 0, put_evalue},
    {"bitscore", "bit score", 0, put_bits},
    {"score", "score", 0, put_score},
    {"length", "alignment length", SW_NEEDS_ALIGNMENTS, put_length},
    {"pident", "% identity", SW_NEEDS_ALIGNMENTS, put_percent_identical},
    {"nident", "identical", SW_NEEDS_ALIGNMENTS, put_identical},
    {"mismatch", "mismatches", SW_NEEDS_ALIGNMENTS, put_mismatches},
    {"positive", "positives", SW_NEEDS_ALIGNMENTS, put_positives},
    {"ppos", "% positives", SW_NEEDS_ALIGNMENTS, put_percent_positive},
    {"gapopen", "gap opens", SW_NEEDS_ALIGNMENTS, put_gap_opens},
    {"gaps", "gaps", SW_NEEDS_ALIGNMENTS, put_gaps},
    {"qcovhsp", "% query coverage per hsp", SW_NEEDS_ALIGNMENTS, put_query_coverage},
    {"qcovs", "% query coverage per subject", SW_NEEDS_ALIGNMENTS, put_query_coverage},
    {"scovhsp", "% subject coverage per hsp", SW_NEEDS_ALIGNMENTS, put_subject_coverage},
    {"btop", "BTOP", SW_NEEDS_ROWS, put_traceback},
};

const size_t sw_column_count = SW_COUNT(sw_columns);
