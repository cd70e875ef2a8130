/* The outputs of one run. A file whose name ends in .gz or .zst is compressed, and none takes its
 * name until all are complete and on disk. */
#ifndef SW_FORMAT_BASE_OUTPUT_H
#define SW_FORMAT_BASE_OUTPUT_H

#include "format/base/compress.h"
#include "format/base/replace.h"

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

/* Write what compression holds back. This changes the compressed bytes, but not the text. */
SW_MUST_USE sw_status sw_output_deliver(sw_output *output, sw_error *err);

/* End one of many files, to release its descriptor and memory. It is synced later. */
SW_MUST_USE sw_status sw_output_set_aside(sw_output *output, sw_error *err);

/* End and sync one file, or all, before the commit does. */
SW_MUST_USE sw_status sw_output_finish(sw_output *output, sw_error *err);
SW_MUST_USE sw_status sw_outputs_finish(sw_outputs *outputs, sw_error *err);

/* Finish all, and only then rename them, the first one last. If a rename fails, the others are
 * undone. Call it at most once. */
SW_MUST_USE sw_status sw_outputs_commit(sw_outputs *outputs, sw_error *err);

/* Make the files of `from` part of `to`. */
void sw_outputs_move(sw_outputs *to, sw_outputs *from);

/* Files that were not committed are discarded. */
void sw_outputs_close(sw_outputs *outputs);

#endif
