/* The one interface behind which the CPU and the GPU scan. */
#ifndef SW_SEARCH_ENGINE_H
#define SW_SEARCH_ENGINE_H

#include <stdbool.h>

#include "format/base/observer.h"
#include "kernels/isa.h"
#include "kernels/profile.h"
#include "search/hits.h"
#include "search/subjects.h"

/* What these point to must outlive the engine. */
typedef struct {
    const sw_subjects *subjects;
    const sw_isa *isa;
    unsigned threads;
    bool exact_only;      /* skip the bound pass */
    const unsigned *gpus; /* which cards; one may be named twice */
    size_t gpu_count;     /* 0 is every card that can be used */
    uint64_t gpu_memory;  /* cap for each card; 0 is none */
    const sw_observer *observer;
    /* Told, from any thread, of cells that are done. If it returns false, the scan soon ends with
     * SW_ESTOPPED. May be NULL. */
    bool (*advance)(void *context, double cells);
    void *advance_context;
} sw_engine_options;

/* One query. The jobs of one engine all have the same gap costs. */
typedef struct {
    const sw_profile *profile;
    sw_hits *hits;
} sw_job;

/* Totals since the engine opened. Cells are query residues times subject residues. */
typedef struct {
    const char *device, *kernel;
    double bound_cells;    /* covered by the bound scan */
    double exact_cells;    /* covered by the exact scan instead */
    double rescored_cells; /* scored again after a bound or a saturated lane */
    uint64_t peak_device_memory;
    uint64_t uploaded_bytes; /* of batches, to devices */
} sw_engine_stats;

typedef struct sw_engine sw_engine;
struct sw_engine {
    /* Offer each job's hits the exact score of every subject that reaches their floor. One call at
     * a time, from any thread. After a failure only `close` may be called. */
    sw_status (*scan)(sw_engine *engine, const sw_job *jobs, size_t count, sw_error *err);
    void (*close)(sw_engine *engine);
    /* A scan runs at full speed with this many query residues in all. Any number works. */
    uint64_t group_residues;
    sw_engine_stats stats;
};

SW_MUST_USE sw_status sw_cpu_engine_open(const sw_engine_options *options, sw_engine **out,
                                         sw_error *err);

/* SW_EDEVICE means that no GPU can be used; `err` says why and what to do. If the fault is not
 * one card's, it reads "gpu: cause (optional detail); remedy". */
SW_MUST_USE sw_status sw_gpu_engine_open(const sw_engine_options *options, sw_engine **out,
                                         sw_error *err);

#endif
