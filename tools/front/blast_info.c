#include "tools/front/blast_info.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "format/base/file.h"
#include "format/db.h"
#include "format/identify.h"
#include "search/report/text.h"
#include "tools/front/strings.h"

static sw_status find_date(const char *path, const char **date, sw_error *err)
{
    struct stat about;
    struct tm when;
    if (stat(path, &about) != 0 || !localtime_r(&about.st_mtime, &when))
        return sw_fail_errno(err, path, "read");
    char text[sizeof "Dec 25, -2147483648  12:59 PM"];
    return sw_string(date, err, "%s",
                     strftime(text, sizeof text, "%b %d, %Y  %I:%M %p", &when) ? text : "");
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
    return find_date(paths.items[0], &totals->date, err);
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
    sw_put_format(&text, " total %s\n\nDate: %s\tLongest sequence: ", unit, totals.date);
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

static sw_status list_database(const char *path, const char *format, sw_buffer *out, sw_error *err)
{
    sw_blast_totals totals;
    SW_TRY(sw_blast_add_up((sw_words){&path, 1}, &totals, err));
    sw_text text = sw_text_begin(out, err);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%')
            sw_put_char(&text, *at);
        else if (*at == 'f')
            put_name(&text, path);
        else if (*at == 'p')
            sw_put(&text, totals.nucleotides ? "Nucleotide" : "Protein");
        else if (*at == 't' || *at == 'd')
            sw_put(&text, *at == 't' ? totals.title : totals.date);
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
