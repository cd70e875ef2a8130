/* Builds a database: reads each source of records into a builder, and decides whether the result
 * replaces the old file. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "format/blastdb/blastdb.h"
#include "format/db.h"
#include "format/db_index.h"
#include "format/db_kept_taxa.h"
#include "format/input/fasta.h"
#include "format/swdb/builder.h"
#include "format/swdb/reader.h"

enum { BYTES_PER_REPORT = 1 << 18, SAMPLE_SIZE = 4 << 20 };

typedef struct {
    swdb_builder *builder;
    const sw_build_options *options;
    sw_build_result *result;
    swdb_edits *edits;
    size_t input;
    double input_size, bytes_before, bytes_in_all; /* 0 where unknown */
    uint64_t records_seen, header_bytes, bytes_since_report;
    double room;         /* for a file that will not be kept; otherwise, or if unknown, infinite */
    unsigned rules_used; /* by the reader of the input */
    bool input_failed, builder_failed;
} input_reader;

static sw_status add_record(input_reader *self, const sw_record *record, uint64_t line,
                            sw_taxa stored, sw_error *err)
{
    const swdb_input_record input = {*record, {self->input, line}, stored};
    const sw_status status = swdb_edits_add(self->edits, &input, err);
    self->builder_failed = status != SW_OK;
    self->records_seen++;
    self->header_bytes += record->header_length;
    self->bytes_since_report += (uint64_t)record->header_length + record->length;
    return status;
}

static double free_space(const char *directory)
{
    struct statvfs system;
    return statvfs(directory, &system) == 0 && system.f_blocks > 0
               ? (double)system.f_bavail * (double)system.f_frsize
               : INFINITY;
}

/* What the records so far take in the file, and in the sort that spills beside it. The factors
 * are fitted to measured builds. */
static double space_taken(const input_reader *self)
{
    static const double FOR_A_RECORD = 178, FOR_A_HEADER_BYTE = 0.9;
    const swdb_header *header = &self->builder->header;
    const double bits = header->alphabet == SWDB_NUCLEOTIDE ? 5 + 2 : 5 + 5;
    return bits / 8 * (double)header->residues + FOR_A_RECORD * (double)header->sequences +
           FOR_A_HEADER_BYTE * (double)self->header_bytes;
}

/* `err` says why a search cannot build its file under TMPDIR. Add what to do, and fail. */
static sw_status advise_on_room(const sw_build_options *options, sw_error *err)
{
    const char *path = options->inputs[0];
    sw_file_kind kind;
    SW_TRY(sw_kind_of_file(path, &kind, err));
    const bool can_be_indexed = (kind == SW_FILE_SEQUENCES || kind == SW_FILE_BLAST) &&
                                strcmp(path, "-") != 0 && !sw_index_cannot_fit(path, options);
    sw_buffer command = {0};
    sw_status status =
        can_be_indexed
            ? sw_index_command(path, options, &command, err)
            : sw_buffer_printf(&command, err, "sw-mkdb -o DB.swdb %s, and search that", path);
    if (status == SW_OK)
        status = sw_fail(err, SW_EIO, "%s; set TMPDIR to another place, or run once: %s",
                         sw_error_text(err), (const char *)command.data);
    sw_buffer_free(&command);
    return status;
}

/* The start of a file tells what all of it will take, however it is compressed. */
static sw_status check_room(const input_reader *self, double share, sw_error *err)
{
    const sw_build_options *options = self->options;
    if (share * self->input_size < SAMPLE_SIZE)
        return SW_OK;
    const double all = space_taken(self) / share;
    const double needed =
        all - SW_MIN(all / 2, (double)options->memory); /* a small sort stays in memory */
    if (needed <= self->room)
        return SW_OK;
    sw_error_set(err, "%s: a search of this file needs about %.3g GB in %s, which has %.3g GB free",
                 sw_input_name(options->inputs[0]), needed / 1e9, options->tmpdir,
                 self->room / 1e9);
    return advise_on_room(options, err);
}

/* Call it after each record, with the share of this input that has been read. */
static sw_status note_progress(input_reader *self, double share, sw_error *err)
{
    if (self->bytes_since_report < BYTES_PER_REPORT)
        return SW_OK;
    self->bytes_since_report = 0;
    const sw_observer *observer = self->options->observer;
    if (self->bytes_in_all > 0)
        sw_progress(observer, "B", self->bytes_before + share * self->input_size,
                    self->bytes_in_all);
    else
        sw_progress(observer, "records", (double)self->records_seen, 0);
    return check_room(self, share, err);
}

static sw_status read_fasta(input_reader *self, const char *path, sw_error *err)
{
    const sw_build_options *options = self->options;
    uint32_t *alphabet = &self->builder->header.alphabet;
    *alphabet = *alphabet ? *alphabet : SWDB_PROTEIN;
    const sw_fasta_on_fault when_building = options->skip_invalid ? SW_FASTA_SKIP : SW_FASTA_STOP;
    const sw_fasta_options how = {.on_fault = options->check ? SW_FASTA_LIST : when_building,
                                  .alphabet = *alphabet == SWDB_NUCLEOTIDE ? SW_ALPHABET_NUCLEOTIDE
                                                                           : options->alphabet,
                                  .keep_final_stop = options->keep_final_stop,
                                  .dot_as_stop = options->dot_as_stop,
                                  .dash_as_unknown = options->dash_as_unknown,
                                  .lenient = options->lenient,
                                  .observer = options->observer};
    sw_fasta *fasta;
    SW_TRY(sw_fasta_open(path, &how, &fasta, err));
    const sw_record *record;
    sw_status status;
    while ((status = sw_fasta_next(fasta, &record, err)) == SW_OK && record) {
        status = add_record(self, record, sw_fasta_line(fasta), (sw_taxa){0}, err);
        if (status == SW_OK)
            status = note_progress(self, sw_fasta_share_read(fasta), err);
        if (status != SW_OK)
            break;
    }
    self->rules_used = sw_fasta_rules_used(fasta);
    self->result->faults += sw_fasta_faults(fasta);
    sw_fasta_close(fasta);
    return status;
}

static sw_status copy_records(input_reader *self, const sw_db *db, sw_db_cursor *cursor,
                              sw_error *err)
{
    const uint64_t count = db->header.sequences;
    const bool with_taxa = db->summary.has_taxa && !self->options->records_only;
    for (uint64_t position = 0; position < count; position++) {
        sw_record record;
        SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_ALL, &record, err));
        sw_taxa stored = {0};
        if (with_taxa)
            SW_TRY(sw_db_cursor_taxa(cursor, position, &stored.items, &stored.count, err));
        SW_TRY(add_record(self, &record, 0, stored, err));
        SW_TRY(note_progress(self, (double)position / (double)count, err));
    }
    return SW_OK;
}

/* Such a section may speak of positions or offsets, which a build changes, so it cannot be copied.
 */
static sw_status refuse_unknown_sections(const sw_db *db, sw_error *err)
{
    for (uint32_t i = 0; i < db->header.section_count; i++)
        if (swdb_kind_of(&db->header.sections[i]) == SWDB_KNOWN_SECTIONS)
            return sw_fail(err, SW_ENEWER,
                           "%s: has the section '%s', which this version does not know and would "
                           "lose; use a newer version, or leave it behind with `records_only`",
                           db->name, db->header.sections[i].name);
    return SW_OK;
}

/* Unless the options name an alphabet, the first database among the inputs sets it. */
static sw_status agree_on_alphabet(input_reader *self, const char *name, bool nucleotides,
                                   sw_error *err)
{
    const uint32_t own = nucleotides ? SWDB_NUCLEOTIDE : SWDB_PROTEIN;
    uint32_t *alphabet = &self->builder->header.alphabet;
    *alphabet = *alphabet ? *alphabet : own;
    if (*alphabet == own)
        return SW_OK;
    return sw_fail(
        err, SW_EINPUT,
        "%s: is a %s database, and cannot be part of one of %s; build one for each alphabet", name,
        nucleotides ? "nucleotide" : "protein", nucleotides ? "proteins" : "nucleotides");
}

static sw_status read_database(input_reader *self, const char *path, sw_error *err)
{
    sw_db *db;
    SW_TRY(sw_db_open(path, &db, err));
    sw_db_cursor *cursor;
    sw_status status = sw_db_cursor_new(db, &cursor, err);
    if (status == SW_OK)
        status = agree_on_alphabet(self, db->name, db->summary.nucleotides, err);
    /* A build reads no index, and so can rescue a file in which one is damaged. */
    if (status == SW_OK && self->options->check)
        status = sw_db_verify(db, self->options->threads, NULL, err);
    if (status == SW_OK)
        status = copy_records(self, db, cursor, err);
    sw_db_cursor_free(cursor);
    sw_db_close(db);
    return status;
}

static sw_status copy_blast_records(input_reader *self, const sw_blastdb *db,
                                    sw_blastdb_cursor *cursor, sw_error *err)
{
    const double count = (double)sw_blastdb_describe(db)->sequences;
    for (const sw_blastdb_entry *entry;;) {
        SW_TRY(sw_blastdb_next(cursor, &entry, err));
        self->rules_used = sw_blastdb_rules_used(cursor);
        if (!entry)
            return SW_OK;
        const sw_taxa stored = self->options->records_only ? (sw_taxa){0} : entry->taxa;
        SW_TRY(add_record(self, &entry->record, 0, stored, err));
        SW_TRY(note_progress(self, (double)(entry->oid + 1) / count, err));
    }
}

/* Close *db after a failure too. */
static sw_status open_blast_database(input_reader *self, const char *path, sw_blastdb **db,
                                     sw_error *err)
{
    SW_TRY(sw_blastdb_open(path, db, err));
    const bool nucleotides = sw_blastdb_describe(*db)->alphabet == SW_ALPHABET_NUCLEOTIDE;
    return agree_on_alphabet(self, path, nucleotides, err);
}

static sw_status read_blast_database(input_reader *self, const char *path, sw_error *err)
{
    const sw_blastdb_options how = {.drop_final_stop = !self->options->keep_final_stop,
                                    .drop_final_blanks = !self->options->lenient,
                                    .observer = self->options->observer};
    sw_blastdb *db;
    sw_blastdb_cursor *cursor = NULL;
    sw_status status = open_blast_database(self, path, &db, err);
    if (status == SW_OK)
        status = sw_blastdb_cursor_new(db, how, &cursor, err);
    if (status == SW_OK)
        status = copy_blast_records(self, db, cursor, err);
    sw_blastdb_cursor_free(cursor);
    sw_blastdb_close(db);
    return status;
}

/* Each source of records has one function, which passes them to add_record(). */
static sw_status read_input(input_reader *self, const char *path, sw_error *err)
{
    bool is_database;
    SW_TRY(sw_identify(path, &is_database, err));
    if (sw_is_blastdb(path))
        return read_blast_database(self, path, err);
    return is_database ? read_database(self, path, err) : read_fasta(self, path, err);
}

/* A fault is reported when the database is read. */
static double size_of_volumes(const char *path)
{
    sw_blastdb *db;
    sw_error ignored = {0};
    const bool opened = sw_blastdb_open(path, &db, &ignored) == SW_OK;
    const double size = opened ? (double)sw_blastdb_describe(db)->bytes : 0;
    sw_blastdb_close(db);
    sw_error_clear(&ignored);
    return size;
}

static double size_of(const char *path)
{
    if (sw_is_blastdb(path))
        return size_of_volumes(path);
    struct stat about;
    return sw_stat_input(path, &about) && S_ISREG(about.st_mode) ? (double)about.st_size : 0;
}

static double size_of_all(const sw_build_options *options)
{
    double total = 0;
    for (size_t i = 0; i < options->input_count; i++) {
        const double size = size_of(options->inputs[i]);
        if (size == 0)
            return 0;
        total += size;
    }
    return total;
}

/* A merge keeps the title that all its databases have. */
static sw_status take_title(swdb_builder *builder, const char *title, sw_error *err)
{
    const bool agrees = !builder->title.size || strcmp(swdb_title(builder), title) == 0;
    const bool fits = strlen(title) <= SW_MAX_TITLE_LENGTH;
    return swdb_inherit_title(builder, agrees && fits ? title : "", err);
}

static sw_status take_extras(swdb_builder *builder, const sw_db *db, sw_error *err)
{
    SW_TRY(refuse_unknown_sections(db, err));
    SW_TRY(take_title(builder, db->summary.title, err));
    return swdb_taxa_builder_add_database(&builder->taxa, db, err);
}

static sw_status take_blast_extras(swdb_builder *builder, const sw_blastdb *db, sw_error *err)
{
    bool has_taxa;
    SW_TRY(sw_blastdb_has_taxa(db, &has_taxa, err));
    builder->taxa.wanted |= has_taxa;
    builder->taxa.from_databases |= has_taxa;
    return take_title(builder, sw_blastdb_describe(db)->title, err);
}

static sw_status check_blast_database(input_reader *self, const char *path, sw_error *err)
{
    sw_blastdb *db;
    sw_status status = open_blast_database(self, path, &db, err);
    if (status == SW_OK && !self->options->records_only)
        status = take_blast_extras(self->builder, db, err);
    sw_blastdb_close(db);
    return status;
}

static sw_status check_source_database(input_reader *self, const char *path, sw_error *err)
{
    sw_db *db;
    SW_TRY(sw_db_open(path, &db, err));
    sw_status status = swdb_note_input(&self->builder->update, path, db, err);
    if (status == SW_OK)
        status = agree_on_alphabet(self, db->name, db->summary.nucleotides, err);
    if (status == SW_OK && !self->options->records_only)
        status = take_extras(self->builder, db, err);
    sw_db_close(db);
    return status;
}

/* Find a wrong name now, not after the inputs before it have been read, and learn what the
 * databases hold beside records. */
static sw_status check_sources(input_reader *self, sw_error *err)
{
    const sw_build_options *options = self->options;
    for (size_t i = 0; i < options->input_count; i++) {
        const char *path = options->inputs[i];
        bool is_database;
        SW_TRY(sw_identify(path, &is_database, err));
        struct stat about;
        if (!sw_stat_input(path, &about))
            return sw_fail_errno(err, sw_input_name(path), "open");
        if (is_database)
            SW_TRY(check_source_database(self, path, err));
        else if (sw_is_blastdb(path))
            SW_TRY(check_blast_database(self, path, err));
    }
    return options->is_index ? SW_OK : swdb_inherit(self->builder, err);
}

static sw_status read_all(input_reader *self, sw_error *err)
{
    const sw_build_options *options = self->options;
    if (!options->check)
        SW_TRY(check_sources(self, err));
    SW_TRY(swdb_builder_reserve(self->builder, err));
    SW_TRY(swdb_edits_new(self->builder, self->result, &self->edits, err));
    self->bytes_in_all = size_of_all(options);
    for (; self->input < options->input_count; self->input++) {
        self->input_size = size_of(options->inputs[self->input]);
        const sw_status status = read_input(self, options->inputs[self->input], err);
        self->bytes_before += self->input_size;
        if (status == SW_OK)
            continue;
        if (!options->check || status == SW_ENOMEM || self->builder_failed)
            return status;
        /* A check goes on to the next input, to list its faults too. */
        sw_tell(options->observer, SW_FAULT, "%s", sw_error_text(err));
        self->result->faults++;
        self->input_failed = true;
    }
    SW_TRY(swdb_edits_finish(self->edits, err));
    if (!self->input_failed)
        swdb_edits_warn_of_unfound(self->edits);
    return swdb_builder_finish(self->builder, err);
}

/* The steps of a build. */

enum { MEMORY_BESIDE_SEARCH = 64 << 20 };

static sw_build_options with_defaults(sw_build_options options, const char *tmpdir)
{
    options.batch_size = options.batch_size ? options.batch_size : SW_DEFAULT_BATCH_SIZE;
    options.memory = options.memory ? options.memory : SW_DEFAULT_BUILD_MEMORY;
    options.tmpdir = options.tmpdir ? options.tmpdir : tmpdir;
    options.threads = SW_MAX(options.threads, 1);
    return options;
}

static sw_status check_options(const sw_build_options *options, sw_error *err)
{
    if (options->batch_size > SW_MAX_BATCH_SIZE)
        return sw_fail(err, SW_EUSAGE, "the batch size can be at most %dG",
                       SW_MAX_BATCH_SIZE >> 30);
    if (options->title && strlen(options->title) > SW_MAX_TITLE_LENGTH)
        return sw_fail(err, SW_EUSAGE, "the title can have at most %d bytes", SW_MAX_TITLE_LENGTH);
    if (options->taxon > SW_MAX_TAXON)
        return sw_fail(err, SW_EUSAGE, "`taxon` can be at most %d", SW_MAX_TAXON);
    bool stdin_taken = false;
    const char *const tables[] = {options->remove_path, options->taxon_map, options->taxon_nodes,
                                  options->taxon_names};
    for (size_t i = 0; i < SW_COUNT(tables); i++)
        SW_TRY(sw_claim_input(tables[i], &stdin_taken, err));
    for (size_t i = 0; i < options->input_count; i++)
        SW_TRY(sw_claim_input(options->inputs[i], &stdin_taken, err));
    /* Find a wrong directory now, not at the first spill, which may be an hour away. */
    int fd = -1;
    if (options->tmpdir)
        SW_TRY(sw_scratch_open(options->tmpdir, &fd, err));
    sw_close_quietly(fd);
    return SW_OK;
}

/* Add the records of all inputs, less those removed or replaced, and finish the builder. */
static sw_status read_inputs(swdb_builder *builder, const sw_build_options *options,
                             sw_build_result *result, sw_error *err)
{
    SW_TRY(swdb_builder_start(builder, options, err));
    if (options->is_index)
        SW_TRY(sw_index_begin(options, &builder->header, err));
    input_reader inputs = {.builder = builder,
                           .options = options,
                           .result = result,
                           .room = options->output || options->check ? INFINITY
                                                                     : free_space(options->tmpdir)};
    const sw_status status = read_all(&inputs, err);
    swdb_edits_free(inputs.edits);
    result->sequences = builder->header.sequences;
    result->residues = builder->header.residues;
    SW_TRY(status);
    if (options->is_index)
        SW_TRY(sw_index_finish(options, inputs.rules_used, &builder->header, err));
    if (result->sequences > 0 || (options->check && result->faults > 0))
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "no records are left (%" PRIu64 " removed, %" PRIu64
                   " faulty), and a database needs at least one; check the input",
                   result->removed, result->faults);
}

static sw_status check_inputs(swdb_builder *builder, const sw_build_options *options,
                              sw_build_result *result, sw_error *err)
{
    SW_TRY(read_inputs(builder, options, result, err));
    SW_TRY(swdb_write_ids(builder, NULL, result, err));
    if (result->faults == 0)
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "found %" PRIu64 " fault%s in the input", result->faults,
                   result->faults == 1 ? "" : "s");
}

static sw_status check_shrink(const swdb_builder *builder, const sw_db *old, sw_error *err)
{
    const sw_build_options *options = builder->options;
    const uint64_t before = old->header.residues, after = builder->header.residues;
    if (!options->limit_shrink || after >= before)
        return SW_OK;
    const double percent = 100 * (double)(before - after) / (double)before;
    if (percent < options->max_shrink)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: not replaced: it would shrink by %.3g%%, from %" PRIu64 " to %" PRIu64
                   " residues; check that the input is complete, or raise `max_shrink`",
                   options->output, percent, before, after);
}

/* Content is compared rather than bytes, which another version of zstd may change. */
static bool would_be_same(const swdb_builder *builder, const sw_db *old)
{
    return memcmp(&old->header.content_hash, &builder->header.content_hash, sizeof(swdb_sum)) ==
               0 &&
           old->summary.extras_hash == swdb_extras_hash(&builder->header) &&
           (!old->sections[SWDB_ACCESSIONS] ||
            old->header.optional_features == builder->header.optional_features) &&
           memcmp(&old->header.stamp, &builder->header.stamp, sizeof(swdb_stamp)) == 0 &&
           old->header.alphabet == builder->header.alphabet &&
           old->header.batch_size == builder->options->batch_size &&
           strcmp(old->summary.title, swdb_title(builder)) == 0;
}

/* A damaged old file is no reason to withhold a good new one. */
static sw_status warn_of_damage(const sw_build_options *options, sw_status status, sw_error *err)
{
    if (status != SW_EINPUT)
        return status;
    sw_tell(options->observer, SW_WARNING, "replacing a file that is of no use: %s",
            sw_error_text(err));
    sw_error_clear(err);
    return SW_OK;
}

static sw_status compare_with_old(const swdb_builder *builder, bool *unchanged, sw_error *err)
{
    const sw_build_options *options = builder->options;
    struct stat about;
    if (!(options->if_changed || options->limit_shrink) || stat(options->output, &about) != 0)
        return SW_OK;
    sw_db *old;
    sw_status status = sw_db_open(options->output, &old, err);
    if (status == SW_ENEWER)
        return sw_fail(err, status, "%s, without `max_shrink` and `if_changed`",
                       sw_error_text(err));
    if (status != SW_OK)
        return warn_of_damage(options, status, err);
    status = check_shrink(builder, old, err);
    if (status == SW_OK && options->if_changed && would_be_same(builder, old)) {
        status = sw_db_verify(old, options->threads, options->observer, err);
        *unchanged = status == SW_OK;
        status = warn_of_damage(options, status, err);
    }
    sw_db_close(old);
    return status;
}

static sw_status build_into(swdb_builder *builder, const sw_build_options *options,
                            sw_replacement *output, sw_build_result *result, sw_error *err)
{
    SW_TRY(read_inputs(builder, options, result, err));
    /* The checksums of the taxa are known only once they are written. */
    if (!builder->taxa.wanted)
        SW_TRY(compare_with_old(builder, &result->unchanged, err));
    if (result->unchanged)
        return swdb_write_ids(builder, NULL, result, err);
    const sw_file fresh = {sw_replace_fd(output), options->output};
    SW_TRY(swdb_write(builder, fresh, result, err));
    /* Only now does it show whether the input databases have brought all the old taxa. */
    if (builder->taxa.had_taxa && builder->taxa.from_databases && !options->taxon_map &&
        !options->taxon)
        SW_TRY(sw_check_taxa_are_kept(fresh, err));
    if (builder->taxa.wanted)
        SW_TRY(compare_with_old(builder, &result->unchanged, err));
    if (result->unchanged)
        return SW_OK;
    if (options->unique_ids && result->duplicates > 0)
        return sw_fail(err, SW_EINPUT,
                       "%s: not written, as some ids are repeated; rename those records, or leave "
                       "out `unique_ids`",
                       options->output);
    if (options->before_commit)
        SW_TRY(options->before_commit(result, sw_replace_fd(output), err));
    return sw_replace_commit(output, swdb_check_update, &builder->update, err);
}

/* swdb_check_output() knows only the inputs' own paths. */
static sw_status guard_blast_databases(const sw_build_options *options, sw_error *err)
{
    sw_guard guard = {0};
    sw_status status = SW_OK;
    for (size_t i = 0; i < options->input_count && status == SW_OK; i++)
        if (sw_is_blastdb(options->inputs[i]))
            status = sw_guard_database(&guard, options->inputs[i], err);
    if (status == SW_OK)
        status = sw_guard_check(&guard, options->output, err);
    sw_guard_free(&guard);
    return status == SW_EUSAGE ? SW_EINPUT : status;
}

static sw_status build(const sw_build_options *options, sw_build_result *result, sw_error *err)
{
    SW_TRY(check_options(options, err));
    sw_replacement *output = NULL;
    if (!options->check) {
        SW_TRY(guard_blast_databases(options, err));
        SW_TRY(swdb_check_output(options, err));
        SW_TRY(sw_replace_begin(options->output, NULL, &output, err));
    }
    const sw_build_options full =
        with_defaults(*options, output ? sw_replace_directory(output) : sw_temporary_directory());
    swdb_builder builder = {0};
    const sw_status status = output ? build_into(&builder, &full, output, result, err)
                                    : check_inputs(&builder, &full, result, err);
    swdb_builder_free(&builder);
    sw_replace_close(output);
    return status;
}

static sw_status build_or_index(const sw_build_options *options, sw_build_result *result,
                                sw_error *err)
{
    if (options->output || options->check)
        return build(options, result, err);
    bool is_database;
    SW_TRY(sw_identify(options->inputs[0], &is_database, err));
    char *path;
    sw_status status = sw_index_plan(options, is_database, &path, err);
    sw_build_options index = *options;
    index.output = path;
    index.is_index = true;
    if (status == SW_OK)
        status = build(&index, result, err);
    free(path);
    return status;
}

sw_status sw_db_build(const sw_build_options *options, sw_build_result *result, sw_error *err)
{
    *result = (sw_build_result){0};
    char **paths = calloc(options->input_count + 1, sizeof *paths);
    if (!paths)
        return sw_out_of_memory(err);
    sw_status status = SW_OK;
    for (size_t i = 0; i < options->input_count && status == SW_OK; i++)
        status = sw_db_locate_input(options->inputs[i], options->alphabet, &paths[i], err);
    sw_build_options located = *options;
    located.inputs = (const char *const *)paths;
    if (status == SW_OK)
        status = build_or_index(&located, result, err);
    for (size_t i = 0; i < options->input_count; i++)
        free(paths[i]);
    free((void *)paths);
    return status;
}

sw_status sw_db_open_any(const char *path, const sw_build_options *reading, sw_db **out,
                         sw_error *err)
{
    *out = NULL;
    bool is_database;
    SW_TRY(sw_identify(path, &is_database, err));
    if (is_database)
        return swdb_open(path, out, err);
    /* As with our own databases, it has its own alphabet, and its ids and taxa get no warnings. */
    const bool is_blast = sw_is_blastdb(path);
    sw_build_options options = *reading;
    options.alphabet = is_blast ? SW_ALPHABET_AUTO : options.alphabet;
    SW_TRY(sw_index_open(path, &options, out, err));
    if (*out)
        return SW_OK;
    options.inputs = &path;
    options.input_count = 1;
    options.memory = MEMORY_BESIDE_SEARCH;
    options = with_defaults(options, sw_temporary_directory());
    sw_file scratch = {.name = options.tmpdir};
    if (sw_scratch_open(options.tmpdir, &scratch.fd, err) != SW_OK)
        return advise_on_room(&options, err);
    swdb_builder builder = {0};
    sw_build_result result = {0};
    sw_status status = read_inputs(&builder, &options, &result, err);
    options.observer = is_blast ? NULL : options.observer;
    if (status == SW_OK)
        status = swdb_write(&builder, scratch, &result, err);
    swdb_builder_free(&builder);
    if (status == SW_OK)
        return swdb_open_file((sw_file){scratch.fd, sw_input_name(path)}, out, err);
    sw_close_quietly(scratch.fd);
    return status;
}
