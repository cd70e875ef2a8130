/* A query with a profile to start from, as read from a file. */
#ifndef SW_SEARCH_SCORE_PSSM_START_H
#define SW_SEARCH_SCORE_PSSM_START_H

#include <stdlib.h>

#include "format/input/lines.h"
#include "search/plan/plan.h"
#include "search/score/pssm/pssm.h"

/* Start from {0}. */
typedef struct {
    sw_buffer header, residues;
    sw_buffer matrix;            /* the name of the one that a PSSM was made with, if it says */
    double gap_open, gap_extend; /* of a PSSM, likewise; or else SW_NOT_GIVEN */
    sw_pssm *pssm;               /* with its columns set; NULL at the end of the file */
    bool has_scores;             /* its table is set too */
    uint64_t line;               /* of a fault, if that is not the last line read */
} sw_profile_start;

/* The file of `in_pssm`. It may be a pipe, so it stays open once its first PSSM has given the
 * search its matrix and gap costs. */
typedef struct sw_pssm_input {
    sw_lines lines;
    sw_profile_start first;
} sw_pssm_input;

/* These read a file's next profile. Errors give the cause alone. Free *out after a failure too. */

/* Aligned FASTA, A3M, Stockholm or Clustal, told by content. */
SW_MUST_USE sw_status sw_read_alignment(sw_lines *lines, const sw_settings *settings,
                                        sw_profile_start *out, sw_error *err);

/* A PssmWithParameters in ASN.1 text, as psiblast writes it. It then needs sw_complete_pssm(). */
SW_MUST_USE sw_status sw_read_pssm(sw_lines *lines, sw_profile_start *out, sw_error *err);

/* Fill in the scores and targets that the file did not give. */
void sw_complete_pssm(sw_profile_start *start, const sw_profile_model *model);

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
