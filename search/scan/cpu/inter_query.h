/* Subjects too few to fill the lanes. If the jobs fill them better, the two change sides. */
#ifndef SW_SEARCH_SCAN_CPU_INTER_QUERY_H
#define SW_SEARCH_SCAN_CPU_INTER_QUERY_H

#include "search/scan/cpu/worker.h"

/* Start from {.workers}, of which there is one for each thread. */
typedef struct {
    sw_cpu_worker *workers;
    const sw_job *jobs;
    sw_buffer lengths;    /* the jobs as sw_cpu_subjects, with their numbers for positions */
    sw_buffer job_groups; /* of those */
    double rows, cost;    /* of them all */
    sw_buffer subjects;   /* of sw_cpu_subject */
    sw_buffer runs;       /* of size_t: where each task's subjects start, and the last one's end */
} sw_cpu_turner;

/* Take the jobs of a scan. */
SW_MUST_USE sw_status sw_cpu_turner_start(sw_cpu_turner *turner, const sw_job *jobs, size_t count,
                                          unsigned width, sw_error *err);

/* Scan those of the groups for which it pays, and take them off the list. */
SW_MUST_USE sw_status sw_cpu_turner_scan(sw_cpu_turner *turner, sw_buffer *groups, sw_error *err);

void sw_cpu_turner_free(sw_cpu_turner *turner);

#endif
