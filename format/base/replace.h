/* Writing a file so that its path holds the old content or the new, whole, at every moment. */
#pragma once

#include "format/base/status.h"

/* Unlike realpath(), this follows a link whose target does not exist yet, and stops at one that
 * stands for an open descriptor. Free the result. NULL, with errno set, on failure. */
char *sw_follow_links(const char *path);

/* Whether `path` leads to something that can be written but not replaced: a device, a FIFO, or an
 * open descriptor such as /dev/stdout. */
bool sw_replace_is_stream(const char *path);

typedef struct sw_replacement sw_replacement;

/* Start a file that will replace `path`, or the file that its symbolic links lead to, and take
 * over its permissions. A stream is opened and written directly instead. End with
 * sw_replace_close(). On failure *out is NULL.
 * If `neighbour` is in the same directory, the two share the work on it. The neighbour, which may
 * be NULL, must be closed later than *out. */
SW_MUST_USE sw_status sw_replace_begin(const char *path, const sw_replacement *neighbour,
                                       sw_replacement **out, sw_error *err);

/* Where to write. It stays the replacement's: give fdopen() a dup() of it. */
int sw_replace_fd(const sw_replacement *replacement);

/* The directory that holds the new file; NULL for a stream. */
const char *sw_replace_directory(const sw_replacement *replacement);

/* Close the descriptor, once, and leave the sync to the commit: many small files sync much faster
 * after all are written. */
SW_MUST_USE sw_status sw_replace_set_aside(sw_replacement *replacement, sw_error *err);

/* Sync the file, rename it into place and sync the directory. Call it at most once.
 * Unless `approve` is NULL, it must return SW_OK first, and may be asked more than once. Between
 * that and the rename, no other commit with an approval replaces the file, on any host. */
typedef sw_status (*sw_approval)(const void *context, sw_error *err);
SW_MUST_USE sw_status sw_replace_commit(sw_replacement *replacement, sw_approval approve,
                                        const void *context, sw_error *err);

/* Its three steps, for files that take their names together. Each may be repeated. The first
 * closes the descriptor. */
SW_MUST_USE sw_status sw_replace_finish(sw_replacement *replacement, sw_error *err);
SW_MUST_USE sw_status sw_replace_rename(sw_replacement *replacement, sw_error *err);
SW_MUST_USE sw_status sw_replace_sync_directory(sw_replacement *replacement, sw_error *err);

/* The second step, such that sw_replace_undo() brings back what was there. An old file is lost all
 * the same on a file system that cannot exchange two names, such as NFS. */
SW_MUST_USE sw_status sw_replace_rename_undoably(sw_replacement *replacement, sw_error *err);
void sw_replace_undo(const sw_replacement *replacement);

/* Release it. Without a commit the new file is discarded. Takes NULL. */
void sw_replace_close(sw_replacement *replacement);

/* Remove the temporary file of every open replacement. For a signal handler that goes on to end
 * the process; async-signal-safe. */
void sw_replace_abandon_all(void);
