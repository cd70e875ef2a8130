/* Feeds a draft from FASTA files and other databases. */
#include <string.h>
#include <sys/stat.h>

#include "format/input/fasta.h"
#include "format/swdb/reader.h"
#include "format/swdb/removal.h"
#include "format/swdb/verify.h"

enum { RECORDS_PER_REPORT = 1024 };

typedef struct {
    swdb_draft *draft;
    const sw_build_options *options;
    sw_build_result *result;
    swdb_removal removal;
    swdb_replacer replacer;
    size_t input;
    double input_size, bytes_before, bytes_in_all; /* 0 where unknown */
    uint64_t records_seen;
    bool input_failed, draft_failed;
} feeder;

static sw_status take(feeder *self, const sw_record *record, uint64_t line, sw_taxa stored,
                      sw_error *err)
{
    const swdb_input_record input = {*record, {self->input, line}, stored};
    const sw_status status = swdb_removal_pass(&self->removal, &input, err);
    self->draft_failed = status != SW_OK;
    return status;
}

static bool report_is_due(feeder *self)
{
    return ++self->records_seen % RECORDS_PER_REPORT == 0;
}

static void report(const feeder *self, double share)
{
    const sw_observer *observer = self->options->observer;
    if (self->bytes_in_all > 0)
        sw_progress(observer, "B", self->bytes_before + share * self->input_size,
                    self->bytes_in_all);
    else
        sw_progress(observer, "records", (double)self->records_seen, 0);
}

static sw_status read_fasta(feeder *self, const char *path, sw_error *err)
{
    const sw_build_options *options = self->options;
    uint32_t *alphabet = &self->draft->header.alphabet;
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
        status = take(self, record, sw_fasta_line(fasta), (sw_taxa){0}, err);
        if (status != SW_OK)
            break;
        if (report_is_due(self))
            report(self, sw_fasta_share_read(fasta));
    }
    self->result->faults += sw_fasta_faults(fasta);
    sw_fasta_close(fasta);
    return status;
}

static sw_status copy_records(feeder *self, const sw_db *db, sw_db_cursor *cursor, sw_error *err)
{
    const uint64_t count = db->header.sequences;
    const bool with_taxa = db->summary.has_taxa && !self->options->records_only;
    for (uint64_t position = 0; position < count; position++) {
        sw_record record;
        SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_ALL, &record, err));
        sw_taxa stored = {0};
        if (with_taxa)
            SW_TRY(sw_db_cursor_taxa(cursor, position, &stored.items, &stored.count, err));
        SW_TRY(take(self, &record, 0, stored, err));
        if (report_is_due(self))
            report(self, (double)position / (double)count);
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
static sw_status agree_on_alphabet(feeder *self, const sw_db *db, sw_error *err)
{
    uint32_t *alphabet = &self->draft->header.alphabet;
    *alphabet = *alphabet ? *alphabet : db->header.alphabet;
    if (*alphabet == db->header.alphabet)
        return SW_OK;
    return sw_fail(
        err, SW_EINPUT,
        "%s: is a %s database, and cannot be part of one of %s; build one for each alphabet",
        db->name, db->summary.alphabet, db->summary.nucleotides ? "proteins" : "nucleotides");
}

static sw_status read_database(feeder *self, const char *path, sw_error *err)
{
    sw_db *db;
    SW_TRY(sw_db_open(path, &db, err));
    sw_db_cursor *cursor;
    sw_status status = sw_db_cursor_new(db, &cursor, err);
    if (status == SW_OK)
        status = agree_on_alphabet(self, db, err);
    /* A build reads no index, and so can rescue a file in which one is damaged. */
    if (status == SW_OK && self->options->check)
        status = sw_db_verify(db, self->options->threads, NULL, err);
    if (status == SW_OK)
        status = copy_records(self, db, cursor, err);
    sw_db_cursor_free(cursor);
    sw_db_close(db);
    return status;
}

static sw_status read_input(feeder *self, const char *path, sw_error *err)
{
    bool is_database;
    SW_TRY(sw_identify(path, &is_database, err));
    return is_database ? read_database(self, path, err) : read_fasta(self, path, err);
}

static double size_of(const char *path)
{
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
static sw_status take_extras(swdb_draft *draft, const sw_db *db, sw_error *err)
{
    SW_TRY(refuse_unknown_sections(db, err));
    const bool agrees = !draft->title.size || strcmp(swdb_title(draft), db->summary.title) == 0;
    SW_TRY(swdb_inherit_title(draft, agrees ? db->summary.title : "", err));
    return sw_labels_add_database(&draft->labels, db, err);
}

static sw_status survey_database(feeder *self, const char *path, sw_error *err)
{
    sw_db *db;
    SW_TRY(sw_db_open(path, &db, err));
    sw_status status = swdb_note_basis(&self->draft->basis, path, db, err);
    if (status == SW_OK)
        status = agree_on_alphabet(self, db, err);
    if (status == SW_OK && !self->options->records_only)
        status = take_extras(self->draft, db, err);
    sw_db_close(db);
    return status;
}

/* Find a wrong name now, not after the inputs before it have been read, and learn what the
 * databases hold beside records. */
static sw_status survey(feeder *self, sw_error *err)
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
            SW_TRY(survey_database(self, path, err));
    }
    return swdb_inherit(self->draft, err);
}

static sw_status read_all(feeder *self, sw_error *err)
{
    const sw_build_options *options = self->options;
    if (!options->check)
        SW_TRY(survey(self, err));
    SW_TRY(swdb_draft_reserve(self->draft, err));
    SW_TRY(swdb_removal_start(&self->removal, err));
    self->bytes_in_all = size_of_all(options);
    for (; self->input < options->input_count; self->input++) {
        self->input_size = size_of(options->inputs[self->input]);
        const sw_status status = read_input(self, options->inputs[self->input], err);
        self->bytes_before += self->input_size;
        if (status == SW_OK)
            continue;
        if (!options->check || status == SW_ENOMEM || self->draft_failed)
            return status;
        /* A check goes on to the next input, to list its faults too. */
        sw_tell(options->observer, SW_FAULT, "%s", sw_error_text(err));
        self->result->faults++;
        self->input_failed = true;
    }
    SW_TRY(swdb_removal_finish(&self->removal, err));
    SW_TRY(swdb_replacer_finish(&self->replacer, err));
    if (!self->input_failed)
        swdb_removal_warn_of_unfound(&self->removal);
    return swdb_draft_finish(self->draft, err);
}

sw_status swdb_read_inputs(swdb_draft *draft, sw_build_result *result, sw_error *err)
{
    feeder self = {.draft = draft,
                   .options = draft->options,
                   .result = result,
                   .removal = {.options = draft->options, .next = &self.replacer, .result = result},
                   .replacer = {.draft = draft}};
    const sw_status status = read_all(&self, err);
    swdb_removal_free(&self.removal);
    swdb_replacer_free(&self.replacer);
    result->sequences = draft->header.sequences;
    result->residues = draft->header.residues;
    return status;
}
