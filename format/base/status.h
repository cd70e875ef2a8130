/* How library code reports without printing: it returns a status, describes the fault in an
 * sw_error, and sends warnings and progress to an observer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/base/public.h"

#define SW_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#define SW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SW_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Replace the message. The arguments may point into the old one. */
SW_PRINTF(2) void sw_error_set(sw_error *err, const char *format, ...);

/* Hand the message of `from` to `to`, leaving `from` empty. */
void sw_error_move(sw_error *to, sw_error *from);

/* Macros, so that static analysis sees which status comes back. */
#define sw_fail(err, status, ...) (sw_error_set((err), __VA_ARGS__), (status))
#define sw_stopped(err) sw_fail((err), SW_ESTOPPED, "the search was stopped")
#define sw_out_of_memory(err) (sw_error_clear(err), SW_ENOMEM)

/* Return a failing status to the caller. For functions that hold nothing to release. */
#define SW_TRY(call)                                                                               \
    do {                                                                                           \
        const sw_status tried_ = (call);                                                           \
        if (tried_ != SW_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

/* `observer` may be NULL in both. */
SW_PRINTF(3)
void sw_tell(const sw_observer *observer, sw_severity severity, const char *format, ...);
void sw_progress(const sw_observer *observer, const char *unit, double done, double total);
