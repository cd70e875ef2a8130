/* Going through the columns of a hit's alignment. */
#ifndef SW_SEARCH_REPORT_WALK_H
#define SW_SEARCH_REPORT_WALK_H

#include "format/alphabet.h"
#include "search/report/report.h"

enum { SW_GAP = '-' };

typedef struct {
    const sw_reported_hit *hit;
    size_t column;                 /* the next one */
    uint32_t query_at, subject_at; /* the next residues, from 0 */
    char query, subject;           /* the column last stepped over: letters or SW_GAP */
    bool positive;                 /* as in blastp, an identity is positive whatever it scores */
} sw_walk;

static inline sw_walk sw_walk_begin(const sw_reported_hit *hit)
{
    return (sw_walk){.hit = hit,
                     .query_at = hit->alignment->query_start,
                     .subject_at = hit->alignment->subject_start};
}

/* Step over one column; false if none is left. */
static inline bool sw_walk_step(sw_walk *walk)
{
    const sw_reported_hit *hit = walk->hit;
    if (walk->column == hit->alignment->length)
        return false;
    const uint8_t step = hit->alignment->steps[walk->column++];
    walk->query = walk->subject = SW_GAP;
    walk->positive = false;
    if (step == SW_STEP_PAIR) {
        const sw_score_row *row = &hit->profile->table[hit->profile->rows[walk->query_at]];
        const uint8_t residue = hit->subject->residues[walk->subject_at];
        walk->positive =
            (row->against[residue] > 0) | (residue == hit->query->residues[walk->query_at]);
    }
    if (step != SW_STEP_SUBJECT)
        walk->query = sw_residue_letter(hit->query->residues[walk->query_at++]);
    if (step != SW_STEP_QUERY)
        walk->subject = sw_residue_letter(hit->subject->residues[walk->subject_at++]);
    return true;
}

typedef struct {
    size_t length, identical, positive, gaps, gap_opens;
} sw_tally;

static inline sw_tally sw_tally_columns(const sw_reported_hit *hit)
{
    const uint8_t *steps = hit->alignment->steps;
    sw_tally tally = {.length = hit->alignment->length};
    for (sw_walk walk = sw_walk_begin(hit); sw_walk_step(&walk);) {
        const size_t column = walk.column - 1;
        tally.identical += walk.query == walk.subject;
        tally.positive += walk.positive;
        if (steps[column] != SW_STEP_PAIR) {
            tally.gaps++;
            tally.gap_opens += column == 0 || steps[column - 1] != steps[column];
        }
    }
    return tally;
}

#endif
