/* Substitution matrices: the built-in ones, and the reader of NCBI's layout. */
#pragma once

#include <stddef.h>

#include "format/base/status.h"
#include "format/seq/alphabet.h"
#include "kernels/profile.h"
#include "search/score/statistics.h"

#define SW_STANDARD_RESIDUES "ACDEFGHIKLMNPQRSTVWY"

/* Robinson and Robinson's frequencies of those, in 100,000. */
extern const int64_t sw_typical_frequencies[sizeof SW_STANDARD_RESIDUES - 1];

/* A row for each query residue, and in it a score for each subject residue. */
typedef struct {
    sw_score_row rows[SW_ALPHABET_SIZE];
} sw_matrix;

typedef struct {
    const char *name;
    const char *text;             /* in NCBI's layout; NULL for IDENTITY, which is computed */
    int32_t gap_open, gap_extend; /* blastp's defaults */
    double ungapped_a, ungapped_alpha, ungapped_beta;
    const sw_gumbel *gapped; /* one for each pair of gap costs whose statistics are known */
    size_t gapped_count;
} sw_builtin_matrix;

enum { SW_BUILTIN_MATRIX_COUNT = 9 };

extern const sw_builtin_matrix sw_builtin_matrices[SW_BUILTIN_MATRIX_COUNT];

/* The one with this name, in either case, or NULL. */
const sw_builtin_matrix *sw_builtin_matrix_named(const char *name);

/* Read `size` bytes, which need not end in a NUL; `name` is for messages. Letters that the text
 * lacks are filled in: U scores as C and other letters as X. Failing those, and for '*', it is the
 * matrix's lowest score. */
SW_MUST_USE sw_status sw_matrix_parse(const char *name, const char *text, size_t size,
                                      const sw_observer *observer, sw_matrix *out, sw_error *err);

SW_MUST_USE sw_status sw_matrix_read(const char *path, const sw_observer *observer, sw_matrix *out,
                                     sw_error *err);

/* The lowest and highest score in `count` rows. */
void sw_score_range(const sw_score_row *rows, size_t count, int32_t *lowest, int32_t *highest);
