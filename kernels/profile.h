/* A query as the kernels see it. */
#ifndef SW_KERNELS_PROFILE_H
#define SW_KERNELS_PROFILE_H

#include <stdint.h>

enum {
    SW_SCORE_ROW_SIZE = 32,
    SW_MAX_SCORE_ROWS = 256,
    SW_MAX_SUBSTITUTION = 10000, /* in magnitude */
    SW_MAX_GAP_COST = 1000000,   /* for opening and for extending, each */
    SW_MAX_SCORE = 1 << 30,
};

/* Scores against each residue code. Entries from SW_ALPHABET_SIZE on are 0. */
typedef struct {
    int16_t against[SW_SCORE_ROW_SIZE];
} sw_score_row;

/* Query position i scores table[rows[i]].against[c] against subject residue c. With a plain matrix
 * `rows` is the query itself; a position-specific correction makes more table rows.
 * Whoever builds a profile sees to the limits above: no alignment of it scores
 * over SW_MAX_SCORE. */
typedef struct {
    const uint8_t *rows;
    uint32_t length; /* at least 1 */
    const sw_score_row *table;
    uint32_t table_rows;
    int32_t lowest, highest;      /* no entry of the table lies outside these */
    int32_t gap_open, gap_extend; /* a gap of k costs open + k * extend; both are at least 0 */
} sw_profile;

#endif
