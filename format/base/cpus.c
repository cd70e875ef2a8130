#include "format/base/cpus.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/status.h"

enum { MOST_CPUS = 1 << 20 };

/* The kernel refuses a mask that is shorter than its own, without saying how long that is. */
static unsigned affinity_cpus(void)
{
    for (size_t cpus = CPU_SETSIZE; cpus <= MOST_CPUS; cpus *= 2) {
        cpu_set_t *allowed = CPU_ALLOC(cpus);
        if (!allowed)
            break;
        const size_t size = CPU_ALLOC_SIZE(cpus);
        const int fault = sched_getaffinity(0, size, allowed) == 0 ? 0 : errno;
        const int count = fault ? 1 : CPU_COUNT_S(size, allowed);
        CPU_FREE(allowed);
        if (fault != EINVAL)
            return (unsigned)count;
    }
    return 1;
}

/* Read up to two numbers from a file. One that is missing, or is a word such as "max", is 0. */
static void read_numbers(const char *folder, const char *name, long long *first, long long *second)
{
    char *path, line[64];
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return;
    if (fgets(line, sizeof line, file)) {
        char *rest;
        *first = strtoll(line, &rest, 10);
        if (second)
            *second = strtoll(rest, NULL, 10);
    }
    (void)fclose(file);
}

static unsigned folder_cpus(const char *folder, bool unified)
{
    long long quota = 0, period = 0;
    if (unified) {
        read_numbers(folder, "cpu.max", &quota, &period);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
    }
    return quota > 0 && period > 0 ? (unsigned)SW_MIN((quota - 1) / period + 1, UINT_MAX)
                                   : UINT_MAX;
}

/* Going up also finds the quota in a container that has its own cgroup mounted as the root. */
static unsigned lineage_cpus(const char *root, const char *group, bool unified)
{
    char *folder;
    const int length = asprintf(&folder, "%s%s%s", root, unified ? "" : "/cpu", group);
    if (length < 0)
        return UINT_MAX;
    char *below_root = folder + length - strlen(group);
    unsigned cpus = folder_cpus(folder, unified);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        const unsigned above = folder_cpus(folder, unified);
        cpus = SW_MIN(cpus, above);
    }
    free(folder);
    return cpus;
}

/* A line is "number:controllers:group", with no controllers in version 2. */
static unsigned line_cpus(char *line, const char *root)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (!controllers || !group)
        return UINT_MAX;
    if (*controllers == '\0')
        return lineage_cpus(root, group, true);
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return lineage_cpus(root, group, false);
    return UINT_MAX;
}

unsigned sw_cgroup_cpus(const char *membership, const char *root)
{
    unsigned cpus = UINT_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return cpus;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        const unsigned allowed = line_cpus(line, root);
        cpus = SW_MIN(cpus, allowed);
    }
    free(line);
    (void)fclose(file);
    return cpus;
}

unsigned sw_usable_cpus(void)
{
    const unsigned allowed = affinity_cpus();
    const unsigned quota = sw_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
    return SW_MIN(allowed, quota);
}
