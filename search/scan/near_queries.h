/* Jobs that are copies or near copies of each other share a scan. docs/shortcuts.md has the proofs.
 */
#pragma once

#include "search/scan/late_pairs.h"

typedef SW_ARRAY(sw_job) sw_jobs;

/* Set originals[i] to the first job that would get the same hits as job i, which may be itself. */
SW_MUST_USE sw_status sw_find_identical_jobs(const sw_job *jobs, size_t count, size_t *originals,
                                             sw_error *err);

/* The families of one scan. Start from {0}, and release with sw_job_families_free(). */
typedef struct {
    SW_ARRAY(struct sw_job_family *) all;
    sw_jobs members; /* family by family */
} sw_job_families;

/* Replace each family among `jobs` with one job for its envelope. They have no windows yet. */
SW_MUST_USE sw_status sw_join_near_jobs(sw_job_families *families, const sw_subjects *subjects,
                                        sw_jobs *jobs, sw_error *err);

/* After the scan: score the members against the hits of their envelope. If those are too many, the
 * members are appended to `left` instead, for a scan of their own. */
SW_MUST_USE sw_status sw_score_near_jobs(const sw_job_families *families,
                                         const sw_subjects *subjects, sw_late_pairs *late,
                                         sw_jobs *left, sw_error *err);

void sw_job_families_free(sw_job_families *families);
