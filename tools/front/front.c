/* What all front ends share: the search that their options describe, the list of options for their
 * help, and the way to the programs that they stand in for. */
#include "tools/front/front.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/pool.h"

sw_command sw_front_search;
sw_database_options sw_front_database;

void sw_front_init(void)
{
    sw_command_init(&sw_front_search);
    sw_front_search.queries = "-";
    sw_search_options *search = &sw_front_search.search;
    search->comp_based_stats = 1;
    search->evalue = 10; /* stated, so that scores without statistics are refused */
    search->lenient = search->keep_final_stop = true;
    search->order = "evalue";
    search->max_hsps = 0;
    search->max_drop = 0;
    search->mask = "none";
    search->small_percentages = true;
    sw_database_options *database = &sw_front_database;
    sw_database_options_init(database);
    database->lenient = database->keep_final_stop = database->dash_as_unknown = true;
}

/* A pipeline's command lines are not ours to extend, so the environment chooses the device. */
static sw_status read_environment(sw_searcher_options *options, sw_error *err)
{
    const struct {
        const char *name;
        sw_option target;
    } variables[] = {
        {"SWSEARCH_DEVICE", {.text = &options->device}},
        {"SWSEARCH_GPU_MEMORY", {.size = &options->gpu_memory, .least = 1}},
    };
    for (size_t i = 0; i < SW_COUNT(variables); i++) {
        const char *value = getenv(variables[i].name);
        if (value && *value)
            SW_TRY(sw_option_store(&variables[i].target, variables[i].name, value, err));
    }
    return SW_OK;
}

sw_status sw_front_run_search(int64_t threads, const sw_observer *observer, sw_error *err)
{
    SW_TRY(read_environment(&sw_front_search.searcher, err));
    sw_words line = {(const char **)sw_front_arguments, 0};
    while (line.items[line.count])
        line.count++;
    SW_TRY(sw_join(line, " ", &sw_front_search.style.invocation, err));
    const sw_common common = {threads > 0 ? (unsigned)threads : sw_usable_cpus(),
                              .observer = observer};
    return sw_command_run(&sw_front_search, &common, err);
}

typedef enum { HONOURED, IGNORED, REFUSED, TREATMENTS } treatment;

static treatment treatment_of(const sw_option *row)
{
    return row->refusal ? REFUSED : row->help ? HONOURED : IGNORED;
}

static void print_row(const sw_option *row)
{
    if (row->name || row->alias)
        printf(" -%s%s", row->name ? "-" : "", row->name ? row->name : row->alias);
    if (row->letter)
        printf(row->name || row->alias ? " (-%c)" : " -%c", row->letter);
    if (row->value)
        printf(" <%s>", row->value);
    putchar('\n');
    if (treatment_of(row) != IGNORED)
        printf("   %s\n", row->refusal ? row->refusal : row->help);
}

void sw_front_print_options(sw_option_table options)
{
    static const char *const headings[] = {
        [HONOURED] = "HONOURED",
        [IGNORED] = "IGNORED, as they only tune a heuristic or memory, or have no effect here",
        [REFUSED] = "REFUSED",
    };
    for (treatment kind = HONOURED; kind < TREATMENTS; kind++) {
        size_t listed = 0;
        for (size_t i = 0; i < options.count; i++) {
            if (treatment_of(&options.rows[i]) != kind)
                continue;
            if (listed++ == 0)
                printf("\n%s\n", headings[kind]);
            print_row(&options.rows[i]);
        }
    }
    printf("\n'man sw-front-ends' has the details.\n");
}

static bool is_other_program(const char *path)
{
    struct stat ours, theirs;
    return access(path, X_OK) == 0 && stat(path, &theirs) == 0 &&
           stat("/proc/self/exe", &ours) == 0 &&
           (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
}

static sw_status find_real_program(const char *name, const char **path, sw_error *err)
{
    const char *search_path = getenv("PATH");
    sw_words folders = {0};
    SW_TRY(sw_split(search_path ? search_path : "", ":", &folders, err));
    for (size_t i = 0; i < folders.count; i++) {
        SW_TRY(sw_string(path, err, "%s/%s", folders.items[i], name));
        if (is_other_program(*path))
            return SW_OK;
    }
    return sw_string(path, err, "/path/to/the/real/%s", name);
}

const char *sw_real_program(const char *name)
{
    sw_error ignored = {0};
    const char *path;
    return find_real_program(name, &path, &ignored) == SW_OK ? path : name;
}
