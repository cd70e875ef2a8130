#include "search/report/columns.h"

#include "search/report/frames.h"
#include "search/report/names.h"
#include "search/report/taxa.h"

static bool as_diamond(const sw_row *row)
{
    return row->style->dialect == SW_DIAMOND_DIALECT;
}

static void put_percent(sw_text *text, const sw_row *row, uint32_t part, int decimals)
{
    if (as_diamond(row))
        sw_put_short_real(text, 100.0 * part / row->alignment->length);
    else
        sw_put_format(text, "%.*f", decimals, (double)part / row->alignment->length * 100);
}

/* blastp rounds to nearest, but prints 100 only for the whole sequence. */
static void put_coverage(sw_text *text, const sw_row *row, uint32_t covered, uint32_t length)
{
    const double share = 100.0 * covered / length;
    if (as_diamond(row))
        sw_put_short_real(text, share);
    else
        sw_put_number(text, (uint64_t)(share < 99 ? share + 0.5 : share));
}

static uint32_t span(uint32_t start, uint32_t end)
{
    return SW_MAX(start, end) - SW_MIN(start, end) + 1;
}

static void put_row_letters(sw_text *text, const sw_row *row, const char *letters, bool gapped)
{
    for (uint32_t i = 0; i < row->alignment->length; i++)
        if (gapped || letters[i] != '-')
            sw_put_char(text, letters[i]);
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

/* DIAMOND shows a translated query's bases, as they stand in it. */
static void put_query_letters(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    const uint32_t first = SW_MIN(alignment->query_start, alignment->query_end);
    if (as_diamond(row) && alignment->query_frame != 0)
        sw_put_bytes(text, row->query->letters + first - 1,
                     span(alignment->query_start, alignment->query_end));
    else
        put_row_letters(text, row, alignment->query_row, !as_diamond(row));
}

static void put_translated_query(sw_text *text, const sw_row *row)
{
    put_row_letters(text, row, row->alignment->query_row, false);
}

static void put_gapped_query(sw_text *text, const sw_row *row)
{
    put_row_letters(text, row, row->alignment->query_row, true);
}

static void put_whole_query(sw_text *text, const sw_row *row)
{
    sw_put_bytes(text, row->query->letters, row->query->length);
}

static void put_subject_letters(sw_text *text, const sw_row *row)
{
    put_row_letters(text, row, row->alignment->subject_row, !as_diamond(row));
}

static void put_gapped_subject(sw_text *text, const sw_row *row)
{
    put_row_letters(text, row, row->alignment->subject_row, true);
}

static void put_whole_subject(sw_text *text, const sw_row *row)
{
    sw_put_bytes(text, row->hit->subject->letters, row->hit->subject->length);
}

static void put_evalue(sw_text *text, const sw_row *row)
{
    sw_put_evalue(text, row->alignment, row->style->dialect);
}

static void put_bits(sw_text *text, const sw_row *row)
{
    sw_put_bits(text, row->alignment, row->style->dialect);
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
    put_percent(text, row, row->alignment->identities, 3);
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
    put_percent(text, row, row->alignment->positives, 2);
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
    put_coverage(text, row, span(alignment->query_start, alignment->query_end), row->query->length);
}

static void put_coverage_by_hit(sw_text *text, const sw_row *row)
{
    put_coverage(text, row, row->hit->query_covered, row->query->length);
}

static void put_subject_coverage(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    put_coverage(text, row, span(alignment->subject_start, alignment->subject_end),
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

static void put_cigar(sw_text *text, const sw_row *row)
{
    sw_put(text, row->alignment->cigar);
}

static void put_not_applicable(sw_text *text, const sw_row *row)
{
    sw_put(text, as_diamond(row) ? "*" : "N/A");
}

enum { PLACED = SW_NEEDS_ALIGNMENTS, ROWS = SW_NEEDS_ROWS, LETTERS = SW_NEEDS_LETTERS };

const sw_column sw_columns[] = {
    {"qseqid", "query id", SW_IN_BOTH, 0, NULL, sw_put_qseqid},
    {"qacc", "query acc.", SW_IN_BLAST, 0, NULL, sw_put_qacc},
    {"qaccver", "query acc.ver", SW_IN_BLAST, 0, NULL, sw_put_qaccver},
    {"qgi", "query gi", SW_IN_BLAST, 0, NULL, sw_put_qgi},
    {"qtitle", "query title", SW_IN_DIAMOND, 0, NULL, sw_put_qtitle},
    {"sseqid", "subject id", SW_IN_BOTH, 0, "*", sw_put_sseqid},
    {"sacc", "subject acc.", SW_IN_BLAST, 0, "*", sw_put_sacc},
    {"saccver", "subject acc.ver", SW_IN_BLAST, 0, "*", sw_put_saccver},
    {"sgi", "subject gi", SW_IN_BLAST, 0, "*", sw_put_sgi},
    {"stitle", "subject title", SW_IN_BOTH, 0, "*", sw_put_stitle},
    {"sallseqid", "subject ids", SW_IN_BOTH, 0, "*", sw_put_sallseqid},
    {"sallacc", "subject accs.", SW_IN_BLAST, 0, "*", sw_put_sallacc},
    {"sallgi", "subject gis", SW_IN_BLAST, 0, "*", sw_put_sallgi},
    {"salltitles", "subject titles", SW_IN_BOTH, 0, "*", sw_put_salltitles},
    {"staxid", "subject tax id", SW_IN_BLAST, SW_NEEDS_TAXA, "0", sw_put_staxid},
    {"staxids", "subject tax ids", SW_IN_BOTH, SW_NEEDS_TAXA, "0", sw_put_staxids},
    {"ssciname", "subject sci name", SW_IN_BLAST, SW_NEEDS_TAXA, "*", sw_put_ssciname},
    {"sscinames", "subject sci names", SW_IN_BOTH, SW_NEEDS_TAXA, "*", sw_put_sscinames},
    {"scomname", "subject com names", SW_IN_BLAST, SW_NEEDS_TAXA, "*", sw_put_scomname},
    {"scomnames", "subject com names", SW_IN_BLAST, SW_NEEDS_TAXA, "*", sw_put_scomnames},
    {"sblastname", "subject blast name", SW_IN_BLAST, SW_NEEDS_TAXA, "*", sw_put_sblastname},
    {"sblastnames", "subject blast names", SW_IN_BLAST, SW_NEEDS_TAXA, "*", sw_put_sblastnames},
    {"sskingdom", "subject super kingdom", SW_IN_BLAST, SW_NEEDS_TAXA, "*", sw_put_sskingdom},
    {"sskingdoms", "subject super kingdoms", SW_IN_BOTH, SW_NEEDS_TAXA, "*", sw_put_sskingdoms},
    {"skingdoms", "subject kingdoms", SW_IN_DIAMOND, SW_NEEDS_TAXA, "*", sw_put_skingdoms},
    {"sphylums", "subject phyla", SW_IN_DIAMOND, SW_NEEDS_TAXA, "*", sw_put_sphylums},
    {"qlen", "query length", SW_IN_BOTH, 0, NULL, put_query_length},
    {"slen", "subject length", SW_IN_BOTH, 0, "-1", put_subject_length},
    {"qstart", "q. start", SW_IN_BOTH, PLACED, "-1", put_query_start},
    {"qend", "q. end", SW_IN_BOTH, PLACED, "-1", put_query_end},
    {"sstart", "s. start", SW_IN_BOTH, PLACED, "-1", put_subject_start},
    {"send", "s. end", SW_IN_BOTH, PLACED, "-1", put_subject_end},
    {"qseq", "query seq", SW_IN_BOTH, ROWS, "*", put_query_letters},
    {"sseq", "subject seq", SW_IN_BOTH, ROWS, "*", put_subject_letters},
    {"qseq_translated", "translated query seq", SW_IN_DIAMOND, ROWS, "*", put_translated_query},
    {"qseq_gapped", "gapped query seq", SW_IN_DIAMOND, ROWS, "*", put_gapped_query},
    {"sseq_gapped", "gapped subject seq", SW_IN_DIAMOND, ROWS, "*", put_gapped_subject},
    {"full_qseq", "whole query seq", SW_IN_DIAMOND, 0, NULL, put_whole_query},
    {"full_sseq", "whole subject seq", SW_IN_DIAMOND, LETTERS, "*", put_whole_subject},
    {"evalue", "evalue", SW_IN_BOTH, 0, "-1", put_evalue},
    {"bitscore", "bit score", SW_IN_BOTH, 0, "-1", put_bits},
    {"score", "score", SW_IN_BOTH, 0, "-1", put_score},
    {"length", "alignment length", SW_IN_BOTH, PLACED, "-1", put_length},
    {"pident", "% identity", SW_IN_BOTH, PLACED, "-1", put_percent_identical},
    {"approx_pident", "approximate % identity", SW_IN_DIAMOND, PLACED, "-1", put_percent_identical},
    {"nident", "identical", SW_IN_BOTH, PLACED, "-1", put_identical},
    {"mismatch", "mismatches", SW_IN_BOTH, PLACED, "-1", put_mismatches},
    {"positive", "positives", SW_IN_BOTH, PLACED, "-1", put_positives},
    {"ppos", "% positives", SW_IN_BOTH, PLACED, "-1", put_percent_positive},
    {"gapopen", "gap opens", SW_IN_BOTH, PLACED, "-1", put_gap_opens},
    {"gaps", "gaps", SW_IN_BOTH, PLACED, "-1", put_gaps},
    {"qcovhsp", "% query coverage per hsp", SW_IN_BOTH, PLACED, "-1", put_query_coverage},
    {"qcovs", "% query coverage per subject", SW_IN_BLAST, PLACED, "-1", put_coverage_by_hit},
    {"qcovus", "% query coverage per uniq subject", SW_IN_BLAST, 0, "-1", put_not_applicable},
    {"scovhsp", "% subject coverage per hsp", SW_IN_DIAMOND, PLACED, "-1", put_subject_coverage},
    {"btop", "BTOP", SW_IN_BOTH, ROWS, "*", put_traceback},
    {"cigar", "CIGAR", SW_IN_DIAMOND, PLACED, "*", put_cigar},
    {"qframe", "query frame", SW_IN_BOTH, PLACED, "0", sw_put_query_frame},
    {"sframe", "sbjct frame", SW_IN_BLAST, PLACED, "0", sw_put_subject_frame},
    {"frames", "query/sbjct frames", SW_IN_BLAST, PLACED, "*", sw_put_frames},
    {"qstrand", "query strand", SW_IN_DIAMOND, PLACED, "*", sw_put_query_strand},
    {"sstrand", "subject strand", SW_IN_BLAST, PLACED, "*", sw_put_subject_strand},
};

const size_t sw_column_count = SW_COUNT(sw_columns);
