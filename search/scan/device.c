/* Reads the `device` option, opens the engine that suits the work, and lets searches take turns. */
#include "search/scan/device.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "format/base/clock.h"
#include "kernels/inter_sequence.h"
#include "search/plan/options.h"
#include "search/scan/costs.h"

enum { HIGHEST_GPU = 1023 };

static sw_status read_name(sw_device *device, const char *text, sw_error *err)
{
    if (!text || strcasecmp(text, "auto") == 0)
        return SW_OK;
    device->kind = strcasecmp(text, "cpu") == 0 ? SW_DEVICE_CPU : SW_DEVICE_GPU;
    if (device->kind == SW_DEVICE_CPU)
        return SW_OK;
    bool valid = strncasecmp(text, "gpu", 3) == 0;
    const char *at = valid ? text + 3 : text;
    for (char separator = ':', *end; valid && *at; separator = ',', at = end) {
        const unsigned long number = strtoul(at + 1, &end, 10);
        valid = *at == separator && isdigit((unsigned char)at[1]) && number <= HIGHEST_GPU;
        SW_TRY(sw_array_push(&device->gpus, err, (unsigned)number));
    }
    return valid ? SW_OK
                 : sw_fail(err, SW_EUSAGE,
                           "`device` takes auto, cpu, gpu, or cards as in gpu:0,1, not '%s'", text);
}

static bool advance(void *context, double cells)
{
    const sw_device_user *user = context;
    return user->advance(user->context, cells);
}

sw_status sw_device_init(sw_device *device, const sw_searcher_options *options, sw_error *err)
{
    *device = (sw_device){
        .next_turn = PTHREAD_MUTEX_INITIALIZER,
        .turn = PTHREAD_MUTEX_INITIALIZER,
        .tracing = PTHREAD_MUTEX_INITIALIZER,
        .options = {.gpu_memory = options->gpu_memory,
                    .cpu_memory = options->cpu_memory,
                    .ends_with_process = options->ends_with_process,
                    .observer = options->observer,
                    .advance = advance,
                    .advance_context = &device->user},
    };
    sw_engine_options *engine = &device->options;
    int scan;
    SW_TRY(read_name(device, options->device, err));
    SW_TRY(sw_options_choose("scan", options->scan, "auto|exact", &scan, err));
    SW_TRY(sw_options_threads(options->threads, &engine->threads, err));
    SW_TRY(sw_isa_choose(options->cpu_isa, &engine->isa, err));
    engine->exact_only = scan == 1;
    engine->gpus = device->gpus.items;
    engine->gpu_count = device->gpus.count;
    return sw_pool_new(engine->threads, &engine->pool, err);
}

static void set_tracer(sw_device *device, sw_engine *engine)
{
    pthread_mutex_lock(&device->tracing);
    device->tracer = engine;
    pthread_mutex_unlock(&device->tracing);
}

sw_status sw_device_trace(sw_device *device, const sw_trace_request *request, sw_error *err)
{
    pthread_mutex_lock(&device->tracing);
    sw_engine *engine = device->tracer;
    const sw_status status = engine ? engine->trace_pairs(engine, request, err) : SW_OK;
    pthread_mutex_unlock(&device->tracing);
    return status;
}

static void close_engine(sw_device *device)
{
    set_tracer(device, NULL);
    if (device->engine)
        device->engine->close(device->engine);
    device->engine = NULL;
}

/* A card is started once the CPU's scans so far, together with `rows` more, take longer than that
 * start. The environment can set that time. */
static bool wants_gpu(const sw_device *device, double rows)
{
    if (device->kind != SW_DEVICE_AUTO)
        return device->kind == SW_DEVICE_GPU;
    const char *limit = getenv("SW_GPU_START_SECONDS");
    const double lanes = SW_MAX(sw_lane_count(device->options.isa, 1), 1);
    const double cells =
        (rows + SW_COST_CPU_READ_ROWS) * (double)(device->subject_set->subjects.residues + 1);
    const double seconds =
        cells / (SW_COST_CPU_LANE_CAUTIOUS_RATE * lanes * device->options.threads);
    return !device->gpu_refused && !device->user.needs_no_card &&
           (device->on_gpu || device->cpu_seconds + seconds >
                                  (limit ? strtod(limit, NULL) : SW_COST_GPU_START_SECONDS));
}

static sw_status try_gpu(sw_device *device, sw_error *err)
{
    sw_engine *engine;
    const sw_status status = sw_gpu_engine_open(&device->options, &engine, err);
    device->on_gpu = status == SW_OK;
    if (device->on_gpu) {
        close_engine(device);
        device->engine = engine;
        set_tracer(device, engine);
    }
    if (status != SW_EDEVICE || device->kind == SW_DEVICE_GPU)
        return status;
    device->gpu_refused = true;
    sw_tell(device->options.observer, sw_gpu_is_expected() ? SW_WARNING : SW_DETAIL,
            "searching on the CPU: %s", sw_error_text(err));
    sw_error_clear(err);
    return SW_OK;
}

/* A card takes far longer to start than to get other subjects, so it is held meanwhile. */
static sw_status choose_engine(sw_device *device, double rows, sw_error *err)
{
    const bool is_first = !device->engine;
    sw_engine *held = NULL;
    if (!device->subject_set || device->subject_set->key != device->user.subject_set->key) {
        if (!is_first && device->engine->hold_cards && !device->options.ends_with_process)
            held = device->engine->hold_cards(device->engine);
        close_engine(device);
        sw_subject_set_release(device->subject_set);
        device->subject_set = sw_subject_set_share(device->user.subject_set);
        device->options.subjects = &device->subject_set->subjects;
    }
    const bool was_open = device->engine, was_on_gpu = device->on_gpu;
    const bool tries = !(was_open && was_on_gpu) && wants_gpu(device, rows);
    const sw_status status = tries ? try_gpu(device, err) : SW_OK;
    if (held)
        held->close(held);
    SW_TRY(status);
    if (!device->engine) {
        device->on_gpu = false;
        SW_TRY(sw_cpu_engine_open(&device->options, &device->engine, err));
    }
    if (is_first || was_on_gpu != device->on_gpu)
        sw_tell(device->options.observer, SW_DETAIL, "device %s, kernel %s, %u threads",
                device->engine->stats.device, device->engine->stats.kernel,
                device->options.threads);
    return SW_OK;
}

/* False if the search was cancelled first. */
static bool lock(pthread_mutex_t *mutex, const atomic_bool *cancelled)
{
    while (!atomic_load(cancelled)) {
        const struct timespec soon = sw_time_after(CLOCK_REALTIME, 0.02);
        if (pthread_mutex_timedlock(mutex, &soon) == 0)
            return true;
    }
    return false;
}

sw_status sw_device_take(sw_device *device, const sw_device_user *user, double rows, sw_error *err)
{
    bool taken = lock(&device->next_turn, user->cancelled);
    if (taken) {
        taken = lock(&device->turn, user->cancelled);
        pthread_mutex_unlock(&device->next_turn);
    }
    if (!taken)
        return sw_stopped(err);
    device->user = *user;
    const sw_status status = choose_engine(device, rows, err);
    if (status != SW_OK)
        pthread_mutex_unlock(&device->turn);
    return status;
}

bool sw_device_may_start_card(const sw_device *device)
{
    return device->kind == SW_DEVICE_AUTO && !device->on_gpu && !device->gpu_refused &&
           sw_gpu_is_expected();
}

void sw_device_leave(sw_device *device, sw_status outcome, double scan_seconds)
{
    if (outcome != SW_OK && outcome != SW_ESTOPPED)
        close_engine(device);
    device->cpu_seconds += scan_seconds;
    pthread_mutex_unlock(&device->turn);
}

void sw_device_free(sw_device *device)
{
    close_engine(device);
    sw_subject_set_release(device->subject_set);
    sw_pool_free(device->options.pool);
    sw_array_free(&device->gpus);
    pthread_mutex_destroy(&device->next_turn);
    pthread_mutex_destroy(&device->turn);
    pthread_mutex_destroy(&device->tracing);
}
