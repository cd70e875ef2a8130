/* NCBI's BLAST databases, of versions 4 and 5, as a source of records. A database is one volume, or
 * an alias file that lists volumes and further aliases, and may keep only some of their records.
 * A volume is three files: an index (.pin), headers (.phr) and sequences (.psq). For nucleotides
 * the extensions start with n. */
#pragma once

#include "format/base/buffer.h"
#include "format/seq/alphabet.h"
#include "format/seq/record.h"
#include "format/taxa/taxon.h"

/* What the makeblastdb front end writes in place of an index. */
#define SW_BLASTDB_NOTE "swsearch keeps this whole database in the .psq or .nsq file.\n"
bool sw_blastdb_is_note(const char *path);

typedef struct {
    const char *path; /* it does not end with a NUL */
    int length;
    const char *rest;
} sw_blastdb_folder;

/* Go to the next folder in which BLAST looks for a name: the working one, and then those of
 * $BLASTDB. Start from {0}. */
bool sw_blastdb_next_folder(sw_blastdb_folder *folder);

/* The alias, or else the index, of the database with this name, or NULL. `alphabet` is not
 * SW_ALPHABET_AUTO. An alias with the name of a database of the front end is an error. Free *path.
 */
SW_MUST_USE sw_status sw_blastdb_find(const char *name, sw_alphabet alphabet, char **path,
                                      sw_error *err);

/* Whether the file is an alias, an index or a volume's sequences, by its extension and its start.
 */
bool sw_is_blastdb(const char *path);

typedef SW_ARRAY(const char *) sw_blastdb_paths;

typedef struct {
    const char *title;
    const char *date; /* of the first volume, as it is written there */
    uint32_t version;
    sw_alphabet alphabet;
    bool is_subset;
    uint64_t sequences, residues, longest, bytes; /* of the whole volumes */
    sw_blastdb_paths volumes;                     /* their names, in the order of the records */
    sw_blastdb_paths files;                       /* all that the records come from */
    const char *other_totals; /* an alias that gives BLAST's statistics other totals, or NULL */
} sw_blastdb_summary;

typedef struct sw_blastdb sw_blastdb;

/* `path` is one that sw_is_blastdb() accepts. This reads every alias, and checks that every volume
 * is whole. All messages about the database start with `path`. On failure *out is NULL. */
SW_MUST_USE sw_status sw_blastdb_open(const char *path, sw_blastdb **out, sw_error *err);

const sw_blastdb_summary *sw_blastdb_describe(const sw_blastdb *db);

/* Takes NULL. */
void sw_blastdb_close(sw_blastdb *db);

/* Put the database's path or name before the message, unless it is there. */
SW_MUST_USE sw_status sw_blastdb_name_in_error(const char *path, sw_status status, sw_error *err);

/* Reading records, with one volume open at a time. */

typedef struct {
    bool headers_only;                       /* the records have no residues, and a length of 0 */
    bool drop_final_stop, drop_final_blanks; /* of the residues, and of the header */
    const sw_observer *observer;
} sw_blastdb_options;

typedef struct {
    sw_record record; /* docs/input.md describes its header */
    uint64_t oid;     /* its number in all the volumes, from 0, whatever the aliases leave out */
    sw_taxa taxa;     /* of all its deflines, sorted */
    bool parsed;      /* it has ids of its own, as after makeblastdb -parse_seqids */
} sw_blastdb_entry;

typedef struct sw_blastdb_cursor sw_blastdb_cursor;

/* `db` must outlive it. */
SW_MUST_USE sw_status sw_blastdb_cursor_new(const sw_blastdb *db, sw_blastdb_options options,
                                            sw_blastdb_cursor **out, sw_error *err);

/* *entry is valid until the next call, and NULL at the end. */
SW_MUST_USE sw_status sw_blastdb_next(sw_blastdb_cursor *cursor, const sw_blastdb_entry **entry,
                                      sw_error *err);

/* As sw_fasta_rules_used(). */
unsigned sw_blastdb_rules_used(const sw_blastdb_cursor *cursor);

/* Go on from this OID. For a cursor that reads headers only. */
void sw_blastdb_seek(sw_blastdb_cursor *cursor, uint64_t oid);

/* The taxa of one defline of the last record, counted by Ctrl-A: its own, which may be 0, and then
 * those of the species that share it. */
sw_taxa sw_blastdb_defline_taxa(const sw_blastdb_cursor *cursor, size_t defline);

/* Takes NULL. */
void sw_blastdb_cursor_free(sw_blastdb_cursor *cursor);

/* Of the records that the aliases keep. For a subset, this reads them. */
SW_MUST_USE sw_status sw_blastdb_count(const sw_blastdb *db, uint64_t *sequences,
                                       uint64_t *residues, sw_error *err);

/* The first record tells this. */
SW_MUST_USE sw_status sw_blastdb_is_parsed(const sw_blastdb *db, bool *parsed, sw_error *err);

/* This reads headers up to the first that has a taxon. */
SW_MUST_USE sw_status sw_blastdb_has_taxa(const sw_blastdb *db, bool *has_taxa, sw_error *err);
