/* The index of a FASTA file: the database that a search would build from FILE, kept as FILE.swdb,
 * with a stamp that tells whether it still stands for FILE. For a BLAST database, FILE is its alias
 * or its own index, and the stamp covers all its files. */
#pragma once

#include "format/swdb/build_options.h"
#include "format/swdb/layout.h"
#include "format/swdb/swdb.h"

/* Whether `path` is a database with such a stamp. */
bool sw_is_index(const char *path);

/* Fail unless the options ask for an index and may write it. `is_database` is about the input. Free
 * *path. */
SW_MUST_USE sw_status sw_index_plan(const sw_build_options *options, bool is_database, char **path,
                                    sw_error *err);

/* Before the input is read: stamp the header with what the file is. */
SW_MUST_USE sw_status sw_index_begin(const sw_build_options *options, swdb_header *header,
                                     sw_error *err);

/* After it is read: fail if it has changed meanwhile. `mattered` is from sw_fasta_rules_used(). */
SW_MUST_USE sw_status sw_index_finish(const sw_build_options *options, unsigned mattered,
                                      swdb_header *header, sw_error *err);

/* Open the index of `path`, if it holds just what `reading` would give. Otherwise *out is NULL, and
 * an index that could not be used gets a warning. */
SW_MUST_USE sw_status sw_index_open(const char *path, const sw_build_options *reading, sw_db **out,
                                    sw_error *err);

/* Append the command that makes such an index, and a NUL. */
SW_MUST_USE sw_status sw_index_command(const char *path, const sw_build_options *reading,
                                       sw_buffer *command, sw_error *err);

/* Whether the index beside `path` shows that no index can serve one who reads it this way. */
bool sw_index_cannot_fit(const char *path, const sw_build_options *reading);
