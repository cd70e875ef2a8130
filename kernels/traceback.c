/* Columns are computed up to the first that reaches the score, and the path is read back from their
 * scores alone. Every choice is made from those scores, which are the same in any layout.
 *
 * Column j is the one after j subject residues, and row i the one after i query residues. */
#include "kernels/traceback.h"

#include <string.h>

typedef struct {
    sw_traceback *memory;
    const sw_stripes *stripes;
    const uint8_t *subject;
    int32_t score;
    uint32_t first_kept; /* the column at the start of memory->columns */
    sw_path *found;      /* has no steps until the end is found; its starts are where the walk is */
    uint8_t *step;       /* the earliest so far */
    int32_t remaining;   /* what the alignment before the walk must score; 0 at its start */
    bool in_gap;         /* among subject residues, with the opening not yet reached */
} walk;

static int32_t cell(const walk *w, uint32_t row, uint32_t column)
{
    const uint8_t *kept = w->memory->columns.data;
    return row == 0 ? 0
                    : sw_stripes_cell(w->stripes,
                                      kept + (column - w->first_kept) * w->stripes->column_size,
                                      row - 1);
}

static void take(walk *w, sw_step step, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        *--w->step = (uint8_t)step;
    w->found->query_start -= step == SW_STEP_SUBJECT ? 0 : count;
    w->found->subject_start -= step == SW_STEP_QUERY ? 0 : count;
}

static bool take_pair(walk *w, uint32_t row, uint32_t column)
{
    const sw_profile *profile = w->stripes->profile;
    const int32_t before = cell(w, row - 1, column - 1);
    const int32_t gain = sw_profile_row(profile, row - 1)->against[w->subject[column - 1]];
    if (before + gain != w->remaining)
        return false;
    take(w, SW_STEP_PAIR, 1);
    w->remaining = before;
    return true;
}

static bool take_query_gap(walk *w, uint32_t row, uint32_t column)
{
    const sw_profile *profile = w->stripes->profile;
    int32_t inside = w->remaining;
    for (uint32_t length = 1; length < row; length++) {
        inside += profile->gap_extend;
        const int32_t above = cell(w, row - length, column);
        if (above < inside) /* a longer gap would have lifted this cell */
            break;
        if (above == inside + profile->gap_open) {
            take(w, SW_STEP_QUERY, length);
            w->remaining = above;
            return true;
        }
    }
    return false;
}

/* One residue at a time, since the gap may reach past the columns that are kept. */
static void take_subject_gap(walk *w, uint32_t row, uint32_t column)
{
    const sw_profile *profile = w->stripes->profile;
    take(w, SW_STEP_SUBJECT, 1);
    w->remaining += profile->gap_extend;
    w->in_gap = cell(w, row, column - 1) != w->remaining + profile->gap_open;
    if (!w->in_gap)
        w->remaining += profile->gap_open;
}

static sw_status start_walk(walk *w, uint32_t column, sw_error *err)
{
    uint32_t row = 1;
    while (cell(w, row, column) != w->score)
        row++;
    const size_t most_steps = (size_t)row + column;
    SW_TRY(sw_scratch_reserve(&w->memory->steps, most_steps, err));
    w->step = w->memory->steps.data + most_steps;
    *w->found = (sw_path){row, row, column, column, w->step, 0};
    return SW_OK;
}

static sw_status walk_kept(walk *w, uint8_t *state, uint32_t from, uint32_t to, sw_error *err)
{
    sw_scratch *kept = &w->memory->columns;
    SW_TRY(sw_scratch_reserve(kept, ((size_t)(to - from) + 1) * w->stripes->column_size, err));
    w->first_kept = from;
    const sw_pair_result swept =
        sw_stripes_sweep(w->stripes, state, w->subject + from, to - from, w->score, kept->data);
    if (!w->step) {
        if (swept.best != w->score)
            return sw_fail(err, SW_EDEVICE,
                           "a hit was given the score %d, but its best alignment has another; "
                           "suspect the hardware, and report this if it happens again",
                           w->score);
        SW_TRY(start_walk(w, from + swept.columns, err));
    }
    while (w->remaining > 0 && w->found->subject_start > from) {
        const uint32_t row = w->found->query_start, column = w->found->subject_start;
        if (w->in_gap || !(take_pair(w, row, column) || take_query_gap(w, row, column)))
            take_subject_gap(w, row, column);
    }
    return SW_OK;
}

/* Walk back through the columns from `to` down to `from`, whose state is `state`. If they are too
 * many to keep, cut them into parts, save the state before each, and take the parts last first. */
static sw_status walk_range(walk *w, uint8_t *state, uint32_t from, uint32_t to, sw_error *err)
{
    const size_t size = w->stripes->state_size, count = to - from;
    const size_t keepable = SW_MAX(w->memory->column_limit / w->stripes->column_size, 1);
    if (count <= keepable)
        return walk_kept(w, state, from, to, err);

    const size_t most_parts = SW_MAX(w->memory->state_limit / size, 2);
    const uint32_t part = (uint32_t)SW_MAX((count + most_parts - 1) / most_parts, keepable);
    sw_scratch saved = {0};
    SW_TRY(sw_scratch_reserve(&saved, (count + part - 1) / part * size, err));
    uint32_t parts = 0;
    for (uint32_t at = from; at < to; at += part) {
        memcpy(saved.data + parts++ * size, state, size);
        if (to - at <= part)
            break;
        const sw_pair_result swept =
            sw_stripes_sweep(w->stripes, state, w->subject + at, part, w->score, NULL);
        if (swept.best >= w->score)
            to = at + swept.columns;
    }
    sw_status status = SW_OK;
    while (status == SW_OK && w->remaining > 0 && parts-- > 0) {
        const uint32_t at = from + parts * part;
        status = walk_range(w, saved.data + parts * size, at, SW_MIN(at + part, to), err);
    }
    sw_scratch_free(&saved);
    return status;
}

sw_status sw_trace(sw_traceback *traceback, const sw_stripes *stripes, uint8_t *start,
                   const uint8_t *subject, uint32_t length, int32_t score, sw_path *out,
                   sw_error *err)
{
    walk w = {.memory = traceback,
              .stripes = stripes,
              .subject = subject,
              .score = score,
              .found = out,
              .remaining = score};
    SW_TRY(walk_range(&w, start, 0, length, err));
    out->length = (size_t)(out->steps - w.step);
    out->steps = w.step;
    return SW_OK;
}
