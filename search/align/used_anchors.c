#include "search/align/used_anchors.h"

sw_status sw_take_pairs(sw_taken_pairs *taken, const sw_path *path, uint32_t row, uint32_t column,
                        sw_error *err)
{
    taken->rows = (sw_range){row + path->query_start, row + path->query_end};
    taken->diagonals.count = 0;
    SW_TRY(sw_array_reserve(&taken->diagonals, path->length, err));
    int64_t diagonal = (int64_t)column + path->subject_start - taken->rows.start;
    for (size_t i = 0; i < path->length; i++) {
        const uint8_t step = path->steps[i];
        if (step != SW_STEP_SUBJECT)
            taken->diagonals.items[taken->diagonals.count++] =
                step == SW_STEP_PAIR ? diagonal : INT64_MAX;
        diagonal += (step == SW_STEP_SUBJECT) - (step == SW_STEP_QUERY);
    }
    return SW_OK;
}

bool sw_anchor_is_used_up(const sw_anchor *anchor, const sw_taken_pairs *taken, uint64_t word_size)
{
    const int64_t diagonal = sw_anchor_diagonal(anchor);
    const sw_range rows = taken->rows;
    uint64_t left = 0;
    for (uint32_t row = anchor->rows.start; row < anchor->rows.end && left < word_size; row++) {
        const bool is_taken = row >= rows.start && row < rows.end &&
                              taken->diagonals.items[row - rows.start] == diagonal;
        left = is_taken ? 0 : left + 1;
    }
    return left < word_size;
}

void sw_drop_used_anchors(sw_anchors *anchors, const sw_taken_pairs *taken, uint64_t word_size)
{
    size_t kept = 0;
    for (size_t i = 0; i < anchors->count; i++)
        if (!sw_anchor_is_used_up(&anchors->items[i], taken, word_size))
            anchors->items[kept++] = anchors->items[i];
    anchors->count = kept;
}
