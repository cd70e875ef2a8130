/* One query against one subject: the exact score, and an alignment that reaches it. */
#pragma once

#include "kernels/isa.h"
#include "kernels/path.h"
#include "kernels/profile.h"
#include "kernels/workspace.h"

/* Working memory, kept between calls. Each thread needs its own. */
typedef struct sw_aligner sw_aligner;

SW_MUST_USE sw_status sw_aligner_new(const sw_isa *isa, sw_aligner **out, sw_error *err);

/* Takes NULL. */
void sw_aligner_free(sw_aligner *aligner);

/* From now on, work on a large pair may end early with SW_ESTOPPED, which ends that pair. */
void sw_aligner_set_stop(sw_aligner *aligner, sw_stop stop);

/* Use `profile` from now on. It must stay valid and unchanged for as long as it is used. */
void sw_aligner_set_query(sw_aligner *aligner, const sw_profile *profile);

SW_MUST_USE sw_status sw_aligner_score(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                                       int32_t *score, sw_error *err);

/* The same, but a score below `least`, which is at least 1, may come out too low. */
SW_MUST_USE sw_status sw_aligner_score_from(sw_aligner *aligner, const uint8_t *subject,
                                            uint32_t length, int32_t least, int32_t *score,
                                            sw_error *err);

/* Find an alignment with `score`, the pair's exact score, which is at least 1. Which of several
 * equal ones comes back depends on the pair alone, never on the instruction set. If no alignment
 * reaches `score`, that is an error. *out is valid until the next call. */
SW_MUST_USE sw_status sw_aligner_trace(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                                       int32_t score, sw_path *out, sw_error *err);

/* sw_aligner_score() and, unless that is 0, sw_aligner_trace(). A small pair takes one pass for
 * both. It ends the pair. */
SW_MUST_USE sw_status sw_aligner_align(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                                       int32_t *score, sw_path *out, sw_error *err);

/* After sw_aligner_trace(), whose subject must still be there: the pair's next alignment, or a
 * *score of 0, which ends the pair, if that would be below `least`. That is never lower than
 * in the call before.
 *
 * Each is the best that shares no pair of residues with an earlier one (Waterman and Eggert), with
 * ties broken as for the first. One that lies within an earlier one on both sequences is passed
 * over, though its pairs are used up too. */
SW_MUST_USE sw_status sw_aligner_next(sw_aligner *aligner, int32_t least, int32_t *score,
                                      sw_path *out, sw_error *err);

/* The alignment that sw_aligner_trace() would give, or a *score of 0 if it is below `least`. The
 * closer that is to the highest possible score, the faster. It ends the pair. */
SW_MUST_USE sw_status sw_aligner_best(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                                      int32_t least, int32_t *score, sw_path *out, sw_error *err);
