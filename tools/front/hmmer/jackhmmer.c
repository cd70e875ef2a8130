/* jackhmmer: an iterated search with HMMER's options and outputs. */
#include <math.h>
#include <stdio.h>

#include "tools/front/front.h"

#define EXTRA(index)                                                                               \
    .text = &sw_front_search.extra_reports[index].path, .once = true, .file = SW_OUTPUT_FILE

#define NO_GAP_CHANCES "gap costs are those that BLAST gives the matrix"
#define OWN_WEIGHTS "rows always have position-based weights"
#define OWN_PRIOR "pseudocounts always come from the matrix, by each column's information"
#define BY_EVALUE "hits are included by E-value; use --incE and --incdomE"

/* E-values go by residues, so -Z needs a length. This one is the same for each piece of a database.
 */
enum { TYPICAL_LENGTH = 350, LEAST_TEXT_WIDTH = 120 };

enum { ALIGNMENT, TARGETS, DOMAINS };

static bool wants_help, has_evalue, has_bits, has_domain_evalue, has_domain_bits, any_width,
    uncorrected;
static int64_t threads = 2, rounds = 5, width = LEAST_TEXT_WIDTH, most_hits;
static int only_choice;
static sw_words operands;

static const sw_option rows[] = {
    {NULL, 'h', .help = "list the options", .flag = &wants_help},
    {NULL, 'N', NULL, "N", "rounds, at most; default 5", .integer = &rounds, .least = 1,
     .field = "iterations"},
    {"cpu", 0, NULL, "N", "threads to use; default 2", .integer = &threads, .most = 4096},
    {"qformat", 0, NULL, "fasta", "the queries' format", .choice = &only_choice},
    {"tformat", 0, NULL, "fasta", "the database's format; one of swsearch is read too",
     .choice = &only_choice},

    {NULL, 'o', NULL, "FILE", "write the last round's hits here", .text = &sw_front_search.output,
     .once = true, .file = SW_OUTPUT_FILE},
    {NULL, 'A', NULL, "FILE", "save the alignment of the included hits", EXTRA(ALIGNMENT)},
    {"tblout", 0, NULL, "FILE", "save a table of the hits", EXTRA(TARGETS)},
    {"domtblout", 0, NULL, "FILE", "save a table of their alignments", EXTRA(DOMAINS)},
    {"seq_limit", 0, NULL, "N", "keep only the best N hits, as AlphaFold 3's jackhmmer does",
     .integer = &most_hits, .least = 1, .field = "max_hits"},
    {"noali", .help = "leave the alignments out of -o", .flag = STYLE(no_alignments)},
    {"textw", 0, NULL, "N", "the width of their lines; default 120", .integer = &width,
     .least = LEAST_TEXT_WIDTH, .most = INT32_MAX},
    {"notextw", .help = "give each on one line", .flag = &any_width},

    {"mx", 0, NULL, "NAME", "the matrix; default BLOSUM62", .text = SEARCH(matrix),
     .field = "matrix"},
    {"mxfile", 0, NULL, "FILE", "a file with one of the built-in matrices", .text = SEARCH(matrix)},
    {"nonull2", .help = "do not correct the first round for biased composition",
     .flag = &uncorrected},
    {"wpb", .help = "weigh rows by position, as always"},

    {NULL, 'E', NULL, "X", "report hits with E at most X; default 10", .real = SEARCH(evalue),
     .given = &has_evalue, .field = "evalue"},
    {NULL, 'T', NULL, "X", "report hits with at least X bits instead", .real = SEARCH(min_bits),
     .given = &has_bits, .field = "min_bits"},
    {"domE", 0, NULL, "X", "report alignments with a conditional E of at most X; default 10",
     .real = STYLE(domain_evalue), .given = &has_domain_evalue},
    {"domT", 0, NULL, "X", "report alignments with at least X bits instead",
     .real = STYLE(domain_bits), .given = &has_domain_bits},
    {"incE", 0, NULL, "X", "include hits with E at most X; default 0.001",
     .real = STYLE(inclusion_evalue), .field = "inclusion_evalue"},
    {"incdomE", 0, NULL, "X", "save alignments with a conditional E of at most X; default 0.001",
     .real = STYLE(domain_inclusion_evalue)},
    {NULL, 'Z', NULL, "N", "E-values are for so many sequences, of 350 residues each",
     .real = STYLE(targets), .least = 1, .most = INT64_C(1000000000000000)},
    {"domZ", 0, NULL, "N", "conditional E-values are for so many", .real = STYLE(reported_targets)},

    IGNORED("acc", 0, NULL),
    IGNORED("max", 0, NULL),
    IGNORED("F1", 0, "X"),
    IGNORED("F2", 0, "X"),
    IGNORED("F3", 0, "X"),
    IGNORED("nobias", 0, NULL),
    IGNORED("eent", 0, NULL),
    IGNORED("EmL", 0, "N"),
    IGNORED("EmN", 0, "N"),
    IGNORED("EvL", 0, "N"),
    IGNORED("EvN", 0, "N"),
    IGNORED("EfL", 0, "N"),
    IGNORED("EfN", 0, "N"),
    IGNORED("Eft", 0, "X"),
    IGNORED("seed", 0, "N"),

    REFUSED("chkhmm", 0, "there is no HMM; give the alignment of -A to hmmbuild"),
    REFUSED("chkali", 0, "run it with -A once for each -N"),
    REFUSED("popen", 0, NO_GAP_CHANCES),
    REFUSED("pextend", 0, NO_GAP_CHANCES),
    REFUSED("incT", 0, BY_EVALUE),
    REFUSED("incdomT", 0, BY_EVALUE),
    REFUSED("fragthresh", 0, "the gaps at a row's ends never count"),
    REFUSED("wgsc", 0, OWN_WEIGHTS),
    REFUSED("wblosum", 0, OWN_WEIGHTS),
    REFUSED("wnone", 0, OWN_WEIGHTS),
    REFUSED("wid", 0, OWN_WEIGHTS),
    REFUSED("eentexp", 0, OWN_PRIOR),
    REFUSED("eclust", 0, OWN_PRIOR),
    REFUSED("enone", 0, OWN_PRIOR),
    REFUSED("eset", 0, OWN_PRIOR),
    REFUSED("ere", 0, OWN_PRIOR),
    REFUSED("esigma", 0, OWN_PRIOR),
    REFUSED("eid", 0, OWN_PRIOR),
    REFUSED("pnone", 0, OWN_PRIOR),
    REFUSED("plaplace", 0, OWN_PRIOR),
};

static bool print_help_or_version(const sw_front *front, sw_option_table table)
{
    if (wants_help) {
        printf("# jackhmmer :: iteratively search a protein sequence against a protein database\n"
               "# HMMER " SW_HMMER_VERSION " (" PACKAGE_STRING
               " in its place); the scores are Smith-Waterman's, not HMMER's\n"
               "Usage: %s [-options] <seqfile> <seqdb>\n",
               front->name);
        sw_front_print_options(table);
    }
    return wants_help;
}

static sw_status run(sw_error *err)
{
    sw_command *command = &sw_front_search;
    sw_search_options *search = &command->search;
    sw_report_options *style = &command->style;
    if (operands.count != 2)
        return sw_fail(err, SW_EUSAGE, "give two files: the queries, and then the database");
    if (has_evalue && has_bits)
        return sw_fail(err, SW_EUSAGE, "give either -E or -T");
    if (has_domain_evalue && has_domain_bits)
        return sw_fail(err, SW_EUSAGE, "give either --domE or --domT");
    command->queries = operands.items[0];
    command->databases = (sw_words){operands.items + 1, 1};
    command->format = "hmmer";
    command->extra_reports[ALIGNMENT].format = "stockholm";
    command->extra_reports[TARGETS].format = "tblout";
    command->extra_reports[DOMAINS].format = "domtblout";
    style->dialect = SW_HMMER_DIALECT;
    style->line_length = any_width ? INT32_MAX : width;
    search->iterations = rounds;
    search->evalue = has_bits ? INFINITY : search->evalue;
    style->domain_evalue = has_domain_bits ? INFINITY : style->domain_evalue;
    /* HMMER includes no hit that it does not report. */
    search->inclusion_evalue = fmin(style->inclusion_evalue, search->evalue);
    search->dbsize = (int64_t)(style->targets * TYPICAL_LENGTH);
    search->comp_based_stats = !uncorrected;
    search->max_hits = most_hits;
    search->lenient = false;
    return sw_front_run_search(SW_MAX(threads, 1), sw_console_observer(SW_WARNING), err);
}

static const sw_family family = {SW_TABLE(rows), "-h", print_help_or_version, NULL};

const sw_front sw_jackhmmer[] = {
    {"jackhmmer", NULL, &family, run, .operands = &operands},
    {0},
};
