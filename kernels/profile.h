/* A query as the kernels see it. */
#pragma once

#include <stdint.h>

enum {
    SW_SCORE_ROW_SIZE = 32,
    SW_MAX_SCORE_ROWS = 256,
    SW_MAX_SUBSTITUTION = 10000, /* in magnitude */
    SW_MAX_GAP_COST = 1000000,   /* for opening and for extending, each */
    SW_MAX_SCORE = 1 << 30,
};

/* The only higher gap cost. It forbids gaps, as no score exceeds it. Its extension is 1, which
 * keeps spans short and the bound scans in use. */
enum { SW_NO_GAP_OPEN = SW_MAX_SCORE - 1, SW_NO_GAP_EXTEND = 1 };

/* Scores against each residue code. Entries from SW_ALPHABET_SIZE on are 0. */
typedef struct {
    int16_t against[SW_SCORE_ROW_SIZE];
} sw_score_row;

/* Query position i scores table[rows[i]].against[c] against subject residue c. With a plain matrix
 * `rows` is the query itself; a position-specific correction makes more table rows. If `rows` is
 * NULL, the table has one row for each position, and any number of them.
 * Whoever builds a profile sees to the limits above: no alignment of it scores
 * over SW_MAX_SCORE. */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of meaning */
    const uint8_t *rows;
    uint32_t length; /* at least 1 */
    const sw_score_row *table;
    uint32_t table_rows;
    int32_t lowest, highest;      /* no entry of the table lies outside these */
    int32_t gap_open, gap_extend; /* a gap of k costs open + k * extend; both are at least 0 */
} sw_profile;

static inline const sw_score_row *sw_profile_row(const sw_profile *profile, uint32_t position)
{
    return &profile->table[profile->rows ? profile->rows[position] : position];
}

/* `length` positions from `first` on, as a profile of their own. */
static inline sw_profile sw_profile_part(const sw_profile *profile, uint32_t first, uint32_t length)
{
    sw_profile part = *profile;
    part.length = length;
    if (profile->rows) {
        part.rows += first;
    } else {
        part.table += first;
        part.table_rows = length;
    }
    return part;
}
