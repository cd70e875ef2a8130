#include "tools/front/blast_search.h"

enum { SHORT_TASK = 2 };

static int task;

static const sw_option rows[] = {
    {BLAST("task", "blastp|blastp-fast|blastp-short", "the last makes PAM30 the default matrix"),
     .choice = &task},
};
static const sw_option_table options = SW_TABLE(rows);

static sw_status run(sw_error *err)
{
    sw_search_options *search = &sw_front_search.search;
    if (task == SHORT_TASK && !search->matrix)
        search->matrix = "PAM30";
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
