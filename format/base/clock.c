/* Reads the clocks. */
#include "format/base/clock.h"

#include <math.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        return 0;
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double sw_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

struct timespec sw_time_after(clockid_t clock, double seconds)
{
    const double a_year = 3e7, then = seconds_on(clock) + fmin(seconds, a_year);
    return (struct timespec){(time_t)then, (long)((then - floor(then)) * 999999999)};
}

bool sw_wait_until(pthread_cond_t *signal, pthread_mutex_t *lock, double deadline)
{
    const double left = deadline - sw_seconds();
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 30
    const struct timespec then = sw_time_after(CLOCK_MONOTONIC, left);
    return left > 0 && pthread_cond_clockwait(signal, lock, CLOCK_MONOTONIC, &then) == 0;
#else /* a step of the time of day then changes how long this one wait takes */
    const struct timespec then = sw_time_after(CLOCK_REALTIME, left);
    return left > 0 && pthread_cond_timedwait(signal, lock, &then) == 0;
#endif
}
