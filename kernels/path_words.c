#include "kernels/path_words.h"

#include <string.h>

sw_status sw_path_read(const uint32_t **words, sw_buffer *steps, sw_path *out, sw_error *err)
{
    const uint32_t *run = *words + 3;
    *out = (sw_path){run[-2], run[-2], run[-1], run[-1], NULL, 0};
    const size_t room = (size_t)out->query_end + out->subject_end;
    SW_TRY(sw_buffer_reserve(steps, room, err));
    for (; *run; run++) {
        const uint32_t step = *run % SW_RUN_UNIT, count = *run / SW_RUN_UNIT;
        out->query_start -= step == SW_STEP_SUBJECT ? 0 : count;
        out->subject_start -= step == SW_STEP_QUERY ? 0 : count;
        out->length += count;
        out->steps = memset(steps->data + room - out->length, (int)step, count);
    }
    *words = run + 1;
    return SW_OK;
}
