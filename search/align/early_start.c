#include "search/align/early_start.h"

#include "search/subjects/segments.h"

enum { LONGEST_STRETCH = 32 };

/* How many of the `count` pairs before `row` of the job, whose bases are given, can be added. */
static uint32_t neutral_pairs(const sw_query_job *job, uint32_t row, const uint8_t *bases,
                              uint32_t count)
{
    uint32_t longest = 0;
    int32_t sum = 0;
    for (uint32_t back = 1; back <= count && sum <= 0; back++) {
        const int32_t score =
            sw_profile_row(&job->profile, row - back)->against[bases[count - back]];
        sum += score;
        if (sum == 0 && score > 0)
            longest = back;
    }
    return sum <= 0 ? longest : 0; /* what gains belongs to another alignment */
}

sw_status sw_start_early(sw_tracer *tracer, const sw_traced **traced, sw_lengthened *longer,
                         sw_error *err)
{
    static const uint8_t pairs[LONGEST_STRETCH] = {0};
    _Static_assert(SW_STEP_PAIR == 0, "`pairs` holds steps");
    const sw_traced *own = *traced;
    const sw_box *box = own->box;
    const sw_path *path = &own->path;
    const uint32_t row = box->rows.start + path->query_start;
    const uint32_t column = box->columns.start + path->subject_start;
    const uint32_t reach = SW_MIN(SW_MIN(row, column), LONGEST_STRETCH);
    if (reach == 0)
        return SW_OK;
    uint8_t bases[LONGEST_STRETCH];
    SW_TRY(sw_frame_fetch(tracer->cursor, tracer->position, box->frame,
                          (sw_range){column - reach, column}, bases, err));
    const uint32_t added = neutral_pairs(box->job, row, bases, reach);
    if (added == 0)
        return SW_OK;

    const uint32_t rows = added + path->query_end - path->query_start;
    const uint32_t columns = added + path->subject_end - path->subject_start;
    sw_buffer *space = &tracer->lengthened;
    space->size = 0;
    SW_TRY(sw_buffer_append(space, bases + reach - added, added, err));
    SW_TRY(sw_buffer_append(space, own->residues + path->subject_start, columns - added, err));
    SW_TRY(sw_buffer_append(space, pairs, added, err));
    SW_TRY(sw_buffer_append(space, path->steps, path->length, err));
    longer->box = *box;
    longer->box.rows = (sw_range){row - added, row - added + rows};
    longer->box.columns = (sw_range){column - added, column - added + columns};
    const sw_path whole = {0, rows, 0, columns, space->data + columns, added + path->length};
    longer->traced = (sw_traced){&longer->box, whole, own->score, space->data};
    *traced = &longer->traced;
    return SW_OK;
}
