#include "search/cluster/files.h"

#include "format/db.h"

static sw_status guard_input(void *guard, const char *path, bool written, sw_error *err)
{
    (void)written;
    return sw_guard_database(guard, path, err);
}

static sw_status guard_inputs(sw_guard *guard, const sw_cluster_rules *rules,
                              const sw_searcher *searcher, sw_error *err)
{
    for (size_t i = 0; i < rules->merge_count; i++)
        SW_TRY(sw_guard_input(guard, rules->merge[i], err));
    SW_TRY(sw_search_visit_files(&rules->search, guard_input, guard, err));
    return sw_searcher_visit_files(searcher, guard_input, guard, err);
}

static sw_status open_file(sw_cluster_files *self, sw_guard *guard, const char *path, sw_sink *out,
                           sw_error *err)
{
    sw_output *output;
    SW_TRY(sw_guard_output(guard, path, err));
    SW_TRY(sw_outputs_add(&self->outputs, path, SW_COMPRESS_NONE, &output, err));
    *out = (sw_sink){sw_write_to_output, output};
    return SW_OK;
}

sw_status sw_cluster_files_open(sw_cluster_files *files, const sw_cluster_rules *rules,
                                const sw_searcher *searcher, sw_error *err)
{
    sw_guard guard = {0};
    sw_status status = guard_inputs(&guard, rules, searcher, err);
    /* A shard takes the options of its merge, but writes only its part file. */
    const size_t count = rules->shards > 0 ? 1 : SW_CLUSTER_FILES;
    for (size_t i = 0; status == SW_OK && i < count; i++)
        if (rules->paths[i])
            status = open_file(files, &guard, rules->paths[i], &files->sinks[i], err);
    sw_guard_free(&guard);
    return status;
}
