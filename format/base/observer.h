/* How library code tells its caller what is going on, without printing. */
#ifndef SW_FORMAT_BASE_OBSERVER_H
#define SW_FORMAT_BASE_OBSERVER_H

#include "format/base/status.h"

typedef enum {
    SW_FAULT,   /* an error that the run goes past in order to list others; always shown */
    SW_WARNING, /* shown unless --quiet */
    SW_DETAIL,  /* shown with --verbose */
} sw_severity;

/* Both functions may be called from any thread, and either may be NULL. */
typedef struct {
    void (*message)(void *context, sw_severity severity, const char *text);
    /* `done` of `total` units, such as "cells" or "B". A total of 0 is unknown. */
    void (*progress)(void *context, const char *unit, double done, double total);
    void *context;
} sw_observer;

/* `observer` may be NULL in both. */
SW_PRINTF(3)
void sw_tell(const sw_observer *observer, sw_severity severity, const char *format, ...);
void sw_progress(const sw_observer *observer, const char *unit, double done, double total);

#endif
