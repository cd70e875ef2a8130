/* A front end is another program's command line over our library: tables of options, and a function
 * that acts on what they stored. To add one, list it below, in main.c, front.mk and
 * sw-front-ends(7). */
#pragma once

#include "tools/search/command.h"

typedef struct sw_front sw_front;

/* What the programs of one package share. */
typedef struct {
    const sw_option_table *options;
    const char *help_option;
    /* Print the help or the version if the options ask for it, and tell whether they did. */
    bool (*print_help_or_version)(const sw_front *front, sw_option_table options);
    int (*exit_code)(sw_status status, const sw_error *err); /* NULL for 1 after any failure */
} sw_family;

struct sw_front {
    const char *name;
    const char *about;
    const sw_family *family;
    sw_status (*run)(sw_error *err);
    /* Ends with NULL. Of several rows with one name the first counts, so a program's own table can
     * override a shared one. */
    const sw_option_table *const *tables;
    const char *command;  /* the first argument, as in "diamond makedb"; NULL for any */
    sw_words *operands;   /* NULL if it takes none */
    bool first_word_only; /* the rest may be options of a command that does not exist */
};

#define SW_TABLE(rows) (&(const sw_option_table){(rows), SW_COUNT(rows)})
#define SW_TABLES(...) ((const sw_option_table *const[]){__VA_ARGS__, NULL})

/* Rows for --word, whose `short` letter may be 0. */
#define IGNORED(word, short, what)                                                                 \
    {                                                                                              \
        .name = (word), .letter = (short), .value = (what)                                         \
    }
#define REFUSED(word, short, why)                                                                  \
    {                                                                                              \
        .name = (word), .letter = (short), .refusal = (why)                                        \
    }

/* In a row: a field of the options of the search, of its report, or of a new database. */
#define SEARCH(field) &sw_front_search.search.field
#define DATABASE(field) &sw_front_database.field
#define STYLE(field) &sw_front_search.style.field

/* Each list ends with {0}. */
extern const sw_front sw_blastdbcmd[], sw_blast_searches[], sw_makeblastdb[];
extern const sw_front sw_diamond_searches[], sw_diamond_others[], sw_jackhmmer[];

/* The search that the tables store into. It starts with what BLAST and DIAMOND agree on: the
 * composition correction, lenient reading, a final '*' kept, and the order of E-values. It masks
 * and splits nothing. */
extern sw_command sw_front_search;

/* The same for the programs that build a database. */
extern sw_database_options sw_front_database;

/* Set the defaults of both. */
void sw_front_init(void);

/* 0 threads is every usable CPU. */
SW_MUST_USE sw_status sw_front_run_search(int64_t threads, const sw_observer *observer,
                                          sw_error *err);

/* The command line as it was given, ending with NULL. */
extern char **sw_front_arguments;

/* List the options under the headings HONOURED, IGNORED and REFUSED. */
void sw_front_print_options(sw_option_table options);

/* The path of the program that this front end hides on the PATH, or else a description of it. */
const char *sw_real_program(const char *name);
