/* What all of DIAMOND's commands share. */
#pragma once

#include "tools/front/front.h"

extern const sw_family sw_diamond_family;
extern const sw_option_table sw_diamond_search_options;

/* Rows in DIAMOND's spelling. One that is honoured has a `help`. */
#define DIAMOND(word, short, what, says)                                                           \
    .name = (word), .letter = (short), .value = (what), .help = (says)

typedef struct {
    const char *database, *output, *tmpdir;
    int64_t threads; /* 0 is every usable CPU */
    bool quiet, verbose, no_auto_append, ignore_warnings;
} sw_diamond_settings;

extern sw_diamond_settings sw_diamond_given;

const sw_observer *sw_diamond_observer(void);

/* The path that --db stands for in the commands that read. */
SW_MUST_USE sw_status sw_diamond_find_database(const char **path, sw_error *err);

/* Pass on the status of a run. If proteins were taken for DNA, its message gets DIAMOND's remedy,
 * which pipelines look for. */
SW_MUST_USE sw_status sw_diamond_advise(sw_status status, sw_error *err);
