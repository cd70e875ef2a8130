#include "search/report/columns.h"

#include <stdlib.h>

static bool as_diamond(const sw_row *row)
{
    return row->options->dialect == SW_DIAMOND_DIALECT;
}

/* ---- Ids and titles ---- */

/* As in blastp, an id that was not parsed stands for its own accession, and has no GI. */
static void put_id(sw_text *text, const char *id, size_t length, bool parsed, sw_seqid_form form)
{
    if (!parsed && form == SW_SEQID_GI)
        sw_put_char(text, '0');
    else
        sw_put_seqid(text, id, length, parsed ? form : SW_SEQID_AS_WRITTEN);
}

static void put_query_id(sw_text *text, const sw_row *row)
{
    put_id(text, row->query->id, row->query->id_length, row->options->parsed_queries,
           row->column->variant);
}

static void put_subject_id(sw_text *text, const sw_row *row)
{
    const sw_entry *subject = row->hit->subject;
    put_id(text, subject->id, subject->id_length, row->options->parsed_subjects,
           row->column->variant);
}

static void put_subject_ids(sw_text *text, const sw_row *row)
{
    const char *between = "";
    for (sw_defline each = {0}; sw_entry_defline(row->hit->subject, &each); between = ";") {
        sw_put(text, between);
        put_id(text, each.id, each.id_length, row->options->parsed_subjects, row->column->variant);
    }
}

static void put_query_title(sw_text *text, const sw_row *row)
{
    sw_put_header(text, row->query);
}

enum { FIRST, ALL };

static void put_titles(sw_text *text, const sw_row *row)
{
    const bool all = row->column->variant == ALL;
    const char *between = "";
    for (sw_defline each = {0}; (all || !each.id) && sw_entry_defline(row->hit->subject, &each);
         between = "<>") {
        sw_put(text, between);
        if (!row->options->parsed_subjects)
            sw_put_escaped(text, each.id, each.length);
        else if (each.title_length > 0)
            sw_put_escaped(text, each.title, each.title_length);
        else
            sw_put(text, "N/A");
    }
}

/* ---- Figures and letters ---- */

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

/* The variant is the offset of a uint32_t in the alignment. */
#define FIELD(name) offsetof(sw_alignment, name)
static void put_field(sw_text *text, const sw_row *row)
{
    uint32_t value;
    memcpy(&value, (const char *)row->alignment + row->column->variant, sizeof value);
    sw_put_number(text, value);
}

static void put_query_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->query->length);
}

static void put_subject_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->subject->length);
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
    sw_put_evalue(text, row->alignment, row->options->dialect);
}

static void put_bits(sw_text *text, const sw_row *row)
{
    sw_put_bits(text, row->alignment, row->options->dialect);
}

static void put_score(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->score);
}

static void put_percent_identical(sw_text *text, const sw_row *row)
{
    put_percent(text, row, row->alignment->identities, 3);
}

static void put_mismatches(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->length - row->alignment->identities - row->alignment->gaps);
}

static void put_percent_positive(sw_text *text, const sw_row *row)
{
    put_percent(text, row, row->alignment->positives, 2);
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

static void put_query_number(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->result->number);
}

static void put_subject_number(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->hit->position);
}

static void put_alignment_number(sw_text *text, const sw_row *row)
{
    sw_put_number(text, sw_alignment_index(row));
}

/* As a share of the longer sequence, in residues. */
static void put_share_identical(sw_text *text, const sw_row *row)
{
    const int32_t frame = abs(row->alignment->query_frame);
    const uint32_t query = frame ? (row->query->length + 1 - frame) / 3 : row->query->length;
    sw_put_format(text, "%f",
                  (double)row->alignment->identities / SW_MAX(query, row->hit->subject->length));
}

static void put_all_qualities(sw_text *text, const sw_row *row)
{
    sw_put(text, row->result->qualities ? row->result->qualities : "*");
}

static void put_qualities(sw_text *text, const sw_row *row)
{
    const uint32_t start = row->alignment->query_start, end = row->alignment->query_end;
    if (row->result->qualities)
        sw_put_bytes(text, row->result->qualities + SW_MIN(start, end) - 1, span(start, end));
    else
        sw_put_char(text, '*');
}

static void put_not_applicable(sw_text *text, const sw_row *row)
{
    sw_put(text, as_diamond(row) ? "*" : "N/A");
}

/* ---- Frames and strands ---- */

/* Two proteins are in frame 1 for blastp, and in frame 0 for DIAMOND. */
static void put_frame(sw_text *text, const sw_row *row, int32_t frame)
{
    const bool proteins = row->alignment->query_frame == 0 && row->alignment->subject_frame == 0;
    sw_put_format(text, "%d", proteins ? !as_diamond(row) : frame);
}

static void put_query_frame(sw_text *text, const sw_row *row)
{
    put_frame(text, row, row->alignment->query_frame);
}

static void put_subject_frame(sw_text *text, const sw_row *row)
{
    put_frame(text, row, row->alignment->subject_frame);
}

static void put_frames(sw_text *text, const sw_row *row)
{
    put_query_frame(text, row);
    sw_put_char(text, '/');
    put_subject_frame(text, row);
}

static void put_query_strand(sw_text *text, const sw_row *row)
{
    sw_put_char(text, row->alignment->query_frame < 0 ? '-' : '+');
}

static void put_subject_strand(sw_text *text, const sw_row *row)
{
    const char *strand = row->alignment->subject_frame < 0 ? "minus" : "plus";
    sw_put(text, sw_aligns_bases(row->alignment) ? strand : "N/A");
}

/* ---- The table ---- */

enum { PLACED = SW_NEEDS_ALIGNMENTS, ROWS = SW_NEEDS_ROWS, LETTERS = SW_NEEDS_LETTERS };

const sw_column sw_columns[] = {
    {"qseqid", "query id", "Query ID", 0, NULL, put_query_id, SW_SEQID_FULL},
    {"qacc", "query acc.", NULL, 0, NULL, put_query_id, SW_SEQID_ACCESSION},
    {"qaccver", "query acc.ver", NULL, 0, NULL, put_query_id, SW_SEQID_VERSIONED},
    {"qgi", "query gi", NULL, 0, NULL, put_query_id, SW_SEQID_GI},
    {"qtitle", "query title", "Query title", SW_NOT_IN_BLAST, NULL, put_query_title, 0},
    {"sseqid", "subject id", "Subject ID", 0, "*", put_subject_id, SW_SEQID_FULL},
    {"sacc", "subject acc.", NULL, 0, "*", put_subject_id, SW_SEQID_ACCESSION},
    {"saccver", "subject acc.ver", NULL, 0, "*", put_subject_id, SW_SEQID_VERSIONED},
    {"sgi", "subject gi", NULL, 0, "*", put_subject_id, SW_SEQID_GI},
    {"stitle", "subject title", "Subject title", 0, "*", put_titles, FIRST},
    {"sallseqid", "subject ids", "Subject IDs", 0, "*", put_subject_ids, SW_SEQID_FULL},
    {"sallacc", "subject accs.", NULL, 0, "*", put_subject_ids, SW_SEQID_ACCESSION},
    {"sallgi", "subject gis", NULL, 0, "*", put_subject_ids, SW_SEQID_GI},
    {"salltitles", "subject titles", "Subject titles", 0, "*", put_titles, ALL},
    {"staxid", "subject tax id", NULL, SW_NEEDS_TAXA, "0", sw_put_staxid, 0},
    {"staxids", "subject tax ids", "Subject Taxonomy IDs", SW_NEEDS_TAXA, "0", sw_put_staxids, 0},
    {"ssciname", "subject sci name", NULL, SW_NEEDS_TAXA, "*", sw_put_first_name,
     SW_SCIENTIFIC_NAME},
    {"sscinames", "subject sci names", "Subject scientific names", SW_NEEDS_TAXA, "*",
     sw_put_all_names, SW_SCIENTIFIC_NAME},
    {"scomname", "subject com names", NULL, SW_NEEDS_TAXA, "*", sw_put_first_name, SW_COMMON_NAME},
    {"scomnames", "subject com names", NULL, SW_NEEDS_TAXA, "*", sw_put_all_names, SW_COMMON_NAME},
    {"sblastname", "subject blast name", NULL, SW_NEEDS_TAXA, "*", sw_put_first_name,
     SW_BLAST_NAME},
    {"sblastnames", "subject blast names", NULL, SW_NEEDS_TAXA, "*", sw_put_distinct_names,
     SW_BLAST_NAME},
    {"sskingdom", "subject super kingdom", NULL, SW_NEEDS_TAXA, "*", sw_put_first_name,
     SW_SUPERKINGDOM},
    {"sskingdoms", "subject super kingdoms", "Subject super kingdoms", SW_NEEDS_TAXA, "*",
     sw_put_distinct_names, SW_SUPERKINGDOM},
    {"skingdoms", "subject kingdoms", "Subject kingdoms", SW_NEEDS_TAXA | SW_NOT_IN_BLAST, "*",
     sw_put_distinct_names, SW_KINGDOM},
    {"sphylums", "subject phyla", "Subject phylums", SW_NEEDS_TAXA | SW_NOT_IN_BLAST, "*",
     sw_put_distinct_names, SW_PHYLUM},
    {"slineages", "subject lineages", "Subject lineages", SW_NEEDS_TAXA | SW_NOT_IN_BLAST, "*",
     sw_put_slineages, 0},
    {"qnum", "query number", "qnum", SW_NOT_IN_BLAST, "-1", put_query_number, 0},
    {"snum", "subject number", "snum", SW_NOT_IN_BLAST, "-1", put_subject_number, 0},
    {"hspnum", "alignment number", "hspnum", SW_NOT_IN_BLAST, "-1", put_alignment_number, 0},
    {"qlen", "query length", "Query length", 0, NULL, put_query_length, 0},
    {"slen", "subject length", "Subject length", 0, "-1", put_subject_length, 0},
    {"qstart", "q. start", "Start of alignment in query", PLACED, "-1", put_field,
     FIELD(query_start)},
    {"qend", "q. end", "End of alignment in query", PLACED, "-1", put_field, FIELD(query_end)},
    {"sstart", "s. start", "Start of alignment in subject", PLACED, "-1", put_field,
     FIELD(subject_start)},
    {"send", "s. end", "End of alignment in subject", PLACED, "-1", put_field, FIELD(subject_end)},
    {"qseq", "query seq", "Aligned part of query sequence", ROWS, "*", put_query_letters, 0},
    {"sseq", "subject seq", "Aligned part of subject sequence", ROWS, "*", put_subject_letters, 0},
    {"qseq_translated", "translated query seq", "Aligned part of query sequence (translated)",
     ROWS | SW_NOT_IN_BLAST, "*", put_translated_query, 0},
    {"qseq_gapped", "gapped query seq", "Query sequence with gaps", ROWS | SW_NOT_IN_BLAST, "*",
     put_gapped_query, 0},
    {"sseq_gapped", "gapped subject seq", "Subject sequence with gaps", ROWS | SW_NOT_IN_BLAST, "*",
     put_gapped_subject, 0},
    {"full_qseq", "whole query seq", "Query sequence", SW_NOT_IN_BLAST, NULL, put_whole_query, 0},
    {"full_sseq", "whole subject seq", "Subject sequence", LETTERS | SW_NOT_IN_BLAST, "*",
     put_whole_subject, 0},
    {"qqual", "query qualities", "Aligned part of query quality values", PLACED | SW_NOT_IN_BLAST,
     "*", put_qualities, 0},
    {"full_qqual", "whole query qualities", "Query quality values", SW_NOT_IN_BLAST, NULL,
     put_all_qualities, 0},
    {"evalue", "evalue", "Expected value", 0, "-1", put_evalue, 0},
    {"bitscore", "bit score", "Bit score", 0, "-1", put_bits, 0},
    {"score", "score", "Raw score", 0, "-1", put_score, 0},
    {"length", "alignment length", "Alignment length", PLACED, "-1", put_field, FIELD(length)},
    {"pident", "% identity", "Percentage of identical matches", PLACED, "-1", put_percent_identical,
     0},
    {"approx_pident", "approximate % identity", "Approximate percentage of identical matches",
     PLACED | SW_NOT_IN_BLAST, "-1", put_percent_identical, 0},
    {"nident", "identical", "Number of identical matches", PLACED, "-1", put_field,
     FIELD(identities)},
    {"normalized_nident", "identical share", "normalized_nident", PLACED | SW_NOT_IN_BLAST, "-1",
     put_share_identical, 0},
    {"mismatch", "mismatches", "Number of mismatches", PLACED, "-1", put_mismatches, 0},
    {"positive", "positives", "Number of positive-scoring matches", PLACED, "-1", put_field,
     FIELD(positives)},
    {"ppos", "% positives", "Percentage of positive-scoring matches", PLACED, "-1",
     put_percent_positive, 0},
    {"gapopen", "gap opens", "Number of gap openings", PLACED, "-1", put_field, FIELD(gap_opens)},
    {"gaps", "gaps", "Total number of gaps", PLACED, "-1", put_field, FIELD(gaps)},
    {"qcovhsp", "% query coverage per hsp", "Query coverage per HSP", PLACED, "-1",
     put_query_coverage, 0},
    {"qcovs", "% query coverage per subject", NULL, PLACED, "-1", put_coverage_by_hit, 0},
    {"qcovus", "% query coverage per uniq subject", NULL, 0, "-1", put_not_applicable, 0},
    {"scovhsp", "% subject coverage per hsp", "Subject coverage per HSP", PLACED | SW_NOT_IN_BLAST,
     "-1", put_subject_coverage, 0},
    {"btop", "BTOP", "Blast traceback operations", ROWS, "*", put_traceback, 0},
    {"cigar", "CIGAR", "CIGAR", PLACED | SW_NOT_IN_BLAST, "*", put_cigar, 0},
    {"qframe", "query frame", "Query frame", PLACED, "0", put_query_frame, 0},
    {"sframe", "sbjct frame", NULL, PLACED, "0", put_subject_frame, 0},
    {"frames", "query/sbjct frames", NULL, PLACED, "*", put_frames, 0},
    {"qstrand", "query strand", "Query strand", PLACED | SW_NOT_IN_BLAST, "*", put_query_strand, 0},
    {"sstrand", "subject strand", NULL, PLACED, "*", put_subject_strand, 0},
};

const size_t sw_column_count = SW_COUNT(sw_columns);

/* An s, and a rank of NCBI's taxonomy with '_' for a space. */
static const char *const rank_columns[] = {"ssuperkingdom", "scellular_root",   "sacellular_root",
                                           "sdomain",       "srealm",           "skingdom",
                                           "ssubkingdom",   "ssuperphylum",     "sphylum",
                                           "ssubphylum",    "ssuperclass",      "sclass",
                                           "ssubclass",     "sinfraclass",      "scohort",
                                           "ssubcohort",    "ssuperorder",      "sorder",
                                           "ssuborder",     "sinfraorder",      "sparvorder",
                                           "ssuperfamily",  "sfamily",          "ssubfamily",
                                           "stribe",        "ssubtribe",        "sgenus",
                                           "ssubgenus",     "ssection",         "ssubsection",
                                           "sseries",       "sspecies_group",   "sspecies_subgroup",
                                           "sspecies",      "ssubspecies",      "svarietas",
                                           "sforma",        "sstrain",          "sbiotype",
                                           "sclade",        "sforma_specialis", "sgenotype",
                                           "sisolate",      "smorph",           "spathogroup",
                                           "sserogroup",    "sserotype",        "ssubvariety"};

bool sw_find_column(const char *name, sw_column *out)
{
    *out = (sw_column){0};
    for (size_t i = 0; i < SW_COUNT(rank_columns); i++)
        if (strcmp(name, rank_columns[i]) == 0)
            *out = (sw_column){rank_columns[i],    rank_columns[i],
                               rank_columns[i],    .needs = SW_NEEDS_TAXA | SW_NOT_IN_BLAST,
                               .without_hit = "*", .put = sw_put_rank};
    for (size_t i = 0; i < sw_column_count; i++)
        if (strcmp(name, sw_columns[i].name) == 0)
            *out = sw_columns[i];
    return out->name;
}
