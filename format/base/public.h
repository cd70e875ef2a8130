/* What the library's callers see of its base: failures, and messages along the way. */
#ifndef SW_FORMAT_BASE_PUBLIC_H
#define SW_FORMAT_BASE_PUBLIC_H

#define SW_API __attribute__((visibility("default")))
#define SW_MUST_USE __attribute__((warn_unused_result))

typedef enum {
    SW_OK,
    SW_EINPUT,   /* bad input or a damaged database */
    SW_ENEWER,   /* an intact database that needs a later version */
    SW_EIO,      /* the system refused a read or a write */
    SW_EUSAGE,   /* the request itself is wrong */
    SW_ENOMEM,   /* host memory or threads ran out */
    SW_EDEVICE,  /* the requested device, or its memory, cannot be had */
    SW_ESTOPPED, /* the caller asked for an early end */
} sw_status;

/* Start from {0} and release with sw_error_clear(). Each thread needs its own. A word in backticks,
 * here and in an observer's messages, is the name of an option. */
typedef struct {
    char *text;
} sw_error;

/* Never NULL: a message that could not be stored reads "out of memory". */
SW_API const char *sw_error_text(const sw_error *err);

SW_API void sw_error_clear(sw_error *err);

typedef enum {
    SW_FAULT,   /* an error that the run goes past in order to list others */
    SW_WARNING, /* something that the user should know */
    SW_DETAIL,  /* for a user who has asked for more */
} sw_severity;

/* Both functions may be called from any thread, and either may be NULL. */
typedef struct {
    void (*message)(void *context, sw_severity severity, const char *text);
    /* `done` of `total` units, such as "cells" or "B". A total of 0 is unknown. */
    void (*progress)(void *context, const char *unit, double done, double total);
    void *context;
} sw_observer;

#endif
