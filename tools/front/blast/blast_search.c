/* BLAST's search programs. Each lists its tables of options, sets what is particular to it in
 * sw_front_search, and calls run_search(). */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/front/blast/blast.h"

/* ---- What they share ---- */

#define NO_GI "use -seqidlist or -negative_seqidlist, with accessions"
#define NO_BEST_HIT "use -culling_limit or -max_hsps"
#define NO_STRATEGY "keep the options on the command line"
#define NO_REPEAT_LIST "put the repeats of the queries in lower case, and give -lcase_masking"
#define NO_RANGE "cut the sequence to that range first"

/* What the tables store outside sw_front_search. */
static struct {
    const char *database, *subject, *format;
    int64_t threads, max_target_seqs, descriptions, alignments; /* the last three -1 if not given */
    const char *taxon_file, *negative_taxon_file;
    const char *filter; /* the value of -seg or -dust */
    bool evalue;
    int soft_masking, composition;
    double query_cover;
    double xdrop_ungap, xdrop_gap, xdrop_gap_final; /* 0 if not given */
} given = {
    .format = "0",
    .threads = 1,
    .max_target_seqs = -1,
    .descriptions = -1,
    .alignments = -1,
    .soft_masking = -1,
    .composition = -1,
};

static const sw_option search_rows[] = {
    {BLAST("query", "FILE", "the queries; default: standard input"),
     .text = &sw_front_search.queries, .once = true, .file = SW_INPUT_FILE},
    {BLAST("db", "NAMES", "the databases, with spaces between them"), .text = &given.database,
     .once = true},
    {BLAST("subject", "FILE", "a FASTA file to search, instead of a database"),
     .text = &given.subject, .once = true, .file = SW_INPUT_FILE},
    {BLAST("out", "FILE", "write here, once the search is complete"),
     .text = &sw_front_search.output, .once = true, .file = SW_OUTPUT_FILE},
    {BLAST("outfmt", "SPEC",
           "0 (default), 5, or 6, 7, 10 or 20 with optional columns; 17 in blastn"),
     .text = &given.format},
    {BLAST("num_threads", "N", "threads to use; default 1"), .integer = &given.threads, .least = 1,
     .most = 4096},

    {BLAST("dbsize", "N", "the database size for E-values"), .integer = SEARCH(dbsize)},

    {BLAST("evalue", "X", "keep hits with E at most X; default: 10, or the task's"),
     .real = SEARCH(evalue), .given = &given.evalue},
    {BLAST("max_target_seqs", "N", "hits for each query; default 500"),
     .integer = &given.max_target_seqs, .least = 1, .field = "max_hits"},
    {BLAST("max_hsps", "N", "alignments for each pair; default: all"), .integer = SEARCH(max_hsps),
     .least = 1},
    {BLAST("qcov_hsp_perc", "PERCENT", "keep alignments that cover this much of the query"),
     .real = &given.query_cover, .most = 100},
    {BLAST("culling_limit", "N", "drop an alignment that lies within so many better ones"),
     .integer = SEARCH(culling_limit)},
    {BLAST("seqidlist", "FILE", "search only these ids or accessions"), .text = SEARCH(ids),
     .field = "ids", .file = SW_INPUT_FILE},
    {BLAST("negative_seqidlist", "FILE", "search all but these"), .text = SEARCH(exclude_ids),
     .field = "exclude_ids", .file = SW_INPUT_FILE},
    {BLAST("taxids", "LIST", "search only these taxa and their descendants"), .text = SEARCH(taxa),
     .field = "taxa"},
    {BLAST("negative_taxids", "LIST", "search all but these"), .text = SEARCH(exclude_taxa),
     .field = "exclude_taxa"},
    {BLAST("taxidlist", "FILE", "as -taxids, from a file"), .text = &given.taxon_file,
     .file = SW_INPUT_FILE},
    {BLAST("negative_taxidlist", "FILE", "as -negative_taxids, from a file"),
     .text = &given.negative_taxon_file, .file = SW_INPUT_FILE},
    BLAST_EXACT_TAXA,

    {BLAST("num_descriptions", "N", "hits in the table of format 0; default 500"),
     .integer = &given.descriptions},
    {BLAST("num_alignments", "N", "hits with alignments; default 250 in format 0"),
     .integer = &given.alignments},
    {BLAST("line_length", "N", "columns on a line of format 0; default 60"),
     .integer = STYLE(line_length), .least = 1, .most = INT32_MAX},
    {BLAST("show_gis", NULL, "show whole ids in format 0"), .flag = STYLE(show_gis)},
    {BLAST("parse_deflines", NULL, "show the accessions of the queries and of -subject"),
     .flag = STYLE(parsed_queries)},
    {BLAST("sorthits", "0|1|2|3|4",
           "format 0 lists hits by E-value, bits, total bits, identity or query cover"),
     .choice = STYLE(sort_hits)},
    {BLAST("sorthsps", "0|1|2|3|4",
           "and alignments by E-value, score, query start, identity or subject start"),
     .choice = STYLE(sort_alignments)},

    {BLAST("soft_masking", BLAST_BOOLEAN,
           "a mask drops alignments that rest on it, but changes no score; default: in blastn"),
     .choice = &given.soft_masking},
    {BLAST("lcase_masking", NULL, "mask the lower case of the queries"),
     .flag = SEARCH(mask_lower_case), .field = "mask_lower_case"},
    {BLAST("xdrop_ungap", "BITS", "as -xdrop_gap_final, without gaps; default 7, or 20 in blastn"),
     .real = &given.xdrop_ungap},

    BLAST_IGNORED("mt_mode", "N"),
    BLAST_IGNORED("window_size", "N"),

    BLAST_REFUSED("db_soft_mask", NO_REPEAT_LIST),
    BLAST_REFUSED("db_hard_mask", "only queries are masked; put X or N in the subjects instead"),
    BLAST_REFUSED("query_loc", NO_RANGE),
    BLAST_REFUSED("subject_loc", NO_RANGE),
    BLAST_REFUSED("gilist", NO_GI),
    BLAST_REFUSED("negative_gilist", NO_GI),
    BLAST_REFUSED("best_hit_overhang", NO_BEST_HIT),
    BLAST_REFUSED("best_hit_score_edge", NO_BEST_HIT),
    BLAST_REFUSED("subject_besthit", NO_BEST_HIT),
    BLAST_REFUSED("searchsp", "use -dbsize"),
    BLAST_REFUSED("html", "use -outfmt 0 or 5"),
    BLAST_REFUSED("import_search_strategy", NO_STRATEGY),
    BLAST_REFUSED("export_search_strategy", NO_STRATEGY),
    BLAST_REFUSED("remote", "download the sequences and give them to makeblastdb"),
    BLAST_REFUSED("entrez_query", "use -seqidlist or -taxids"),
};

static const sw_option gap_rows[] = {
    {BLAST("gapopen", "N", "the cost of opening a gap"), .integer = SEARCH(gap_open),
     .field = "gap_open"},
    {BLAST("gapextend", "N", "the cost of each of its positions"), .integer = SEARCH(gap_extend),
     .field = "gap_extend"},
    {BLAST("ungapped", NULL, "allow no gaps"), .flag = SEARCH(ungapped)},
    {BLAST("xdrop_gap_final", "BITS",
           "split an alignment where its score falls so far; default 25, or 100 in blastn"),
     .real = &given.xdrop_gap_final, .field = "max_drop"},
    {BLAST("xdrop_gap", "BITS", "the same, if it is larger"), .real = &given.xdrop_gap},
};

static const sw_option correction_rows[] = {
    {BLAST("comp_based_stats", "0|F|false|1|2|3|T|true|D",
           "all but 0 and F correct for biased composition"),
     .choice = &given.composition},
    {BLAST("use_sw_tback", NULL, "align by Smith-Waterman, as always")},
};

static const sw_option protein_rows[] = {
    {BLAST("matrix", "NAME", "default BLOSUM62"), .text = SEARCH(matrix), .file = SW_INPUT_FILE},
    {BLAST("seg", "no|yes|'WINDOW LOW HIGH'",
           "mask the queries' low complexity; default: where DNA is translated"),
     .text = &given.filter, .field = "mask"},
    BLAST_IGNORED("word_size", "N"),
    BLAST_IGNORED("threshold", "X"),
    BLAST_REFUSED("ipglist", NO_GI),
    BLAST_REFUSED("negative_ipglist", NO_GI),
};

enum { DEFAULT_HITS = 500, DEFAULT_ALIGNMENTS = 250 };
enum { FIRST_CORRECTION = 3 }; /* among the words of -comp_based_stats */

static sw_search_options *const search = &sw_front_search.search;
static sw_report_options *const style = &sw_front_search.style;

/* The defaults in which the programs differ. */
typedef struct {
    sw_blast_type database;
    const char *masker; /* the library's name for what -seg or -dust turns on */
    bool masks, soft_masking;
    double xdrop_ungap, xdrop_gap, xdrop_gap_final;
} program_defaults;

#define PROTEIN_DEFAULTS .masker = "seg", .xdrop_ungap = 7, .xdrop_gap = 15, .xdrop_gap_final = 25

static sw_status choose_mask(const program_defaults *defaults, sw_error *err)
{
    search->hard_mask =
        given.soft_masking < 0 ? !defaults->soft_masking : given.soft_masking % 2 == 0;
    if (given.filter ? strcasecmp(given.filter, "no") == 0 : !defaults->masks)
        search->mask = "none";
    else if (!given.filter || strcasecmp(given.filter, "yes") == 0)
        search->mask = defaults->masker;
    else
        return sw_string(&search->mask, err, "%s %s", defaults->masker, given.filter);
    return SW_OK;
}

/* BLAST stops extending an alignment where we split it. */
static void choose_max_drop(const program_defaults *defaults)
{
    const double ungapped = given.xdrop_ungap > 0 ? given.xdrop_ungap : defaults->xdrop_ungap;
    const double first = given.xdrop_gap > 0 ? given.xdrop_gap : defaults->xdrop_gap;
    const double final =
        given.xdrop_gap_final > 0 ? given.xdrop_gap_final : defaults->xdrop_gap_final;
    /* Without gaps, blastn rounds the drop up to a whole score. A match is worth almost 2 bits. */
    const double rounding = search->match > 0 ? 2.0 / (double)search->match : 0;
    search->max_drop = search->ungapped ? ungapped + rounding : SW_MAX(first, final);
}

static sw_status choose_format(sw_error *err)
{
    char *end;
    const long number = strtol(given.format, &end, 10);
    const bool text = number == 0, limited = given.descriptions >= 0 || given.alignments >= 0;
    if (number == 17 && !(sw_mode_traits(search->mode) & SW_ALIGNS_BASES))
        return sw_fail(err, SW_EUSAGE, "SAM format is only applicable to blastn");
    if (end == given.format ||
        !(text || number == 10 || number == 17 || number == 20 || (number >= 5 && number <= 7)))
        return sw_fail(err, SW_EUSAGE,
                       "-outfmt %s is not supported: there are 0, 5, 6, 7, 10, 17 and 20",
                       given.format);
    if (limited && given.max_target_seqs > 0)
        return sw_fail(err, SW_EUSAGE,
                       "give either -max_target_seqs, or -num_descriptions and -num_alignments");
    style->header = number == 20 ? SW_NAMES_HEADER : SW_NO_HEADER;
    SW_TRY(sw_string(&sw_front_search.format, err, "%ld%s", number == 20 ? 10 : number, end));
    search->max_hits = given.max_target_seqs;
    if (given.max_target_seqs > 0)
        return SW_OK;
    style->descriptions = given.descriptions >= 0 ? given.descriptions : DEFAULT_HITS;
    style->alignments = given.alignments >= 0 ? given.alignments
                        : text                ? DEFAULT_ALIGNMENTS
                                              : DEFAULT_HITS;
    const int64_t shown = SW_MAX(style->alignments, text ? style->descriptions : 0);
    search->max_hits = SW_MAX(shown, 1);
    return SW_OK;
}

static sw_status choose_subjects(sw_blast_type type, sw_error *err)
{
    if (!given.database == !given.subject)
        return sw_fail(err, SW_EUSAGE, "give either -db or -subject");
    if (given.subject) {
        style->parsed_subjects = style->parsed_queries;
        SW_TRY(sw_string(&style->database, err, "User specified sequence set (Input: %s)",
                         given.subject));
        return sw_add_word(&sw_front_search.databases, given.subject, err);
    }
    sw_blast_dbs dbs;
    sw_blast_totals totals;
    SW_TRY(sw_blast_find(given.database, type, &dbs, err));
    SW_TRY(sw_blast_add_up(dbs.paths, &totals, err));
    sw_front_search.databases = dbs.paths;
    style->database = given.database;
    style->title = totals.title;
    style->parsed_subjects = dbs.parsed;
    style->ordinal_ids = !dbs.parsed;
    return SW_OK;
}

static void pass_on_unless_about_speed(void *console, sw_severity severity, const char *text)
{
    static const char *const about_speed[] = {"searching on the CPU", "this search will take"};
    for (size_t i = 0; i < SW_COUNT(about_speed); i++)
        if (strncmp(text, about_speed[i], strlen(about_speed[i])) == 0)
            return;
    sw_tell(console, severity, "%s", text);
}

/* Pipelines such as Kaptive read standard error through a pipe, and take any text for a crash. */
static const sw_observer *choose_observer(void)
{
    static sw_observer for_pipe = {.message = pass_on_unless_about_speed};
    const sw_observer *console = sw_console_observer(SW_WARNING);
    struct stat errors;
    if (fstat(STDERR_FILENO, &errors) != 0 || !S_ISFIFO(errors.st_mode))
        return console;
    for_pipe.context = (void *)console;
    return &for_pipe;
}

static sw_status run_search(const char *program, program_defaults defaults, sw_error *err)
{
    if (search->ungapped) { /* BLAST then ignores the gap costs, and has no correction */
        search->gap_open = search->gap_extend = SW_NOT_GIVEN;
        search->comp_based_stats = 0;
    }
    choose_max_drop(&defaults);
    SW_TRY(choose_mask(&defaults, err));
    SW_TRY(choose_format(err));
    SW_TRY(choose_subjects(defaults.database, err));
    SW_TRY(sw_blast_choose_taxa(given.taxon_file, &search->taxa, err));
    SW_TRY(sw_blast_choose_taxa(given.negative_taxon_file, &search->exclude_taxa, err));
    if (given.composition >= 0)
        search->comp_based_stats = given.composition >= FIRST_CORRECTION;
    if (search->matrix && strcasecmp(search->matrix, "IDENTITY") == 0)
        search->comp_based_stats = 0;
    /* BLAST rounds the coverage before it compares, but never up to 100. */
    const double cover = given.query_cover;
    search->min_query_cover = cover > 99 ? cover : SW_MAX(cover - 0.5, 0);
    search->order = "blast";
    style->dialect = SW_BLAST_DIALECT;
    style->program = program;
    style->corrected = search->comp_based_stats;
    SW_TRY(sw_declare_input(search->query_msa ? search->query_msa
                            : search->in_pssm ? search->in_pssm
                                              : sw_front_search.queries,
                            err));
    sw_status status = sw_blast_open_log(err);
    if (status == SW_OK)
        status = sw_front_run_search(given.threads, choose_observer(), err);
    return sw_blast_close_log(status, err);
}

/* ---- blastp ---- */

enum { SHORT_TASK = 2 };

static int blastp_task;

static const sw_option blastp_rows[] = {
    {BLAST("task", "blastp|blastp-fast|blastp-short",
           "the last has the defaults PAM30 and -evalue 20000"),
     .choice = &blastp_task},
};

static sw_status blastp(sw_error *err)
{
    if (blastp_task == SHORT_TASK && !search->matrix)
        search->matrix = "PAM30";
    if (blastp_task == SHORT_TASK && !given.evalue)
        search->evalue = 20000;
    search->alphabet = sw_front_search.searcher.alphabet = "protein";
    return run_search("blastp", (program_defaults){SW_PROTEIN_FILES, PROTEIN_DEFAULTS}, err);
}

/* ---- psiblast ---- */

enum { UNTIL_CONVERGED = 100 };

static bool has_query;
static int only_choice;

static const sw_option psiblast_rows[] = {
    {BLAST("query", "FILE", "the queries; default: standard input"),
     .text = &sw_front_search.queries, .once = true, .given = &has_query, .file = SW_INPUT_FILE},
    {BLAST("num_iterations", "N", "rounds; default 1; 0 is until convergence"),
     .integer = SEARCH(iterations), .field = "iterations"},
    {BLAST("inclusion_ethresh", "X", "hits with E at most X join the profile; default 0.002"),
     .real = SEARCH(inclusion_evalue), .field = "inclusion_evalue"},
    {BLAST("in_msa", "FILE", "start from this alignment: FASTA, A3M, Stockholm or Clustal"),
     .text = SEARCH(query_msa), .once = true, .file = SW_INPUT_FILE, .field = "query_msa"},
    {BLAST("msa_master_idx", "N", "its row that is the query; default 1"),
     .integer = SEARCH(msa_query_row), .least = 1, .field = "msa_query_row"},
    {BLAST("in_pssm", "FILE", "start from this PSSM, with its matrix and gap costs"),
     .text = SEARCH(in_pssm), .once = true, .file = SW_INPUT_FILE},
    {BLAST("out_pssm", "FILE", "save the last round's PSSM"), .text = SEARCH(out_pssm),
     .once = true, .file = SW_OUTPUT_FILE},
    {BLAST("out_ascii_pssm", "FILE", "save it as a table"), .text = SEARCH(out_ascii_pssm),
     .once = true, .file = SW_OUTPUT_FILE},
    {BLAST("save_pssm_after_last_round", NULL, "save the PSSM of the last round's hits instead"),
     .flag = SEARCH(pssm_after_last_round), .field = "pssm_after_last_round"},
    {BLAST("pseudocount", "N", "for each column; default 0, which goes by its information"),
     .integer = SEARCH(pseudocounts), .field = "pseudocounts"},
    {BLAST("sum_stats", "false|f|no|0", "each alignment has an E-value of its own"),
     .choice = &only_choice},
    BLAST_IGNORED("gap_trigger", "X"),
    BLAST_IGNORED("xdrop_ungap", "BITS"),
    BLAST_REFUSED("ungapped", "a profile's alignments may have gaps; use blastp"),
    BLAST_REFUSED("ignore_msa_master", "the query is always a row of its profile"),
    BLAST_REFUSED("save_each_pssm", "run it once for each -num_iterations"),
    BLAST_REFUSED("phi_pattern", "search without a pattern, and filter the hits"),
};

static sw_status psiblast(sw_error *err)
{
    if (has_query && (search->query_msa || search->in_pssm))
        return sw_fail(err, SW_EUSAGE, "give only one of -query, -in_msa and -in_pssm");
    if (search->iterations == 0)
        search->iterations = UNTIL_CONVERGED;
    search->every_round = sw_front_search.style.rounds = true;
    return run_search("psiblast", (program_defaults){SW_PROTEIN_FILES, PROTEIN_DEFAULTS}, err);
}

/* ---- blastx, tblastn, tblastx and blastn ---- */

enum { MEGABLAST, BLASTN, SHORT, DISCONTIGUOUS, RMBLASTN };

static int blastn_task, sum_stats = -1, no_introns;
static bool has_template;

static const sw_option dna_rows[] = {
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

static const sw_option query_code_rows[] = {
    {BLAST("query_gencode", "N", "the genetic code; default 1"), .integer = SEARCH(query_gencode)},
};

static const sw_option database_code_rows[] = {
    {BLAST("db_gencode", "N", "the genetic code; default 1"), .integer = SEARCH(db_gencode)},
};

static const sw_option blastx_rows[] = {
    BLAST_IGNORED("task", "blastx|blastx-fast"),
};

static const sw_option tblastn_rows[] = {
    BLAST_IGNORED("task", "tblastn|tblastn-fast"),
    BLAST_REFUSED("in_pssm", "a profile searches proteins only; use -query, or psiblast"),
};

static const sw_option blastn_rows[] = {
    {BLAST("task", "megablast|blastn|blastn-short|dc-megablast|rmblastn",
           "chooses the default scores, gap costs, word size, -dust and -evalue"),
     .choice = &blastn_task},
    {BLAST("word_size", "N", "keep alignments with so many equal, unmasked bases in a row"),
     .integer = SEARCH(word_size), .least = 4, .field = "word_size"},
    {BLAST("reward", "N", "the score of equal bases"), .integer = SEARCH(match), .least = 1,
     .field = "match"},
    {BLAST("penalty", "N", "the score of unequal bases"), .integer = SEARCH(mismatch),
     .least = -INT32_MAX, .most = -1, .field = "mismatch"},
    {BLAST("perc_identity", "P", "keep alignments with this percentage of identities"),
     .real = SEARCH(min_identity), .most = 100, .field = "min_identity"},
    {BLAST("min_raw_gapped_score", "N", "keep alignments with this raw score"),
     .integer = SEARCH(min_score), .field = "min_score"},
    {BLAST("dust", "no|yes|'LEVEL WINDOW LINKER'",
           "mask the queries' low complexity; default yes, but for blastn-short"),
     .text = &given.filter, .field = "mask"},
    {BLAST("template_length", "N", "ask for no word, as dc-megablast does"),
     .given = &has_template},
    BLAST_IGNORED("use_index", "true|false"),
    BLAST_IGNORED("index_name", "NAME"),
    BLAST_IGNORED("template_type", "TYPE"),
    BLAST_IGNORED("off_diagonal_range", "N"),
    BLAST_IGNORED("no_greedy", NULL),
    BLAST_REFUSED("filtering_db", NO_REPEAT_LIST),
    BLAST_REFUSED("window_masker_db", NO_REPEAT_LIST),
    BLAST_REFUSED("window_masker_taxid", NO_REPEAT_LIST),
};

static sw_status run_mode(const char *mode, program_defaults defaults, sw_error *err)
{
    search->mode = mode;
    search->alphabet = sw_front_search.searcher.alphabet = "protein";
    if (sum_stats >= 0)
        search->sum_stats = sum_stats % 2;
    return run_search(mode, defaults, err);
}

static sw_status run_translated(const char *mode, sw_blast_type database, sw_error *err)
{
    return run_mode(mode, (program_defaults){database, PROTEIN_DEFAULTS, .masks = true}, err);
}

static sw_status blastx(sw_error *err)
{
    return run_translated("blastx", SW_PROTEIN_FILES, err);
}

static sw_status tblastn(sw_error *err)
{
    return run_translated("tblastn", SW_NUCLEOTIDE_FILES, err);
}

static sw_status tblastx(sw_error *err)
{
    search->ungapped = true;
    return run_translated("tblastx", SW_NUCLEOTIDE_FILES, err);
}

static sw_status blastn(sw_error *err)
{
    static const struct {
        int64_t match, mismatch, gap_open, gap_extend, word_size;
    } tasks[] = {[MEGABLAST] = {1, -2, 0, 0, 28},
                 [BLASTN] = {2, -3, 5, 2, 11},
                 [SHORT] = {1, -3, 5, 2, 7},
                 [DISCONTIGUOUS] = {2, -3, 5, 2, 0},
                 [RMBLASTN] = {2, -3, 5, 2, 11}};
    if (search->match == SW_NOT_GIVEN)
        search->match = tasks[blastn_task].match;
    if (search->mismatch == SW_NOT_GIVEN)
        search->mismatch = tasks[blastn_task].mismatch;
    if (search->gap_open == SW_NOT_GIVEN)
        search->gap_open = tasks[blastn_task].gap_open;
    if (search->gap_extend == SW_NOT_GIVEN)
        search->gap_extend = tasks[blastn_task].gap_extend;
    search->early_start = !search->ungapped && search->gap_open == 0 && search->gap_extend == 0;
    /* The equal bases of a template are not in a row, so no word covers all that it finds. */
    if (search->word_size == 0 || has_template || blastn_task == DISCONTIGUOUS)
        search->word_size = has_template ? 0 : tasks[blastn_task].word_size;
    if (blastn_task == SHORT && !given.evalue)
        search->evalue = 1000;
    search->comp_based_stats = 0;
    const program_defaults defaults = {SW_NUCLEOTIDE_FILES,
                                       "dust",
                                       .masks = blastn_task != SHORT,
                                       .soft_masking = true,
                                       .xdrop_ungap = 20,
                                       .xdrop_gap = blastn_task == MEGABLAST ? 25 : 30,
                                       .xdrop_gap_final = 100};
    return run_mode("blastn", defaults, err);
}

#define GAPPED_PROTEIN_TABLES                                                                      \
    SW_TABLE(search_rows), SW_TABLE(gap_rows), SW_TABLE(protein_rows), SW_TABLE(correction_rows)
#define TRANSLATED_TABLES SW_TABLE(dna_rows), SW_TABLE(translated_rows)

const sw_front sw_blast_searches[] = {
    {"blastp", "Search proteins with proteins", &sw_blast_family, blastp,
     .tables = SW_TABLES(SW_TABLE(blastp_rows), GAPPED_PROTEIN_TABLES)},
    {"psiblast", "Search proteins with a profile, in rounds", &sw_blast_family, psiblast,
     .tables = SW_TABLES(SW_TABLE(psiblast_rows), GAPPED_PROTEIN_TABLES)},
    {"blastx", "Search proteins with translated DNA", &sw_blast_family, blastx,
     .tables = SW_TABLES(SW_TABLE(blastx_rows), SW_TABLE(query_code_rows), SW_TABLE(strand_rows),
                         GAPPED_PROTEIN_TABLES, TRANSLATED_TABLES)},
    {"tblastn", "Search translated DNA with proteins", &sw_blast_family, tblastn,
     .tables = SW_TABLES(SW_TABLE(tblastn_rows), SW_TABLE(database_code_rows),
                         GAPPED_PROTEIN_TABLES, TRANSLATED_TABLES)},
    {"tblastx", "Search translated DNA with translated DNA, without gaps", &sw_blast_family,
     tblastx,
     .tables =
         SW_TABLES(SW_TABLE(query_code_rows), SW_TABLE(database_code_rows), SW_TABLE(strand_rows),
                   SW_TABLE(search_rows), SW_TABLE(protein_rows), TRANSLATED_TABLES)},
    {"blastn", "Search DNA with DNA", &sw_blast_family, blastn,
     .tables = SW_TABLES(SW_TABLE(blastn_rows), SW_TABLE(strand_rows), SW_TABLE(search_rows),
                         SW_TABLE(gap_rows), SW_TABLE(dna_rows))},
    {0},
};
