#include "format/seq/dust.h"

#include <stdbool.h>
#include <string.h>

#include "format/seq/alphabet.h"

enum { RING = SW_DUST_MOST_WINDOW, UNKNOWN = 64 /* the kind of a triplet with an N */ };
enum { BASE_N = 'N' - 'A' };

/* The triplets from `start` up to the newest. */
typedef struct {
    uint32_t start, pairs;
    uint8_t counts[UNKNOWN + 1]; /* that of UNKNOWN stays 0 */
} stretch;

typedef struct {
    uint32_t pairs, steps; /* a fraction */
} score;

/* Both are by position, modulo RING. */
typedef struct {
    uint8_t triplets[RING];
    score best[RING]; /* of the masked stretches that start there; otherwise 0 */
} history;

static inline void add(stretch *self, uint8_t triplet)
{
    if (triplet != UNKNOWN)
        self->pairs += self->counts[triplet]++;
}

static inline void drop_first(stretch *self, const history *past)
{
    const uint8_t triplet = past->triplets[self->start++ % RING];
    if (triplet != UNKNOWN)
        self->pairs -= --self->counts[triplet];
}

static inline bool exceeds(score left, score right)
{
    return left.pairs * right.steps > right.pairs * left.steps;
}

/* Try the stretches that end with triplet `last`, from one longer than `tail` to the whole window.
 * Returns where the longest that is masked starts, or UINT32_MAX. */
static uint32_t find_longest(history *past, stretch tail, uint32_t first, uint32_t last,
                             uint32_t level)
{
    uint32_t found = UINT32_MAX;
    score inner = {0, 1};
    for (uint32_t start = tail.start; start-- > first;) {
        add(&tail, past->triplets[start % RING]);
        score *best = &past->best[start % RING];
        if (exceeds(*best, inner))
            inner = *best;
        const score own = {tail.pairs, last - start};
        if (exceeds(own, (score){level, 10}) && !exceeds(inner, own)) {
            inner = *best = own;
            found = start;
        }
    }
    return found;
}

/* A stretch in which no triplet occurs more than level / 5 times cannot score over the level.
 * `tail` is the longest such, and only a window with enough pairs for a longer one is searched. */
static void mask_repeats(const sw_dust_rules *rules, const uint8_t *bases, uint32_t length,
                         uint8_t *masked)
{
    static const uint8_t digits[SW_ALPHABET_SIZE] = {
        ['C' - 'A'] = 1, ['G' - 'A'] = 2, ['T' - 'A'] = 3};
    const uint32_t level = rules->level, most_triplets = rules->window - 2;
    history past = {0};
    stretch window = {0}, tail = {0};
    uint32_t recent = 0, known = 0; /* the last three bases, and how many there are since an N */
    for (uint32_t at = 0; at < length; at++) {
        recent = (recent << 2 | digits[bases[at]]) % UNKNOWN;
        known = bases[at] == BASE_N ? 0 : known + 1;
        if (at < 2)
            continue;
        const uint32_t last = at - 2;
        const uint8_t triplet = known < 3 ? UNKNOWN : (uint8_t)recent;
        past.triplets[last % RING] = triplet;
        past.best[last % RING] = (score){0, 1};
        if (last - window.start == most_triplets)
            drop_first(&window, &past);
        add(&window, triplet);
        add(&tail, triplet);
        while (tail.start < window.start || 5u * tail.counts[triplet] > level)
            drop_first(&tail, &past);
        if (10 * window.pairs <= level * (last + 1 - tail.start))
            continue;
        const uint32_t start = find_longest(&past, tail, window.start, last, level);
        if (start != UINT32_MAX)
            memset(masked + start, 1, at + 1 - start);
    }
}

static void mask_unknown_runs(const uint8_t *bases, uint32_t length, uint32_t window,
                              uint8_t *masked)
{
    for (uint32_t end = 0; end < length;) {
        const uint8_t *next = memchr(bases + end, BASE_N, length - end);
        if (!next)
            return;
        const uint32_t start = end = (uint32_t)(next - bases);
        while (end < length && bases[end] == BASE_N)
            end++;
        if (end - start > window || start == 0 || end == length)
            memset(masked + start, 1, end - start);
    }
}

static void join(uint8_t *masked, uint32_t length, uint32_t linker)
{
    for (uint32_t at = 0, end = 0; at < length; at++) {
        if (!masked[at])
            continue;
        if (end > 0 && at > end && at - end < linker)
            memset(masked + end, 1, at - end);
        end = at + 1;
    }
}

void sw_dust(const sw_dust_rules *rules, const uint8_t *bases, uint32_t length, uint8_t *masked)
{
    memset(masked, 0, length);
    mask_repeats(rules, bases, length, masked);
    mask_unknown_runs(bases, length, rules->window, masked);
    if (rules->linker > 1)
        join(masked, length, rules->linker);
}
