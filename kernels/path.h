/* An alignment as a path through the matrix of a pair. */
#pragma once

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
