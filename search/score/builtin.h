/* The built-in matrices, each with the gap costs for which its statistics are known. */
#ifndef SW_SEARCH_SCORE_BUILTIN_H
#define SW_SEARCH_SCORE_BUILTIN_H

#include "search/score/statistics.h"

typedef struct {
    const char *name;
    const char *text;             /* in NCBI's layout */
    int32_t gap_open, gap_extend; /* blastp's defaults */
    double ungapped_a, ungapped_alpha;
    const sw_gumbel *gapped;
    size_t gapped_count;
} sw_builtin_matrix;

enum { SW_BUILTIN_MATRIX_COUNT = 9 };

extern const sw_builtin_matrix sw_builtin_matrices[SW_BUILTIN_MATRIX_COUNT];

#endif
