/* An alignment as a path through the matrix of a pair. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SW_STEP_PAIR,    /* a query residue against a subject residue */
    SW_STEP_QUERY,   /* a query residue against a gap */
    SW_STEP_SUBJECT, /* a subject residue against a gap */
} sw_step;

typedef struct {
    uint32_t query_start, query_end; /* from 0, the end excluded */
    uint32_t subject_start, subject_end;
    const uint8_t *steps; /* one sw_step for each column */
    size_t length;
} sw_path;

/* On both sequences, and any one of the others. */
static inline bool sw_path_lies_within(const sw_path *path, const sw_path *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (others[i].query_start <= path->query_start && path->query_end <= others[i].query_end &&
            others[i].subject_start <= path->subject_start &&
            path->subject_end <= others[i].subject_end)
            return true;
    return false;
}

/* In short form, the alignments of a pair are words, and end with a 0. Each has its score, its
 * query_end and subject_end, then its runs of like steps from the last to the first, and a 0. A run
 * is its step plus this for each column. */
enum { SW_RUN_UNIT = 4 };
