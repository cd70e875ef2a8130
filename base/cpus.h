#ifndef SW_BASE_CPUS_H
#define SW_BASE_CPUS_H

/* How many processors this process may use; at least 1. */
unsigned sw_usable_cpus(void);

#endif
