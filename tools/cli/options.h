/* Command lines. One table describes a program's options, and drives both parsing and --help.
 * Options and operands mix freely until "--". Names are never abbreviated, since an abbreviation
 * that works today would have to work for ever. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"

/* Words of the command line, in order. Start from {0}. */
typedef struct {
    const char **items;
    size_t count;
} sw_words;

typedef enum { SW_NO_FILE, SW_INPUT_FILE, SW_OUTPUT_FILE } sw_file_role;

/* A row sets one of the targets, whose earlier content is the default; with none, the option is
 * accepted and ignored. A row with only `help` is a heading. When an option comes twice, the later
 * value wins. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows are written in this order. */
typedef struct {
    const char *name;  /* "output" for --output VALUE and --output=VALUE */
    char letter;       /* 'o' for -o VALUE and -oVALUE */
    const char *alias; /* "out" for -out VALUE, as BLAST spells its options */
    const char *value; /* what --help calls the value; for `choice`, the words: "auto|exact" */
    const char *help;

    bool *flag;
    const char **text;
    sw_words *list;          /* every value given */
    int64_t *integer;        /* from `least` to `most` */
    uint64_t *size;          /* bytes, with an optional K, M, G or T; from `least` to `most` */
    double *real;            /* from `least` to `most`; "inf" passes where there is no `most` */
    int *choice;             /* the index of the word in `value` */
    int64_t *shard, *shards; /* I/N, with N up to `most` */
    /* Not a target: `name` or `alias` is known but unsupported, and this says what to do instead.
     * --help leaves the row out. */
    const char *refusal;

    int64_t least, most; /* a `most` of 0 is no upper limit, unless `least` is negative */
    bool percentage;     /* a `real` between 0 and 1 could be a fraction, and so needs its % */
    bool once;           /* giving it twice is a mistake, as with a file that would go unread */
    bool *given;         /* if not NULL, set when the option appears */
    bool several;        /* it takes all words up to the next option, which may be none */
    const char *field;   /* what the library's messages call it, if not by its own name */
    sw_file_role file;   /* the `text` or `list` given is declared as in files.h */
    /* For sw_main(): a field of the library's options. The row then stands for that option and
     * those after it in the library's table, up to the next at which another row starts. Its
     * `given` goes to them all, and its `text` or `flag` replaces the target of the first. */
    const void *from;
} sw_option;

typedef struct {
    const sw_option *rows;
    size_t count;
} sw_option_table;

/* Store the values of argv[1] onward, which must outlive them. `operands` is NULL where there may
 * be none. Whatever the outcome, release with sw_options_free(). */
SW_MUST_USE sw_status sw_options_parse(sw_option_table table, int argc, char **argv,
                                       sw_words *operands, sw_error *err);

void sw_options_free(sw_option_table table, sw_words *operands);

/* List the options on standard output. */
void sw_options_print(sw_option_table table);

/* Convert `text` and store it in the option's target. Messages call the option `spelling`. */
SW_MUST_USE sw_status sw_option_store(const sw_option *option, const char *spelling,
                                      const char *text, sw_error *err);
