#include "tools/front/blast/info.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "format/base/file.h"
#include "format/base/text.h"
#include "format/identify.h"
#include "format/swdb/swdb.h"
#include "search/report/text.h"
#include "tools/front/strings.h"

static void put_date(sw_text *text, const sw_blast_totals *totals, bool iso)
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

static bool has_extension(const char *path, sw_blast_type type)
{
    return (type != SW_NUCLEOTIDE_FILES && sw_ends_with(path, ".psq")) ||
           (type != SW_PROTEIN_FILES && sw_ends_with(path, ".nsq"));
}

static void put_name(sw_text *text, const char *path)
{
    sw_put_bytes(text, path, strlen(path) - has_extension(path, SW_ANY_FILES) * strlen(".psq"));
}

sw_status sw_blast_describe(sw_words paths, sw_buffer *out, sw_error *err)
{
    sw_blast_totals totals;
    SW_TRY(sw_blast_add_up(paths, &totals, err));
    const char *unit = totals.nucleotides ? "bases" : "residues";
    sw_text text = sw_text_begin(out, err);
    sw_put_format(&text, "Database: %s\n\t", totals.title);
    sw_put_grouped(&text, totals.sequences);
    sw_put(&text, " sequences; ");
    sw_put_grouped(&text, totals.residues);
    sw_put_format(&text, " total %s\n\nDate: ", unit);
    put_date(&text, &totals, false);
    sw_put(&text, "\tLongest sequence: ");
    sw_put_grouped(&text, totals.longest);
    sw_put_format(&text, " %s\n\nBLASTDB Version: 5\n\nVolumes:\n", unit);
    for (size_t i = 0; i < paths.count; i++) {
        char *whole = realpath(paths.items[i], NULL);
        sw_put_char(&text, '\t');
        put_name(&text, whole ? whole : paths.items[i]);
        sw_put_char(&text, '\n');
        free(whole);
    }
    return sw_text_end(&text);
}

static void put_json(sw_text *text, const char *before, const char *string)
{
    sw_put(text, before);
    if (text->status == SW_OK)
        text->status = sw_append_json_string(text->out, string, strlen(string), text->err);
}

static sw_status put_files(sw_text *text, sw_words files, const char *folder)
{
    for (size_t i = 0; i < files.count; i++) {
        const char *path;
        SW_TRY(sw_string(&path, text->err, "%s%s%s", folder,
                         *folder && !sw_ends_with(folder, "/") ? "/" : "",
                         basename(files.items[i])));
        put_json(text, i > 0 ? ",\n    " : "\n    ", path);
    }
    return SW_OK;
}

sw_status sw_blast_metadata(const char *name, sw_words paths, bool parsed,
                            const sw_blast_totals *totals, const char *folder, sw_buffer *out,
                            sw_error *err)
{
    sw_blast_notes files = {0};
    for (size_t i = 0; i < paths.count; i++) {
        SW_TRY(sw_add_word(&files.wanted, paths.items[i], err));
        if (has_extension(paths.items[i], SW_ANY_FILES))
            SW_TRY(sw_blast_name_notes(paths.items[i], parsed, false, &files, err));
    }
    sw_text text = sw_text_begin(out, err);
    put_json(&text, "{\n  \"version\": \"1.2\",\n  \"dbname\": ", basename(name));
    put_json(&text, ",\n  \"dbtype\": ", totals->nucleotides ? "Nucleotide" : "Protein");
    put_json(&text, ",\n  \"db-version\": 5,\n  \"description\": ", totals->title);
    sw_put_format(&text,
                  ",\n  \"number-of-letters\": %" PRIu64 ",\n  \"number-of-sequences\": %" PRIu64
                  ",\n  \"last-updated\": \"",
                  totals->residues, totals->sequences);
    put_date(&text, totals, true);
    sw_put_format(&text,
                  "\",\n  \"number-of-volumes\": %zu,\n  \"bytes-total\": %" PRIu64
                  ",\n  \"bytes-to-cache\": %" PRIu64 ",\n  \"files\": [",
                  paths.count, totals->bytes, totals->bytes);
    SW_TRY(put_files(&text, files.wanted, folder));
    sw_put(&text, "\n  ]\n}\n");
    return sw_text_end(&text);
}

static sw_status list_database(const char *path, const char *format, sw_buffer *out, sw_error *err)
{
    sw_blast_totals totals;
    SW_TRY(sw_declare_input(path, err));
    SW_TRY(sw_blast_add_up((sw_words){&path, 1}, &totals, err));
    sw_text text = sw_text_begin(out, err);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%')
            sw_put_char(&text, *at);
        else if (*at == 'f')
            put_name(&text, path);
        else if (*at == 'p')
            sw_put(&text, totals.nucleotides ? "Nucleotide" : "Protein");
        else if (*at == 't')
            sw_put(&text, totals.title);
        else if (*at == 'd')
            put_date(&text, &totals, false);
        else if (*at == 'l' || *at == 'n')
            sw_put_number(&text, *at == 'l' ? totals.residues : totals.sequences);
        else if (*at == 'U' || *at == 'v')
            sw_put_number(&text, *at == 'U' ? totals.bytes : 5);
        else
            return sw_fail(err, SW_EUSAGE, "-list_outfmt has no %%%.1s; use one of fptdlnUv", at);
    }
    sw_put_char(&text, '\n');
    return sw_text_end(&text);
}

/* Add what is in `folder` to `paths`. */
static sw_status read_folder(const char *folder, sw_words *paths, sw_error *err)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return sw_fail_errno(err, folder, "list");
    sw_status status = SW_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *path = NULL;
        if (status == SW_OK && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            status =
                sw_string(&path, err, "%s%s%s", folder, sw_ends_with(folder, "/") ? "" : "/", name);
        if (path)
            status = sw_add_word(paths, path, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

sw_status sw_blast_list(const char *folder, bool recursive, sw_blast_type type, const char *format,
                        sw_buffer *out, sw_error *err)
{
    sw_words paths = {0};
    SW_TRY(read_folder(folder, &paths, err));
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        sw_file_kind kind = SW_FILE_OTHER;
        struct stat about;
        if (recursive && lstat(path, &about) == 0 && S_ISDIR(about.st_mode))
            SW_TRY(read_folder(path, &paths, err));
        else if (has_extension(path, type))
            SW_TRY(sw_kind_of_file(path, &kind, err));
        if (kind == SW_FILE_DATABASE)
            SW_TRY(list_database(path, format, out, err));
    }
    return SW_OK;
}
