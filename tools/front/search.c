/* What the searches of all front ends share. */
#include <stdlib.h>

#include "format/base/cpus.h"
#include "tools/front/front.h"

sw_command sw_front_search;

void sw_front_search_init(void)
{
    sw_command_init(&sw_front_search);
    sw_front_search.queries = "-";
    sw_search_options *search = &sw_front_search.search;
    search->comp_based_stats = 1;
    search->evalue = 10; /* stated, so that scores without statistics are refused */
    search->lenient = search->keep_final_stop = true;
    search->order = "evalue";
    search->max_hsps = 0;
    search->small_percentages = true;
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
    const sw_common common = {threads > 0 ? (unsigned)threads : sw_usable_cpus(), observer};
    return sw_command_run(&sw_front_search, &common, err);
}
