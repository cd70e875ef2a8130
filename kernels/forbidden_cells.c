#include "kernels/forbidden_cells.h"

#include <stdbool.h>

enum { LONGEST_BAR = 32 };

/* A path's bars between two query positions, last first. */
typedef struct {
    const sw_path *path;
    uint32_t from, to;
    size_t steps; /* before `bar` */
    sw_bar bar;
} reading;

static bool step_back(reading *self)
{
    const uint8_t *steps = self->path->steps;
    sw_bar *bar = &self->bar;
    while (self->steps > 0 && bar->query_start > self->from) {
        const uint8_t step = steps[self->steps - 1];
        for (bar->count = 0;
             bar->count < LONGEST_BAR && self->steps > 0 && steps[self->steps - 1] == step;
             self->steps--)
            bar->count++;
        bar->query_start -= step == SW_STEP_SUBJECT ? 0 : bar->count;
        bar->subject_start -= step == SW_STEP_QUERY ? 0 : bar->count;
        if (step == SW_STEP_PAIR && bar->query_start < self->to)
            return true;
    }
    return false;
}

sw_status sw_bars_add(sw_buffer *bars, const sw_path *path, uint32_t from, uint32_t to,
                      sw_error *err)
{
    reading read = {
        path, from, to, path->length, {path->query_end, .subject_start = path->subject_end}};
    size_t added = 0, old = bars->size / sizeof(sw_bar);
    for (reading counting = read; step_back(&counting);)
        added++;
    SW_TRY(sw_buffer_reserve(bars, added * sizeof(sw_bar), err));
    bars->size += added * sizeof(sw_bar);
    for (sw_bar *all = (sw_bar *)bars->data; step_back(&read); all[old + --added] = read.bar)
        for (; old > 0 && all[old - 1].subject_start > read.bar.subject_start; old--)
            all[old - 1 + added] = all[old - 1];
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
