/* The subjects in memory, a chunk at a time, sorted into groups that fill the lanes of a vector and
 * transposed once for all queries. */
#pragma once

#include "format/base/buffer.h"
#include "kernels/inter_sequence.h"
#include "search/scan/engine.h"

/* A longer subject is too much for one thread, and for a transposed copy. */
enum { SW_LONGEST_GROUPED = 1 << 16 };

typedef struct {
    sw_sequence sequence;
    uint64_t position;
} sw_cpu_subject;

typedef SW_ARRAY(sw_cpu_subject) sw_cpu_subjects;

/* Subjects of about one length, which share the lanes. */
typedef struct {
    const sw_cpu_subject *subjects;
    uint32_t count, shortest, residues;
    bool alone; /* one subject that would leave the lanes too empty; it has no columns */
    sw_transposed transposed; /* its `longest` is always set */
} sw_cpu_group;

typedef SW_ARRAY(sw_cpu_group) sw_cpu_groups;

/* The group that starts `subjects`, of which there is at least one, for the bound scan or the exact
 * one. Its columns are left unset. */
sw_cpu_group sw_cpu_group_first(const sw_isa *isa, unsigned width, bool bound,
                                const sw_cpu_subject *subjects, size_t count);

void sw_cpu_group_fill(const sw_cpu_group *group);

/* What one row costs against it, in cells of a lane. */
double sw_cpu_group_cost(const sw_cpu_group *group);

/* Sort `subjects`, none over SW_LONGEST_GROUPED, longest first, and replace `groups` with theirs.
 */
SW_MUST_USE sw_status sw_cpu_make_groups(const sw_isa *isa, unsigned width,
                                         sw_cpu_subjects *subjects, sw_cpu_groups *groups,
                                         sw_error *err);

typedef struct {
    sw_cpu_groups groups;
    sw_cpu_subjects subjects, long_subjects; /* the latter are in no group */
    sw_scratch bytes, columns;
    size_t column_bytes;
} sw_cpu_chunk;

/* The first chunks are kept between scans, as far as memory allows. Start from {.options}. */
typedef struct {
    const sw_engine_options *options;
    unsigned width;
    SW_ARRAY(sw_cpu_chunk) kept;
    size_t kept_batches;
    uint64_t kept_bytes;
    sw_cpu_chunk streamed; /* each chunk that is not kept, in turn */

    size_t given;               /* of those kept, in this scan */
    size_t unread;              /* the first batch after those read */
    SW_ARRAY(sw_batch) batches; /* those read last */
    size_t batch;               /* among them, the one where the next chunk starts */
    uint32_t subject;           /* and where in it */
} sw_cpu_chunks;

/* Drop the chunks that are kept. */
void sw_cpu_chunks_forget(sw_cpu_chunks *chunks);

/* Go back to before the first subject. Groups will have lanes of `width`. */
void sw_cpu_chunks_rewind(sw_cpu_chunks *chunks, unsigned width);

/* *out is valid until the next call, and NULL after the last chunk. */
SW_MUST_USE sw_status sw_cpu_chunks_next(sw_cpu_chunks *chunks, const sw_cpu_chunk **out,
                                         sw_error *err);

void sw_cpu_chunks_free(sw_cpu_chunks *chunks);
