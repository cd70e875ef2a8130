/* How library code tells its caller what is going on, without printing. */
#ifndef SW_FORMAT_BASE_OBSERVER_H
#define SW_FORMAT_BASE_OBSERVER_H

#include "format/base/status.h"

/* `observer` may be NULL in both. */
SW_PRINTF(3)
void sw_tell(const sw_observer *observer, sw_severity severity, const char *format, ...);
void sw_progress(const sw_observer *observer, const char *unit, double done, double total);

#endif
