/* Reads the profiles that a search starts from: a file of multiple alignments, or of PSSMs.
 * Errors name the file and the line. */
#pragma once

#include "format/seq/record.h"
#include "search/score/pssm/pssm.h"

typedef struct sw_profile_reader sw_profile_reader;

/* Open a file of alignments, each with its query in row `query_row` (from 1). With
 * SW_ALPHABET_AUTO, one that looks like nucleotides is refused. Once `stop_fd` (-1 for none) is
 * readable, waiting for input ends with SW_ESTOPPED. Close *out after a failure too. */
SW_MUST_USE sw_status sw_profile_reader_open_alignments(const char *path, size_t query_row,
                                                        sw_alphabet alphabet, int stop_fd,
                                                        sw_profile_reader **out, sw_error *err);

/* Open a file of PSSMs and read the first, whose matrix and gap costs fill in what `request` leaves
 * open. Close *out after a failure too. */
SW_MUST_USE sw_status sw_profile_reader_open_pssms(const char *path, sw_scoring_request *request,
                                                   sw_profile_reader **out, sw_error *err);

/* For PSSMs, once the scoring is chosen: refuse the first if it was made for another. */
SW_MUST_USE sw_status sw_profile_reader_check_scoring(sw_profile_reader *reader,
                                                      const sw_scoring *scoring, sw_error *err);

/* For PSSMs, which are opened before there is a `stop_fd`. */
void sw_profile_reader_set_stop(sw_profile_reader *reader, int stop_fd);

/* Give the next profile, scored and calibrated, and its query, which is valid until the next call.
 * The caller frees *pssm; it is NULL at the end of the file and after a failure. With `rescore`, a
 * PSSM's own scores are replaced by those of its target frequencies. An empty file is refused. */
SW_MUST_USE sw_status sw_profile_reader_next(sw_profile_reader *reader,
                                             const sw_profile_model *model, const sw_isa *isa,
                                             bool rescore, sw_record *query, sw_pssm **pssm,
                                             sw_error *err);

/* From 0 to 1, or -1 if the file's size is unknown. */
double sw_profile_reader_share_read(const sw_profile_reader *reader);

/* `reader` may be NULL. */
void sw_profile_reader_close(sw_profile_reader *reader);
