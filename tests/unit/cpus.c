/* The default thread count: affinity, and quotas in made-up cgroup trees. */
#include <limits.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/pool.h"
#include "tests/check.h"

/* Folders have no text. */
static const struct {
    const char *path, *text;
} tree[] = {
    {"cpu.max", "max 100000\n"},
    {"jobs", NULL},
    {"jobs/cpu.max", "250000 100000\n"},
    {"jobs/wide", NULL},
    {"jobs/wide/cpu.max", "800000 100000\n"},
    {"jobs/narrow", NULL},
    {"jobs/narrow/cpu.max", "1000 100000\n"},
    {"broken", NULL},
    {"broken/cpu.max", "5 0\n"},
    {"cpu", NULL},
    {"cpu/cpu.cfs_quota_us", "600000\n"},
    {"cpu/cpu.cfs_period_us", "100000\n"},
    {"cpu/free", NULL},
    {"cpu/free/cpu.cfs_quota_us", "-1\n"},
    {"cpu/free/cpu.cfs_period_us", "100000\n"},
    {"cpu/a:b", NULL},
    {"cpu/a:b/cpu.cfs_quota_us", "100000\n"},
    {"cpu/a:b/cpu.cfs_period_us", "50000\n"},
};

static const struct {
    const char *membership;
    unsigned cpus;
} cases[] = {
    {"0::/\n", UINT_MAX},
    {"0::/jobs\n", 3},
    {"0::/jobs/wide\n", 3},
    {"0::/jobs/narrow", 1},
    {"0::/broken\n", UINT_MAX},
    {"4:cpu,cpuacct:/free\n", 6},
    {"5:memory:/\n4:cpuacct,cpu:/a:b\n0::/jobs\n", 2},
    {"4:cpu:/docker/hidden\n", 6},
    {"3:cpuset:/a:b\n", UINT_MAX},
    {"nonsense\n\n0:\n", UINT_MAX},
};

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void quotas(void)
{
    char root[] = "cpus.XXXXXX";
    CHECK(mkdtemp(root) && chdir(root) == 0);
    for (size_t i = 0; i < SW_COUNT(tree); i++) {
        if (tree[i].text)
            write_file(tree[i].path, tree[i].text);
        else
            CHECK(mkdir(tree[i].path, 0700) == 0);
    }
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        write_file("membership", cases[i].membership);
        CHECK_EQUAL(sw_cgroup_cpus("membership", "."), cases[i].cpus);
    }
    CHECK(remove("membership") == 0);
    CHECK_EQUAL(sw_cgroup_cpus("membership", "."), UINT_MAX);
    for (size_t i = SW_COUNT(tree); i-- > 0;)
        CHECK(remove(tree[i].path) == 0);
    CHECK(chdir("..") == 0 && remove(root) == 0);
}

static void affinity(void)
{
    const int cpu = sched_getcpu();
    if (sw_usable_cpus() == 1 || cpu < 0 || cpu >= CPU_SETSIZE)
        SKIP("there is no affinity to narrow");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK_EQUAL(sw_usable_cpus(), 1);
}

int main(void)
{
    RUN(quotas);
    RUN(affinity);
    return check_done();
}
