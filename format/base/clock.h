#ifndef SW_FORMAT_BASE_CLOCK_H
#define SW_FORMAT_BASE_CLOCK_H

/* Seconds on a clock that never steps back. Only differences mean anything. */
double sw_seconds(void);

#endif
