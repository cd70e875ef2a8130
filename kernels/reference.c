/* Gotoh's recurrence and its traceback, cell by cell. */
#include "kernels/reference.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int32_t best; /* of alignments that end here */
    int32_t gap;  /* of those that go on into a gap in the next column */
} cell;

sw_status sw_reference_score(const sw_profile *profile, const uint8_t *subject, uint32_t length,
                             int32_t *score, sw_error *err)
{
    cell *column = calloc(profile->length, sizeof *column);
    if (!column)
        return sw_out_of_memory(err);
    const int32_t extend = profile->gap_extend, first = profile->gap_open + extend;
    int32_t best = 0;
    for (uint32_t j = 0; j < length; j++) {
        int32_t corner = 0, down = 0;
        for (uint32_t i = 0; i < profile->length; i++) {
            const int32_t pair = corner + sw_profile_row(profile, i)->against[subject[j]];
            const int32_t across = column[i].gap;
            const int32_t here = SW_MAX(SW_MAX(pair, 0), SW_MAX(down, across));
            corner = column[i].best;
            column[i] = (cell){here, SW_MAX(across - extend, here - first)};
            down = SW_MAX(down - extend, here - first);
            best = SW_MAX(best, here);
        }
    }
    free(column);
    *score = best;
    return SW_OK;
}

/* Row i is the one after i query residues, and column j the one after j subject residues. */
typedef struct {
    const sw_profile *profile;
    const uint8_t *subject;
    uint32_t length;
    bool *used;
    int32_t *best; /* of alignments that end in each cell */
} matrix;

static int32_t *best_at(const matrix *m, uint32_t i, uint32_t j)
{
    return &m->best[i * ((size_t)m->length + 1) + j];
}

static bool *used_at(const matrix *m, uint32_t i, uint32_t j)
{
    return &m->used[(i - 1) * (size_t)m->length + j - 1];
}

static int32_t by_pair(const matrix *m, uint32_t i, uint32_t j)
{
    const int32_t gain = sw_profile_row(m->profile, i - 1)->against[m->subject[j - 1]];
    return *used_at(m, i, j) ? 0 : *best_at(m, i - 1, j - 1) + gain;
}

/* The alignment ends in the first column with the best score, at its first such row. */
static int32_t fill(const matrix *m, int32_t *across, sw_path *out)
{
    const int32_t extend = m->profile->gap_extend, first = m->profile->gap_open + extend;
    int32_t best = 0;
    for (uint32_t j = 1; j <= m->length; j++) {
        int32_t down = 0;
        for (uint32_t i = 1; i <= m->profile->length; i++) {
            const int32_t pair = by_pair(m, i, j);
            const int32_t here = SW_MAX(SW_MAX(pair, 0), SW_MAX(down, across[i]));
            *best_at(m, i, j) = here;
            across[i] = SW_MAX(across[i] - extend, here - first);
            down = SW_MAX(down - extend, here - first);
            if (here > best) {
                best = here;
                *out = (sw_path){i, i, j, j, NULL, 0};
            }
        }
    }
    return best;
}

/* What leads to a cell: a pair if one fits, else the shortest run of query residues against a gap,
 * else the shortest run of subject residues. */
static sw_step step_to(const matrix *m, uint32_t i, uint32_t j, uint32_t *count)
{
    const int64_t opened = *best_at(m, i, j) + m->profile->gap_open;
    const int64_t extend = m->profile->gap_extend;
    *count = 1;
    if (by_pair(m, i, j) == *best_at(m, i, j))
        return SW_STEP_PAIR;
    for (; *count < i; ++*count)
        if (*best_at(m, i - *count, j) == opened + *count * extend)
            return SW_STEP_QUERY;
    for (*count = 1; *best_at(m, i, j - *count) != opened + *count * extend;)
        ++*count;
    return SW_STEP_SUBJECT;
}

/* The alignment starts at the first zero on the way back. */
static void read_back(const matrix *m, uint8_t *end, sw_path *path)
{
    while (*best_at(m, path->query_start, path->subject_start) > 0) {
        uint32_t count;
        const sw_step step = step_to(m, path->query_start, path->subject_start, &count);
        if (step == SW_STEP_PAIR)
            *used_at(m, path->query_start, path->subject_start) = true;
        path->query_start -= step == SW_STEP_SUBJECT ? 0 : count;
        path->subject_start -= step == SW_STEP_QUERY ? 0 : count;
        path->length += count;
        path->steps = memset(end - path->length, (int)step, count);
    }
}

sw_status sw_reference_align(const sw_profile *profile, const uint8_t *subject, uint32_t length,
                             bool *used, uint8_t *steps, int32_t *score, sw_path *out,
                             sw_error *err)
{
    const size_t rows = (size_t)profile->length + 1;
    int32_t *cells = calloc(rows, ((size_t)length + 2) * sizeof *cells);
    if (!cells)
        return sw_out_of_memory(err);
    matrix m = {profile, subject, length, .best = cells + rows};
    m.used = used;
    *out = (sw_path){0};
    *score = fill(&m, cells, out);
    read_back(&m, steps + profile->length + length, out);
    free(cells);
    return SW_OK;
}
