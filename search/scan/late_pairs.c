#include "search/scan/late_pairs.h"

#include "kernels/segmenter.h"

typedef struct sw_late_target {
    const sw_job *job;
    sw_range rows;    /* to score */
    sw_range touched; /* by every good alignment */
    bool is_noted;
    bool goes_on; /* the next pair is another range of the same job and subject */
} target;

sw_status sw_late_pairs_add(sw_late_pairs *late, const sw_job *job, sw_scored subject,
                            int32_t floor, const sw_ranges *ends, sw_error *err)
{
    const sw_profile *profile = job->profile;
    const sw_given_pair pair = {profile, NULL, subject.position, subject.length, floor, 0};
    const uint64_t span =
        (uint64_t)subject.length * sw_rows_a_residue(profile->highest, profile->gap_extend);
    const size_t count = ends ? ends->count : 1;
    for (size_t i = 0; i < count; i++) {
        const sw_range own = ends ? ends->items[i] : (sw_range){0, profile->length};
        const sw_range rows = {own.start - (uint32_t)SW_MIN(own.start, span),
                               (uint32_t)SW_MIN(own.end + span, profile->length)};
        SW_TRY(sw_array_push(&late->targets, err,
                             (target){job, rows, own, ends && job->ends, i + 1 < count}));
        SW_TRY(sw_array_push(&late->pairs, err, pair));
    }
    return SW_OK;
}

/* Neighbours with the same rows share a profile. */
static sw_status cut_profiles(sw_late_pairs *self, sw_error *err)
{
    const target *targets = self->targets.items;
    self->parts.count = 0;
    SW_TRY(sw_array_reserve(&self->parts, self->pairs.count, err));
    for (size_t i = 0; i < self->pairs.count; i++) {
        sw_given_pair *pair = &self->pairs.items[i];
        const sw_range rows = targets[i].rows;
        self->cells += (double)(rows.end - rows.start) * pair->length;
        if (rows.end - rows.start == pair->profile->length)
            continue;
        if (i == 0 || targets[i - 1].job != targets[i].job ||
            targets[i - 1].rows.start != rows.start || targets[i - 1].rows.end != rows.end)
            self->parts.items[self->parts.count++] =
                sw_profile_part(pair->profile, rows.start, rows.end - rows.start);
        pair->profile = &self->parts.items[self->parts.count - 1];
    }
    return SW_OK;
}

sw_status sw_late_pairs_offer(sw_late_pairs *late, sw_error *err)
{
    const sw_given_pair *pairs = late->pairs.items;
    const target *targets = late->targets.items;
    const size_t count = late->pairs.count;
    if (count == 0)
        return SW_OK;
    SW_TRY(cut_profiles(late, err));
    SW_TRY(late->engine->score_pairs(late->engine, late->pairs.items, count, err));
    for (size_t first = 0, end = 0; first < count; first = end) {
        const sw_job *job = targets[first].job;
        sw_scored hit = {pairs[first].position, pairs[first].length, 0};
        do
            hit.score = SW_MAX(hit.score, pairs[end].score);
        while (targets[end++].goes_on);
        for (size_t i = first; targets[first].is_noted && i < end; i++)
            SW_TRY(sw_ends_note(job->ends, hit, pairs[i].least, targets[i].touched, err));
        SW_TRY(sw_hit_list_add(job->hits, &hit, 1, err));
    }
    late->pairs.count = late->targets.count = 0;
    return SW_OK;
}

void sw_late_pairs_free(sw_late_pairs *late)
{
    sw_array_free(&late->pairs);
    sw_array_free(&late->targets);
    sw_array_free(&late->parts);
}
