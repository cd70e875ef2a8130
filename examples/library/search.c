/* Prints the query, the subject and the score of every hit.
 *
 *     cc search.c $(pkg-config --cflags --libs swsearch) -o search
 *     ./search DB QUERIES */
#include <stdio.h>

#include <swsearch.h>

static void show(void *context, sw_severity severity, const char *text)
{
    (void)context;
    if (severity != SW_DETAIL)
        fprintf(stderr, "search: %s\n", text);
}

static sw_status print_hits(sw_search *search, sw_error *err)
{
    const sw_result *result;
    sw_status status;
    while ((status = sw_search_next(search, &result, err)) == SW_OK && result) {
        for (size_t i = 0; i < result->hit_count; i++) {
            const sw_hit *hit = result->hits[i];
            printf("%s\t%s\t%d\n", result->query->id, hit->subject->id, hit->alignments[0]->score);
        }
    }
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: search DB QUERIES\n");
        return 2;
    }
    sw_searcher_options where;
    sw_searcher_options_init(&where);
    where.observer = &(sw_observer){.message = show};

    sw_search_options what;
    sw_search_options_init(&what);
    what.with_alignments = false; /* scores are all that we print */

    const char *database = argv[1];
    sw_searcher *searcher = NULL;
    sw_search *search = NULL;
    sw_error err = {0};
    sw_status status = sw_searcher_open(&database, 1, &where, &searcher, &err);
    if (status == SW_OK)
        status = sw_search_open(searcher, &what, &search, &err);
    if (status == SW_OK)
        status = sw_search_read(search, argv[2], &err);
    if (status == SW_OK)
        status = print_hits(search, &err);
    if (status != SW_OK)
        show(NULL, SW_FAULT, sw_error_text(&err));

    sw_search_close(search);
    sw_searcher_close(searcher);
    sw_error_clear(&err);
    return status != SW_OK || ferror(stdout) || fclose(stdout) != 0;
}
