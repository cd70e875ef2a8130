/* Databases under BLAST's names: finding ours and NCBI's, and the files that go beside ours. */
#include "tools/front/blast/blast.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/blastdb/blastdb.h"
#include "format/db.h"

static const char note[] = SW_BLASTDB_NOTE;

/* ---- Finding ---- */

static sw_status is_parsed(const char *path, bool *parsed, sw_error *err)
{
    if (sw_blast_has_extension(path, SW_ANY_FILES)) {
        const char *mark;
        SW_TRY(sw_string(&mark, err, "%.*sos", (int)(strlen(path) - strlen("sq")), path));
        *parsed = access(mark, F_OK) == 0;
        return SW_OK;
    }
    *parsed = false;
    if (!sw_is_blastdb(path))
        return SW_OK;
    sw_blastdb *db;
    SW_TRY(sw_blastdb_open(path, &db, err));
    const sw_status status = sw_blastdb_is_parsed(db, parsed, err);
    sw_blastdb_close(db);
    return status;
}

static sw_status add_database(const char *found, sw_blast_dbs *dbs, sw_error *err)
{
    const char *path;
    bool parsed;
    SW_TRY(sw_string(&path, err, "%s", found));
    SW_TRY(sw_blast_note_database(path, err));
    SW_TRY(is_parsed(path, &parsed, err));
    dbs->parsed &= parsed;
    SW_TRY(sw_declare_input(path, err));
    return sw_add_word(&dbs->paths, path, err);
}

static sw_status find_one(const char *name, sw_blast_type type, sw_blast_dbs *dbs, sw_error *err)
{
    const sw_alphabet alphabet = type == SW_ANY_FILES       ? SW_ALPHABET_AUTO
                                 : type == SW_PROTEIN_FILES ? SW_ALPHABET_PROTEIN
                                                            : SW_ALPHABET_NUCLEOTIDE;
    char *found;
    SW_TRY(sw_blast_note_database(name, err));
    SW_TRY(sw_db_locate_as_blast(name, alphabet, &found, err));
    if (!found)
        return sw_fail(err, SW_EIO,
                       "%s: there is no %sdatabase of this name, here or in $BLASTDB; make it with "
                       "makeblastdb",
                       name,
                       type == SW_ANY_FILES       ? ""
                       : type == SW_PROTEIN_FILES ? "protein "
                                                  : "nucleotide ");
    const sw_status status = add_database(found, dbs, err);
    free(found);
    return status;
}

static bool is_repeated(sw_words names, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(names.items[i], names.items[index]) == 0)
            return true;
    return false;
}

sw_status sw_blast_find(const char *names, sw_blast_type type, sw_blast_dbs *out, sw_error *err)
{
    *out = (sw_blast_dbs){.parsed = true};
    sw_words list = {0};
    SW_TRY(sw_split(names, " \t\n", &list, err));
    for (size_t i = 0; i < list.count; i++)
        if (!is_repeated(list, i))
            SW_TRY(find_one(list.items[i], type, out, err));
    return list.count > 0 ? SW_OK : sw_fail(err, SW_EUSAGE, "the name of the database is empty");
}

/* ---- The files beside a database ---- */

sw_status sw_blast_name_notes(const char *database, bool parsed, bool hashed, sw_blast_notes *notes,
                              sw_error *err)
{
    const struct {
        const char *part;
        bool wanted;
    } files[] = {
        {"os", parsed}, {"og", parsed || hashed},
        {"hd", hashed}, {"hi", hashed},
        {"db", true},   {"hr", true},
        {"ot", true},   {"tf", true},
        {"to", true},   {"in", true},
        {"js", true},   {"al", false},
    };
    const int stem = (int)(strlen(database) - strlen("sq"));
    for (size_t i = 0; i < SW_COUNT(files); i++) {
        const char *path;
        SW_TRY(sw_string(&path, err, "%.*s%s", stem, database, files[i].part));
        SW_TRY(sw_add_word(files[i].wanted ? &notes->wanted : &notes->unwanted, path, err));
    }
    return SW_OK;
}

bool sw_is_link(const char *path)
{
    struct stat about;
    return lstat(path, &about) == 0 && S_ISLNK(about.st_mode);
}

static sw_status write_note(const char *path, const char *metadata, sw_error *err)
{
    const char *text = sw_ends_with(path, "js") ? metadata : note;
    if (text == note && sw_blastdb_is_note(path))
        return SW_OK;
    sw_output *file;
    SW_TRY(sw_open_output(path, SW_COMPRESS_NONE, &file, err));
    SW_TRY(sw_output_write(file, text, strlen(text), err));
    return sw_output_finish(file, err);
}

sw_status sw_blast_write_notes(const sw_blast_notes *notes, sw_error *err)
{
    for (size_t i = 0; i < notes->wanted.count; i++)
        if (!sw_is_link(notes->wanted.items[i]))
            SW_TRY(write_note(notes->wanted.items[i], notes->metadata, err));
    return SW_OK;
}

static sw_status remove_file(const char *path, sw_error *err)
{
    return unlink(path) == 0 || errno == ENOENT ? SW_OK : sw_fail_errno(err, path, "remove");
}

/* A link may lead into a shared copy of NCBI's database, which must stay as it is. */
sw_status sw_blast_replace_old_notes(const sw_blast_notes *notes, sw_error *err)
{
    for (size_t i = 0; i < notes->unwanted.count; i++)
        SW_TRY(remove_file(notes->unwanted.items[i], err));
    for (size_t i = 0; i < notes->wanted.count; i++) {
        if (!sw_is_link(notes->wanted.items[i]))
            continue;
        SW_TRY(remove_file(notes->wanted.items[i], err));
        SW_TRY(write_note(notes->wanted.items[i], notes->metadata, err));
    }
    return SW_OK;
}

/* ---- Totals and metadata ---- */

#define DATE_FORMAT "%b %d, %Y  %I:%M %p"

void sw_blast_put_date(sw_text *text, const sw_blast_totals *totals, bool iso)
{
    struct tm when;
    char date[sizeof "Dec 25, -2147483648  12:59 PM"];
    if (localtime_r(&totals->modified, &when) &&
        strftime(date, sizeof date, iso ? "%Y-%m-%dT%H:%M:00" : DATE_FORMAT, &when))
        sw_put(text, date);
}

static sw_status describe_own(const char *path, sw_blast_totals *totals, sw_error *err)
{
    sw_db *db;
    SW_TRY(sw_db_open(path, &db, err));
    const sw_db_summary *summary = sw_db_describe(db);
    *totals = (sw_blast_totals){.nucleotides = summary->nucleotides,
                                .sequences = summary->sequences,
                                .residues = summary->residues,
                                .longest = summary->max_length,
                                .bytes = summary->file_size,
                                .version = SW_BLAST_DB_VERSION};
    const sw_status status =
        sw_string(&totals->title, err, "%s", *summary->title ? summary->title : path);
    sw_db_close(db);
    SW_TRY(status);
    struct stat about;
    if (stat(path, &about) != 0)
        return sw_fail_errno(err, path, "read");
    totals->modified = about.st_mtime;
    return SW_OK;
}

static sw_status describe_open(const sw_blastdb *db, sw_blast_totals *totals, sw_error *err)
{
    const sw_blastdb_summary *summary = sw_blastdb_describe(db);
    struct tm made = {.tm_isdst = -1};
    *totals = (sw_blast_totals){.modified =
                                    strptime(summary->date, DATE_FORMAT, &made) ? mktime(&made) : 0,
                                .nucleotides = summary->alphabet == SW_ALPHABET_NUCLEOTIDE,
                                .longest = summary->longest,
                                .bytes = summary->bytes,
                                .version = summary->version};
    SW_TRY(sw_string(&totals->title, err, "%s", summary->title));
    return sw_blastdb_count(db, &totals->sequences, &totals->residues, err);
}

static sw_status describe(const char *path, sw_blast_totals *totals, sw_error *err)
{
    if (!sw_is_blastdb(path))
        return describe_own(path, totals, err);
    sw_blastdb *db;
    SW_TRY(sw_blastdb_open(path, &db, err));
    const sw_status status = describe_open(db, totals, err);
    sw_blastdb_close(db);
    return status;
}

sw_status sw_blast_add_up(sw_words paths, sw_blast_totals *totals, sw_error *err)
{
    SW_TRY(describe(paths.items[0], totals, err));
    for (size_t i = 1; i < paths.count; i++) {
        sw_blast_totals more;
        SW_TRY(describe(paths.items[i], &more, err));
        totals->sequences += more.sequences;
        totals->residues += more.residues;
        totals->longest = SW_MAX(totals->longest, more.longest);
        totals->bytes += more.bytes;
        SW_TRY(sw_string(&totals->title, err, "%s; %s", totals->title, more.title));
    }
    return SW_OK;
}

static sw_status add_copies(const sw_blastdb_paths *paths, sw_words *words, sw_error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *copy;
        SW_TRY(sw_string(&copy, err, "%s", paths->items[i]));
        SW_TRY(sw_add_word(words, copy, err));
    }
    return SW_OK;
}

static sw_status list_ncbi_parts(const char *path, sw_words *volumes, sw_words *files,
                                 sw_error *err)
{
    sw_blastdb *db;
    SW_TRY(sw_blastdb_open(path, &db, err));
    sw_status status = add_copies(&sw_blastdb_describe(db)->volumes, volumes, err);
    if (status == SW_OK)
        status = add_copies(&sw_blastdb_describe(db)->files, files, err);
    sw_blastdb_close(db);
    return status;
}

static sw_status add_own_volume(const char *path, sw_words *volumes, sw_error *err)
{
    char *whole = realpath(path, NULL);
    const char *name = whole ? whole : path;
    const size_t cut = sw_blast_has_extension(name, SW_ANY_FILES) * strlen(".psq");
    const sw_status status = sw_string(&name, err, "%.*s", (int)(strlen(name) - cut), name);
    free(whole);
    return status == SW_OK ? sw_add_word(volumes, name, err) : status;
}

sw_status sw_blast_list_parts(sw_words paths, bool parsed, sw_words *volumes, sw_words *files,
                              sw_error *err)
{
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (!sw_blast_has_extension(path, SW_ANY_FILES) && sw_is_blastdb(path)) {
            SW_TRY(list_ncbi_parts(path, volumes, files, err));
            continue;
        }
        SW_TRY(add_own_volume(path, volumes, err));
        SW_TRY(sw_add_word(files, path, err));
        sw_blast_notes notes = {.wanted = *files};
        if (sw_blast_has_extension(path, SW_ANY_FILES))
            SW_TRY(sw_blast_name_notes(path, parsed, false, &notes, err));
        *files = notes.wanted;
    }
    return SW_OK;
}

bool sw_blast_has_extension(const char *path, sw_blast_type type)
{
    return (type != SW_NUCLEOTIDE_FILES && sw_ends_with(path, ".psq")) ||
           (type != SW_PROTEIN_FILES && sw_ends_with(path, ".nsq"));
}

sw_status sw_blast_metadata(const char *name, sw_words paths, bool parsed,
                            const sw_blast_totals *totals, const char *folder, sw_buffer *out,
                            sw_error *err)
{
    sw_words volumes = {0}, files = {0};
    SW_TRY(sw_blast_list_parts(paths, parsed, &volumes, &files, err));
    sw_text text = sw_text_begin(out, err);
    sw_put_json(&text, "{\n  \"version\": \"1.2\",\n  \"dbname\": ", basename(name));
    sw_put_json(&text, ",\n  \"dbtype\": ", totals->nucleotides ? "Nucleotide" : "Protein");
    sw_put_format(&text, ",\n  \"db-version\": %u", totals->version);
    sw_put_json(&text, ",\n  \"description\": ", totals->title);
    sw_put_format(&text,
                  ",\n  \"number-of-letters\": %" PRIu64 ",\n  \"number-of-sequences\": %" PRIu64
                  ",\n  \"last-updated\": \"",
                  totals->residues, totals->sequences);
    sw_blast_put_date(&text, totals, true);
    sw_put_format(&text,
                  "\",\n  \"number-of-volumes\": %zu,\n  \"bytes-total\": %" PRIu64
                  ",\n  \"bytes-to-cache\": %" PRIu64 ",\n  \"files\": [",
                  volumes.count, totals->bytes, totals->bytes);
    const char *slash = *folder && !sw_ends_with(folder, "/") ? "/" : "", *path;
    for (size_t i = 0; i < files.count; i++) {
        SW_TRY(sw_string(&path, err, "%s%s%s", folder, slash, basename(files.items[i])));
        sw_put_json(&text, i > 0 ? ",\n    " : "\n    ", path);
    }
    sw_put(&text, "\n  ]\n}\n");
    return sw_text_end(&text);
}
