#include "format/seq/seg.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "format/seq/alphabet.h"
#include "format/seq/range.h"

enum { AMINO_ACIDS = 20, OTHER = AMINO_ACIDS, MOST_OTHERS = 2, MOST_TRIMMED = 49 };

/* Entropies are summed as integers, so that sliding a window gathers no error. */
static const double ONE_BIT = 0x1p40;

/* Values that are closer than this are equal but for rounding. */
static const double TOLERANCE = 1e-9;

static const uint8_t kinds[SW_ALPHABET_SIZE] = {
    0,     OTHER, 1,  2,  3,  4,  5,     6,  7,  OTHER, 8,  9,     10,   11,
    OTHER, 12,    13, 14, 15, 16, OTHER, 17, 18, OTHER, 19, OTHER, OTHER};

typedef struct {
    const uint8_t *residues;
    uint8_t *masked;
    uint32_t width;
    int64_t terms[SW_SEG_MOST_WINDOW + 1]; /* c log c */
    /* By a window's count of others: the least sum of terms for a low enough entropy. */
    int64_t to_trigger[MOST_OTHERS + 1], to_extend[MOST_OTHERS + 1];
} masker;

/* ---- Trimming ---- */

/* Of L residues with counts c, where each r is how many amino acids share one count, the
 * probability is (20! / product of r!) * (L! / product of c!) / 20^L. */
typedef struct {
    uint32_t counts[AMINO_ACIDS + 1], length;
    double probability; /* as a multiple of the untrimmed stretch's */
} composition;

static void take_away(composition *self, uint8_t residue)
{
    const uint8_t kind = kinds[residue];
    double factor = AMINO_ACIDS, divisor = self->length--;
    if (kind != OTHER) {
        const uint32_t count = self->counts[kind];
        uint32_t equal = 0, one_less = 0;
        for (int other = 0; other < AMINO_ACIDS; other++) {
            equal += self->counts[other] == count;
            one_less += self->counts[other] == count - 1;
        }
        self->counts[kind]--;
        factor *= (double)count * equal;
        divisor *= one_less + 1;
    }
    self->probability *= factor / divisor;
}

/* The least probable part. Ties go to the longer, and then to the leftmost. */
static sw_range trim(const uint8_t *residues, sw_range whole)
{
    composition rest = {.length = whole.end - whole.start, .probability = 1};
    for (uint32_t at = whole.start; at < whole.end; at++)
        rest.counts[kinds[residues[at]]]++;
    const uint32_t shortest = rest.length > MOST_TRIMMED + 2 ? rest.length - MOST_TRIMMED : 2;
    sw_range best = whole;
    double least = 1;
    for (uint32_t start = whole.start; rest.length >= shortest; start++) {
        for (composition part = rest; part.length >= shortest;) {
            const double margin = part.length > best.end - best.start ? TOLERANCE : -TOLERANCE;
            if (part.probability < least * (1 + margin)) {
                least = part.probability;
                best = (sw_range){start, start + part.length};
            }
            take_away(&part, residues[start + part.length - 1]);
        }
        take_away(&rest, residues[start]);
    }
    return best;
}

/* ---- Windows ---- */

typedef struct {
    uint32_t start;
    uint32_t counts[AMINO_ACIDS + 1];
    int64_t sum; /* of the terms of all counts */
} window;

static inline void recount(const masker *self, window *view, uint32_t at, int change)
{
    uint32_t *count = &view->counts[kinds[self->residues[at]]];
    view->sum -= self->terms[*count];
    *count += (uint32_t)change;
    view->sum += self->terms[*count];
}

/* False if the window would pass `end`. */
static inline bool slide(const masker *self, window *view, uint32_t end)
{
    if (view->start + self->width == end)
        return false;
    recount(self, view, view->start, -1);
    recount(self, view, view->start++ + self->width, 1);
    return true;
}

static inline bool reaches(const masker *self, const window *view, const int64_t *least)
{
    const uint32_t others = view->counts[OTHER];
    return others <= MOST_OTHERS && view->sum - self->terms[others] >= least[others];
}

/* Find the first window within `within` that triggers, and what it covers once it is extended. */
static bool find_trigger(const masker *self, sw_range within, uint32_t *trigger, sw_range *covered)
{
    if (within.end - within.start < self->width)
        return false;
    window view = {.start = within.start};
    for (uint32_t at = 0; at < self->width; at++)
        recount(self, &view, within.start + at, 1);
    covered->start = within.start;
    while (!reaches(self, &view, self->to_trigger)) {
        if (!reaches(self, &view, self->to_extend))
            covered->start = view.start + 1;
        if (!slide(self, &view, within.end))
            return false;
    }
    *trigger = view.start;
    do
        covered->end = view.start + self->width;
    while (slide(self, &view, within.end) && reaches(self, &view, self->to_extend));
    return true;
}

/* It calls itself only for what trimming took off, which is short. */
static void mask_within(const masker *self, sw_range within)
{
    uint32_t trigger;
    for (sw_range covered; find_trigger(self, within, &trigger, &covered);) {
        const sw_range mask = trim(self->residues, covered);
        memset(self->masked + mask.start, 1, mask.end - mask.start);
        if (trigger + self->width <= mask.start)
            mask_within(self, (sw_range){covered.start, mask.start});
        within.start = SW_MIN(covered.end - self->width + 1, mask.end);
    }
}

void sw_seg(const sw_seg_rules *rules, const uint8_t *residues, uint32_t length, uint8_t *masked)
{
    masker self = {.residues = residues, .masked = masked, .width = rules->window};
    for (uint32_t count = 2; count <= self.width; count++)
        self.terms[count] = llround(count * log2(count) * ONE_BIT);
    /* The entropy of n residues is log n - (the sum of c log c) / n. */
    for (uint32_t others = 0; others <= MOST_OTHERS; others++) {
        const uint32_t count = self.width - others;
        const double scale = count * ONE_BIT;
        self.to_trigger[others] = self.terms[count] - llround((rules->trigger + TOLERANCE) * scale);
        self.to_extend[others] =
            self.terms[count] - llround((rules->extension + TOLERANCE) * scale);
    }
    memset(masked, 0, length);
    mask_within(&self, (sw_range){0, length});
}
