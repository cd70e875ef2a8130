/* The columns of the tabular formats. */
#include <stdlib.h>

#include "search/report/format.h"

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

/* The variant of a function that serves both sequences. */
enum { QUERY, SUBJECT, QUERY_IN_WHOLE_HIT, BOTH };

static const sw_entry *entry_of(const sw_row *row)
{
    return row->column->variant == SUBJECT ? row->hit->subject : row->query;
}

static uint32_t span(uint32_t start, uint32_t end)
{
    return SW_MAX(start, end) - SW_MIN(start, end) + 1;
}

static void put_row_letters(sw_text *text, const sw_row *row, bool gapped)
{
    const char *letters =
        row->column->variant == QUERY ? row->alignment->query_row : row->alignment->subject_row;
    (gapped ? sw_put : sw_put_ungapped)(text, letters);
}

/* The variant is the offset of a uint32_t in the alignment. */
#define FIELD(name) offsetof(sw_alignment, name)
static void put_field(sw_text *text, const sw_row *row)
{
    uint32_t value;
    memcpy(&value, (const char *)row->alignment + row->column->variant, sizeof value);
    sw_put_number(text, value);
}

static void put_length(sw_text *text, const sw_row *row)
{
    sw_put_number(text, entry_of(row)->length);
}

/* DIAMOND shows a translated query's bases, as they stand in it. */
static void put_letters(sw_text *text, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    const uint32_t first = SW_MIN(alignment->query_start, alignment->query_end);
    if (as_diamond(row) && row->column->variant == QUERY && alignment->query_frame != 0)
        sw_put_bytes(text, row->query->letters + first - 1,
                     span(alignment->query_start, alignment->query_end));
    else
        put_row_letters(text, row, !as_diamond(row));
}

static void put_ungapped(sw_text *text, const sw_row *row)
{
    put_row_letters(text, row, false);
}

static void put_gapped(sw_text *text, const sw_row *row)
{
    put_row_letters(text, row, true);
}

static void put_whole(sw_text *text, const sw_row *row)
{
    sw_put_bytes(text, entry_of(row)->letters, entry_of(row)->length);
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

enum { IDENTICAL, POSITIVE };

static void put_percent(sw_text *text, const sw_row *row)
{
    const bool identical = row->column->variant == IDENTICAL;
    const uint32_t part = identical ? row->alignment->identities : row->alignment->positives;
    if (as_diamond(row))
        sw_put_short_real(text, 100.0 * part / row->alignment->length);
    else
        sw_put_fixed(text, (double)part / row->alignment->length * 100, identical ? 3 : 2);
}

static void put_mismatches(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->alignment->length - row->alignment->identities - row->alignment->gaps);
}

/* blastp rounds to nearest, but prints 100 only for the whole sequence. */
static void put_coverage(sw_text *text, const sw_row *row)
{
    const uint32_t covered[] = {
        [QUERY] = span(row->alignment->query_start, row->alignment->query_end),
        [SUBJECT] = span(row->alignment->subject_start, row->alignment->subject_end),
        [QUERY_IN_WHOLE_HIT] = row->hit->query_covered,
    };
    const double share = 100.0 * covered[row->column->variant] / entry_of(row)->length;
    if (as_diamond(row))
        sw_put_short_real(text, share);
    else
        sw_put_number(text, (uint64_t)(share < 99 ? share + 0.5 : share));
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

static void put_position(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->column->variant == QUERY ? row->result->number : row->hit->position);
}

static void put_alignment_number(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->index);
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
static void put_frame(sw_text *text, const sw_row *row)
{
    int32_t query = row->alignment->query_frame, subject = row->alignment->subject_frame;
    if (query == 0 && subject == 0)
        query = subject = !as_diamond(row);
    if (row->column->variant == BOTH)
        sw_put_format(text, "%d/%d", query, subject);
    else
        sw_put_format(text, "%d", row->column->variant == QUERY ? query : subject);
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

/* ---- Taxa ---- */

/* The variants of the three functions that show names. */
enum { SCIENTIFIC_NAME, COMMON_NAME, BLAST_NAME, SUPERKINGDOM, KINGDOM, PHYLUM };

static const char *name_of(const sw_row *row, const sw_organism *taxon)
{
    const char *const names[] = {
        [SCIENTIFIC_NAME] = taxon->scientific_name,
        [COMMON_NAME] = *taxon->common_name ? taxon->common_name : taxon->scientific_name,
        [BLAST_NAME] = taxon->blast_name,
        [SUPERKINGDOM] = taxon->superkingdom,
        [KINGDOM] = taxon->kingdom,
        [PHYLUM] = taxon->phylum,
    };
    return names[row->column->variant];
}

static void put_name(sw_text *text, const char *name, bool first)
{
    sw_put(text, first ? "" : ";");
    name = *name ? name : "N/A";
    sw_put_escaped(text, name, strlen(name));
}

/* Those of the first `most` taxa, in their order. */
static void put_names(sw_text *text, const sw_row *row, size_t most)
{
    const sw_hit *hit = row->hit;
    if (hit->taxon_count == 0)
        put_name(text, "", true);
    for (size_t i = 0; i < SW_MIN(hit->taxon_count, most); i++)
        put_name(text, name_of(row, hit->taxa[i]), i == 0);
}

static void put_first_name(sw_text *text, const sw_row *row)
{
    put_names(text, row, 1);
}

static void put_all_names(sw_text *text, const sw_row *row)
{
    put_names(text, row, SIZE_MAX);
}

/* Each name once, alphabetically. One pass for each: many taxa share a few of these. */
static void put_distinct_names(sw_text *text, const sw_row *row)
{
    const sw_hit *hit = row->hit;
    for (const char *last = "", *next;; last = next) {
        next = "";
        for (size_t i = 0; i < hit->taxon_count; i++) {
            const char *name = name_of(row, hit->taxa[i]);
            if (strcmp(name, last) > 0 && (!*next || strcmp(name, next) < 0))
                next = name;
        }
        if (*next || !*last)
            put_name(text, next, !*last);
        if (!*next)
            return;
    }
}

static void put_staxid(sw_text *text, const sw_row *row)
{
    if (row->hit->taxon_count > 0)
        sw_put_number(text, row->hit->taxa[0]->id);
    else
        sw_put(text, "N/A");
}

static void put_staxids(sw_text *text, const sw_row *row)
{
    if (row->hit->taxon_count == 0 && row->options->dialect != SW_DIAMOND_DIALECT)
        sw_put_char(text, '0');
    for (size_t i = 0; i < row->hit->taxon_count; i++) {
        sw_put(text, i > 0 ? ";" : "");
        sw_put_number(text, row->hit->taxa[i]->id);
    }
}

static void put_slineages(sw_text *text, const sw_row *row)
{
    const char *between = "";
    for (size_t i = 0; i < row->hit->taxon_count; i++)
        if (*row->hit->taxa[i]->lineage) {
            sw_put(text, between);
            sw_put_lineage(text, row->hit->taxa[i]);
            between = "<>";
        }
    sw_put(text, *between ? "" : "N/A");
}

static void put_qtaxid(sw_text *text, const sw_row *row)
{
    sw_put_number(text, row->result->lca ? row->result->lca->id : 0);
}

static void put_qlineage(sw_text *text, const sw_row *row)
{
    sw_put_lineage(text, row->result->lca);
}

/* The name, up to a line end, of the lowest taxon in a lineage that has this rank; or "". */
static const char *name_at_rank(const char *line, const char *rank)
{
    const char *name = "";
    for (; *line; line = strchr(line, '\n') + 1) {
        size_t same = 0;
        while (rank[same] && line[same] == (rank[same] == '_' ? ' ' : rank[same]))
            same++;
        if (!rank[same] && line[same] == '\t')
            name = line + same + 1;
    }
    return name;
}

/* The rank is that of the column's name. */
static void put_rank(sw_text *text, const sw_row *row)
{
    sw_buffer seen = {0}; /* the names so far, each with its tab and line end */
    for (size_t i = 0; text->status == SW_OK && i < row->hit->taxon_count; i++) {
        const char *name = name_at_rank(row->hit->taxa[i]->lineage, row->column->name + 1);
        const size_t length = strcspn(name, "\n");
        if (length == 0 || (seen.size > 0 && memmem(seen.data, seen.size, name - 1, length + 2)))
            continue;
        sw_put(text, seen.size > 0 ? ";" : "");
        sw_put_escaped(text, name, length);
        if (text->status == SW_OK)
            text->status = sw_buffer_append(&seen, name - 1, length + 2, text->err);
    }
    sw_put(text, seen.size > 0 ? "" : "N/A");
    sw_buffer_free(&seen);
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
    {"staxid", "subject tax id", NULL, SW_NEEDS_TAXA, "0", put_staxid, 0},
    {"staxids", "subject tax ids", "Subject Taxonomy IDs", SW_NEEDS_TAXA, "0", put_staxids, 0},
    {"ssciname", "subject sci name", NULL, SW_NEEDS_TAXA, "*", put_first_name, SCIENTIFIC_NAME},
    {"sscinames", "subject sci names", "Subject scientific names", SW_NEEDS_TAXA, "*",
     put_all_names, SCIENTIFIC_NAME},
    {"scomname", "subject com names", NULL, SW_NEEDS_TAXA, "*", put_first_name, COMMON_NAME},
    {"scomnames", "subject com names", NULL, SW_NEEDS_TAXA, "*", put_all_names, COMMON_NAME},
    {"sblastname", "subject blast name", NULL, SW_NEEDS_TAXA, "*", put_first_name, BLAST_NAME},
    {"sblastnames", "subject blast names", NULL, SW_NEEDS_TAXA, "*", put_distinct_names,
     BLAST_NAME},
    {"sskingdom", "subject super kingdom", NULL, SW_NEEDS_TAXA, "*", put_first_name, SUPERKINGDOM},
    {"sskingdoms", "subject super kingdoms", "Subject super kingdoms", SW_NEEDS_TAXA, "*",
     put_distinct_names, SUPERKINGDOM},
    {"skingdoms", "subject kingdoms", "Subject kingdoms", SW_NEEDS_TAXA | SW_NOT_IN_BLAST, "*",
     put_distinct_names, KINGDOM},
    {"sphylums", "subject phyla", "Subject phylums", SW_NEEDS_TAXA | SW_NOT_IN_BLAST, "*",
     put_distinct_names, PHYLUM},
    {"slineages", "subject lineages", "Subject lineages", SW_NEEDS_TAXA | SW_NOT_IN_BLAST, "*",
     put_slineages, 0},
    {"qtaxid", "query tax id", NULL, SW_NEEDS_LCA | SW_NOT_IN_BLAST, NULL, put_qtaxid, 0},
    {"qlineage", "query lineage", NULL, SW_NEEDS_LCA | SW_NOT_IN_BLAST, NULL, put_qlineage, 0},
    {"qnum", "query number", "qnum", SW_NOT_IN_BLAST, "-1", put_position, QUERY},
    {"snum", "subject number", "snum", SW_NOT_IN_BLAST, "-1", put_position, SUBJECT},
    {"hspnum", "alignment number", "hspnum", SW_NOT_IN_BLAST, "-1", put_alignment_number, 0},
    {"qlen", "query length", "Query length", 0, NULL, put_length, QUERY},
    {"slen", "subject length", "Subject length", 0, "-1", put_length, SUBJECT},
    {"qstart", "q. start", "Start of alignment in query", PLACED, "-1", put_field,
     FIELD(query_start)},
    {"qend", "q. end", "End of alignment in query", PLACED, "-1", put_field, FIELD(query_end)},
    {"sstart", "s. start", "Start of alignment in subject", PLACED, "-1", put_field,
     FIELD(subject_start)},
    {"send", "s. end", "End of alignment in subject", PLACED, "-1", put_field, FIELD(subject_end)},
    {"qseq", "query seq", "Aligned part of query sequence", ROWS, "*", put_letters, QUERY},
    {"sseq", "subject seq", "Aligned part of subject sequence", ROWS, "*", put_letters, SUBJECT},
    {"qseq_translated", "translated query seq", "Aligned part of query sequence (translated)",
     ROWS | SW_NOT_IN_BLAST, "*", put_ungapped, QUERY},
    {"qseq_gapped", "gapped query seq", "Query sequence with gaps", ROWS | SW_NOT_IN_BLAST, "*",
     put_gapped, QUERY},
    {"sseq_gapped", "gapped subject seq", "Subject sequence with gaps", ROWS | SW_NOT_IN_BLAST, "*",
     put_gapped, SUBJECT},
    {"full_qseq", "whole query seq", "Query sequence", SW_NOT_IN_BLAST, NULL, put_whole, QUERY},
    {"full_sseq", "whole subject seq", "Subject sequence", LETTERS | SW_NOT_IN_BLAST, "*",
     put_whole, SUBJECT},
    {"qqual", "query qualities", "Aligned part of query quality values", PLACED | SW_NOT_IN_BLAST,
     "*", put_qualities, 0},
    {"full_qqual", "whole query qualities", "Query quality values", SW_NOT_IN_BLAST, NULL,
     put_all_qualities, 0},
    {"evalue", "evalue", "Expected value", 0, "-1", put_evalue, 0},
    {"bitscore", "bit score", "Bit score", 0, "-1", put_bits, 0},
    {"score", "score", "Raw score", 0, "-1", put_score, 0},
    {"length", "alignment length", "Alignment length", PLACED, "-1", put_field, FIELD(length)},
    {"pident", "% identity", "Percentage of identical matches", PLACED, "-1", put_percent,
     IDENTICAL},
    {"approx_pident", "approximate % identity", "Approximate percentage of identical matches",
     PLACED | SW_NOT_IN_BLAST, "-1", put_percent, IDENTICAL},
    {"nident", "identical", "Number of identical matches", PLACED, "-1", put_field,
     FIELD(identities)},
    {"normalized_nident", "identical share", "normalized_nident", PLACED | SW_NOT_IN_BLAST, "-1",
     put_share_identical, 0},
    {"mismatch", "mismatches", "Number of mismatches", PLACED, "-1", put_mismatches, 0},
    {"positive", "positives", "Number of positive-scoring matches", PLACED, "-1", put_field,
     FIELD(positives)},
    {"ppos", "% positives", "Percentage of positive-scoring matches", PLACED, "-1", put_percent,
     POSITIVE},
    {"gapopen", "gap opens", "Number of gap openings", PLACED, "-1", put_field, FIELD(gap_opens)},
    {"gaps", "gaps", "Total number of gaps", PLACED, "-1", put_field, FIELD(gaps)},
    {"qcovhsp", "% query coverage per hsp", "Query coverage per HSP", PLACED, "-1", put_coverage,
     QUERY},
    {"qcovs", "% query coverage per subject", NULL, PLACED, "-1", put_coverage, QUERY_IN_WHOLE_HIT},
    {"qcovus", "% query coverage per uniq subject", NULL, 0, "-1", put_not_applicable, 0},
    {"scovhsp", "% subject coverage per hsp", "Subject coverage per HSP", PLACED | SW_NOT_IN_BLAST,
     "-1", put_coverage, SUBJECT},
    {"btop", "BTOP", "Blast traceback operations", ROWS, "*", put_traceback, 0},
    {"cigar", "CIGAR", "CIGAR", PLACED | SW_NOT_IN_BLAST, "*", put_cigar, 0},
    {"qframe", "query frame", "Query frame", PLACED, "0", put_frame, QUERY},
    {"sframe", "sbjct frame", NULL, PLACED, "0", put_frame, SUBJECT},
    {"frames", "query/sbjct frames", NULL, PLACED, "*", put_frame, BOTH},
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
                               .without_hit = "*", .put = put_rank};
    for (size_t i = 0; i < sw_column_count; i++)
        if (strcmp(name, sw_columns[i].name) == 0)
            *out = sw_columns[i];
    return out->name;
}
