/* Writes profiles in psiblast's two layouts: ASN.1 text, which can be searched with again, and a
 * table with a row for each position. */
#pragma once

#include "format/base/buffer.h"
#include "format/seq/record.h"
#include "search/score/pssm/pssm.h"

/* Start from {0}, and close after a failure too. */
typedef struct {
    sw_sink asn, table;
    sw_buffer text;
} sw_pssm_writer;

/* Either path may be NULL. */
SW_MUST_USE sw_status sw_pssm_writer_open(sw_pssm_writer *writer, const char *asn_path,
                                          const char *table_path, const sw_file_opener *opener,
                                          sw_error *err);

SW_MUST_USE sw_status sw_pssm_writer_add(sw_pssm_writer *writer, const sw_pssm *pssm,
                                         const sw_profile_model *model, const sw_record *query,
                                         sw_error *err);

void sw_pssm_writer_close(sw_pssm_writer *writer);
