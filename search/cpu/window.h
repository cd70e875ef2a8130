/* The part of the database that the CPU engine has in memory, transposed once for all queries. */
#ifndef SW_SEARCH_CPU_WINDOW_H
#define SW_SEARCH_CPU_WINDOW_H

#include "format/base/buffer.h"
#include "kernels/lanes.h"
#include "search/engine.h"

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

/* The group that starts `subjects`, of which there is at least one. Its columns are left unset. */
sw_cpu_group sw_cpu_group_first(const sw_isa *isa, unsigned width, const sw_cpu_subject *subjects,
                                size_t count);

void sw_cpu_group_fill(const sw_cpu_group *group);

/* Start from {.options}. */
typedef struct {
    const sw_engine_options *options;
    unsigned width;
    sw_buffer groups; /* of sw_cpu_group */
    sw_buffer giants; /* of sw_cpu_subject */

    size_t unread;     /* the first batch after those in memory */
    sw_buffer batches; /* those in memory */
    size_t batch;      /* among them, the one where the next window starts */
    uint32_t subject;  /* and where in it */
    bool whole;        /* this window is the whole database */
    bool replay;       /* and is to be given again */
    sw_buffer subjects;
    sw_scratch bytes, columns;
} sw_cpu_window;

/* Go back to before the first subject. Groups will have lanes of `width`. */
void sw_cpu_window_rewind(sw_cpu_window *window, unsigned width);

/* Move to the next subjects; *more is false if there are none. */
SW_MUST_USE sw_status sw_cpu_window_next(sw_cpu_window *window, bool *more, sw_error *err);

void sw_cpu_window_free(sw_cpu_window *window);

#endif
