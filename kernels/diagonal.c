#include "kernels/diagonal.h"

#include <string.h>

#include "format/seq/alphabet.h"

enum { BLOCK = 64 }; /* pairs whose mismatches are counted at once */

typedef struct {
    const sw_profile *profile;
    sw_sequence subject;
    int32_t mismatch;
    /* A bit for each of the four bases, and all bits for any other letter. NULL until needed. */
    const uint8_t *query_bits, *subject_bits;
} pair;

/* The whole diagonal through a pair, with no score. */
static sw_ungapped diagonal_through(const pair *self, uint32_t row, uint32_t column)
{
    const uint32_t before = SW_MIN(row, column);
    const uint32_t after = SW_MIN(self->profile->length - row, self->subject.length - column);
    return (sw_ungapped){row - before, column - before, before + after, 0};
}

static void drop_pairs(sw_ungapped *stretch, uint32_t count)
{
    stretch->row += count;
    stretch->column += count;
    stretch->length -= count;
}

/* Take the next alignment off `rest`: from a score of 0 to the first highest before the next 0. */
static bool next_alignment(const pair *self, sw_ungapped *rest, int32_t least, sw_ungapped *out)
{
    while (rest->length > 0) {
        *out = (sw_ungapped){rest->row, rest->column, 1, 0};
        int32_t score = 0;
        for (uint32_t i = 0; i < rest->length && (i == 0 || score > 0); i++) {
            score += sw_profile_row(self->profile, rest->row + i)
                         ->against[self->subject.residues[rest->column + i]];
            if (score > out->score)
                *out = (sw_ungapped){rest->row, rest->column, i + 1, score};
        }
        drop_pairs(rest, out->length);
        if (out->score >= least)
            return true;
    }
    return false;
}

static sw_status make_bits(pair *self, sw_scratch *scratch, sw_error *err)
{
    const uint32_t rows = self->profile->length;
    SW_TRY(sw_scratch_reserve(scratch, (size_t)rows + self->subject.length, err));
    uint8_t bits[SW_ALPHABET_SIZE], *out = scratch->data;
    memset(bits, UINT8_MAX, sizeof bits);
    for (unsigned i = 0; i < 4; i++)
        bits[sw_residue_code((uint8_t) "ACGT"[i])] = (uint8_t)(1 << i);
    for (uint32_t i = 0; i < rows; i++)
        out[i] = bits[self->profile->rows[i]];
    for (uint32_t i = 0; i < self->subject.length; i++)
        out[rows + i] = bits[self->subject.residues[i]];
    self->query_bits = out;
    self->subject_bits = out + rows;
    return SW_OK;
}

/* In a block of pairs: no fewer than are not mismatches. */
static int32_t matches_in(const pair *self, uint32_t row, uint32_t column)
{
    const uint8_t *query = self->query_bits + row, *subject = self->subject_bits + column;
    uint8_t count = 0;
    for (size_t i = 0; i < BLOCK; i++)
        count = (uint8_t)(count + !(query[i] & subject[i]));
    return BLOCK - count;
}

static int32_t block_score(const pair *self, int32_t matches)
{
    return matches * self->profile->highest + (BLOCK - matches) * self->mismatch;
}

/* No less than what an alignment gains in `room` pairs from this one on, or before it. */
static int32_t gain_bound(const pair *self, uint32_t row, uint32_t column, uint32_t room,
                          bool backward)
{
    const int32_t match = self->profile->highest;
    int32_t best = 0, score = 0;
    for (uint32_t at = 0; at < room && score + match * (int32_t)(room - at) > best; at += BLOCK) {
        if (room - at < BLOCK)
            return score + match * (int32_t)(room - at);
        const uint32_t offset = backward ? -at - BLOCK : at;
        const int32_t matches = matches_in(self, row + offset, column + offset);
        best = SW_MAX(best, score + match * matches);
        score += block_score(self, matches);
    }
    return best;
}

/* False if no alignment that includes `stretch` scores over `score`. */
static bool may_beat(const pair *self, sw_ungapped stretch, int32_t score)
{
    const int32_t match = self->profile->highest;
    const sw_ungapped whole = diagonal_through(self, stretch.row, stretch.column);
    const uint32_t before = stretch.row - whole.row;
    int32_t inside = 0;
    uint32_t at = 0;
    for (; at + BLOCK <= stretch.length; at += BLOCK) {
        inside += block_score(self, matches_in(self, stretch.row + at, stretch.column + at));
        const int32_t highest = match * (int32_t)before + inside;
        if (highest <= 0 ||
            highest + match * (int32_t)(whole.length - before - at - BLOCK) <= score)
            return false;
    }
    return gain_bound(self, stretch.row, stretch.column, before, true) + inside +
               gain_bound(self, stretch.row + at, stretch.column + at, whole.length - before - at,
                          false) >
           score;
}

static bool is_beaten(const pair *self, sw_ungapped stretch, int32_t score)
{
    sw_ungapped rest = diagonal_through(self, stretch.row, stretch.column);
    for (sw_ungapped one; rest.row <= stretch.row && next_alignment(self, &rest, score + 1, &one);)
        if (one.row <= stretch.row && one.row + one.length >= stretch.row + stretch.length)
            return true;
    return false;
}

/* An alignment around it, `shift` diagonals away, includes a stretch that is so much longer. One
 * with an equal score would end later, and so come after it. */
static bool is_hidden(const pair *self, sw_ungapped one)
{
    const uint32_t rows_after = self->profile->length - one.row - one.length;
    const uint32_t columns_after = self->subject.length - one.column - one.length;
    const uint32_t up = SW_MIN(one.row, columns_after), left = SW_MIN(one.column, rows_after);
    for (uint32_t shift = 1; shift <= SW_MAX(up, left); shift++) {
        const sw_ungapped above = {one.row - shift, one.column, one.length + shift, 0};
        const sw_ungapped beside = {one.row, one.column - shift, one.length + shift, 0};
        if ((shift <= up && may_beat(self, above, one.score) &&
             is_beaten(self, above, one.score)) ||
            (shift <= left && may_beat(self, beside, one.score) &&
             is_beaten(self, beside, one.score)))
            return true;
    }
    return false;
}

sw_status sw_align_diagonal(const sw_profile *profile, sw_sequence subject, uint32_t row,
                            uint32_t column, int32_t least, sw_scratch *scratch,
                            sw_ungapped_list *found, sw_error *err)
{
    pair self = {profile, subject,
                 .mismatch = profile->table[sw_residue_code('A')].against[sw_residue_code('C')]};
    sw_ungapped rest = diagonal_through(&self, row, column);
    for (sw_ungapped one; next_alignment(&self, &rest, least, &one);) {
        if (!self.query_bits)
            SW_TRY(make_bits(&self, scratch, err));
        if (!is_hidden(&self, one))
            SW_TRY(sw_array_push(found, err, one));
    }
    return SW_OK;
}
