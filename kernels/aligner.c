#include "kernels/aligner.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "kernels/reference.h"

struct sw_aligner {
    const sw_profile *profile;
    sw_buffer moves, column, steps;
};

enum { START = 3, SOURCE = 3, DOWN_GOES_ON = 4, ACROSS_GOES_ON = 8 };

sw_status sw_aligner_new(const sw_isa *isa, sw_aligner **out, sw_error *err)
{
    (void)isa;
    *out = calloc(1, sizeof **out);
    return *out ? SW_OK : sw_out_of_memory(err);
}

void sw_aligner_free(sw_aligner *aligner)
{
    if (!aligner)
        return;
    sw_buffer_free(&aligner->moves);
    sw_buffer_free(&aligner->column);
    sw_buffer_free(&aligner->steps);
    free(aligner);
}

void sw_aligner_set_query(sw_aligner *aligner, const sw_profile *profile)
{
    aligner->profile = profile;
}

sw_status sw_aligner_score(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                           int32_t *score, sw_error *err)
{
    return sw_reference_score(aligner->profile, subject, length, score, err);
}

static void walk_back(sw_aligner *aligner, uint32_t i, uint32_t j, sw_alignment *out)
{
    const size_t rows = aligner->profile->length;
    uint8_t *end = aligner->steps.data + i + j, *step = end;
    *out = (sw_alignment){.query_end = i, .subject_end = j};
    for (int state = SW_STEP_PAIR; i > 0 && j > 0;) {
        const uint8_t move = aligner->moves.data[(j - 1) * rows + i - 1];
        if (!(state == SW_STEP_QUERY && move & DOWN_GOES_ON) &&
            !(state == SW_STEP_SUBJECT && move & ACROSS_GOES_ON))
            state = move & SOURCE;
        if (state == START)
            break;
        *--step = (uint8_t)state;
        i -= state != SW_STEP_SUBJECT;
        j -= state != SW_STEP_QUERY;
    }
    out->query_start = i;
    out->subject_start = j;
    out->steps = step;
    out->length = (size_t)(end - step);
}

sw_status sw_aligner_trace(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                           int32_t score, sw_alignment *out, sw_error *err)
{
    const sw_profile *profile = aligner->profile;
    const size_t rows = profile->length;
    SW_TRY(sw_buffer_reserve(&aligner->moves, rows * length, err));
    SW_TRY(sw_buffer_reserve(&aligner->column, rows * 8, err));
    SW_TRY(sw_buffer_reserve(&aligner->steps, rows + length, err));
    int32_t *column = memset(aligner->column.data, 0, rows * 8);
    const int32_t extend = profile->gap_extend, first = profile->gap_open + extend;
    for (uint32_t j = 0; j < length; j++) {
        int32_t corner = 0, down = 0;
        for (uint32_t i = 0; i < rows; i++) {
            const int32_t pair = corner + profile->table[profile->rows[i]].against[subject[j]];
            const int32_t across = column[2 * i + 1];
            const int32_t here = SW_MAX(SW_MAX(pair, 0), SW_MAX(down, across));
            int move = here == 0      ? START
                       : here == pair ? SW_STEP_PAIR
                       : here == down ? SW_STEP_QUERY
                                      : SW_STEP_SUBJECT;
            move |= down - extend > here - first ? DOWN_GOES_ON : 0;
            move |= across - extend > here - first ? ACROSS_GOES_ON : 0;
            aligner->moves.data[j * rows + i] = (uint8_t)move;
            if (here == score) {
                walk_back(aligner, i + 1, j + 1, out);
                return SW_OK;
            }
            corner = column[2 * i];
            column[2 * i] = here;
            column[2 * i + 1] = SW_MAX(across - extend, here - first);
            down = SW_MAX(down - extend, here - first);
        }
    }
    return sw_fail(err, SW_EINPUT, "no alignment reaches the score %d", score);
}
