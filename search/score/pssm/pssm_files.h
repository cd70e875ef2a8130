/* For callers that have not moved to writer.h yet. Delete it with the last of them. */
#include "search/score/pssm/writer.h"
#define sw_pssm_files sw_pssm_writer
#define sw_pssm_files_open(w, o, e)                                                                \
    sw_pssm_writer_open(w, (o)->out_pssm, (o)->out_ascii_pssm, (o)->opener, e)
#define sw_pssm_files_add sw_pssm_writer_add
#define sw_pssm_files_close sw_pssm_writer_close
