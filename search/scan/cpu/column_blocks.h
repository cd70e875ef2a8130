/* Rescoring long subjects, such as the pieces of a chromosome, only where their bound was high. */
#ifndef SW_SEARCH_SCAN_CPU_COLUMN_BLOCKS_H
#define SW_SEARCH_SCAN_CPU_COLUMN_BLOCKS_H

#include "search/scan/cpu/worker.h"

/* Whether the bound of this group is worth taking by legs. */
bool sw_cpu_legs_pay(const sw_cpu_group *group);

/* One job's bound against one group. */
typedef struct {
    const sw_job *job;
    int32_t floor; /* its sw_job_floor(), at least 1 */
    const sw_cpu_group *group;
    uint8_t (*legs)[SW_MAX_LANES];
} sw_cpu_legs;

/* Offer the job's hits those of the subjects that it wants, given their `bounds`. *rescored is the
 * residues that this took; if it stays 0, nothing was done, and whole subjects are as quick. */
SW_MUST_USE sw_status sw_cpu_legs_settle(sw_cpu_worker *worker, const sw_cpu_legs *bound,
                                         const int32_t *bounds, uint64_t *rescored, sw_error *err);

#endif
