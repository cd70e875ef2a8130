/* Subjects so long that one pair is worth several threads. */
#ifndef SW_SEARCH_SCAN_CPU_LONG_SUBJECTS_H
#define SW_SEARCH_SCAN_CPU_LONG_SUBJECTS_H

#include "search/scan/cpu/worker.h"

/* Offer every job the score of each of the chunk's giants. There is a worker for each thread. */
SW_MUST_USE sw_status sw_cpu_scan_giants(const sw_cpu_chunk *chunk, const sw_job *jobs,
                                         size_t job_count, sw_cpu_worker *workers, sw_error *err);

#endif
