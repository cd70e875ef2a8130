/* The library's own outputs, the PSSMs, never replace an input. */
#include "search/swsearch.h"
#include "tests/folder.h"

static const char fasta[] = ">a\nMKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENF\n";

static sw_searcher *open_searcher(void)
{
    const char *input = "q.fa", *name = "db";
    sw_searcher_options options;
    sw_searcher_options_init(&options);
    options.device = "cpu";
    sw_searcher *searcher;
    write_text(input, fasta);
    CHECK_OK(sw_database_build("db.swdb", &input, 1, NULL, &check_error));
    CHECK_OK(sw_searcher_open(&name, 1, &options, &searcher, &check_error));
    return searcher;
}

static void a_pssm_spares_the_database_after_a_refresh_too(void)
{
    sw_searcher *searcher = open_searcher();
    sw_searcher_close(open_searcher());
    CHECK(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    sw_search_options options;
    sw_search_options_init(&options);
    sw_search *search;
    options.out_pssm = "../db.swdb";
    CHECK_EQUAL(sw_search_open(searcher, &options, &search, &check_error), SW_EUSAGE);
    options.out_pssm = options.out_ascii_pssm = "both";
    CHECK_EQUAL(sw_search_open(searcher, &options, &search, &check_error), SW_EUSAGE);
    CHECK(chdir("..") == 0 && remove("elsewhere") == 0);
    sw_searcher_close(searcher);
}

static void a_pssm_spares_the_queries_though_the_client_goes_on(void)
{
    sw_searcher *searcher = open_searcher();
    sw_search_options options;
    sw_search_options_init(&options);
    options.out_ascii_pssm = "q.fa";
    sw_search *search;
    const sw_result *result;
    CHECK_OK(sw_search_open(searcher, &options, &search, &check_error));
    CHECK_EQUAL(sw_search_read(search, "q.fa", &check_error), SW_EUSAGE);
    sw_search_end_queries(search);
    CHECK_EQUAL(sw_search_next(search, &result, &check_error), SW_EUSAGE);
    sw_search_close(search);
    sw_searcher_close(searcher);
    CHECK(file_holds("q.fa", fasta, strlen(fasta)) && count_entries(".") == 2);
}

int main(void)
{
    enter_empty_folder();
    RUN(a_pssm_spares_the_database_after_a_refresh_too);
    RUN(a_pssm_spares_the_queries_though_the_client_goes_on);
    return check_done();
}
