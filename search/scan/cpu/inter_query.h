/* The inter-query scan, for subjects too few to fill the lanes: if the jobs fill them better, the
 * two swap roles. */
#pragma once

#include "search/scan/cpu/worker.h"

/* Start from {.workers}, of which there is one for each thread. */
typedef struct {
    sw_cpu_worker *workers;
    const sw_job *jobs;
    sw_cpu_subjects lengths;  /* the jobs, with their numbers for positions */
    sw_cpu_groups job_groups; /* of those */
    double rows, cost;        /* of them all */
    sw_cpu_subjects subjects; /* that it has taken */
    SW_ARRAY(size_t) runs;    /* where each task's subjects start, and the last one's end */
} sw_cpu_inter_query;

/* Take the jobs of a scan. */
SW_MUST_USE sw_status sw_cpu_inter_query_start(sw_cpu_inter_query *scan, const sw_job *jobs,
                                               size_t count, unsigned width, sw_error *err);

/* Scan those of the groups for which it pays, and replace `left` with the others. */
SW_MUST_USE sw_status sw_cpu_inter_query_scan(sw_cpu_inter_query *scan, const sw_cpu_groups *groups,
                                              sw_cpu_groups *left, sw_error *err);

void sw_cpu_inter_query_free(sw_cpu_inter_query *scan);
