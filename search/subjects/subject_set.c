#include "search/subjects/subject_set.h"

#include <stdlib.h>

#include "search/shards/parts.h"
#include "search/subjects/segments.h"
#include "search/subjects/selection.h"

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
    SW_TRY(sw_mode_check_corpus(&settings->mode, corpus, err));
    SW_TRY(sw_view_select(view, corpus, settings, err));
    view->key ^= view->selection_hash;
    return sw_subjects_among(corpus, view->selections, shard, shards, &view->subjects, err);
}

sw_status sw_view_cut(sw_view *whole, const sw_mode *mode, uint64_t span, bool for_gpu,
                      sw_view **pieces, sw_error *err)
{
    const sw_genetic_code *code = sw_mode_subject_code(mode);
    const sw_cutting cutting =
        sw_cutting_for(span, sw_mode_residues(mode, whole->subjects.residues), for_gpu);
    if (*pieces && sw_cutting_serves((*pieces)->cutting, cutting))
        return SW_OK;
    sw_view_release(*pieces);
    sw_view *view = *pieces = malloc(sizeof *view);
    if (!view)
        return sw_out_of_memory(err);
    const uint64_t marks[] = {cutting.step, cutting.overlap, (uint64_t)mode->code_number};
    *view = (sw_view){.key = sw_fingerprint(whole->key, marks, sizeof marks),
                      .users = 1,
                      .whole = sw_view_share(whole),
                      .cutting = cutting};
    return sw_pieces_of(&whole->subjects, code, cutting, &view->subjects, err);
}

void sw_view_release(sw_view *view)
{
    if (!view || atomic_fetch_sub(&view->users, 1) > 1)
        return;
    sw_subjects_free(&view->subjects);
    for (size_t i = 0; i < view->selection_count; i++)
        sw_selection_free(&view->selections[i]);
    free(view->selections);
    sw_view_release(view->whole);
    free(view);
}
