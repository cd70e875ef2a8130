/* Our databases under BLAST's names: finding them, and the files that go beside them. */
#include "tools/front/blast/blast.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/db.h"

static const char note[] = "swsearch keeps this whole database in the .psq or .nsq file.\n";

/* ---- Finding ---- */

static sw_status has_part(const char *base, char type, const char *part, bool *has, sw_error *err)
{
    const char *path;
    SW_TRY(sw_string(&path, err, "%s.%c%s", base, type, part));
    *has = access(path, F_OK) == 0;
    return SW_OK;
}

static sw_status holds_note(const char *path, bool *holds, sw_error *err)
{
    char start[sizeof note] = "";
    sw_file file;
    SW_TRY(sw_open_input(path, &file, err));
    const bool read = sw_read_waiting(file.fd, start, sizeof start - 1) >= 0;
    sw_close_quietly(file.fd);
    *holds = strcmp(start, note) == 0;
    return read ? SW_OK : sw_fail_errno(err, path, "read");
}

/* Our own index file, beside a database that is missing or damaged, is no reason to convert. */
static sw_status refuse_real(const char *base, char type, bool *ours, sw_error *err)
{
    const char *index;
    bool indexed, aliased;
    SW_TRY(sw_string(&index, err, "%s.%cin", base, type));
    SW_TRY(has_part(base, type, "in", &indexed, err));
    SW_TRY(has_part(base, type, "al", &aliased, err));
    if (indexed)
        SW_TRY(holds_note(index, ours, err));
    if (*ours || !(indexed || aliased))
        return SW_OK;
    bool parsed;
    SW_TRY(has_part(base, type, "os", &parsed, err));
    SW_TRY(sw_blast_note_database(base, err));
    const char *program, *word;
    SW_TRY(sw_quote(sw_real_program("blastdbcmd"), &program, err));
    SW_TRY(sw_string(&word, err, strchr(base, ' ') ? "\"%s\"" : "%s", base));
    SW_TRY(sw_quote(word, &word, err));
    return sw_fail(err, SW_EINPUT,
                   "%s: it is a database of NCBI's BLAST, which swsearch cannot read; convert it "
                   "with: %s -db %s -entry all -ctrl_a%s | makeblastdb -dbtype %s%s -out NEW_NAME",
                   base, program, word, parsed ? " -long_seqids" : "",
                   type == 'p' ? "prot" : "nucl", parsed ? " -parse_seqids" : "");
}

static sw_status add_database(const char *path, bool parsed, sw_blast_dbs *dbs, sw_error *err)
{
    dbs->parsed &= parsed;
    SW_TRY(sw_blast_note_database(path, err));
    SW_TRY(sw_declare_input(path, err));
    return sw_add_word(&dbs->paths, path, err);
}

static sw_status try_files(const char *base, char type, sw_blast_dbs *dbs, sw_error *err)
{
    const char *path;
    sw_file_kind kind;
    SW_TRY(sw_string(&path, err, "%s.%csq", base, type));
    SW_TRY(sw_blast_note_database(path, err));
    SW_TRY(sw_kind_of_file(path, &kind, err));
    bool ours = kind == SW_FILE_DATABASE, parsed;
    if (!ours)
        SW_TRY(refuse_real(base, type, &ours, err));
    SW_TRY(has_part(base, type, "os", &parsed, err));
    return ours ? add_database(path, parsed, dbs, err) : SW_OK;
}

/* A database that sw-mkdb or diamond makedb wrote serves too. */
static sw_status try_own(const char *name, sw_blast_dbs *dbs, sw_error *err)
{
    const char *path;
    sw_file_kind kind;
    SW_TRY(sw_string(&path, err, "%s", name));
    SW_TRY(sw_kind_of_file(path, &kind, err));
    return kind == SW_FILE_DATABASE ? add_database(path, false, dbs, err) : SW_OK;
}

static sw_status try_base(const char *base, sw_blast_type type, sw_blast_dbs *dbs, sw_error *err)
{
    const size_t before = dbs->paths.count;
    if (type != SW_NUCLEOTIDE_FILES)
        SW_TRY(try_files(base, SW_PROTEIN_FILES, dbs, err));
    if (dbs->paths.count == before && type != SW_PROTEIN_FILES)
        SW_TRY(try_files(base, SW_NUCLEOTIDE_FILES, dbs, err));
    if (dbs->paths.count > before)
        return SW_OK;
    const sw_alphabet alphabet = type == SW_ANY_FILES       ? SW_ALPHABET_AUTO
                                 : type == SW_PROTEIN_FILES ? SW_ALPHABET_PROTEIN
                                                            : SW_ALPHABET_NUCLEOTIDE;
    char *extended;
    SW_TRY(sw_db_add_extension(base, alphabet, &extended, err));
    const sw_status status = extended ? try_own(extended, dbs, err) : SW_OK;
    free(extended);
    return status == SW_OK && dbs->paths.count == before ? try_own(base, dbs, err) : status;
}

sw_status sw_blast_search_path(sw_words *folders, sw_error *err)
{
    const char *variable = getenv("BLASTDB");
    SW_TRY(sw_add_word(folders, ".", err));
    return sw_split(variable ? variable : "", ":", folders, err);
}

static sw_status find_one(const char *name, sw_blast_type type, sw_blast_dbs *dbs, sw_error *err)
{
    sw_words folders = {0};
    SW_TRY(sw_blast_search_path(&folders, err));
    const size_t before = dbs->paths.count;
    for (size_t i = 0; i < (name[0] == '/' ? 1 : folders.count); i++) {
        const char *base = name;
        if (i > 0)
            SW_TRY(sw_string(&base, err, "%s/%s", folders.items[i], name));
        SW_TRY(try_base(base, type, dbs, err));
        if (dbs->paths.count > before)
            return SW_OK;
    }
    SW_TRY(sw_blast_note_database(name, err));
    return sw_fail(err, SW_EIO,
                   "%s: there is no %sdatabase of this name, here or in $BLASTDB; make it with "
                   "makeblastdb",
                   name,
                   type == SW_ANY_FILES       ? ""
                   : type == SW_PROTEIN_FILES ? "protein "
                                              : "nucleotide ");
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
        {"js", true},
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
    bool present = false;
    if (text == note && access(path, F_OK) == 0)
        SW_TRY(holds_note(path, &present, err));
    if (present)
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

void sw_blast_put_date(sw_text *text, const sw_blast_totals *totals, bool iso)
{
    struct tm when;
    char date[sizeof "Dec 25, -2147483648  12:59 PM"];
    if (localtime_r(&totals->modified, &when) &&
        strftime(date, sizeof date, iso ? "%Y-%m-%dT%H:%M:00" : "%b %d, %Y  %I:%M %p", &when))
        sw_put(text, date);
}

sw_status sw_blast_add_up(sw_words paths, sw_blast_totals *totals, sw_error *err)
{
    *totals = (sw_blast_totals){.title = ""};
    for (size_t i = 0; i < paths.count; i++) {
        sw_db *db;
        SW_TRY(sw_db_open(paths.items[i], &db, err));
        const sw_db_summary *summary = sw_db_describe(db);
        totals->nucleotides = strcmp(summary->alphabet, "protein") != 0;
        totals->sequences += summary->sequences;
        totals->residues += summary->residues;
        totals->longest = SW_MAX(totals->longest, summary->max_length);
        totals->bytes += summary->file_size;
        const sw_status status =
            sw_string(&totals->title, err, "%s%s%s", totals->title, i > 0 ? "; " : "",
                      *summary->title ? summary->title : paths.items[i]);
        sw_db_close(db);
        SW_TRY(status);
    }
    struct stat about;
    if (stat(paths.items[0], &about) != 0)
        return sw_fail_errno(err, paths.items[0], "read");
    totals->modified = about.st_mtime;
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
    sw_blast_notes files = {0};
    for (size_t i = 0; i < paths.count; i++) {
        SW_TRY(sw_add_word(&files.wanted, paths.items[i], err));
        if (sw_blast_has_extension(paths.items[i], SW_ANY_FILES))
            SW_TRY(sw_blast_name_notes(paths.items[i], parsed, false, &files, err));
    }
    sw_text text = sw_text_begin(out, err);
    sw_put_json(&text, "{\n  \"version\": \"1.2\",\n  \"dbname\": ", basename(name));
    sw_put_json(&text, ",\n  \"dbtype\": ", totals->nucleotides ? "Nucleotide" : "Protein");
    sw_put_json(&text, ",\n  \"db-version\": 5,\n  \"description\": ", totals->title);
    sw_put_format(&text,
                  ",\n  \"number-of-letters\": %" PRIu64 ",\n  \"number-of-sequences\": %" PRIu64
                  ",\n  \"last-updated\": \"",
                  totals->residues, totals->sequences);
    sw_blast_put_date(&text, totals, true);
    sw_put_format(&text,
                  "\",\n  \"number-of-volumes\": %zu,\n  \"bytes-total\": %" PRIu64
                  ",\n  \"bytes-to-cache\": %" PRIu64 ",\n  \"files\": [",
                  paths.count, totals->bytes, totals->bytes);
    const char *slash = *folder && !sw_ends_with(folder, "/") ? "/" : "", *path;
    for (size_t i = 0; i < files.wanted.count; i++) {
        SW_TRY(sw_string(&path, err, "%s%s%s", folder, slash, basename(files.wanted.items[i])));
        sw_put_json(&text, i > 0 ? ",\n    " : "\n    ", path);
    }
    sw_put(&text, "\n  ]\n}\n");
    return sw_text_end(&text);
}
