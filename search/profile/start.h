/* A query with a profile to start from, as read from a file. */
#ifndef SW_SEARCH_PROFILE_START_H
#define SW_SEARCH_PROFILE_START_H

#include <stdlib.h>

#include "format/input/lines.h"
#include "search/profile/pssm.h"

/* Start from {0}. */
typedef struct {
    sw_buffer header, residues;
    sw_buffer matrix; /* the name of the one that the file was made with, if it says */
    sw_pssm *pssm;    /* with its columns set; NULL at the end of the file */
    bool has_scores;  /* its table is set too */
    uint64_t line;    /* of a fault, if that is not the last line read */
} sw_profile_start;

/* Read a file's next profile. Errors give the cause alone. Free *out after a failure too. */
typedef sw_status (*sw_start_reader)(sw_lines *lines, const sw_profile_model *model,
                                     sw_profile_start *out, sw_error *err);

/* Aligned FASTA, A3M or Stockholm, told by content. The first row is the query. */
SW_MUST_USE sw_status sw_read_alignment(sw_lines *lines, const sw_profile_model *model,
                                        sw_profile_start *out, sw_error *err);

/* A PssmWithParameters in ASN.1 text, as psiblast writes it. */
SW_MUST_USE sw_status sw_read_pssm(sw_lines *lines, const sw_profile_model *model,
                                   sw_profile_start *out, sw_error *err);

static inline void sw_profile_start_free(sw_profile_start *start)
{
    sw_buffer_free(&start->header);
    sw_buffer_free(&start->residues);
    sw_buffer_free(&start->matrix);
    free(start->pssm);
}

#endif
