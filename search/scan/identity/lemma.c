#include "search/scan/identity/lemma.h"

#include <math.h>

#include "format/base/status.h"

/* Covers rounding many times over, here and in the filters themselves. */
static const double MARGIN = 1 - 1e-11;

double sw_differences_allowed(const sw_search_options *options)
{
    return 100 / (MARGIN * options->min_identity) - 1;
}

uint32_t sw_share_of(uint32_t length, double percent)
{
    return (uint32_t)ceil(MARGIN * percent / 100 * length);
}

/* At worst, the differences are residues of the query alone. */
static double words_left(sw_word_shape shape, double identities, double differences)
{
    const uint32_t broken = (shape.length - 2) / shape.step + 1;
    return floor((identities - shape.length + 1) / shape.step) - differences * broken;
}

uint32_t sw_least_words(sw_word_shape shape, double allowed, uint32_t identities)
{
    /* If each further difference brings more words than it breaks, the next one is the worst. */
    if (allowed * (shape.length - (shape.step == 1)) > 1)
        return 0;
    const double differences = floor(identities * allowed);
    const double least =
        fmin(words_left(shape, identities, differences),
             words_left(shape, ceil((differences + 1) / allowed), differences + 1));
    return least > 0 ? (uint32_t)least : 0;
}

uint32_t sw_least_in_two_runs(sw_word_shape shape, double allowed)
{
    const double least = fmin(ceil(1 / allowed), INT32_MAX);
    return shape.step == 1 && 2 * shape.length - 1 <= least ? (uint32_t)least : 0;
}

/* Up to `most` identities from this pair of residues on, in `direction`. */
static uint32_t run_from(sw_sequence query, int64_t row, sw_sequence subject, int64_t column,
                         int direction, uint32_t most)
{
    uint32_t run = 0;
    for (; run < most && row >= 0 && row < query.length && column >= 0 && column < subject.length &&
           query.residues[row] == subject.residues[column];
         row += direction, column += direction)
        run++;
    return run;
}

bool sw_word_extends(sw_sequence query, uint32_t row, sw_sequence subject, uint32_t column,
                     uint32_t in_one, uint32_t in_two)
{
    const uint32_t enough = SW_MIN(in_one, in_two);
    const int64_t before =
        run_from(query, (int64_t)row - 1, subject, (int64_t)column - 1, -1, enough);
    const int64_t after = run_from(query, row, subject, column, 1, enough);
    if (before + after >= enough)
        return true;
    const uint32_t lacking = in_two - (uint32_t)(before + after);
    for (int direction = -1; direction <= 1; direction += 2) {
        const int64_t end = direction < 0 ? -before - 1 : after;
        /* The difference takes a residue of the query, of the subject, or of both. */
        for (int taken = 1; taken <= 3; taken++)
            if (run_from(query, row + end + (taken & 1 ? direction : 0), subject,
                         column + end + (taken & 2 ? direction : 0), direction, lacking) == lacking)
                return true;
    }
    return false;
}

/* The longest runs start just after an absent word's first row, and end just before another's last.
 * The run from after word `first` - 1 to word `last` holds `last` - `first` of them. */
bool sw_some_rows_may_pass(const uint32_t *absent, size_t count, uint32_t word_length,
                           uint32_t rows, uint32_t least, double allowed)
{
    double best_start = -INFINITY;
    for (size_t first = 0, last = 0; last <= count; last++) {
        const uint32_t end = last < count ? absent[last] + word_length - 1 : rows;
        for (; first <= last; first++) {
            const uint32_t start = first > 0 ? absent[first - 1] + 1 : 0;
            if (end - start < least)
                break;
            best_start = SW_MAX(best_start, (double)first - start * allowed);
        }
        /* A thousandth of a difference covers the rounding. */
        if (end * allowed + best_start + 1e-3 >= (double)last)
            return true;
    }
    return false;
}
