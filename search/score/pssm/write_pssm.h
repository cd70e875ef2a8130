/* A profile in psiblast's two layouts. Each function appends to `out`. */
#ifndef SW_SEARCH_SCORE_PSSM_WRITE_PSSM_H
#define SW_SEARCH_SCORE_PSSM_WRITE_PSSM_H

#include "format/seq/record.h"
#include "search/score/pssm/pssm.h"

typedef sw_status (*sw_pssm_writer)(const sw_pssm *pssm, const sw_profile_model *model,
                                    const sw_record *query, sw_buffer *out, sw_error *err);

/* ASN.1 text, which can be searched with again. */
SW_MUST_USE sw_status sw_write_pssm(const sw_pssm *pssm, const sw_profile_model *model,
                                    const sw_record *query, sw_buffer *out, sw_error *err);

/* A table, with a row for each position. */
SW_MUST_USE sw_status sw_write_ascii_pssm(const sw_pssm *pssm, const sw_profile_model *model,
                                          const sw_record *query, sw_buffer *out, sw_error *err);

#endif
