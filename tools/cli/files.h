/* The program's inputs and outputs. An option's row declares the files that it names (`file` in
 * options.h), and these functions are for defaults, operands and names that the program derives. */
#pragma once

#include "format/base/output.h"
#include "format/seq/alphabet.h"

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

/* Discard what was not committed. */
void sw_close_files(void);

/* What the functions above have gathered. */
extern sw_guard sw_program_guard;
extern sw_outputs sw_program_outputs;
