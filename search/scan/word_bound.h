/* The bound on every part of an alignment that holds a given word. docs/shortcuts.md has the proof.
 *
 * No stretch of a part scores below -max_drop. So on one side of its word, at least, the part stays
 * within (max_drop + word) / 2 of where it left the word. If it gains little on that side, it can
 * fall only little on the other, as it starts and ends above 0. Extensions to that depth on both
 * sides then bound it. */
#pragma once

#include "kernels/extension.h"
#include "kernels/inter_sequence.h"
#include "search/plan/cutoffs.h"

/* A run of identical bases, as long as a word at least. */
typedef struct {
    const uint8_t *query, *subject; /* where it starts, with an extension's reach around it */
    uint32_t length;
} sw_run;

typedef struct {
    const sw_isa *isa;
    unsigned lanes; /* 0 if no run can be bounded */
    uint32_t word_size;
    sw_extension_rules rules;
} sw_word_bound;

/* For the scores of `profile`, whose rows are bases. */
sw_word_bound sw_word_bound_for(const sw_isa *isa, const sw_profile *profile,
                                const sw_part_rules *parts);

/* False if the run itself gains too much to be bounded. */
static inline bool sw_word_bound_applies(const sw_word_bound *bound, uint32_t length)
{
    return bound->lanes > 0 &&
           (uint64_t)(length - bound->word_size) * bound->rules.match <= bound->rules.most;
}

/* For 1 to `lanes` runs to which it applies: the most that a part with a word of the run can score,
 * or INT32_MAX if that is not known. */
void sw_bound_runs(const sw_word_bound *bound, const sw_run *runs, size_t count, int32_t *scores);
