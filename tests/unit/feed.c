/* How queries are cut into groups. */
#include "search/feed.h"
#include "tests/folder.h"

enum { QUERY_COUNT = 100, QUERY_LENGTH = 10 };

static sw_scoring scoring;

/* `wanted` lists the queries in each group, and ends with 0. */
static void check_groups(sw_group_sizes sizes, uint64_t subject_count, const size_t *wanted)
{
    const sw_query_setup setup = {.scoring = &scoring, .subject_count = subject_count};
    sw_feed *feed;
    CHECK_OK(sw_feed_open("queries", &(sw_fasta_options){0}, &setup, &feed, &check_error));
    long number = 0;
    sw_group group = {0};
    while (!group.last) {
        CHECK_OK(sw_feed_take(feed, sizes, &group, &check_error));
        if (group.queries.count > 0)
            CHECK_EQUAL(group.queries.count, *wanted++);
        for (const sw_query *query = group.queries.first; query; query = query->next)
            CHECK_EQUAL(strtol(query->record.header, NULL, 10), number++);
        sw_query_list_free(&group.queries);
    }
    CHECK_EQUAL(number, QUERY_COUNT);
    CHECK(group.residues_in_all == QUERY_COUNT * QUERY_LENGTH);
    sw_feed_close(feed);
}

static void groups_have_the_size_asked_for(void)
{
    check_groups((sw_group_sizes){305, 0}, 1, (const size_t[]){30, 30, 30, 10, 0});
    check_groups((sw_group_sizes){5000, 0}, 1, (const size_t[]){100, 0});
}

static void the_last_group_can_be_kept_small(void)
{
    check_groups((sw_group_sizes){1200, 300}, 1, (const size_t[]){70, 30, 0});
    check_groups((sw_group_sizes){2400, 600}, 1, (const size_t[]){100, 0});
}

static void long_hit_lists_make_groups_smaller(void)
{
    check_groups((sw_group_sizes){5000, 0}, 210000, (const size_t[]){40, 40, 20, 0});
}

int main(void)
{
    enter_empty_folder();
    const sw_scoring_request request = {NULL, 1, -1, 1, 1};
    CHECK_OK(sw_scoring_choose(&request, NULL, &scoring, &check_error));
    sw_buffer text = {0};
    for (int i = 0; i < QUERY_COUNT; i++)
        CHECK_OK(sw_buffer_printf(&text, &check_error, ">%d query\nMKWLEHPFIS\n", i));
    write_file("queries", text.data, text.size);
    sw_buffer_free(&text);
    RUN(groups_have_the_size_asked_for);
    RUN(the_last_group_can_be_kept_small);
    RUN(long_hit_lists_make_groups_smaller);
    return check_done();
}
