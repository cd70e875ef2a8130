/* What the files of this folder share. An OID is a record's number, from 0. */
#pragma once

#include "format/base/file.h"
#include "format/blastdb/blastdb.h"

static inline uint32_t blastdb_integer(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* volume.c: one volume's three files. */

typedef enum { BLASTDB_INDEX, BLASTDB_HEADERS, BLASTDB_SEQUENCES, BLASTDB_PARTS } blastdb_part;

/* The index has a table of offsets for each. A protein volume lacks the last. */
typedef enum {
    BLASTDB_HEADER_STARTS,
    BLASTDB_SEQUENCE_STARTS,
    BLASTDB_AMBIGUITY_STARTS,
    BLASTDB_TABLES
} blastdb_table;

/* The piece of a file that was read last. */
typedef struct {
    sw_buffer bytes;
    uint64_t offset;
} blastdb_window;

typedef struct {
    sw_arena texts;
    sw_file files[BLASTDB_PARTS];
    uint64_t sizes[BLASTDB_PARTS];
    bool nucleotides;
    uint32_t version, count, longest;
    uint64_t residues;
    const char *title, *date;
    const char *lmdb_name; /* the same in all volumes of one database; empty in version 4 */
    uint64_t tables_at;
    blastdb_window tables[BLASTDB_TABLES], headers, sequences;
} blastdb_volume;

/* Open a regular file. Close it after a failure too. */
SW_MUST_USE sw_status blastdb_open_file(const char *path, sw_file *file, uint64_t *size,
                                        sw_error *err);

/* `name` has no extension. Close the volume after a failure too. */
SW_MUST_USE sw_status blastdb_volume_open(blastdb_volume *volume, const char *name,
                                          bool nucleotides, sw_error *err);

/* The encoded deflines of a record, valid until the next call. */
SW_MUST_USE sw_status blastdb_volume_header(blastdb_volume *volume, uint32_t oid,
                                            const uint8_t **bytes, size_t *size, sw_error *err);

/* Replace *codes by a record's residues. */
SW_MUST_USE sw_status blastdb_volume_residues(blastdb_volume *volume, uint32_t oid,
                                              sw_buffer *codes, sw_error *err);

void blastdb_volume_close(blastdb_volume *volume);

#define BLASTDB_REMEDY "; download or make the database again"

/* deflines.c: from ASN.1 to a header and its taxa. */

/* Start from {0}, but for the first two fields. */
typedef struct {
    bool links_are_taxa;
    /* A defline is kept if it has all the membership bits of one of these. */
    SW_ARRAY(uint32_t) memberships;

    sw_buffer header;           /* empty if no defline is kept */
    sw_taxon_array taxa;        /* for each defline, its own or 0, and then its links */
    SW_ARRAY(size_t) taxa_ends; /* where those of each defline end */
    bool parsed;
    SW_ARRAY(struct blastdb_id) ids;
} blastdb_deflines;

/* Bytes that are no deflines are SW_EINPUT, and the caller gives the message. */
SW_MUST_USE sw_status blastdb_deflines_decode(blastdb_deflines *deflines, const uint8_t *bytes,
                                              size_t size, sw_error *err);

void blastdb_deflines_free(blastdb_deflines *deflines);

/* aliases.c: from a path to the volumes. */

/* What one alias keeps of the records below it. */
typedef struct blastdb_filter {
    const struct blastdb_filter *outer; /* that of an alias which lists this one, or NULL */
    uint64_t first, end;                /* OIDs, counted through all volumes of the database */
    const char *mask;                   /* a file with a bit for each OID of a volume, or NULL */
    uint32_t membership;                /* the bit that a defline must have, or 0 */
} blastdb_filter;

/* A volume, as one alias lists it. Where several do, it gives what any of them keeps. */
typedef struct {
    const char *name;
    const char *identity;         /* its name in a folder without links */
    const blastdb_filter *filter; /* NULL for all its records */
    const char *date, *lmdb_name;
    uint32_t version, count, longest;
    uint64_t first_oid, residues, bytes;
} blastdb_member;

struct sw_blastdb {
    const char *path;
    sw_arena texts;
    SW_ARRAY(blastdb_member) members; /* in the order of the records */
    sw_blastdb_summary summary;
};
