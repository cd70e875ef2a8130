/* Sequences of about one length, which share the lanes of a vector. */
#ifndef SW_SEARCH_SCAN_CPU_GROUPS_H
#define SW_SEARCH_SCAN_CPU_GROUPS_H

#include "format/base/buffer.h"
#include "kernels/inter_sequence.h"

/* A longer subject is a giant: too much for one thread, and for a transposed copy. */
enum { SW_LONGEST_ORDINARY = 1 << 16 };

typedef struct {
    sw_sequence sequence;
    uint64_t position;
} sw_cpu_subject;

/* Neighbours that are scanned together. */
typedef struct {
    const sw_cpu_subject *subjects;
    uint32_t count, shortest, residues;
    bool alone;     /* one subject that would leave the lanes too empty; it has no columns */
    sw_lanes lanes; /* its `longest` is always set */
} sw_cpu_group;

/* The group that starts `subjects`, of which there is at least one, for the bound scan or the exact
 * one. Its columns are left unset. */
sw_cpu_group sw_cpu_group_first(const sw_isa *isa, unsigned width, bool bound,
                                const sw_cpu_subject *subjects, size_t count);

void sw_cpu_group_fill(const sw_cpu_group *group);

/* What one row costs against it, in cells of a lane. */
double sw_cpu_group_cost(const sw_cpu_group *group);

/* Put ordinary `subjects` in order, longest first, and replace `groups` with theirs. */
SW_MUST_USE sw_status sw_cpu_make_groups(const sw_isa *isa, unsigned width, sw_buffer *subjects,
                                         sw_buffer *groups, sw_error *err);

#endif
