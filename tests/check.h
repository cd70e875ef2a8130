/* The harness of the C tests. Each program calls RUN() for its cases, returns check_done() from
 * main, and so prints TAP. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/base/status.h"

static int check_cases;
static const char *check_case = "set-up", *check_skipped;

/* A failed check ends the program, so later lines may rely on earlier ones. */
_Noreturn static inline void check_failed(const char *file, int line, const char *what,
                                          const char *detail)
{
    printf("not ok %d - %s\n# %s:%d: %s %s\n", check_cases + 1, check_case, file, line, what,
           detail);
    exit(1);
}

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition, ""))

static inline void check_equal(const char *file, int line, const char *what, long long found,
                               long long wanted)
{
    if (found != wanted) {
        printf("# found %lld, wanted %lld\n", found, wanted);
        check_failed(file, line, what, "differs");
    }
}

#define CHECK_EQUAL(found, wanted)                                                                 \
    check_equal(__FILE__, __LINE__, #found, (long long)(found), (long long)(wanted))

/* For library calls: CHECK_OK(sw_thing(..., &check_error)). */
__attribute__((unused)) static sw_error check_error;
#define CHECK_OK(call)                                                                             \
    ((call) == SW_OK ? (void)0                                                                     \
                     : check_failed(__FILE__, __LINE__, #call, sw_error_text(&check_error)))

#define SKIP(reason)                                                                               \
    do {                                                                                           \
        check_skipped = (reason);                                                                  \
        return;                                                                                    \
    } while (0)

static inline void check_begin(const char *name)
{
    check_case = name;
    check_skipped = NULL;
}

static inline void check_end(void)
{
    printf("ok %d - %s%s%s\n", ++check_cases, check_case, check_skipped ? " # SKIP " : "",
           check_skipped ? check_skipped : "");
    CHECK(fflush(stdout) == 0);
}

#define RUN(test) (check_begin(#test), (test)(), check_end())

static inline int check_done(void)
{
    return printf("1..%d\n", check_cases) < 0;
}
