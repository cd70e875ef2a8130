/* Whole reads and writes on a file descriptor, with failures that name the file. */
#ifndef SW_BASE_FILE_H
#define SW_BASE_FILE_H

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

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

/* Close a descriptor whose content no longer matters, keeping errno. Takes -1. */
void sw_close_quietly(int fd);

#endif
