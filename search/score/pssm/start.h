/* For callers that have not moved to reader.h yet. Delete it with the last of them. */
#ifndef SW_SEARCH_SCORE_PSSM_START_H
#define SW_SEARCH_SCORE_PSSM_START_H

#include <stdlib.h>

#include "format/input/lines.h"
#include "search/plan/plan.h"
#include "search/score/pssm/formats.h"

typedef sw_parsed_profile sw_profile_start;

/* The file of `in_pssm`. It may be a pipe, so it stays open once its first PSSM has given the
 * search its matrix and gap costs. */
typedef struct sw_pssm_input {
    sw_lines lines;
    sw_profile_start first;
} sw_pssm_input;

#define sw_read_pssm sw_parse_pssm
#define sw_read_alignment(l, s, o, e)                                                              \
    sw_parse_alignment(l, (s)->model, (size_t)SW_MAX((s)->options.msa_query_row, 1),               \
                       (s)->reading.alphabet, o, e)

/* Put the file and the line before the cause of a failure, and return its status. */
static inline sw_status sw_profile_start_locate(const sw_profile_start *start, sw_lines *lines,
                                                const char *path, sw_status status, sw_error *err)
{
    if (status == SW_EINPUT)
        sw_lines_blame_compression(lines, err);
    if (status != SW_OK)
        sw_lines_locate(sw_input_name(path), start->line ? start->line : lines->number, err);
    return status;
}

static inline void sw_profile_start_free(sw_profile_start *start)
{
    sw_buffer_free(&start->header);
    sw_buffer_free(&start->residues);
    sw_buffer_free(&start->matrix);
    free(start->pssm);
}

#endif
