/* Databases, for every program: finding one by name, telling what a file is, opening and
 * building, joining several, and selecting records. Reading an open one is in
 * format/swdb/swdb.h. */
#pragma once

#include "format/base/buffer.h"
#include "format/base/output.h"
#include "format/seq/alphabet.h"
#include "format/swdb/build_options.h"
#include "format/swdb/swdb.h"
#include "format/taxa/taxon.h"

/* Finding. sw-mkdb writes NAME.swdb, the makeblastdb front end NAME.psq or NAME.nsq with some
 * small files beside it, and diamond makedb NAME.dmnd. The path of one of NCBI's BLAST databases is
 * that of its alias or its index, such as NAME.pal. */

/* NAME.swdb, unless it is an index, or else a front end's file or a BLAST database of this
 * alphabet, or NULL. Where there are several of those that differ, it fails. Free *path. */
SW_MUST_USE sw_status sw_db_add_extension(const char *name, sw_alphabet alphabet, char **path,
                                          sw_error *err);

/* The same, but *path is a copy of `name` if that is a file itself, or if nothing is found. */
SW_MUST_USE sw_status sw_db_locate(const char *name, sw_alphabet alphabet, char **path,
                                   sw_error *err);

/* The same for an input of a build, but never NAME.swdb, which may well be an earlier output. */
SW_MUST_USE sw_status sw_db_locate_input(const char *name, sw_alphabet alphabet, char **path,
                                         sw_error *err);

/* As BLAST finds a name: in each folder of sw_blastdb_next_folder(), first among BLAST's files, and
 * then as sw_db_add_extension() does, or as one of our databases itself. *path may be NULL. */
SW_MUST_USE sw_status sw_db_locate_as_blast(const char *name, sw_alphabet alphabet, char **path,
                                            sw_error *err);

/* As sw_guard_input(), with the files that go beside a .psq or .nsq file, and with all those of a
 * BLAST database. */
SW_MUST_USE sw_status sw_guard_database(sw_guard *guard, const char *path, sw_error *err);

/* Telling kinds of file apart by content. */

typedef enum {
    SW_FILE_OTHER,
    SW_FILE_DATABASE,
    SW_FILE_SEQUENCES, /* it starts as FASTA usually does, or is compressed or an archive */
    SW_FILE_BLAST,     /* as sw_is_blastdb() tells */
    SW_FILE_DIAMOND,
} sw_file_kind;

/* "-" is standard input. Only regular files are opened, so a pipe loses nothing; it counts as
 * SW_FILE_OTHER, and so does a missing file. */
SW_MUST_USE sw_status sw_kind_of_file(const char *path, sw_file_kind *kind, sw_error *err);

/* Whether `path` is one of our databases. One of DIAMOND or MMseqs2, also when given by its base
 * name, is an error that says how to convert it. */
SW_MUST_USE sw_status sw_identify(const char *path, bool *is_database, sw_error *err);

/* Opening and building. */

/* Open `path` and check its header, directory and batch table. Any thread may then read it.
 * "-" is standard input; a pipe is first copied to a temporary file, and a BLAST database is built
 * into one. On failure *out is NULL. */
SW_MUST_USE sw_status sw_db_open(const char *path, sw_db **out, sw_error *err);

/* Open `path`, a database or FASTA. All but our own is built into a file with no name under
 * $TMPDIR, with what `reading` says about reading, threads and messages. */
SW_MUST_USE sw_status sw_db_open_any(const char *path, const sw_build_options *reading, sw_db **out,
                                     sw_error *err);

/* `headers`, or any of them, may be NULL. */
typedef struct {
    const char *const *headers, *const *letters;
    size_t count;
} sw_sequences;

/* The same for sequences in memory. None is left out, so their positions are their indices. */
SW_MUST_USE sw_status sw_db_open_sequences(const sw_sequences *sequences,
                                           const sw_build_options *reading, sw_db **out,
                                           sw_error *err);

/* On failure the output is as it was, unless the message says otherwise. *result is always set. */
SW_MUST_USE sw_status sw_db_build(const sw_build_options *options, sw_build_result *result,
                                  sw_error *err);

/* Joining: the databases of one search, taken as their concatenation. */

typedef struct {
    sw_db *db;
    uint64_t first_position;
} sw_db_set_member;

typedef struct {
    sw_db_set_member *members;
    size_t count;
    sw_db_cache *cache;
    uint64_t sequences, residues;
    uint32_t longest;
    const sw_taxonomy *taxonomy; /* the last among the members, for those that have none */
} sw_db_set;

/* Add a database, which the set takes over even on failure. Start from {0}. */
SW_MUST_USE sw_status sw_db_set_add(sw_db_set *set, sw_db *db, sw_error *err);

void sw_db_set_free(sw_db_set *set);

/* As an sw_db_cursor, but by position in the concatenation. */
typedef struct sw_db_set_cursor sw_db_set_cursor;

SW_MUST_USE sw_status sw_db_set_cursor_new(const sw_db_set *set, sw_db_set_cursor **out,
                                           sw_error *err);

SW_MUST_USE sw_status sw_db_set_read(sw_db_set_cursor *cursor, uint64_t position,
                                     sw_record_parts parts, sw_record *out, sw_error *err);

/* As sw_db_cursor_taxa(), with the tree that names them, or NULL. */
SW_MUST_USE sw_status sw_db_set_taxa(sw_db_set_cursor *cursor, uint64_t position,
                                     const uint32_t **taxa, size_t *count,
                                     const sw_taxonomy **taxonomy, sw_error *err);

/* `count` residues from `start` on, valid until the cursor moves. */
SW_MUST_USE sw_status sw_db_set_read_range(sw_db_set_cursor *cursor, uint64_t position,
                                           uint32_t start, uint32_t count, const uint8_t **out,
                                           sw_error *err);

SW_MUST_USE sw_status sw_db_set_length(sw_db_set_cursor *cursor, uint64_t position,
                                       uint32_t *length, sw_error *err);

/* Room for what the cursor's owner makes of its records. */
sw_buffer *sw_db_set_cursor_space(sw_db_set_cursor *cursor);

/* Takes NULL. */
void sw_db_set_cursor_free(sw_db_set_cursor *cursor);

/* Selecting: the records that lists of ids and taxa leave. */

/* A record stays if it passes every filter that is not NULL. Excluding leaves out just what
 * including would keep, so one listed id or taxon decides for a record that has several. */
typedef struct {
    const char *ids, *exclude_ids; /* paths of lists of ids or accessions */
    const char *taxa,
        *exclude_taxa; /* numbers, each with its descendants unless "exact:" comes first */
    const sw_observer *observer;
    bool needs_lineages;       /* fail, not warn, where the tree cannot tell a record's ancestors */
    const uint64_t *positions; /* instead of all the above: in the concatenation, in any order */
    size_t position_count;
    bool size_of_positions; /* for the caller: as the option of a search */
} sw_filters;

static inline bool sw_filters_are_set(const sw_filters *filters)
{
    return filters->ids || filters->exclude_ids || filters->taxa || filters->exclude_taxa ||
           filters->positions;
}

typedef struct {
    uint32_t count, residues;
} sw_batch_share;

/* What is left of one database. Start from {0}. */
typedef struct {
    uint64_t *bits; /* one for each position */
    sw_batch_share *batches;
    uint64_t sequences, residues;
} sw_selection;

static inline uint64_t sw_selection_words(uint64_t sequences)
{
    return sequences / 64 + 1;
}

static inline bool sw_is_selected(const sw_selection *selection, uint64_t position)
{
    return selection->bits[position / 64] >> position % 64 & 1;
}

/* Fill in out[i] for each database; free them after a failure too. The databases act as their
 * concatenation. An id or a taxon that matches in none of them is a warning. A taxon that none of
 * them knows is an error, and so is a selection that leaves nothing. */
SW_MUST_USE sw_status sw_select(const sw_db *const *dbs, size_t count, const sw_filters *filters,
                                sw_selection *out, sw_error *err);

/* Take all but the selected sequences out of the tables of a batch that has just been read. */
SW_MUST_USE sw_status sw_selection_trim(const sw_selection *selection, const sw_db *db,
                                        size_t index, sw_batch *batch, sw_error *err);

void sw_selection_free(sw_selection *selection);
