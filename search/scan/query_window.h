/* Query windows: the rows of a job that must still be scanned, given its floor. docs/shortcuts.md
 * has the proofs. */
#pragma once

#include "format/base/buffer.h"
#include "search/scan/engine.h"

/* The most that one query row can add to a score, and the residue that gives it. */
typedef struct {
    int16_t score; /* at least 0 */
    uint8_t code;
} sw_row_maximum;

/* Set maxima[i] for each row of the query. */
void sw_find_row_maxima(const sw_profile *profile, sw_row_maximum *maxima);

/* The nats that a point of its score is worth: from its statistics, or else roughly. */
double sw_job_lambda(const sw_job *job);

/* A score that few unrelated pairs of these lengths reach in a bound scan. */
double sw_chance_score(double rows, double columns, double lambda);

/* Set the job's window, a multiple of `step` rows, and its shortest subject. Any choice is
 * lossless; this one is the fastest for subjects of about `typical` residues. If no subject can
 * be a hit, the shortest is UINT32_MAX. */
SW_MUST_USE sw_status sw_choose_window(sw_job *job, uint32_t step, uint32_t typical,
                                       sw_buffer *scratch, sw_error *err);
