/* The table of options, with a row for each field of swsearch.h's four structures of options.
 * Defaults, ranges, --help, the fingerprint of a shard and Python's keywords all follow from it. */
#include "search/plan/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "format/base/hash.h"
#include "format/base/pool.h"
#include "format/base/sized_options.h"
#include "format/db.h"
#include "kernels/profile.h"

enum { MOST_THREADS = 4096, MOST_SHARDS = 1000000, MOST_ITERATIONS = 1000 };

enum {
    INPUT = SW_OPTION_INPUT,
    OUTPUT = SW_OPTION_OUTPUT,
    ONCE = SW_OPTION_ONCE,
    ZERO_IS_UNSET = SW_OPTION_ZERO_IS_UNSET,
    CHECKED_IN_USE = SW_OPTION_CHECKED_IN_USE,
    FILTER = SW_OPTION_FILTER,
    FREE_IN_SHARDS = SW_OPTION_FREE_IN_SHARDS,
    NOT_FOR_SCRIPTS = SW_OPTION_NOT_FOR_SCRIPTS,
    FOR_CLUSTERS = SW_OPTION_FOR_CLUSTERS,
};

/* A row starts with one of these four, and goes on with BLAST's name, the value's and the help. */
#define DATABASE(field, kind) FIELD(sw_database_options, field, SW_OPTION_##kind)
#define SEARCHER(field, kind) FIELD(sw_searcher_options, field, SW_OPTION_##kind)
#define SEARCH(field, kind) FIELD(sw_search_options, field, SW_OPTION_##kind)
#define CLUSTER(field, kind) FIELD(sw_cluster_options, field, SW_OPTION_##kind)
#define FIELD(owner, field, kind) .name = #field, .offset = offsetof(owner, field), .type = (kind)

static const char keep_final_stop[] = "keep a * that ends a sequence, as BLAST does";
static const char dot_as_stop[] = "read . as a stop even where it could be a gap";

static const sw_option_info database_rows[] = {
    {DATABASE(title, TEXT), "title", "TEXT", "label to store, such as a release name"},
    {DATABASE(batch_size, SIZE), NULL, "SIZE", "largest batch; default 1M",
     .most = SW_MAX_BATCH_SIZE, .traits = ZERO_IS_UNSET},

    {DATABASE(alphabet, TEXT), NULL, "auto|protein|nucleotide",
     "what the input holds; auto, the default, is protein or that of an input database"},
    {DATABASE(keep_final_stop, FLAG), .help = keep_final_stop},
    {DATABASE(dot_as_stop, FLAG), .help = dot_as_stop},
    {DATABASE(dash_as_unknown, FLAG), .traits = NOT_FOR_SCRIPTS},
    {DATABASE(lenient, FLAG), .traits = NOT_FOR_SCRIPTS},
    {DATABASE(unique_ids, FLAG), .traits = NOT_FOR_SCRIPTS},
    {DATABASE(check, FLAG), .help = "write nothing; list every fault in the input",
     .traits = NOT_FOR_SCRIPTS},
    {DATABASE(skip_invalid, FLAG), .help = "leave faulty records out, with a warning and a count"},

    {DATABASE(taxon_map, PATH), NULL, "FILE",
     "ids or accessions with their taxa, as in accession2taxid", .traits = INPUT | ONCE},
    {DATABASE(taxon, INTEGER), NULL, "N",
     "the taxon of every record that has none stored or in the map", .most = SW_MAX_TAXON,
     .traits = ZERO_IS_UNSET},
    {DATABASE(taxonomy, PATH), NULL, "DIR",
     "store NCBI's nodes.dmp, names.dmp and merged.dmp from DIR", .traits = INPUT | ONCE},
    {DATABASE(taxon_nodes, PATH), .traits = INPUT | ONCE | NOT_FOR_SCRIPTS},
    {DATABASE(taxon_names, PATH), .traits = INPUT | ONCE | NOT_FOR_SCRIPTS},

    {DATABASE(remove, PATH), NULL, "FILE", "leave out the ids or accessions that FILE lists",
     .traits = INPUT | ONCE},
    {DATABASE(replace, FLAG), .help = "a record replaces those of earlier inputs that have its id"},
    {DATABASE(records_only, FLAG),
     .help = "keep no title or taxa of an input database, or of the old one"},
    {DATABASE(max_shrink, REAL), NULL, "PERCENT",
     "keep the old database if the new one has this much fewer residues", .initial = SW_NOT_GIVEN,
     .most = 100},
    {DATABASE(if_changed, FLAG), .help = "leave an identical database untouched"},
    {DATABASE(replace_any, FLAG), .traits = NOT_FOR_SCRIPTS},

    {DATABASE(memory, SIZE), NULL, "SIZE", "beyond this the sort spills to disk; default 1G",
     .traits = ZERO_IS_UNSET},
    {DATABASE(tmpdir, PATH), NULL, "DIR", "where to spill; default: beside the output"},
    {DATABASE(threads, INTEGER), .most = MOST_THREADS, .traits = ZERO_IS_UNSET},
    {0},
};

static const sw_option_info searcher_rows[] = {
    {SEARCHER(threads, INTEGER), .most = MOST_THREADS, .traits = ZERO_IS_UNSET},
    {SEARCHER(device, TEXT), NULL, "DEVICE", "auto (default), cpu, gpu, or cards as in gpu:0,1"},
    {SEARCHER(gpu_memory, SIZE), NULL, "SIZE", "use at most this much of each GPU's memory",
     .traits = ZERO_IS_UNSET},
    {SEARCHER(cpu_memory, SIZE), NULL, "SIZE",
     "keep up to this much of the database in memory; default 2G with `interactive` or "
     "`iterations`",
     .initial = UINT64_C(2) << 30},
    {SEARCHER(cpu_isa, TEXT), NULL, "NAME", "force a CPU kernel, such as avx2 or scalar"},
    {SEARCHER(scan, TEXT), NULL, "auto|exact", "exact takes no shortcut"},
    {SEARCHER(ends_with_process, FLAG), .traits = NOT_FOR_SCRIPTS},

    {SEARCHER(alphabet, TEXT)},
    {SEARCHER(keep_final_stop, FLAG)},
    {SEARCHER(dot_as_stop, FLAG)},
    {SEARCHER(dash_as_unknown, FLAG)},
    {SEARCHER(lenient, FLAG)},
    {0},
};

static const sw_option_info search_rows[] = {
    /* Reading the queries. A part file holds a fingerprint of each query as it was read. */
    {SEARCH(alphabet, TEXT), NULL, "protein",
     "take FASTA as protein even if it looks like nucleotides"},
    {SEARCH(skip_invalid, FLAG), .help = "leave faulty queries out, with a warning and a count",
     .traits = FREE_IN_SHARDS},
    {SEARCH(keep_final_stop, FLAG), .help = keep_final_stop, .traits = FREE_IN_SHARDS},
    {SEARCH(dot_as_stop, FLAG), .help = dot_as_stop, .traits = FREE_IN_SHARDS},
    {SEARCH(dash_as_unknown, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(lenient, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(mates, PATH), .traits = INPUT | ONCE},
    {SEARCH(min_query_length, INTEGER), .traits = CHECKED_IN_USE},
    {SEARCH(lca, PATH), NULL, "FILE",
     "also write each query's taxon: the lowest common ancestor of its best hits",
     .traits = OUTPUT | ONCE},
    {SEARCH(interactive, FLAG),
     .help = "answer each query from standard input as a blank line ends it",
     .traits = FREE_IN_SHARDS},

    /* DNA. */
    {SEARCH(mode, TEXT), NULL, "MODE",
     "blastp (default); blastx for DNA queries, tblastn for a DNA database, blastn for both, "
     "tblastx to translate both",
     .traits = FOR_CLUSTERS},
    {SEARCH(strand, TEXT), "strand", "both|plus|minus", "of a DNA query; default both",
     .traits = FOR_CLUSTERS},
    {SEARCH(query_gencode, INTEGER), "query_gencode", "N",
     "NCBI's genetic code, for blastx; default 1", .initial = SW_NOT_GIVEN,
     .traits = CHECKED_IN_USE},
    {SEARCH(db_gencode, INTEGER), "db_gencode", "N", "the same for tblastn",
     .initial = SW_NOT_GIVEN, .traits = CHECKED_IN_USE},
    {SEARCH(sum_stats, INTEGER), NULL, "0|1",
     "0 gives the E-values of BLAST's -sum_stats false; default: 1, but 0 in blastn",
     .initial = SW_NOT_GIVEN, .most = 1},
    {SEARCH(min_orf, INTEGER), .traits = CHECKED_IN_USE},

    /* Scoring. */
    {SEARCH(matrix, PATH), "matrix", "NAME|FILE",
     "BLOSUM45, 50, 62 (default), 80, 90, PAM30, 70, 250, IDENTITY, or an NCBI matrix file",
     .traits = INPUT | FOR_CLUSTERS},
    {SEARCH(match, INTEGER), "reward", "N", "the score of equal letters, instead of a matrix",
     .initial = SW_NOT_GIVEN, .least = 1, .limit = SW_MAX_SUBSTITUTION, .traits = FOR_CLUSTERS},
    {SEARCH(mismatch, INTEGER), "penalty", "N", "the score of unequal letters, such as -1",
     .initial = SW_NOT_GIVEN, .least = -INT32_MAX, .most = INT32_MAX, .limit = SW_MAX_SUBSTITUTION,
     .traits = FOR_CLUSTERS},
    {SEARCH(gap_open, INTEGER), "gapopen", "N",
     "a gap of k costs open + k * extend; default: blastp's for the matrix",
     .initial = SW_NOT_GIVEN, .limit = SW_MAX_GAP_COST, .traits = FOR_CLUSTERS},
    {SEARCH(gap_extend, INTEGER), "gapextend", "N", "see `gap_open`", .initial = SW_NOT_GIVEN,
     .limit = SW_MAX_GAP_COST, .traits = FOR_CLUSTERS},
    {SEARCH(ungapped, FLAG), "ungapped", .help = "allow no gaps, with the statistics for that",
     .traits = FOR_CLUSTERS},
    {SEARCH(comp_based_stats, INTEGER), "comp_based_stats", "0|1",
     "1 corrects for biased composition, and is the default where proteins get E-values",
     .initial = SW_NOT_GIVEN, .most = 1, .traits = FOR_CLUSTERS},
    {SEARCH(dbsize, INTEGER), "dbsize", "N", "the database size for E-values, in residues",
     .traits = FOR_CLUSTERS},

    /* Profiles. */
    {SEARCH(iterations, INTEGER), "num_iterations", "N",
     "search up to N times, with a profile of the hits so far; default 1", .initial = 1, .least = 1,
     .limit = MOST_ITERATIONS},
    {SEARCH(inclusion_evalue, REAL), "inclusion_ethresh", "X",
     "hits with E at most X join the profile; default 0.002", .initial = SW_NOT_GIVEN},
    {SEARCH(query_msa, PATH), "in_msa", "FILE",
     "instead of -q: an alignment (FASTA, A3M, Stockholm, Clustal), with the query first",
     .traits = INPUT | ONCE},
    {SEARCH(msa_query_row, INTEGER)},
    {SEARCH(pseudocounts, INTEGER)},
    {SEARCH(in_pssm, PATH), "in_pssm", "FILE", "instead of -q: a PSSM in psiblast's ASN.1 text",
     .traits = INPUT | ONCE},
    {SEARCH(out_pssm, PATH), "out_pssm", "FILE", "save the last round's profile in that form",
     .traits = OUTPUT | ONCE},
    {SEARCH(out_ascii_pssm, PATH), "out_ascii_pssm", "FILE", "save it as psiblast's table",
     .traits = OUTPUT | ONCE},
    {SEARCH(pssm_after_last_round, FLAG), "save_pssm_after_last_round",
     .help = "save the profile of the last round's hits instead"},
    {SEARCH(round, INTEGER), NULL, "R", "run only round R; any but the last writes a round file",
     .traits = ZERO_IS_UNSET | CHECKED_IN_USE | FREE_IN_SHARDS},
    {SEARCH(round_file, PATH), NULL, "FILE", "what round R - 1 wrote", .traits = INPUT | ONCE},

    /* Which subjects. */
    {SEARCH(ids, ID_FILE), "seqidlist", "FILE", "search only these ids or accessions, one a line",
     .traits = INPUT | ONCE},
    {SEARCH(exclude_ids, ID_FILE), "negative_seqidlist", "FILE", "search all but these",
     .traits = INPUT | ONCE},
    {SEARCH(taxa, TAXA), "taxids", "LIST",
     "search only these taxa and their descendants, as in 2,2157", .traits = ONCE},
    {SEARCH(exclude_taxa, TAXA), "negative_taxids", "LIST", "search all but these", .traits = ONCE},

    /* Which hits. */
    {SEARCH(evalue, REAL), "evalue", "X",
     "keep hits with E at most X; default 10; inf for no cut-off", .initial = SW_NOT_GIVEN,
     .traits = FOR_CLUSTERS},
    {SEARCH(min_score, INTEGER), NULL, "N", "keep hits with at least this raw score; default 1",
     .initial = 1, .traits = FOR_CLUSTERS},
    {SEARCH(max_hits, INTEGER), "max_target_seqs", "N",
     "hits for each query; 0 for no limit; default 500 in blastp, otherwise 0",
     .initial = SW_NOT_GIVEN},
    {SEARCH(keep_ties, FLAG), .help = "also keep the hits that tie with the last"},
    {SEARCH(min_identity, PERCENTAGE), NULL, "P",
     "keep alignments with at least this percentage of identities", .most = 100, .traits = FILTER},
    {SEARCH(min_query_cover, PERCENTAGE), "qcov_hsp_perc", "P",
     "keep alignments that span this percentage of the query", .most = 100, .traits = FILTER},
    {SEARCH(min_subject_cover, PERCENTAGE), NULL, "P",
     "keep alignments that span this percentage of the subject", .most = 100, .traits = FILTER},
    {SEARCH(min_either_cover, PERCENTAGE), .most = 100, .traits = FILTER},
    {SEARCH(min_length_ratio, REAL), .most = 1, .traits = FILTER},
    {SEARCH(max_overlap, PERCENTAGE), .most = 100},
    {SEARCH(min_bits, REAL), NULL, "X", "keep alignments with at least this bit score",
     .traits = FOR_CLUSTERS},
    {SEARCH(top, PERCENTAGE), NULL, "P",
     "keep all hits within P percent of the best bit score, however many", .initial = SW_NOT_GIVEN,
     .most = 100},
    {SEARCH(max_hsps, INTEGER), "max_hsps", "N",
     "alignments for each pair; 0 for no limit; default 1 in blastp, otherwise 0",
     .initial = SW_NOT_GIVEN},
    {SEARCH(max_drop, REAL), NULL, "BITS",
     "split an alignment where its score falls by more than this; default 100 in blastn, 25 in "
     "translated modes, otherwise 0, which never does",
     .initial = SW_NOT_GIVEN, .traits = FOR_CLUSTERS},
    {SEARCH(mask, TEXT), NULL, "none|dust|seg",
     "report no alignment that rests on the query's repeats; default dust in blastn, otherwise "
     "none",
     .traits = FOR_CLUSTERS},
    {SEARCH(mask_lower_case, FLAG), "lcase_masking", .help = "the same for its lower case"},
    {SEARCH(hard_mask, FLAG)},
    {SEARCH(early_start, FLAG)},
    {SEARCH(word_size, INTEGER), NULL, "N",
     "in blastn, keep alignments that hold N identical, unmasked bases in a row; default 0: all",
     .traits = FOR_CLUSTERS},
    {SEARCH(culling_limit, INTEGER), "culling_limit", "N",
     "drop an alignment where N better ones cover that part of the query", .traits = FILTER},
    {SEARCH(no_self_hits, FLAG), .help = "leave out a subject with the query's header and letters",
     .traits = FILTER},
    {SEARCH(order, TEXT), NULL, "score|evalue|blast",
     "how the chosen hits are listed; default score. blast is evalue, but of subjects that tie it "
     "prefers the later"},
    {SEARCH(all_scores, FLAG), .help = "instead of hits: every subject's score, in input order"},

    /* Splitting the search. */
    {SEARCH(shard, SHARD), NULL, "I/N", "search part I of N of the database, and write a part file",
     .most = MOST_SHARDS, .traits = CHECKED_IN_USE | FREE_IN_SHARDS | FOR_CLUSTERS},
    {SEARCH(shards, INTEGER), .most = MOST_SHARDS,
     .traits = FREE_IN_SHARDS | NOT_FOR_SCRIPTS | FOR_CLUSTERS},
    {SEARCH(merge, PATHS), .help = "turn all N part files into the output of the unsplit search",
     .traits = INPUT | FOR_CLUSTERS},
    {SEARCH(query_shard, SHARD), NULL, "I/N",
     "search part I of N of the queries; cat joins the outputs", .most = MOST_SHARDS,
     .traits = CHECKED_IN_USE | FREE_IN_SHARDS},
    {SEARCH(query_shards, INTEGER), .most = MOST_SHARDS,
     .traits = FREE_IN_SHARDS | NOT_FOR_SCRIPTS},

    /* What the results hold. */
    {SEARCH(with_alignments, FLAG), .initial = true, .traits = FREE_IN_SHARDS},
    {SEARCH(with_rows, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(with_letters, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(with_taxa, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(with_lca, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(lca_of_listed, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(with_profile, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(every_round, FLAG), .traits = FREE_IN_SHARDS},
    {SEARCH(hits_at_once, SIZE), .traits = FREE_IN_SHARDS},
    {SEARCH(only_candidates, FLAG), .traits = NOT_FOR_SCRIPTS},
    {SEARCH(size_of_positions, FLAG), .traits = NOT_FOR_SCRIPTS},

    {SEARCH(small_percentages, FLAG), .traits = FREE_IN_SHARDS | NOT_FOR_SCRIPTS},
    {0},
};

static const sw_option_info cluster_rows[] = {
    {CLUSTER(method, TEXT), NULL, "greedy|components",
     "greedy (default): each member is linked to its representative, and no two of those are; "
     "components: no link joins two clusters"},
    {CLUSTER(split, SHARES), NULL, "SHARES",
     "instead: give each sequence a part, with shares such as 80,10,10 and no link between parts"},
    {CLUSTER(seed, INTEGER), NULL, "N", "another number gives another split; default 0"},
    {CLUSTER(min_identity, PERCENTAGE), NULL, "P", "a link has this percent identity; default 50",
     .initial = 50, .most = 100},
    {CLUSTER(min_cover, PERCENTAGE), NULL, "P",
     "a link spans this percentage of the sequences; default 80", .initial = 80, .most = 100},
    {CLUSTER(cover, TEXT), NULL, "both|shorter", "which of the two must be covered; default both"},
    {CLUSTER(identity_of, TEXT), NULL, "alignment|shorter",
     "divide identities by the alignment's columns (default), or by the shorter length"},
    {CLUSTER(input_name, TEXT), .traits = NOT_FOR_SCRIPTS},
    {CLUSTER(output, PATH), .traits = NOT_FOR_SCRIPTS},
    {CLUSTER(representatives, PATH), .traits = NOT_FOR_SCRIPTS},
    {CLUSTER(pairs, PATH), .traits = NOT_FOR_SCRIPTS},
    {CLUSTER(with_pairs, FLAG), .traits = NOT_FOR_SCRIPTS},
    {CLUSTER(small_percentages, FLAG), .traits = NOT_FOR_SCRIPTS},
    {0},
};

const sw_option_info *sw_options_describe(sw_options_struct which, size_t index)
{
    static const struct {
        const sw_option_info *rows;
        size_t count;
    } tables[] = {
        [SW_DATABASE_OPTIONS] = {database_rows, SW_COUNT(database_rows) - 1},
        [SW_SEARCHER_OPTIONS] = {searcher_rows, SW_COUNT(searcher_rows) - 1},
        [SW_SEARCH_OPTIONS] = {search_rows, SW_COUNT(search_rows) - 1},
        [SW_CLUSTER_OPTIONS] = {cluster_rows, SW_COUNT(cluster_rows) - 1},
    };
    return which < SW_COUNT(tables) && index < tables[which].count ? &tables[which].rows[index]
                                                                   : NULL;
}

const char *sw_version(void)
{
    return PACKAGE_VERSION;
}

/* ---- Defaults ---- */

static void set_initial(const sw_option_info *row, void *field)
{
    if (row->type == SW_OPTION_FLAG)
        *(bool *)field = row->initial != 0;
    else if (row->type <= SW_OPTION_SIZE)
        *(int64_t *)field = (int64_t)row->initial;
    else
        *(double *)field = row->initial;
}

/* A caller built against a later header is turned away when its options are used. */
static void give_defaults(const sw_option_info *rows, void *options, size_t size)
{
    memset(options, 0, size);
    memcpy(options, &size, sizeof size);
    for (const sw_option_info *row = rows; row->name; row++)
        if (row->initial != 0 && row->offset < size)
            set_initial(row, (char *)options + row->offset);
}

void sw_database_defaults(sw_database_options *options, size_t size)
{
    give_defaults(database_rows, options, size);
}

void sw_searcher_defaults(sw_searcher_options *options, size_t size)
{
    give_defaults(searcher_rows, options, size);
}

void sw_search_defaults(sw_search_options *options, size_t size)
{
    give_defaults(search_rows, options, size);
}

void sw_cluster_defaults(sw_cluster_options *options, size_t size)
{
    give_defaults(cluster_rows, options, size);
}

/* ---- Numbers and flags ---- */

/* 0 for a text. */
static double number_of(const sw_option_info *row, const void *options)
{
    const void *field = (const char *)options + row->offset;
    switch (row->type) {
    case SW_OPTION_FLAG:
        return *(const bool *)field;
    case SW_OPTION_INTEGER:
    case SW_OPTION_SHARD:
        return (double)*(const int64_t *)field;
    case SW_OPTION_SIZE:
        return (double)*(const uint64_t *)field;
    case SW_OPTION_REAL:
    case SW_OPTION_PERCENTAGE:
        return *(const double *)field;
    default:
        return 0;
    }
}

static sw_status check_numbers(const sw_option_info *rows, const void *options,
                               bool small_percentages, sw_error *err)
{
    for (const sw_option_info *row = rows; row->name; row++) {
        if (row->traits & CHECKED_IN_USE)
            continue;
        const double value = number_of(row, options);
        const double limit = row->limit != 0 ? row->limit : INFINITY;
        const double most = row->most != 0 ? row->most : INFINITY;
        SW_TRY(
            sw_options_range(row->name, value, fmax(row->least, -limit), fmin(most, limit), err));
        if (row->type == SW_OPTION_PERCENTAGE && value > 0 && value < 1 && !small_percentages)
            return sw_fail(err, SW_EUSAGE,
                           "`%s` %.15g is ambiguous, since it takes a percentage; give %.15g, or "
                           "set `small_percentages` for %.15g%%",
                           row->name, value, 100 * value, value);
    }
    return SW_OK;
}

sw_status sw_database_options_check(const sw_database_options *options, sw_error *err)
{
    return check_numbers(database_rows, options, false, err);
}

sw_status sw_search_options_check(const sw_search_options *options, sw_error *err)
{
    return check_numbers(search_rows, options, options->small_percentages, err);
}

/* Options that are 0 are left out, so that a new option changes no earlier fingerprint. */
uint64_t sw_search_options_fingerprint(const sw_search_options *options)
{
    uint64_t fingerprint = 0;
    for (const sw_option_info *row = search_rows; row->name; row++) {
        const double value = number_of(row, options);
        if (value != 0 && !(row->traits & FREE_IN_SHARDS))
            fingerprint = SW_FOLD(sw_fingerprint(fingerprint, row->name, strlen(row->name)), value);
    }
    return fingerprint;
}

bool sw_search_options_filter(const sw_search_options *options)
{
    for (const sw_option_info *row = search_rows; row->name; row++)
        if ((row->traits & FILTER) && number_of(row, options) > 0)
            return true;
    return false;
}

/* ---- Files ---- */

static sw_status visit_files(const sw_search_options *options, unsigned trait,
                             sw_file_visitor visit, void *context, sw_error *err)
{
    for (const sw_option_info *row = search_rows; row->name; row++) {
        if (!(row->traits & trait))
            continue;
        const void *field = (const char *)options + row->offset;
        const bool several = row->type == SW_OPTION_PATHS;
        const char *const *paths = several ? *(const char *const *const *)field : field;
        const size_t count = several ? ((const size_t *)field)[1] : *paths != NULL;
        for (size_t i = 0; i < count; i++)
            SW_TRY(visit(context, paths[i], trait == OUTPUT, err));
    }
    return SW_OK;
}

sw_status sw_search_visit_files(const sw_search_options *options, sw_file_visitor visit,
                                void *context, sw_error *err)
{
    sw_search_options own;
    sw_search_options_init(&own);
    SW_TRY(sw_options_adopt(&own, options, err));
    SW_TRY(visit_files(&own, INPUT, visit, context, err));
    return visit_files(&own, OUTPUT, visit, context, err);
}

/* ---- Checks for the code that uses an option ---- */

sw_status sw_options_choose(const char *option, const char *text, const char *words, int *index,
                            sw_error *err)
{
    *index = 0;
    for (const char *word = words; *word; ++*index) {
        const size_t length = strcspn(word, "|");
        if (!text || (length == strlen(text) && strncasecmp(word, text, length) == 0))
            return SW_OK;
        word += length + (word[length] == '|');
    }
    return sw_fail(err, SW_EUSAGE, "`%s` takes %s, not '%s'", option, words, text);
}

sw_status sw_options_range(const char *option, double value, double least, double most,
                           sw_error *err)
{
    if (value == SW_NOT_GIVEN || (value >= least && value <= most))
        return SW_OK;
    if (isinf(most))
        return sw_fail(err, SW_EUSAGE, "`%s` %.15g is out of range; give a number from %.15g up",
                       option, value, least);
    return sw_fail(err, SW_EUSAGE, "`%s` %.15g is out of range; give a number from %.15g to %.15g",
                   option, value, least, most);
}

sw_status sw_options_alphabet(const char *text, sw_alphabet *alphabet, sw_error *err)
{
    int index;
    SW_TRY(sw_options_choose("alphabet", text, "auto|protein|nucleotide", &index, err));
    *alphabet = (sw_alphabet)index;
    return SW_OK;
}

sw_status sw_options_threads(int64_t given, unsigned *threads, sw_error *err)
{
    *threads = given > 0 ? (unsigned)given : sw_usable_cpus();
    return sw_options_range("threads", (double)given, 0, MOST_THREADS, err);
}
