/* A scoring system: substitution scores, gap costs and, where they are known, statistics. */
#pragma once

#include <stdbool.h>

#include "format/base/buffer.h"
#include "search/score/matrix.h"
#include "search/swsearch.h"

/* Any number may be SW_NOT_GIVEN. */
typedef struct {
    const char *matrix; /* a built-in name or a path; NULL for the default */
    int32_t match, mismatch;
    int32_t gap_open, gap_extend;
    bool ungapped; /* the gap costs are then ignored */
} sw_scoring_request;

typedef struct {
    const char *name; /* of the matrix; NULL for match and mismatch scores */
    sw_matrix matrix;
    int32_t lowest, highest;
    int32_t gap_open, gap_extend;
    const sw_builtin_matrix *builtin; /* the one with these scores, if any */
    const sw_gumbel *gumbel;          /* NULL without tabulated statistics */
    sw_nucleotide_scores nucleotide;  /* all 0 for proteins */
    bool ungapped;
    sw_gumbel typical; /* without gaps: for a query of typical composition */
} sw_scoring;

/* What the kernels cannot honour exactly is SW_EUSAGE. `name` may point into the request.
 * *out may point into itself. */
SW_MUST_USE sw_status sw_scoring_choose(const sw_scoring_request *request,
                                        const sw_observer *observer, sw_scoring *out,
                                        sw_error *err);

/* The same for bases. Gap costs of 0 and 0 mean megablast's: half a match and a mismatch for each
 * base. */
SW_MUST_USE sw_status sw_scoring_choose_nucleotide(const sw_scoring_request *request,
                                                   sw_scoring *out, sw_error *err);

/* `scoring->gumbel` must be set. */
sw_statistics sw_scoring_statistics(const sw_scoring *scoring, uint64_t database_size);

/* The statistics without gaps for a query that has each residue code `counts` times. False if the
 * typical ones serve: as they are the same, or as there are none. A translated frame also gets
 * those, as in BLAST, unless its own lambda is lower. */
bool sw_scoring_for_composition(const sw_scoring *scoring, const double *counts, bool is_frame,
                                sw_gumbel *out);

/* Say why there are no statistics, and how to get them. */
SW_MUST_USE sw_status sw_scoring_explain(const sw_scoring *scoring, sw_buffer *text, sw_error *err);

/* The plain profile of a query. It points to `scoring` and `residues`. */
sw_profile sw_scoring_profile(const sw_scoring *scoring, const uint8_t *residues, uint32_t length);
