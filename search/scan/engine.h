/* The one interface behind which the CPU and the GPU scan. docs/search.md defines its words. */
#pragma once

#include <stdbool.h>

#include "format/base/status.h"
#include "kernels/isa.h"
#include "kernels/profile.h"
#include "kernels/workspace.h"
#include "search/query/ends.h"
#include "search/query/hit_list.h"
#include "search/scan/costs.h"
#include "search/subjects/batches.h"

/* What these point to must outlive the engine. */
typedef struct {
    const sw_subjects *subjects;
    const sw_isa *isa;
    sw_pool *pool;
    unsigned threads;       /* the pool's */
    bool exact_only;        /* no bound scan and no shortcuts */
    const unsigned *gpus;   /* which cards; one may be named twice */
    size_t gpu_count;       /* 0 is every card that can be used */
    uint64_t gpu_memory;    /* cap for each card; 0 is none */
    uint64_t cpu_memory;    /* in which the CPU engine may keep subjects between scans */
    bool ends_with_process; /* so closing may leave to the system what it releases faster */
    const sw_observer *observer;
    /* Told, from any thread, of cells that are done. If it returns false, the scan soon ends with
     * SW_ESTOPPED. May be NULL. */
    bool (*advance)(void *context, double cells);
    void *advance_context;
} sw_engine_options;

static inline sw_status sw_engine_advance(const sw_engine_options *options, double cells,
                                          sw_error *err)
{
    if (options->advance && !options->advance(options->advance_context, cells))
        return sw_stopped(err);
    return SW_OK;
}

static inline bool sw_engine_must_stop(const void *context)
{
    const sw_engine_options *options = context;
    return options->advance && !options->advance(options->advance_context, 0);
}

static inline sw_stop sw_engine_stop(const sw_engine_options *options)
{
    return (sw_stop){sw_engine_must_stop, options};
}

/* One profile against all subjects. The jobs of one scan have the same gap costs. The fields after
 * `ends` restrict the scan, and may all be 0. */
typedef struct {
    const sw_profile *profile;
    sw_hit_list *hits;
    sw_ends *ends;            /* where hits end, from an engine that knows; may be NULL */
    uint32_t first_row, rows; /* the query window: only these rows are scanned */
    int32_t rest;             /* the most that the other rows can add to a score */
    uint32_t shortest;        /* a shorter subject is not wanted */
    const void *owner;        /* NULL, or its query, whose jobs share their early floors */
    bool has_early_floor;     /* so none need be sought */
    int32_t margin;           /* what a window should allow for the subjects' margins */
    uint32_t longest;         /* if not 0, a longer subject is not wanted */
} sw_job;

static inline uint32_t sw_job_longest(const sw_job *job)
{
    return job->longest ? job->longest : UINT32_MAX;
}

/* The rows to scan. Unless they are the whole profile, their score only picks the subjects. */
static inline sw_profile sw_job_window(const sw_job *job)
{
    return job->rows ? sw_profile_part(job->profile, job->first_row, job->rows) : *job->profile;
}

static inline double sw_rows_of(const sw_job *jobs, size_t count)
{
    double rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += sw_job_window(&jobs[i]).length;
    return rows;
}

/* What the window must score against a subject of these lengths, as sw_hit_list_floor(). Over
 * SW_MAX_SCORE, no such subject is wanted. */
static inline int32_t sw_job_floor(const sw_job *job, uint32_t shortest, uint32_t longest)
{
    if (longest < job->shortest || shortest > sw_job_longest(job))
        return SW_MAX_SCORE + 1;
    const int32_t floor = sw_hit_list_floor(job->hits, shortest, longest);
    return floor > SW_MAX_SCORE ? floor : SW_MAX(floor - job->rest, 0);
}

/* Totals since the engine opened. Cells are rows times subject residues, as far as they were
 * scanned. */
typedef struct {
    const char *device, *kernel;
    double bound_cells;    /* covered by the bound scan */
    double exact_cells;    /* covered by the exact scan instead */
    double rescored_cells; /* scored again after a bound, a window or a saturated lane */
    uint64_t peak_device_memory;
    uint64_t uploaded_bytes; /* of batches, to devices */
} sw_engine_stats;

/* These are in search/scan/pairs.h. */
typedef struct sw_given_pair sw_given_pair;
typedef struct sw_trace_request sw_trace_request;

typedef struct sw_engine sw_engine;
struct sw_engine {
    /* Offer each job's hits the exact score, with the whole profile, of every subject against which
     * its window reaches sw_job_floor() less the subject's margin. Others may be offered too, but
     * none twice, and a score below the hits' floor less that margin may be too low. One call at a
     * time, from any thread. After a failure other than SW_ESTOPPED only `close` may be called. */
    sw_status (*scan)(sw_engine *engine, const sw_job *jobs, size_t count, sw_error *err);
    /* Set the score of each pair. The pairs of one profile are best listed together, and a call is
     * best given thousands. It may be made from any thread, during a scan too, and fails as a scan
     * does. */
    sw_status (*score_pairs)(sw_engine *engine, sw_given_pair *pairs, size_t count, sw_error *err);
    /* Between scans: drop the subjects that are kept, so that the next scan reads them again. */
    void (*forget_subjects)(sw_engine *engine);
    /* Likewise, but for alignments, and of only those pairs that the device has room for and is
     * faster at. It tells `advance` nothing. NULL on the CPU. */
    sw_status (*trace_pairs)(sw_engine *engine, const sw_trace_request *request, sw_error *err);
    /* An engine that can only be closed, and until then keeps the cards started for the next one.
     * It may return NULL. NULL on the CPU. */
    sw_engine *(*hold_cards)(const sw_engine *engine);
    void (*close)(sw_engine *engine);
    /* A scan runs at full speed with this many rows in all. Any number works. */
    uint64_t group_residues;
    uint32_t longest_segment; /* of a subject, that a GPU scans at full speed; 0 on the CPU */
    /* For planning shortcuts. 0 stands for the figure of one large card. */
    uint32_t row_step;       /* a window costs as much as the next multiple of this */
    double cells_per_second; /* roughly, in the bound scan */
    sw_engine_stats stats;
};

static inline uint32_t sw_engine_row_step(const sw_engine *engine)
{
    return engine->row_step ? engine->row_step : SW_COST_GPU_ROW_STEP;
}

static inline double sw_engine_speed(const sw_engine *engine)
{
    return engine->cells_per_second > 0 ? engine->cells_per_second : SW_COST_GPU_RATE;
}

static inline bool sw_engine_is_card(const sw_engine *engine)
{
    return engine->longest_segment > 0;
}

SW_MUST_USE sw_status sw_cpu_engine_open(const sw_engine_options *options, sw_engine **out,
                                         sw_error *err);

/* SW_EDEVICE means that no GPU can be used; `err` says why and what to do. */
SW_MUST_USE sw_status sw_gpu_engine_open(const sw_engine_options *options, sw_engine **out,
                                         sw_error *err);

/* Whether there is a sign of an NVIDIA card. Only then is a failure to use one worth a warning. */
bool sw_gpu_is_expected(void);
