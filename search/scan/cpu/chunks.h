/* The database in memory, a chunk at a time, each transposed once for all queries. */
#ifndef SW_SEARCH_SCAN_CPU_CHUNKS_H
#define SW_SEARCH_SCAN_CPU_CHUNKS_H

#include "search/scan/cpu/groups.h"
#include "search/scan/engine.h"

typedef struct {
    sw_buffer groups;           /* of sw_cpu_group */
    sw_buffer giants, subjects; /* of sw_cpu_subject */
    sw_scratch bytes, columns;
    size_t column_bytes;
} sw_cpu_chunk;

/* The first chunks are kept between scans, as far as memory allows. Start from {.options}. */
typedef struct {
    const sw_engine_options *options;
    unsigned width;
    sw_buffer kept; /* of sw_cpu_chunk */
    size_t kept_batches;
    uint64_t kept_bytes;
    sw_cpu_chunk passing; /* each of the others in turn */

    size_t given;      /* of those kept, in this scan */
    size_t unread;     /* the first batch after those read */
    sw_buffer batches; /* those read last */
    size_t batch;      /* among them, the one where the next chunk starts */
    uint32_t subject;  /* and where in it */
} sw_cpu_chunks;

/* Go back to before the first subject. Groups will have lanes of `width`. */
void sw_cpu_chunks_rewind(sw_cpu_chunks *chunks, unsigned width);

/* *out is valid until the next call, and NULL after the last chunk. */
SW_MUST_USE sw_status sw_cpu_chunks_next(sw_cpu_chunks *chunks, const sw_cpu_chunk **out,
                                         sw_error *err);

void sw_cpu_chunks_free(sw_cpu_chunks *chunks);

#endif
