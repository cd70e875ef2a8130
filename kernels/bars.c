#include "kernels/bars.h"

enum { LONGEST_BAR = 32 };

/* How many equal steps, at most a bar's, come before `end`. */
static uint32_t run_before(const sw_path *path, size_t end)
{
    uint32_t count = 1;
    while (count < LONGEST_BAR && count < end &&
           path->steps[end - 1 - count] == path->steps[end - 1])
        count++;
    return count;
}

sw_status sw_bars_add(sw_buffer *bars, const sw_path *path, sw_error *err)
{
    size_t added = 0, old = bars->size / sizeof(sw_bar);
    for (size_t end = path->length; end > 0; end -= run_before(path, end))
        added += path->steps[end - 1] == SW_STEP_PAIR;
    SW_TRY(sw_buffer_reserve(bars, added * sizeof(sw_bar), err));
    bars->size += added * sizeof(sw_bar);

    sw_bar *all = (sw_bar *)bars->data;
    sw_bar run = {.query_start = path->query_end, .subject_start = path->subject_end};
    for (size_t end = path->length; end > 0; end -= run.count) {
        const uint8_t step = path->steps[end - 1];
        run.count = run_before(path, end);
        run.query_start -= step == SW_STEP_SUBJECT ? 0 : run.count;
        run.subject_start -= step == SW_STEP_QUERY ? 0 : run.count;
        if (step != SW_STEP_PAIR)
            continue;
        for (; old > 0 && all[old - 1].subject_start > run.subject_start; old--)
            all[old - 1 + added] = all[old - 1];
        all[old + --added] = run;
    }
    return SW_OK;
}

sw_bar *sw_bars_from(const sw_buffer *bars, uint32_t position, sw_bar **end)
{
    sw_bar *low = (sw_bar *)bars->data;
    *end = low ? low + bars->size / sizeof *low : NULL;
    for (sw_bar *high = *end; low != high;) {
        sw_bar *middle = low + (high - low) / 2;
        if ((uint64_t)middle->subject_start + LONGEST_BAR <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t sw_bars_open_pairs(const sw_buffer *bars, uint32_t query_end, uint32_t subject_end,
                            uint32_t most)
{
    uint32_t open = SW_MIN(most, query_end);
    sw_bar *end;
    for (const sw_bar *bar = sw_bars_from(bars, subject_end - open, &end);
         bar != end && bar->subject_start < subject_end; bar++)
        if (bar->query_start - bar->subject_start == query_end - subject_end)
            open = SW_MIN(open, subject_end - SW_MIN(bar->subject_start + bar->count, subject_end));
    return open;
}
