/* Whole reads and writes on a file descriptor, with failures that name the file. */
#ifndef SW_FORMAT_BASE_FILE_H
#define SW_FORMAT_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "format/base/buffer.h"

/* A view: it owns neither the descriptor nor the name. */
typedef struct {
    int fd;
    const char *name; /* for messages */
} sw_file;

/* Describe `errno` as "NAME: cannot ACTION: CAUSE", with a remedy where there is a usual one. */
void sw_error_from_errno(sw_error *err, const char *name, const char *action);
#define sw_fail_errno(err, name, action) (sw_error_from_errno((err), (name), (action)), SW_EIO)

/* A file that ends before `size` bytes are read is SW_EINPUT. */
SW_MUST_USE sw_status sw_read_at(sw_file file, void *bytes, size_t size, uint64_t offset,
                                 sw_error *err);

SW_MUST_USE sw_status sw_write_at(sw_file file, const void *bytes, size_t size, uint64_t offset,
                                  sw_error *err);

/* Small writes gathered into large ones. Set `file` and `offset`; free `pending` at the end. */
typedef struct {
    sw_file file;
    uint64_t offset; /* where the next byte goes */
    sw_buffer pending;
} sw_appender;

SW_MUST_USE sw_status sw_append(sw_appender *to, const void *bytes, size_t size, sw_error *err);
SW_MUST_USE sw_status sw_append_flush(sw_appender *to, sw_error *err);

/* As read(), but it goes on after a signal, and waits on a pipe that a parent process has made
 * non-blocking. */
SW_MUST_USE ssize_t sw_read_waiting(int fd, void *bytes, size_t size);

/* In these three, the path "-" is standard input. The caller closes what it opens. */
const char *sw_input_name(const char *path);
bool sw_stat_input(const char *path, struct stat *about);
SW_MUST_USE sw_status sw_open_input(const char *path, sw_file *file, sw_error *err);

/* Call it for each input of a run, with one flag: a second "-" is a usage error. Takes NULL. */
SW_MUST_USE sw_status sw_claim_input(const char *path, bool *stdin_taken, sw_error *err);

/* Close a descriptor whose content no longer matters, keeping errno. Takes -1. */
void sw_close_quietly(int fd);

#endif
