#include "kernels/sweeper.h"

#include <string.h>

enum {
    LEAST_FOR_BYTES = 1024, /* residues on both sides, from which a second profile pays */
    LOW_COLUMNS = 256,      /* after which narrower lanes are worth the move */
};

void sw_stripes_set_query(sw_stripes *stripes, const sw_profile *profile)
{
    stripes->profile = profile;
    for (size_t i = 0; i < SW_COUNT(stripes->widths); i++)
        stripes->widths[i].profile = NULL;
}

static bool holds(const sw_stripes *stripes, unsigned width, int64_t score)
{
    return width == 4 ||
           (stripes->isa->inter_sequence && score <= sw_striped_limit(width, stripes->profile));
}

sw_status sw_stripes_for(sw_stripes *stripes, unsigned width, uint32_t bands, int32_t score,
                         const sw_striped_profile **out, sw_error *err)
{
    while (!holds(stripes, width, score))
        width *= 2;
    sw_striped_profile *striped = &stripes->widths[width / 2];
    *out = striped;
    if (striped->profile && striped->most_bands == bands)
        return SW_OK;
    striped->profile = NULL;
    return sw_striped_build(striped, stripes->isa, stripes->profile, width, bands, err);
}

void sw_stripes_free(sw_stripes *stripes)
{
    for (size_t i = 0; i < SW_COUNT(stripes->widths); i++)
        sw_scratch_free(&stripes->widths[i].scores);
}

static sw_status use_lanes(sw_sweeper *self, unsigned width, int32_t score, sw_error *err)
{
    self->low_columns = 0;
    SW_TRY(sw_stripes_for(self->stripes, width, 1, score, &self->striped, err));
    return sw_scratch_reserve(&self->state, self->striped->state_size, err);
}

sw_status sw_sweeper_start(sw_sweeper *sweeper, sw_stripes *stripes, uint32_t length, int32_t score,
                           sw_error *err)
{
    sweeper->stripes = stripes;
    sweeper->bytes_pay = SW_MIN(stripes->profile->length, length) >= LEAST_FOR_BYTES;
    SW_TRY(use_lanes(sweeper, sweeper->bytes_pay ? 1 : 2, score, err));
    sw_striped_fill(sweeper->striped, sweeper->state.data, score);
    return SW_OK;
}

/* Make the state that of `before`, in lanes of this width. */
static sw_status change_lanes(sw_sweeper *self, unsigned width, sw_error *err)
{
    const sw_striped_profile *from = self->striped;
    SW_TRY(use_lanes(self, width, 0, err));
    sw_striped_convert(from, self->before.data, self->striped, self->state.data);
    return SW_OK;
}

static sw_status save_state(sw_sweeper *self, sw_error *err)
{
    SW_TRY(sw_scratch_reserve(&self->before, self->striped->state_size, err));
    memcpy(self->before.data, self->state.data, self->striped->state_size);
    return SW_OK;
}

sw_status sw_sweeper_advance(sw_sweeper *sweeper, sw_sequence next, int32_t *best, sw_error *err)
{
    unsigned width;
    for (;;) {
        SW_TRY(save_state(sweeper, err));
        const sw_striped_profile *striped = sweeper->striped;
        width = striped->width;
        sw_striped_sweep(striped, 0,
                         (sw_striped_task){.subject = next.residues,
                                           .to = next.length,
                                           .states = sweeper->state.data,
                                           .stop = sw_striped_limit(width, striped->profile) + 1});
        *best = sw_striped_best(striped, sweeper->state.data);
        if (holds(sweeper->stripes, width, *best))
            break;
        SW_TRY(change_lanes(sweeper, 2 * width, err));
    }
    const bool may_narrow = width == 4 || (width == 2 && sweeper->bytes_pay);
    const bool low = may_narrow && holds(sweeper->stripes, width / 2, (int64_t)*best * 3 / 2);
    sweeper->low_columns = low ? sweeper->low_columns + next.length : 0;
    if (sweeper->low_columns < LOW_COLUMNS)
        return SW_OK;
    SW_TRY(save_state(sweeper, err));
    return change_lanes(sweeper, width / 2, err);
}

void sw_sweeper_free(sw_sweeper *sweeper)
{
    sw_scratch_free(&sweeper->state);
    sw_scratch_free(&sweeper->before);
}
