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
    sw_put_id(text, row->hit->query);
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
    sw_put_number(text, row->hit->query->length);
}

static void put_subject_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->subject->length);
}

static void put_query_start(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->alignment->query_start + 1);
}

static void put_query_end(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->alignment->query_end);
}

static void put_subject_start(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->alignment->subject_start + 1);
}

static void put_subject_end(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->alignment->subject_end);
}

static void put_query_letters(sw_text *text, const sw_row *row)
{
    for (sw_walk walk = sw_walk_begin(row->hit); sw_walk_step(&walk);)
        sw_put_char(text, walk.query);
}

static void put_subject_letters(sw_text *text, const sw_row *row)
{
    for (sw_walk walk = sw_walk_begin(row->hit); sw_walk_step(&walk);)
        sw_put_char(text, walk.subject);
}

static void put_evalue(sw_text *text, const sw_row *row)
{
    sw_put_evalue(text, row->hit);
}

static void put_bits(sw_text *text, const sw_row *row)
{
    sw_put_bits(text, row->hit);
}

static void put_score(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->score);
}

static void put_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->tally.length);
}

static void put_percent_identical(sw_text *text, const sw_row *row)
{
    sw_put_format(text, "%.3f", percent(row->tally.identical, row->tally.length));
}

static void put_identical(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->tally.identical);
}

static void put_mismatches(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->tally.length - row->tally.identical - row->tally.gaps);
}

static void put_positives(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->tally.positive);
}

static void put_percent_positive(sw_text *text, const sw_row *row)
{
    sw_put_format(text, "%.2f", percent(row->tally.positive, row->tally.length));
}

static void put_gap_opens(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->tally.gap_opens);
}

static void put_gaps(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->tally.gaps);
}

static void put_query_coverage(sw_text *text, const sw_row *row)
{
    const sw_path *alignment = row->hit->alignment;
    put_coverage(text, alignment->query_end - alignment->query_start, row->hit->query->length);
}

static void put_subject_coverage(sw_text *text, const sw_row *row)
{
    const sw_path *alignment = row->hit->alignment;
    put_coverage(text, alignment->subject_end - alignment->subject_start,
                 row->hit->subject->length);
}

/* BLAST's BTOP: runs of identities as counts, and every other column as its two letters. */
static void put_traceback(sw_text *text, const sw_row *row)
{
    size_t run = 0;
    for (sw_walk walk = sw_walk_begin(row->hit); sw_walk_step(&walk);) {
        if (walk.query == walk.subject) {
            run++;
            continue;
        }
        if (run > 0)
            sw_put_number(text, run);
        run = 0;
        sw_put_char(text, walk.query);
        sw_put_char(text, walk.subject);
    }
    if (run > 0)
        sw_put_number(text, run);
}

/* The accession columns give the id, as blastp does unless makeblastdb had -parse_seqids. */
const sw_column sw_columns[] = {
    {"qseqid", "query id", false, put_query_id},
    {"qacc", "query acc.", false, put_query_id},
    {"qaccver", "query acc.ver", false, put_query_id},
    {"sseqid", "subject id", false, put_subject_id},
    {"sacc", "subject acc.", false, put_subject_id},
    {"saccver", "subject acc.ver", false, put_subject_id},
    {"stitle", "subject title", false, put_subject_title},
    {"salltitles", "subject titles", false, put_subject_title},
    {"qlen", "query length", false, put_query_length},
    {"slen", "subject length", false, put_subject_length},
    {"qstart", "q. start", true, put_query_start},
    {"qend", "q. end", true, put_query_end},
    {"sstart", "s. start", true, put_subject_start},
    {"send", "s. end", true, put_subject_end},
    {"qseq", "query seq", true, put_query_letters},
    {"sseq", "subject seq", true, put_subject_letters},
    {"evalue", "evalue", false, put_evalue},
    {"bitscore", "bit score", false, put_bits},
    {"score", "score", false, put_score},
    {"length", "alignment length", true, put_length},
    {"pident", "% identity", true, put_percent_identical},
    {"nident", "identical", true, put_identical},
    {"mismatch", "mismatches", true, put_mismatches},
    {"positive", "positives", true, put_positives},
    {"ppos", "% positives", true, put_percent_positive},
    {"gapopen", "gap opens", true, put_gap_opens},
    {"gaps", "gaps", true, put_gaps},
    {"qcovhsp", "% query coverage per hsp", true, put_query_coverage},
    {"qcovs", "% query coverage per subject", true, put_query_coverage},
    {"scovhsp", "% subject coverage per hsp", true, put_subject_coverage},
    {"btop", "BTOP", true, put_traceback},
};

const size_t sw_column_count = SW_COUNT(sw_columns);
