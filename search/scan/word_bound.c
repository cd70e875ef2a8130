#include "search/scan/word_bound.h"

#include <string.h>

#include "format/seq/alphabet.h"
#include "format/seq/translation.h"
#include "kernels/kernel_set.h"

enum { CHANCE_MATCHES = 16 }; /* an extension seldom gains so many by chance */

sw_word_bound sw_word_bound_for(const sw_isa *isa, const sw_profile *profile,
                                const sw_part_rules *parts)
{
    sw_word_bound bound = {isa, .word_size = (uint32_t)SW_MIN(parts->word_size, INT32_MAX)};
    sw_extension_rules *rules = &bound.rules;
    for (unsigned code = 0; code < SW_ALPHABET_SIZE; code++)
        rules->sets[code] = (uint8_t)sw_base_set((uint8_t)code);
    const int64_t match = SW_MAX(profile->highest, 1);
    int64_t mismatch = INT8_MAX;
    for (unsigned row = 0; row < SW_ALPHABET_SIZE; row++)
        for (unsigned code = 0; code < SW_ALPHABET_SIZE; code++)
            if (!(rules->sets[row] & rules->sets[code]))
                mismatch = SW_MIN(mismatch, -profile->table[row].against[code]);
    const int64_t word = match * bound.word_size;
    const int64_t depth = SW_MAX((parts->max_drop + word) / 2, word + CHANCE_MATCHES * match);
    if (mismatch < 0 || 2 * depth - word > SW_EXTENSION_TOP)
        return bound;
    rules->match = (uint8_t)match;
    rules->mismatch = (uint8_t)mismatch;
    rules->gap_first = (uint8_t)SW_MIN(profile->gap_open + profile->gap_extend, INT8_MAX);
    rules->gap_extend = (uint8_t)SW_MIN(profile->gap_extend, INT8_MAX);
    rules->depth = (uint8_t)depth;
    rules->most = (uint8_t)(depth - word);
    bound.lanes = sw_lane_count(isa, 1);
    return bound;
}

/* Forward from the end of each run's first word, or backward from the start of its last. Those
 * extensions pass through all its other words. */
static void extend(const sw_word_bound *bound, const sw_run *runs, size_t count, bool backward,
                   uint8_t *gains)
{
    const uint8_t *queries[SW_MAX_LANES], *subjects[SW_MAX_LANES];
    for (size_t lane = 0; lane < bound->lanes; lane++) {
        const sw_run *run = &runs[SW_MIN(lane, count - 1)];
        const uint32_t along = backward ? run->length - bound->word_size : bound->word_size;
        queries[lane] = run->query + along;
        subjects[lane] = run->subject + along;
    }
    bound->isa->extend_words(
        &(sw_extension_task){&bound->rules, queries, subjects, backward, gains});
}

void sw_bound_runs(const sw_word_bound *bound, const sw_run *runs, size_t count, int32_t *scores)
{
    uint8_t before[SW_MAX_LANES], after[SW_MAX_LANES];
    extend(bound, runs, count, true, before);
    extend(bound, runs, count, false, after);
    for (size_t i = 0; i < count; i++) {
        /* Whichever word is meant, the two have counted the rest of the run in excess. */
        const int32_t word = (int32_t)bound->word_size, rest = (int32_t)runs[i].length - word;
        scores[i] = before[i] == SW_UNBOUNDED || after[i] == SW_UNBOUNDED
                        ? INT32_MAX
                        : before[i] + after[i] + (word - rest) * bound->rules.match;
    }
}
