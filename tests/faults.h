/* Makes one call of a kind fail, in a program that is linked with $(wrap_faulty_calls). */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/types.h>
#include <zstd.h>

typedef enum { NONE, ALLOCATION, THREAD, READ, WRITE, SYNC, RENAME } call_kind;

static call_kind failing;
static atomic_int calls_left;
static bool trickle;

static bool fails(call_kind kind)
{
    if (kind != failing || atomic_fetch_sub(&calls_left, 1) != 0)
        return false;
    errno = kind == ALLOCATION ? ENOMEM : EIO;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */
#define WRAP(kind, type, failure, name, parameters, arguments)                                     \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters                                                                    \
    {                                                                                              \
        return fails(kind) ? failure : real_##name arguments;                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* With `trickle`, reads and writes do only a part of what is asked, as they may. */
#define PART(size) (trickle ? (size) - (size) / 2 : (size))

WRAP(ALLOCATION, void *, NULL, malloc, (size_t a), (a))
WRAP(ALLOCATION, void *, NULL, calloc, (size_t a, size_t b), (a, b))
WRAP(ALLOCATION, void *, NULL, realloc, (void *a, size_t b), (a, b))
WRAP(ALLOCATION, void *, NULL, reallocarray, (void *a, size_t b, size_t c), (a, b, c))
WRAP(ALLOCATION, void *, NULL, aligned_alloc, (size_t a, size_t b), (a, b))
WRAP(ALLOCATION, char *, NULL, strdup, (const char *a), (a))
WRAP(ALLOCATION, char *, NULL, strndup, (const char *a, size_t b), (a, b))
WRAP(ALLOCATION, int, -1, vasprintf, (char **a, const char *b, va_list c), (a, b, c))
WRAP(ALLOCATION, void *, MAP_FAILED, mmap64, (void *a, size_t b, int c, int d, int e, off_t f),
     (a, b, c, d, e, f))
WRAP(ALLOCATION, void *, MAP_FAILED, mremap, (void *a, size_t b, size_t c, int d), (a, b, c, d))
WRAP(ALLOCATION, ZSTD_CCtx *, NULL, ZSTD_createCCtx, (void), ())
WRAP(ALLOCATION, ZSTD_DCtx *, NULL, ZSTD_createDCtx, (void), ())
WRAP(THREAD, int, EAGAIN, pthread_create,
     (pthread_t * a, const pthread_attr_t *b, void *(*c)(void *), void *d), (a, b, c, d))
WRAP(READ, ssize_t, -1, pread64, (int a, void *b, size_t c, off_t d), (a, b, PART(c), d))
WRAP(WRITE, ssize_t, -1, pwrite64, (int a, const void *b, size_t c, off_t d), (a, b, PART(c), d))
WRAP(WRITE, ssize_t, -1, write, (int a, const void *b, size_t c), (a, b, PART(c)))
WRAP(SYNC, int, -1, fsync, (int a), (a))
WRAP(RENAME, int, -1, linkat, (int a, const char *b, int c, const char *d, int e), (a, b, c, d, e))
WRAP(RENAME, int, -1, renameat, (int a, const char *b, int c, const char *d), (a, b, c, d))
