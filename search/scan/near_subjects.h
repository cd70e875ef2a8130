/* After a scan: scores the near copies of the originals that came close to a job's floor. */
#pragma once

#include "search/scan/late_pairs.h"

/* The copies must be indexed. */
SW_MUST_USE sw_status sw_score_near_subjects(const sw_subjects *subjects, const sw_job *jobs,
                                             size_t count, sw_late_pairs *late, sw_error *err);
