/* The pair is scored with a cap of at most `least` on every cell. No suffix of a good alignment
 * loses anything, so its last cell still reaches the cap. The cells after it soon fall below, where
 * without a cap they would stay high for as many rows as its score. The same in reverse gives the
 * starts. */
#include "kernels/extent.h"

#include <string.h>

enum { LOWEST_USEFUL_CAP = 128 }; /* for which bytes are still used if they cannot hold `least` */

static sw_status find_ends(sw_extent_finder *self, const sw_profile *profile, sw_sequence subject,
                           int32_t least, sw_stop stop, sw_range *out, sw_error *err)
{
    const sw_striped_profile *striped;
    sw_stripes_set_query(&self->stripes, profile);
    SW_TRY(sw_stripes_for(&self->stripes, 1, 1, SW_MIN(least, LOWEST_USEFUL_CAP), &striped, err));
    SW_TRY(sw_scratch_reserve(&self->state, 2 * striped->state_size, err));
    uint8_t *state = memset(self->state.data, 0, 2 * striped->state_size);
    sw_striped_task task = {.subject = subject.residues,
                            .states = state,
                            .stop = SW_MIN(least, sw_striped_limit(striped->width, profile)),
                            .highest = state + striped->state_size};
    const uint32_t columns = SW_CELLS_BETWEEN_STOPS / profile->length + 1;
    for (; task.to < subject.length; task.from = task.to) {
        SW_TRY(sw_stop_check(stop, err));
        task.to += SW_MIN(columns, subject.length - task.to);
        sw_striped_sweep(striped, 0, task);
    }
    *out = (sw_range){0, 0};
    for (uint32_t lane = 0, row = 0; row < profile->length; lane++)
        for (size_t k = 0; k < striped->vectors && row < profile->length; k++, row++)
            if (sw_striped_get(striped->width, task.highest, k * striped->lanes + lane) >=
                task.stop)
                *out = (sw_range){out->end > 0 ? out->start : row, row + 1};
    return SW_OK;
}

static void reverse(const void *items, size_t count, size_t size, void *out)
{
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)out + i * size, (const uint8_t *)items + (count - 1 - i) * size, size);
}

sw_status sw_find_extent(sw_extent_finder *finder, const sw_profile *profile, sw_sequence subject,
                         int32_t least, sw_stop stop, sw_extent *out, sw_error *err)
{
    *out = (sw_extent){0};
    SW_TRY(find_ends(finder, profile, subject, least, stop, &out->ends, err));
    const uint32_t rows = out->ends.end;
    if (rows == 0)
        return SW_OK;

    sw_profile backwards = sw_profile_part(profile, 0, rows);
    const size_t size = rows * (profile->rows ? 1 : sizeof *profile->table);
    SW_TRY(sw_scratch_reserve(&finder->reversed, size + subject.length, err));
    uint8_t *space = finder->reversed.data;
    if (profile->rows) {
        reverse(profile->rows, rows, 1, space);
        backwards.rows = space;
    } else {
        reverse(profile->table, rows, sizeof *profile->table, space);
        backwards.table = (const sw_score_row *)space;
    }
    reverse(subject.residues, subject.length, 1, space + size);
    sw_range from_end;
    SW_TRY(find_ends(finder, &backwards, (sw_sequence){space + size, subject.length}, least, stop,
                     &from_end, err));
    out->starts = (sw_range){rows - from_end.end, rows - from_end.start};
    return SW_OK;
}

void sw_extent_finder_free(sw_extent_finder *finder)
{
    sw_stripes_free(&finder->stripes);
    sw_scratch_free(&finder->state);
    sw_scratch_free(&finder->reversed);
}
