#include "tools/front/blast/search.h"

#define SEARCH(field) &sw_front_search.search.field

enum { UNTIL_CONVERGED = 100 };

static bool has_query;
static int only_choice;

static const sw_option rows[] = {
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
    BLAST_REFUSED("ignore_msa_master", "the query is always a row of its profile"),
    BLAST_REFUSED("save_each_pssm", "run it once for each -num_iterations"),
    BLAST_REFUSED("phi_pattern", "search without a pattern, and filter the hits"),
};
static const sw_option_table options = SW_TABLE(rows);

static sw_status run(sw_error *err)
{
    sw_search_options *search = &sw_front_search.search;
    if (has_query && (search->query_msa || search->in_pssm))
        return sw_fail(err, SW_EUSAGE, "give only one of -query, -in_msa and -in_pssm");
    if (search->iterations == 0)
        search->iterations = UNTIL_CONVERGED;
    search->every_round = sw_front_search.style.rounds = true;
    return sw_blast_search("psiblast", SW_PROTEIN_FILES, err);
}

const sw_front sw_psiblast = {
    .name = "psiblast",
    .about = "Search proteins with a profile, in rounds",
    .family = &sw_blast_family,
    .tables = SW_TABLES(&options, &sw_blast_search_options, &sw_blast_protein_options),
    .run = run,
};
