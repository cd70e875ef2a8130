#include "search/view.h"

#include <stdlib.h>

sw_status sw_view_open(const sw_corpus *corpus, const sw_settings *settings, sw_view **out,
                       sw_error *err)
{
    const uint32_t shard = (uint32_t)SW_MAX(settings->options.shard, 1);
    const uint32_t shards = (uint32_t)SW_MAX(settings->options.shards, 1);
    sw_view *view = *out = malloc(sizeof *view);
    if (!view)
        return sw_out_of_memory(err);
    *view = (sw_view){.sequences = corpus->sequences,
                      .residues = corpus->residues,
                      .key = (uint64_t)shards << 32 | shard,
                      .users = 1};
    return sw_subjects_of(corpus, shard, shards, &view->subjects, err);
}

void sw_view_release(sw_view *view)
{
    if (!view || atomic_fetch_sub(&view->users, 1) > 1)
        return;
    sw_subjects_free(&view->subjects);
    free(view);
}
