/* The database in memory, a window at a time, each transposed once for all queries. */
#ifndef SW_SEARCH_CPU_WINDOW_H
#define SW_SEARCH_CPU_WINDOW_H

#include "search/cpu/groups.h"
#include "search/engine.h"

typedef struct {
    sw_buffer groups;           /* of sw_cpu_group */
    sw_buffer giants, subjects; /* of sw_cpu_subject */
    sw_scratch bytes, columns;
    size_t column_bytes;
} sw_cpu_window;

/* The first windows are kept between scans, as far as memory allows. Start from {.options}. */
typedef struct {
    const sw_engine_options *options;
    unsigned width;
    sw_buffer kept; /* of sw_cpu_window */
    size_t kept_batches;
    uint64_t kept_bytes;
    sw_cpu_window passing; /* each of the others in turn */

    size_t given;      /* of those kept, in this scan */
    size_t unread;     /* the first batch after those read */
    sw_buffer batches; /* those read last */
    size_t batch;      /* among them, the one where the next window starts */
    uint32_t subject;  /* and where in it */
} sw_cpu_windows;

/* Go back to before the first subject. Groups will have lanes of `width`. */
void sw_cpu_windows_rewind(sw_cpu_windows *windows, unsigned width);

/* *out is valid until the next call, and NULL after the last window. */
SW_MUST_USE sw_status sw_cpu_windows_next(sw_cpu_windows *windows, const sw_cpu_window **out,
                                          sw_error *err);

void sw_cpu_windows_free(sw_cpu_windows *windows);

#endif
