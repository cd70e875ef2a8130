/* What every program is built from: its strings, options, messages, files and main. */
#pragma once

#include "format/base/output.h"
#include "format/base/printer.h"
#include "format/seq/alphabet.h"
#include "search/swsearch.h"

/* strings.c
 * Strings that last for the whole run, as those of the command line do. */

/* Start from {0}, and add with sw_add_word(). */
typedef struct {
    const char **items;
    size_t count;
} sw_words;

SW_MUST_USE SW_PRINTF(3) sw_status
    sw_string(const char **out, sw_error *err, const char *format, ...);

SW_MUST_USE sw_status sw_add_word(sw_words *words, const char *word, sw_error *err);

/* Add the parts of `text` between any of `separators`. Double quotes hold a part together. */
SW_MUST_USE sw_status sw_split(const char *text, const char *separators, sw_words *words,
                               sw_error *err);

SW_MUST_USE sw_status sw_join(sw_words words, const char *separator, const char **out,
                              sw_error *err);

/* `text` as one word for a shell. */
SW_MUST_USE sw_status sw_quote(const char *text, const char **out, sw_error *err);

bool sw_ends_with(const char *text, const char *end);

/* Ends the life of every string and list that these functions made. */
void sw_strings_free(void);

/* options.c
 * Command lines. One table describes a program's options, and drives both parsing and --help.
 * Options and operands mix freely until "--". Names are never abbreviated, since an abbreviation
 * that works today would have to work for ever. */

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
    sw_file_role
        file; /* the `text` or `list` given is declared with sw_declare_input() or _output() */
    /* For sw_main(): a field of the library's options. The row then stands for that option and
     * those after it in the library's table, up to the next at which another row starts. Its
     * `given` goes to them all, and its `text`, `flag`, `list` or `help` replaces that of the
     * first. */
    const void *from;
} sw_option;

typedef struct {
    const sw_option *rows;
    size_t count;
} sw_option_table;

/* Store the values of argv[1] onward, which must outlive them. `operands` is NULL where there may
 * be none. */
SW_MUST_USE sw_status sw_options_parse(sw_option_table table, int argc, char **argv,
                                       sw_words *operands, sw_error *err);

/* List the options on standard output. */
void sw_options_print(sw_option_table table);

/* Convert `text` and store it in the option's target. Messages call the option `spelling`. */
SW_MUST_USE sw_status sw_option_store(const sw_option *option, const char *spelling,
                                      const char *text, sw_error *err);

/* console.c
 * Standard error: one-line messages, and a progress bar when it is a terminal. */

/* `name` starts every message. */
void sw_console_open(const char *name);

/* Messages show the library's `max_hits` as --max-hits, unless `spelling` gives another word.
 * Where that gives NULL, the message says that the option is swsearch's own. */
void sw_console_spell_with(const char *(*spelling)(const char *name, size_t length));

/* Append `text` with the options in backticks spelled so. */
SW_MUST_USE sw_status sw_append_spelled(sw_buffer *out, const char *text, sw_error *err);

/* An observer that shows messages down to `least_severe`. It shows progress on a terminal unless
 * that is SW_FAULT, and in a log if it is SW_DETAIL. */
const sw_observer *sw_console_observer(sw_severity least_severe);

void sw_console_error(const char *text);

/* An observer for closing remarks: it shows SW_DETAIL wherever the bar would be shown, too. */
const sw_observer *sw_console_remarks(void);

/* Take the bar off the screen, as before writing results to the same terminal. */
void sw_console_erase_progress(void);

/* files.c
 * The program's inputs and outputs. An option's row declares the files that it names (its
 * `file`), and these functions are for defaults, operands and names that the program derives. */

/* Refuse an output that is an input or another output, and a second "-" among the inputs. A BLAST
 * database's .psq or .nsq file stands for its other files too. The path must last as long as the
 * program. NULL, or a pointer that was declared before, adds nothing. */
SW_MUST_USE sw_status sw_declare_input(const char *path, sw_error *err);
SW_MUST_USE sw_status sw_declare_output(const char *path, sw_error *err);

/* Make *name the path that sw_db_locate() finds for it, and declare that as an input. */
SW_MUST_USE sw_status sw_declare_database(const char **name, sw_alphabet alphabet, sw_error *err);

/* Declare an output and open it. It takes its name if the program ends well. For a NULL path, *out
 * is NULL. */
SW_MUST_USE sw_status sw_open_output(const char *path, sw_compression compression, sw_output **out,
                                     sw_error *err);

/* Give the open outputs their names now, for a program that fails with results worth keeping. */
SW_MUST_USE sw_status sw_commit_outputs(sw_error *err);

/* What the functions above have gathered. */
extern sw_guard sw_program_guard;
extern sw_outputs sw_program_outputs;

/* program.c
 * What every main does: the common options, signals, messages and the exit code. */

/* What the common options decide. */
typedef struct {
    unsigned threads;
    const sw_observer *observer; /* honours --quiet and --verbose */
    bool quiet;
} sw_common;

typedef struct {
    const char *name;
    const char *usage;       /* what follows the name; a '\n' starts another form */
    const char *about;       /* for --help, already cut into lines */
    sw_option_table options; /* the program's own, starting with a heading */
    sw_words *operands;      /* NULL if it takes none */
    void *library_options[SW_CLUSTER_OPTIONS + 1]; /* those that its rows' `from` points into */
    unsigned search_traits; /* it offers only the options of a search that have these */
    /* Called once the options are stored. SW_ESTOPPED ends the program quietly, with status 0. */
    sw_status (*run)(const sw_common *common, sw_error *err);
} sw_program;

/* Run the program, close standard output, commit the other outputs, report any failure and return
 * the exit code. */
int sw_main(const sw_program *program, int argc, char **argv);

/* The two ends of sw_main(), for a program with other options and exit codes. The second reports a
 * failure, and returns the status of the whole run. */
SW_MUST_USE sw_status sw_program_begin(const char *name, sw_error *err);
SW_MUST_USE sw_status sw_program_end(sw_status status, sw_error *err);

/* Fails once any write to standard output has failed, so that a long listing can stop early. */
SW_MUST_USE sw_status sw_check_stdout(sw_error *err);
