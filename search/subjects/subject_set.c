#include "search/subjects/subject_set.h"

#include <stdlib.h>

#include "format/base/hash.h"
#include "search/subjects/segments.h"
#include "search/subjects/selection.h"

sw_status sw_subject_set_open(const sw_db_set *databases, const sw_settings *settings,
                              sw_subject_set **out, sw_error *err)
{
    const uint32_t shard = (uint32_t)SW_MAX(settings->options.shard, 1);
    const uint32_t shards = (uint32_t)SW_MAX(settings->options.shards, 1);
    sw_subject_set *view = *out = malloc(sizeof *view);
    if (!view)
        return sw_out_of_memory(err);
    *view = (sw_subject_set){.sequences = databases->sequences,
                             .residues = databases->residues,
                             .key = (uint64_t)shards << 32 | shard,
                             .users = 1};
    SW_TRY(sw_mode_check_databases(&settings->mode, databases, err));
    SW_TRY(sw_subject_set_select(view, databases, settings, err));
    view->key ^= view->selection_hash;
    return sw_subjects_among(databases, view->selections, shard, shards, &view->subjects, err);
}

sw_status sw_subject_set_cut(sw_subject_set *whole, const sw_mode *mode, uint64_t span,
                             bool for_gpu, sw_subject_set **pieces, sw_error *err)
{
    const sw_genetic_code *code = sw_mode_subject_code(mode);
    const sw_segmenter cutting =
        sw_segmenter_for(span, sw_mode_residues(mode, whole->subjects.residues), for_gpu);
    if (*pieces && sw_segmenter_serves((*pieces)->cutting, cutting))
        return SW_OK;
    sw_subject_set_release(*pieces);
    sw_subject_set *view = *pieces = malloc(sizeof *view);
    if (!view)
        return sw_out_of_memory(err);
    const uint64_t marks[] = {cutting.step, cutting.overlap, (uint64_t)mode->code_number};
    *view = (sw_subject_set){.key = sw_fingerprint(whole->key, marks, sizeof marks),
                             .users = 1,
                             .whole = sw_subject_set_share(whole),
                             .cutting = cutting};
    return sw_segments_of(&whole->subjects, code, cutting, &view->subjects, err);
}

void sw_subject_set_release(sw_subject_set *view)
{
    if (!view || atomic_fetch_sub(&view->users, 1) > 1)
        return;
    sw_subjects_free(&view->subjects);
    for (size_t i = 0; i < view->selection_count; i++)
        sw_selection_free(&view->selections[i]);
    free(view->selections);
    sw_subject_set_release(view->whole);
    free(view);
}
