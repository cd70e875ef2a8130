/* Files: whole reads and writes, with failures that name the file, and temporary files. */
#pragma once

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

/* Move *offset towards `end`, 4 KiB at a time, for as long as the file holds only zeros. */
SW_MUST_USE sw_status sw_skip_zeros(sw_file file, uint64_t *offset, uint64_t end, sw_error *err);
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

/* Temporary files that do not outlive their process, however it ends. Where the file system allows
 * they have no name. Elsewhere the name tells the owner, and sw_temporary_sweep() removes those
 * whose owner is known to be dead. The functions that return int give -1 and set errno on failure.
 */

typedef struct {
    char text[80]; /* empty for a file with no name */
} sw_temporary_name;

/* Create a file for reading and writing in the open directory, and return its descriptor. */
SW_MUST_USE int sw_temporary_create(int directory, mode_t mode, sw_temporary_name *name);

/* Give the file a name in `directory`, if it has none yet. `fd` may then be closed: sweeps stay
 * away for as long as `directory` is open. */
SW_MUST_USE int sw_temporary_link(int directory, int fd, sw_temporary_name *name);

/* Remove what killed processes of this host left in `directory`, as far as that is permitted. */
void sw_temporary_sweep(int directory);

/* Rename the file to *claim, which says that it is about to become `target`, and give every other
 * file with such a claim its plain name back. So if *claim can later be renamed to `target`, no
 * other claimant has replaced `target` in between. This needs no locks, and a claimant that is
 * stopped or killed holds nobody up. */
SW_MUST_USE int sw_temporary_claim(int directory, const sw_temporary_name *name, const char *target,
                                   sw_temporary_name *claim);

/* $TMPDIR, or else /tmp. */
const char *sw_temporary_directory(void);

/* A private file in `directory` that is gone once *fd is closed. */
SW_MUST_USE sw_status sw_scratch_open(const char *directory, int *fd, sw_error *err);
