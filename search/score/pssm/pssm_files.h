/* The files of `out_pssm` and `out_ascii_pssm`, which take their names once they are complete. */
#ifndef SW_SEARCH_SCORE_PSSM_PSSM_FILES_H
#define SW_SEARCH_SCORE_PSSM_PSSM_FILES_H

#include "format/base/output.h"
#include "search/score/pssm/write_pssm.h"
#include "search/swsearch.h"

/* Start from {0}, and close after a failure too. */
typedef struct {
    sw_outputs outputs;
    sw_output *layouts[2];
    sw_buffer text;
} sw_pssm_files;

SW_MUST_USE sw_status sw_pssm_files_open(sw_pssm_files *files, const sw_search_options *options,
                                         sw_error *err);

SW_MUST_USE sw_status sw_pssm_files_add(sw_pssm_files *files, const sw_pssm *pssm,
                                        const sw_profile_model *model, const sw_record *query,
                                        sw_error *err);

SW_MUST_USE sw_status sw_pssm_files_commit(sw_pssm_files *files, sw_error *err);

void sw_pssm_files_close(sw_pssm_files *files);

#endif
