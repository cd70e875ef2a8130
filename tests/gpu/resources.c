/* The substitute's contexts, what they hold, and the failures that it plays. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/status.h"
#include "tests/gpu/substitute.h"

typedef struct resource {
    struct resource *next;
    resource_kind kind;
    size_t size;
    char *start;
} resource;

struct CUctx_st {
    unsigned users;
    resource *resources;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st contexts[MOST_CARDS];
/* Each thread's stack of contexts. In the usual model, LeakSanitizer 14 misjudges where this lies,
 * and now and then crashes. */
static _Thread_local struct {
    CUcontext contexts[8];
    size_t depth;
} stack __attribute__((tls_model("initial-exec")));
static long calls;
static bool has_failed; /* after which a caller may leave its resources to go with the context */

void misuse(const char *file, int line, const char *rule)
{
    (void)fprintf(stderr, "substitute: %s:%d: this does not hold: %s\n", file, line, rule);
    abort();
}

long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

CUresult outcome_of(const char *function)
{
    const char *failing = getenv("SUBSTITUTE_FAIL");
    if (!failing || (strcmp(failing, function) != 0 && strtol(failing, NULL, 10) != ++calls))
        return CUDA_SUCCESS;
    has_failed = true;
    (void)fprintf(stderr, "substitute: failing %s\n", function);
    return (CUresult)setting("SUBSTITUTE_ERROR", CUDA_ERROR_UNKNOWN);
}

CUresult enter(const char *function)
{
    pthread_mutex_lock(&lock);
    return outcome_of(function);
}

void leave(const CUresult *entered)
{
    (void)entered;
    pthread_mutex_unlock(&lock);
}

static CUcontext current(void)
{
    return stack.depth ? stack.contexts[stack.depth - 1] : NULL;
}

static resource **resources(void)
{
    REQUIRE(current() && current()->users > 0);
    return &current()->resources;
}

void *acquire(resource_kind kind, size_t size)
{
    REQUIRE(size > 0);
    resource *added = malloc(sizeof *added);
    char *start = malloc(size);
    REQUIRE(added && start);
    *added = (resource){*resources(), kind, size, memset(start, POISON, size)};
    *resources() = added;
    return start;
}

static resource **find(resource_kind kind, const void *byte)
{
    resource **link = resources();
    while (*link &&
           ((*link)->kind != kind || (uintptr_t)byte - (uintptr_t)(*link)->start >= (*link)->size))
        link = &(*link)->next;
    return link;
}

static void drop(resource **link)
{
    resource *dropped = *link;
    *link = dropped->next;
    free(dropped->start);
    free(dropped);
}

void release(resource_kind kind, const void *start)
{
    resource **link = find(kind, start);
    REQUIRE(*link && (*link)->start == start);
    drop(link);
}

size_t bytes_held(resource_kind kind)
{
    size_t total = 0;
    for (const resource *r = *resources(); r; r = r->next)
        total += r->kind == kind ? r->size : 0;
    return total;
}

void *held(resource_kind kind, const void *start, size_t size)
{
    const resource *owner = *find(kind, start);
    REQUIRE(owner && size <= (size_t)(owner->start + owner->size - (const char *)start));
    return (void *)start;
}

void *on_device(uint64_t address, size_t size)
{
    const void *start;
    memcpy(&start, &address, sizeof start);
    return held(DEVICE_MEMORY, start, size);
}

void check_host_bytes(const void *start, size_t size)
{
    REQUIRE(start && !*find(DEVICE_MEMORY, start));
    if (*find(PINNED_MEMORY, start))
        held(PINNED_MEMORY, start, size);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    ENTER();
    REQUIRE(device >= 0 && device < MOST_CARDS);
    if (setting("SUBSTITUTE_BROKEN", 0) >> device & 1)
        return CUDA_ERROR_DEVICE_UNAVAILABLE;
    *context = &contexts[device];
    contexts[device].users++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *awake)
{
    ENTER();
    REQUIRE(device >= 0 && device < MOST_CARDS);
    *flags = 0;
    *awake = contexts[device].users > 0;
    return CUDA_SUCCESS;
}

static void stop(CUcontext context)
{
    static const char *const kinds[] = {"device memory", "pinned memory", "a stream", "an event",
                                        "a module"};
    const bool all_released = !context->resources;
    for (; context->resources; drop(&context->resources))
        (void)fprintf(stderr, "substitute: not released: %s\n", kinds[context->resources->kind]);
    REQUIRE(all_released || has_failed);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    ENTER();
    REQUIRE(device >= 0 && device < MOST_CARDS && contexts[device].users > 0);
    if (--contexts[device].users == 0)
        stop(&contexts[device]);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    ENTER();
    REQUIRE(context && context->users > 0 && stack.depth < SW_COUNT(stack.contexts));
    stack.contexts[stack.depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    ENTER();
    REQUIRE(stack.depth > 0);
    *context = stack.contexts[--stack.depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    ENTER();
    *context = current();
    return CUDA_SUCCESS;
}

__attribute__((destructor)) static void check_exit(void)
{
    (void)fflush(stdout); /* a failed test has left its last words there */
    for (int card = 0; card < MOST_CARDS; card++)
        stop(&contexts[card]);
}
