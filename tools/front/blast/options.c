#include "tools/front/blast/search.h"

#define NO_GI "use -seqidlist or -negative_seqidlist, with accessions"
#define NO_BEST_HIT "use -culling_limit or -max_hsps"
#define NO_STRATEGY "keep the options on the command line"
#define NO_RANGE "cut the sequence to that range first"

#define GIVEN(field) &sw_blast_given.field
#define SEARCH(field) &sw_front_search.search.field
#define STYLE(field) &sw_front_search.style.field

sw_blast_settings sw_blast_given = {
    .format = "0",
    .threads = 1,
    .max_target_seqs = -1,
    .descriptions = -1,
    .alignments = -1,
    .seg = "no",
    .soft_masking = -1,
    .composition = -1,
};

static const sw_option search_rows[] = {
    {BLAST("query", "FILE", "the queries; default: standard input"),
     .text = &sw_front_search.queries, .once = true, .file = SW_INPUT_FILE},
    {BLAST("db", "NAMES", "the databases, with spaces between them"), .text = GIVEN(database),
     .once = true},
    {BLAST("subject", "FILE", "a FASTA file to search, instead of a database"),
     .text = GIVEN(subject), .once = true, .file = SW_INPUT_FILE},
    {BLAST("out", "FILE", "write here, once the search is complete"),
     .text = &sw_front_search.output, .once = true, .file = SW_OUTPUT_FILE},
    {BLAST("outfmt", "SPEC", "0 (default), 5, or 6, 7, 10 or 20 with optional columns"),
     .text = GIVEN(format)},
    {BLAST("num_threads", "N", "threads to use; default 1"), .integer = GIVEN(threads), .least = 1,
     .most = 4096},

    {BLAST("gapopen", "N", "the cost of opening a gap"), .integer = SEARCH(gap_open),
     .field = "gap_open"},
    {BLAST("gapextend", "N", "the cost of each of its positions"), .integer = SEARCH(gap_extend),
     .field = "gap_extend"},
    {BLAST("dbsize", "N", "the database size for E-values"), .integer = SEARCH(dbsize)},

    {BLAST("evalue", "X", "keep hits with E at most X; default: 10, or the task's"),
     .real = SEARCH(evalue), .given = GIVEN(evalue)},
    {BLAST("max_target_seqs", "N", "hits for each query; default 500"),
     .integer = GIVEN(max_target_seqs), .least = 1, .field = "max_hits"},
    {BLAST("max_hsps", "N", "alignments for each pair; default: all"), .integer = SEARCH(max_hsps),
     .least = 1},
    {BLAST("qcov_hsp_perc", "PERCENT", "keep alignments that cover this much of the query"),
     .real = GIVEN(query_cover), .most = 100},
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
    {BLAST("taxidlist", "FILE", "as -taxids, from a file"), .text = GIVEN(taxon_file),
     .file = SW_INPUT_FILE},
    {BLAST("negative_taxidlist", "FILE", "as -negative_taxids, from a file"),
     .text = GIVEN(negative_taxon_file), .file = SW_INPUT_FILE},
    BLAST_EXACT_TAXA,

    {BLAST("num_descriptions", "N", "hits in the table of format 0; default 500"),
     .integer = GIVEN(descriptions)},
    {BLAST("num_alignments", "N", "hits with alignments; default 250 in format 0"),
     .integer = GIVEN(alignments)},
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

    {.alias = "soft_masking", .value = BLAST_BOOLEAN, .choice = GIVEN(soft_masking)},
    {.alias = "lcase_masking", .flag = GIVEN(lcase_masking)},
    BLAST_IGNORED("db_soft_mask", "ID"),
    BLAST_IGNORED("mt_mode", "N"),
    BLAST_IGNORED("word_size", "N"),
    BLAST_IGNORED("window_size", "N"),
    BLAST_IGNORED("xdrop_ungap", "X"),
    BLAST_IGNORED("xdrop_gap", "X"),
    BLAST_IGNORED("xdrop_gap_final", "X"),

    BLAST_REFUSED("db_hard_mask", "nothing is masked; put X in the sequences instead"),
    BLAST_REFUSED("query_loc", NO_RANGE),
    BLAST_REFUSED("subject_loc", NO_RANGE),
    BLAST_REFUSED("gilist", NO_GI),
    BLAST_REFUSED("negative_gilist", NO_GI),
    BLAST_REFUSED("best_hit_overhang", NO_BEST_HIT),
    BLAST_REFUSED("best_hit_score_edge", NO_BEST_HIT),
    BLAST_REFUSED("subject_besthit", NO_BEST_HIT),
    BLAST_REFUSED("searchsp", "use -dbsize"),
    BLAST_REFUSED("ungapped", "alignments always may have gaps"),
    BLAST_REFUSED("html", "use -outfmt 0 or 5"),
    BLAST_REFUSED("import_search_strategy", NO_STRATEGY),
    BLAST_REFUSED("export_search_strategy", NO_STRATEGY),
    BLAST_REFUSED("remote", "download the sequences and give them to makeblastdb"),
    BLAST_REFUSED("entrez_query", "use -seqidlist or -taxids"),
};

static const sw_option protein_rows[] = {
    {BLAST("matrix", "NAME", "default BLOSUM62"), .text = SEARCH(matrix), .file = SW_INPUT_FILE},
    {BLAST("comp_based_stats", "0|F|false|1|2|3|T|true|D",
           "all but 0 and F correct for biased composition"),
     .choice = GIVEN(composition)},
    {BLAST("use_sw_tback", NULL, "align by Smith-Waterman, as always")},
    {.alias = "seg", .value = "no|yes|'WINDOW LOW HIGH'", .text = GIVEN(seg)},
    BLAST_IGNORED("threshold", "X"),
    BLAST_REFUSED("ipglist", NO_GI),
    BLAST_REFUSED("negative_ipglist", NO_GI),
};

const sw_option_table sw_blast_search_options = SW_TABLE(search_rows);
const sw_option_table sw_blast_protein_options = SW_TABLE(protein_rows);
