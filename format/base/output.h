/* The outputs of one run. A file whose name ends in .gz or .zst is compressed, none takes its
 * name until all are complete and on disk, and none may overwrite an input. */
#pragma once

#include "format/base/buffer.h"
#include "format/base/replace.h"

typedef enum { SW_COMPRESS_NONE, SW_COMPRESS_GZIP, SW_COMPRESS_ZSTD } sw_compression;

/* Set *kind to what the ending of the name says, if anything. Fails where that goes against *kind,
 * or is a format that we do not write. */
SW_MUST_USE sw_status sw_compression_for_name(const char *path, sw_compression *kind,
                                              sw_error *err);

typedef struct sw_compressor sw_compressor;

typedef struct sw_output {
    char *name;
    sw_replacement *replacement; /* NULL for standard output */
    int fd;
    bool is_terminal, write_failed;
    void (*clear_terminal)(void); /* if not NULL, called before each write to a terminal */
    sw_compressor *compressor;
    sw_buffer compressed;
    struct sw_output *earlier;
} sw_output;

/* Start from {0}. */
typedef struct {
    sw_output *latest;
} sw_outputs;

/* "-" is standard output. *out belongs to `outputs`. `compression` is for a name that says none. */
SW_MUST_USE sw_status sw_outputs_add(sw_outputs *outputs, const char *path,
                                     sw_compression compression, sw_output **out, sw_error *err);

SW_MUST_USE sw_status sw_output_write(sw_output *output, const void *bytes, size_t size,
                                      sw_error *err);

/* The same, as the `write` of an sw_sink whose context is the sw_output. */
SW_MUST_USE sw_status sw_write_to_output(void *output, const void *bytes, size_t size,
                                         sw_error *err);

/* Write what compression holds back. This changes the compressed bytes, but not the text. */
SW_MUST_USE sw_status sw_output_flush(sw_output *output, sw_error *err);

/* End one of many files, to release its descriptor and memory. It is synced later. */
SW_MUST_USE sw_status sw_output_set_aside(sw_output *output, sw_error *err);

/* End and sync one file, or all, before the commit does. */
SW_MUST_USE sw_status sw_output_finish(sw_output *output, sw_error *err);
SW_MUST_USE sw_status sw_outputs_finish(sw_outputs *outputs, sw_error *err);

/* Finish all, and only then rename them, the first one last. If a rename fails, the others are
 * undone. Call it at most once. */
SW_MUST_USE sw_status sw_outputs_commit(sw_outputs *outputs, sw_error *err);

/* Files that were not committed are discarded. */
void sw_outputs_close(sw_outputs *outputs);

/* The files that one run reads and writes. No output may be an input or another output, under any
 * name: links are seen through, and "-" is the file behind standard input or output. */

/* A file that does not exist yet goes by its directory and a hash of its name there. */
typedef struct {
    uint64_t device, inode, name;
} sw_file_id;
typedef SW_ARRAY(sw_file_id) sw_file_ids;

/* Start from {0}. */
typedef struct {
    sw_file_ids inputs, outputs;
} sw_guard;

/* Add a file, in any order. A clash is SW_EUSAGE. A NULL path adds nothing. */
SW_MUST_USE sw_status sw_guard_input(sw_guard *guard, const char *path, sw_error *err);
SW_MUST_USE sw_status sw_guard_output(sw_guard *guard, const char *path, sw_error *err);

/* Test an output without adding it, for many files whose names are known to differ. */
SW_MUST_USE sw_status sw_guard_check(const sw_guard *guard, const char *path, sw_error *err);

void sw_guard_free(sw_guard *guard);
