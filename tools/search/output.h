/* Standard output, or a file that takes its name only once it is complete. */
#ifndef SW_TOOLS_SEARCH_OUTPUT_H
#define SW_TOOLS_SEARCH_OUTPUT_H

#include "format/base/replace.h"
#include "tools/search/compress.h"

/* Start from {0}. */
typedef struct {
    const char *name;
    sw_replacement *replacement;
    int fd;
    bool is_terminal;
    sw_compressor *compressor;
    sw_buffer compressed;
} sw_output;

/* "-" is standard output. */
SW_MUST_USE sw_status sw_output_open(sw_output *output, const char *path,
                                     sw_compression compression, sw_error *err);

SW_MUST_USE sw_status sw_output_write(sw_output *output, const void *bytes, size_t size,
                                      sw_error *err);

/* Write what compression holds back. This changes the compressed bytes, but not the text. */
SW_MUST_USE sw_status sw_output_deliver(sw_output *output, sw_error *err);

/* If nobody reads the output any more, do now what the next write would do. */
SW_MUST_USE sw_status sw_output_check_reader(const sw_output *output, sw_error *err);

SW_MUST_USE sw_status sw_output_commit(sw_output *output, sw_error *err);

/* A file that was not committed is discarded. */
void sw_output_close(sw_output *output);

/* Whether writing `output` would destroy the regular file `input`. Each may be "-". */
bool sw_output_overwrites(const char *output, const char *input);

/* Whether two outputs lead to the same file, which need not exist yet. */
bool sw_outputs_collide(const char *one, const char *other);

#endif
