/* What every main does: the common options, signals, messages and the exit code. */
#pragma once

#include "format/base/status.h"
#include "search/swsearch.h"
#include "tools/cli/options.h"

/* What the common options decide. */
typedef struct {
    unsigned threads;
    const sw_observer *observer; /* honours --quiet and --verbose */
} sw_common;

typedef struct {
    const char *name;
    const char *usage;       /* what follows the name; a '\n' starts another form */
    const char *about;       /* for --help, already cut into lines */
    sw_option_table options; /* the program's own, starting with a heading */
    sw_words *operands;      /* NULL if it takes none */
    void *library_options[SW_SEARCH_OPTIONS + 1]; /* those that its rows' `from` points into */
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
