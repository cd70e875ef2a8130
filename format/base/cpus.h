#ifndef SW_FORMAT_BASE_CPUS_H
#define SW_FORMAT_BASE_CPUS_H

/* How many processors this process may use, by its affinity and its cgroups; at least 1. */
unsigned sw_usable_cpus(void);

/* The tightest CPU quota, rounded up, of the cgroups that the file `membership` lists and of their
 * ancestors, with the hierarchies mounted at `root`. UINT_MAX if none can be read. */
unsigned sw_cgroup_cpus(const char *membership, const char *root);

#endif
