/* blastx, tblastn and blastn. */
#include <strings.h>

#include "tools/front/blast/search.h"

#define SEARCH(field) &sw_front_search.search.field

typedef enum { MEGABLAST, BLASTN, SHORT, DISCONTIGUOUS, RMBLASTN } blastn_task;

static sw_search_options *const search = &sw_front_search.search;
static int task, sum_stats = -1, no_introns;
static const char *dust = "no";
static bool has_repeat_list;

static const sw_option shared_rows[] = {
    {BLAST("sum_stats", BLAST_BOOLEAN,
           "weigh each alignment as one alone in a set; alignments are never linked"),
     .choice = &sum_stats},
};

static const sw_option translated_rows[] = {
    {BLAST("max_intron_length", "0", "alignments are never linked"), .choice = &no_introns},
};

static const sw_option strand_rows[] = {
    {BLAST("strand", "both|plus|minus", "of the queries; default both"), .text = SEARCH(strand)},
};

static const sw_option blastx_rows[] = {
    {BLAST("query_gencode", "N", "the genetic code; default 1"), .integer = SEARCH(query_gencode)},
    BLAST_IGNORED("task", "blastx|blastx-fast"),
};

static const sw_option tblastn_rows[] = {
    {BLAST("db_gencode", "N", "the genetic code; default 1"), .integer = SEARCH(db_gencode)},
    BLAST_IGNORED("task", "tblastn|tblastn-fast"),
    BLAST_REFUSED("in_pssm", "a profile searches proteins only; use -query, or psiblast"),
};

static const sw_option blastn_rows[] = {
    {BLAST("task", "megablast|blastn|blastn-short|dc-megablast|rmblastn",
           "chooses the default scores and gap costs; blastn-short has -evalue 1000"),
     .choice = &task},
    {BLAST("reward", "N", "the score of equal bases"), .integer = SEARCH(match), .least = 1,
     .field = "match"},
    {BLAST("penalty", "N", "the score of unequal bases"), .integer = SEARCH(mismatch),
     .least = -INT32_MAX, .most = -1, .field = "mismatch"},
    {BLAST("perc_identity", "P", "keep alignments with this percentage of identities"),
     .real = SEARCH(min_identity), .most = 100, .field = "min_identity"},
    {BLAST("min_raw_gapped_score", "N", "keep alignments with this raw score"),
     .integer = SEARCH(min_score), .field = "min_score"},
    {.alias = "dust", .value = "no|yes|'LEVEL WINDOW LINKER'", .text = &dust},
    {.alias = "filtering_db", .value = "NAME", .given = &has_repeat_list},
    {.alias = "window_masker_db", .value = "FILE", .given = &has_repeat_list},
    {.alias = "window_masker_taxid", .value = "N", .given = &has_repeat_list},
    BLAST_IGNORED("use_index", "true|false"),
    BLAST_IGNORED("index_name", "NAME"),
    BLAST_IGNORED("template_type", "TYPE"),
    BLAST_IGNORED("template_length", "N"),
    BLAST_IGNORED("off_diagonal_range", "N"),
    BLAST_IGNORED("no_greedy", NULL),
};

static const sw_option_table shared_options = SW_TABLE(shared_rows);
static const sw_option_table translated_options = SW_TABLE(translated_rows);
static const sw_option_table strand_options = SW_TABLE(strand_rows);
static const sw_option_table blastx_options = SW_TABLE(blastx_rows);
static const sw_option_table tblastn_options = SW_TABLE(tblastn_rows);
static const sw_option_table blastn_options = SW_TABLE(blastn_rows);

static sw_status run_mode(const char *mode, sw_blast_type type, sw_error *err)
{
    search->mode = mode;
    search->alphabet = sw_front_search.searcher.alphabet = "protein";
    if (sum_stats >= 0)
        search->sum_stats = sum_stats % 2;
    return sw_blast_search(mode, type, err);
}

static sw_status blastx(sw_error *err)
{
    return run_mode("blastx", SW_PROTEIN_FILES, err);
}

static sw_status tblastn(sw_error *err)
{
    return run_mode("tblastn", SW_NUCLEOTIDE_FILES, err);
}

static sw_status blastn(sw_error *err)
{
    static const int64_t defaults[][4] = {[MEGABLAST] = {1, -2, 0, 0},
                                          [BLASTN] = {2, -3, 5, 2},
                                          [SHORT] = {1, -3, 5, 2},
                                          [DISCONTIGUOUS] = {2, -3, 5, 2},
                                          [RMBLASTN] = {2, -3, 5, 2}};
    int64_t *const settings[] = {&search->match, &search->mismatch, &search->gap_open,
                                 &search->gap_extend};
    for (size_t i = 0; i < SW_COUNT(settings); i++)
        if (*settings[i] == SW_NOT_GIVEN)
            *settings[i] = defaults[task][i];
    if (task == SHORT && !sw_blast_given.evalue)
        search->evalue = 1000;
    search->comp_based_stats = 0;
    /* Masks are soft unless they are said not to be. */
    if (sw_blast_given.soft_masking < 0)
        sw_blast_given.soft_masking = true;
    if (sw_blast_given.soft_masking % 2 == 0 && (has_repeat_list || strcasecmp(dust, "no") != 0))
        return sw_fail(
            err, SW_EUSAGE,
            "%s is not supported with -soft_masking false: nothing is masked; leave "
            "it out, or put N in the sequences",
            has_repeat_list
                ? "a list of repeats (-filtering_db, -window_masker_db or -window_masker_taxid)"
                : "-dust");
    return run_mode("blastn", SW_NUCLEOTIDE_FILES, err);
}

const sw_front sw_blastx = {
    .name = "blastx",
    .about = "Search proteins with translated DNA",
    .family = &sw_blast_family,
    .tables = SW_TABLES(&blastx_options, &strand_options, &sw_blast_search_options,
                        &sw_blast_protein_options, &shared_options, &translated_options),
    .run = blastx,
};

const sw_front sw_tblastn = {
    .name = "tblastn",
    .about = "Search translated DNA with proteins",
    .family = &sw_blast_family,
    .tables = SW_TABLES(&tblastn_options, &sw_blast_search_options, &sw_blast_protein_options,
                        &shared_options, &translated_options),
    .run = tblastn,
};

const sw_front sw_blastn = {
    .name = "blastn",
    .about = "Search DNA with DNA",
    .family = &sw_blast_family,
    .tables =
        SW_TABLES(&blastn_options, &strand_options, &sw_blast_search_options, &shared_options),
    .run = blastn,
};
