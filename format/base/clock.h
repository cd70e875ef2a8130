/* Time, for measuring and for waiting. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

/* Seconds on a clock that never steps back. Only differences mean anything. */
double sw_seconds(void);

struct timespec sw_time_after(clockid_t clock, double seconds);

/* Wait for a signal until sw_seconds() reaches `deadline`. False if it has. */
bool sw_wait_until(pthread_cond_t *signal, pthread_mutex_t *lock, double deadline);
