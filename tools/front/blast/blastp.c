#include "tools/front/blast/search.h"

enum { SHORT_TASK = 2 };

static int task;

static const sw_option rows[] = {
    {BLAST("task", "blastp|blastp-fast|blastp-short",
           "the last has the defaults PAM30 and -evalue 20000"),
     .choice = &task},
};
static const sw_option_table options = SW_TABLE(rows);

static sw_status run(sw_error *err)
{
    sw_search_options *search = &sw_front_search.search;
    if (task == SHORT_TASK && !search->matrix)
        search->matrix = "PAM30";
    if (task == SHORT_TASK && !sw_blast_given.evalue)
        search->evalue = 20000;
    search->alphabet = sw_front_search.searcher.alphabet = "protein";
    return sw_blast_search("blastp", SW_PROTEIN_FILES, err);
}

const sw_front sw_blastp = {
    .name = "blastp",
    .about = "Search proteins with proteins",
    .family = &sw_blast_family,
    .tables = SW_TABLES(&options, &sw_blast_search_options, &sw_blast_protein_options),
    .run = run,
};
