#include "search/align/mask_bound.h"

/* Each row takes a row of scores, and more of them will nearly always hold something that passes.
 */
enum { MOST_ROWS = 1 << 14 };

static void use_rows(sw_mask_bound *self, const sw_query_job *job, sw_range rows)
{
    if (self->serial == job->serial && self->rows.start == rows.start && self->rows.end == rows.end)
        return;
    self->serial = job->serial;
    self->rows = rows;
    self->profile.length = 0;
    self->most_lost = 0;
    for (uint32_t at = rows.start; at < rows.end; at++) {
        int16_t best = 0;
        for (int code = 0; job->masked[at] && code < SW_SCORE_ROW_SIZE; code++)
            best = SW_MAX(best, sw_profile_row(&job->profile, at)->against[code]);
        self->most_lost += best;
    }
}

static sw_status make_profile(sw_mask_bound *self, const sw_query_job *job, sw_error *err)
{
    const uint32_t first = self->rows.start, length = self->rows.end - first;
    SW_TRY(sw_buffer_reserve(&self->table, length * sizeof(sw_score_row), err));
    sw_score_row *table = (sw_score_row *)self->table.data;
    for (uint32_t at = 0; at < length; at++) {
        table[at] = *sw_profile_row(&job->profile, first + at);
        for (int code = 0; job->masked[first + at] && code < SW_SCORE_ROW_SIZE; code++)
            table[at].against[code] = (int16_t)SW_MIN(table[at].against[code], 0);
    }
    self->profile = job->profile;
    self->profile.rows = NULL;
    self->profile.table = table;
    self->profile.length = self->profile.table_rows = length;
    self->profile.lowest = SW_MIN(self->profile.lowest, 0);
    sw_aligner_set_query(self->aligner, &self->profile);
    return SW_OK;
}

sw_status sw_mask_bound_score(sw_mask_bound *bound, const sw_query_job *job, sw_range rows,
                              sw_sequence subject, int32_t *score, sw_error *err)
{
    use_rows(bound, job, rows);
    if (bound->profile.length == 0)
        SW_TRY(make_profile(bound, job, err));
    return sw_aligner_score(bound->aligner, subject.residues, subject.length, score, err);
}

sw_status sw_mask_bound_fails(sw_mask_bound *bound, const sw_query_job *job, sw_range rows,
                              sw_sequence subject, int32_t unmasked, int32_t least, bool *fails,
                              sw_error *err)
{
    *fails = false;
    if (!job->masked || rows.end - rows.start > MOST_ROWS)
        return SW_OK;
    use_rows(bound, job, rows);
    if (unmasked - bound->most_lost >= least)
        return SW_OK;
    int32_t score;
    SW_TRY(sw_mask_bound_score(bound, job, rows, subject, &score, err));
    *fails = score < least;
    return SW_OK;
}

void sw_mask_bound_free(sw_mask_bound *bound)
{
    sw_aligner_free(bound->aligner);
    sw_buffer_free(&bound->table);
}
