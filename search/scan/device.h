/* A searcher's engine: chosen for the work at hand, and used by one search at a time. */
#pragma once

#include <pthread.h>

#include "search/scan/pairs.h"
#include "search/subjects/subject_set.h"

typedef enum { SW_DEVICE_AUTO, SW_DEVICE_CPU, SW_DEVICE_GPU } sw_device_kind;

/* The search whose turn it is. */
typedef struct {
    sw_subject_set *subject_set;
    const atomic_bool *cancelled;
    bool (*advance)(void *context, double cells); /* as in sw_engine_options */
    void *context;
    bool needs_no_card; /* so none is started, unless it was asked for */
} sw_device_user;

typedef struct {
    sw_device_kind kind;
    SW_ARRAY(unsigned) gpus;         /* the cards that were named */
    pthread_mutex_t next_turn, turn; /* waiting for `turn` with `next_turn` held keeps it fair */

    pthread_mutex_t tracing; /* over the next, and held while it is used */
    sw_engine *tracer;       /* the engine, if it can trace */

    /* For the holder of the turn. */
    sw_engine_options options;
    sw_device_user user;
    sw_engine *engine;
    sw_subject_set *subject_set; /* that the engine scans */
    bool on_gpu, gpu_refused;
    double cpu_seconds; /* that scans have taken there */
} sw_device;

/* It must not move afterwards. Release with sw_device_free(), after a failure too. */
SW_MUST_USE sw_status sw_device_init(sw_device *device, const sw_searcher_options *options,
                                     sw_error *err);

/* Wait for the turn, and have an engine that suits `rows` more query rows. After a failure the turn
 * is not held. */
SW_MUST_USE sw_status sw_device_take(sw_device *device, const sw_device_user *user, double rows,
                                     sw_error *err);

/* With the turn held: whether a card would be started for enough work. */
bool sw_device_may_start_card(const sw_device *device);

/* End the turn. An engine that failed is closed, so that the next search gets a new one. */
void sw_device_leave(sw_device *device, sw_status outcome, double scan_seconds);

/* An engine's `trace_pairs`, without the turn. If there is none, every pair is left to the host. */
SW_MUST_USE sw_status sw_device_trace(sw_device *device, const sw_trace_request *request,
                                      sw_error *err);

void sw_device_free(sw_device *device);
