/* blastdbcmd: print the records of databases, or describe them. */
#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "format/base/file.h"
#include "format/blastdb/blastdb.h"
#include "format/db.h"
#include "format/input/lines.h"
#include "tools/front/blast/blast.h"
#include "tools/front/entries.h"

static sw_entry_layout layout = {.format = "%f", .line_length = 80};
static const char *names = "nr", *output = "-", *ids, *batch, *taxa, *taxon_file, *range;
static const char *folder, *folder_format = "%f %p", *prefix = "";
static int type, strand;
static bool info, metadata, recursive, show_path;

static const sw_option rows[] = {
    {BLAST("db", "NAMES", "the databases, with spaces between them"), .text = &names},
    {BLAST("dbtype", "guess|prot|nucl", "their kind"), .choice = &type},
    {BLAST("entry", "IDS", "ids or accessions with commas between them, or all"), .text = &ids},
    {BLAST("entry_batch", "FILE", "one id on each line, perhaps followed by a range"),
     .text = &batch, .file = SW_INPUT_FILE},
    {BLAST("taxids", "LIST", "the records of these taxa and their descendants"), .text = &taxa,
     .field = "taxa"},
    {BLAST("taxidlist", "FILE", "the same, from a file"), .text = &taxon_file,
     .file = SW_INPUT_FILE},
    BLAST_EXACT_TAXA,
    {BLAST("range", "FROM-TO", "cut the sequences"), .text = &range},
    {BLAST("strand", "plus|minus", "the strand, of nucleotides"), .choice = &strand},
    {BLAST("out", "FILE", "write here; default: standard output"), .text = &output,
     .file = SW_OUTPUT_FILE},
    {BLAST("outfmt", "FORMAT", "text with specifiers such as %a and %s; default: %f, for FASTA"),
     .text = &layout.format},
    {BLAST("target_only", NULL, "of several deflines, show that of the id"),
     .flag = &layout.target_only},
    {BLAST("get_dups", NULL, "show every record with the id"), .flag = &layout.get_dups},
    {BLAST("line_length", "N", "letters on a line; default 80"), .integer = &layout.line_length,
     .least = 1},
    {BLAST("ctrl_a", NULL, "join deflines with Ctrl-A"), .flag = &layout.ctrl_a},
    {BLAST("long_seqids", NULL, "show whole ids, not accessions"), .flag = &layout.long_seqids},
    {BLAST("info", NULL, "describe the databases"), .flag = &info},
    {BLAST("metadata", NULL, "describe them as JSON"), .flag = &metadata},
    {BLAST("metadata_output_prefix", "FOLDER", "put this before the names of their files there"),
     .text = &prefix},
    {BLAST("list", "DIR", "list the databases in a folder"), .text = &folder},
    {BLAST("recursive", NULL, "and those below it"), .flag = &recursive},
    {BLAST("list_outfmt", "FORMAT", "the line for each; default: %f %p"), .text = &folder_format},
    {BLAST("show_blastdb_search_path", NULL, "show where databases are looked for"),
     .flag = &show_path},
    BLAST_IGNORED("exact_length", NULL),
    BLAST_IGNORED("remove_redundant_dbs", NULL),
    BLAST_REFUSED("tax_info", "list the taxa with -entry all -outfmt '%T %S'"),
    BLAST_REFUSED("ipg", "databases hold no protein groups; use -entry"),
    BLAST_REFUSED("ipg_batch", "databases hold no protein groups; use -entry_batch"),
    BLAST_REFUSED("mask_sequence_with", "databases hold no masks"),
};

/* ---- Records ---- */

static sw_status write_listed(sw_entries *entries, sw_error *err)
{
    SW_TRY(sw_entries_cut(entries, range, strand, err));
    if (taxa)
        return sw_entries_write_taxa(entries, taxa, err);
    if (strcasecmp(ids, "all") == 0)
        return sw_entries_write_all(entries, err);
    sw_words list = {0};
    SW_TRY(sw_split(ids, ", ", &list, err));
    for (size_t i = 0; i < list.count; i++)
        SW_TRY(sw_entries_write_id(entries, list.items[i], err));
    return SW_OK;
}

/* `line` is cut up in place. */
static sw_status write_line(sw_entries *entries, char *line, uint64_t number, sw_error *err)
{
    char *rest;
    const char *id = strtok_r(line, " \t", &rest), *cut = NULL;
    bool minus = false;
    for (const char *word; id && (word = strtok_r(NULL, " \t", &rest));) {
        if (isdigit((unsigned char)word[0]) && word[strspn(word, "0123456789-.,:")] == '\0')
            cut = word;
        minus |= strcmp(word, "minus") == 0;
    }
    if (sw_entries_cut(entries, cut, minus, err) == SW_OK)
        return id ? sw_entries_write_id(entries, id, err) : SW_OK;
    sw_lines_locate(sw_input_name(batch), number, err);
    return sw_entries_skip(entries, err);
}

static sw_status write_lines(sw_entries *entries, sw_lines *lines, sw_error *err)
{
    for (;;) {
        sw_line line;
        SW_TRY(sw_lines_next(lines, &line, err));
        if (!line.text)
            return SW_OK;
        line = sw_trimmed(line);
        char *copy = strndup((const char *)line.text, line.size);
        const sw_status status =
            copy ? write_line(entries, copy, lines->number, err) : sw_out_of_memory(err);
        free(copy);
        SW_TRY(status);
    }
}

static sw_status write_batch(sw_entries *entries, sw_error *err)
{
    sw_lines lines = {0};
    sw_status status = sw_lines_open(&lines, batch, err);
    if (status == SW_OK && (status = write_lines(entries, &lines, err)) != SW_OK)
        sw_lines_locate(sw_input_name(batch), lines.number, err);
    sw_lines_close(&lines);
    return status;
}

/* ---- Whole databases ---- */

static sw_status put_info(sw_words paths, sw_buffer *out, sw_error *err)
{
    sw_blast_totals totals;
    sw_words volumes = {0}, files = {0};
    SW_TRY(sw_blast_add_up(paths, &totals, err));
    SW_TRY(sw_blast_list_parts(paths, false, &volumes, &files, err));
    const char *unit = totals.nucleotides ? "bases" : "residues";
    sw_text text = sw_text_begin(out, err);
    sw_put_format(&text, "Database: %s\n\t", totals.title);
    sw_put_grouped(&text, totals.sequences);
    sw_put(&text, " sequences; ");
    sw_put_grouped(&text, totals.residues);
    sw_put_format(&text, " total %s\n\nDate: ", unit);
    sw_blast_put_date(&text, &totals, false);
    sw_put(&text, "\tLongest sequence: ");
    sw_put_grouped(&text, totals.longest);
    sw_put_format(&text, " %s\n\nBLASTDB Version: %u\n\nVolumes:\n", unit, totals.version);
    for (size_t i = 0; i < volumes.count; i++)
        sw_put_format(&text, "\t%s\n", volumes.items[i]);
    return sw_text_end(&text);
}

static sw_status list_database(const char *path, sw_buffer *out, sw_error *err)
{
    sw_blast_totals totals;
    SW_TRY(sw_declare_input(path, err));
    SW_TRY(sw_blast_add_up((sw_words){&path, 1}, &totals, err));
    sw_text text = sw_text_begin(out, err);
    for (const char *at = folder_format; *at; at++) {
        if (*at != '%' || *++at == '%')
            sw_put_char(&text, *at);
        else if (*at == 'f')
            sw_put_bytes(&text, path, strlen(path) - strlen(".psq"));
        else if (*at == 'p')
            sw_put(&text, totals.nucleotides ? "Nucleotide" : "Protein");
        else if (*at == 't')
            sw_put(&text, totals.title);
        else if (*at == 'd')
            sw_blast_put_date(&text, &totals, false);
        else if (*at == 'l' || *at == 'n')
            sw_put_number(&text, *at == 'l' ? totals.residues : totals.sequences);
        else if (*at == 'U' || *at == 'v')
            sw_put_number(&text, *at == 'U' ? totals.bytes : totals.version);
        else
            return sw_fail(err, SW_EUSAGE, "-list_outfmt has no %%%.1s; use one of fptdlnUv", at);
    }
    sw_put_char(&text, '\n');
    return sw_text_end(&text);
}

/* Add what is in `parent` to `paths`. */
static sw_status read_folder(const char *parent, sw_words *paths, sw_error *err)
{
    struct dirent **entries;
    const int count = scandir(parent, &entries, NULL, alphasort);
    if (count < 0)
        return sw_fail_errno(err, parent, "list");
    sw_status status = SW_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *path = NULL;
        if (status == SW_OK && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            status =
                sw_string(&path, err, "%s%s%s", parent, sw_ends_with(parent, "/") ? "" : "/", name);
        if (path)
            status = sw_add_word(paths, path, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

/* Whether the file is the one that stands for a database of this type. */
static sw_status is_listed(const char *path, sw_blast_type files, bool *listed, sw_error *err)
{
    const char *dot = strrchr(path, '.'), *name;
    sw_file_kind kind;
    *listed = false;
    if (!dot || strlen(dot) != strlen(".psq") || !strchr("pn", dot[1]) ||
        (files && dot[1] != (char)files))
        return SW_OK;
    SW_TRY(sw_kind_of_file(path, &kind, err));
    *listed = kind == SW_FILE_DATABASE && sw_blast_has_extension(path, files);
    if (kind != SW_FILE_BLAST)
        return SW_OK;
    char *found;
    SW_TRY(sw_string(&name, err, "%.*s", (int)(dot - path), path));
    SW_TRY(sw_blastdb_find(name, dot[1] == 'p' ? SW_ALPHABET_PROTEIN : SW_ALPHABET_NUCLEOTIDE,
                           &found, err));
    *listed = found && strcmp(found, path) == 0;
    free(found);
    return SW_OK;
}

static sw_status list_folder(sw_blast_type files, sw_buffer *out, sw_error *err)
{
    sw_words paths = {0};
    SW_TRY(read_folder(folder, &paths, err));
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        bool listed = false;
        struct stat about;
        if (recursive && lstat(path, &about) == 0 && S_ISDIR(about.st_mode))
            SW_TRY(read_folder(path, &paths, err));
        else
            SW_TRY(is_listed(path, files, &listed, err));
        if (listed)
            SW_TRY(list_database(path, out, err));
    }
    return SW_OK;
}

static sw_status describe(sw_blast_type files, sw_buffer *text, sw_error *err)
{
    if (folder)
        return list_folder(files, text, err);
    sw_blast_dbs dbs = {0};
    if (info || metadata) {
        sw_blast_totals totals;
        SW_TRY(sw_blast_find(names, files, &dbs, err));
        if (info)
            return put_info(dbs.paths, text, err);
        SW_TRY(sw_blast_add_up(dbs.paths, &totals, err));
        return sw_blast_metadata(names, dbs.paths, dbs.parsed, &totals, prefix, text, err);
    }
    for (sw_blastdb_folder at = {0}; sw_blastdb_next_folder(&at);)
        SW_TRY(sw_buffer_printf(text, err, "%.*s:", at.length, at.path));
    return sw_buffer_printf(text, err, "\n");
}

static sw_status write_description(sw_blast_type files, sw_error *err)
{
    sw_buffer text = {0};
    sw_output *file = NULL;
    sw_status status = describe(files, &text, err);
    if (status == SW_OK)
        status = sw_open_output(output, SW_COMPRESS_NONE, &file, err);
    if (status == SW_OK)
        status = sw_output_write(file, text.data, text.size, err);
    sw_buffer_free(&text);
    return sw_blast_close_log(status == SW_OK ? sw_blast_open_log(err) : status, err);
}

static sw_status run(sw_error *err)
{
    static const sw_blast_type types[] = {SW_ANY_FILES, SW_PROTEIN_FILES, SW_NUCLEOTIDE_FILES};
    const int fetches = (ids != NULL) + (batch != NULL) + (taxa != NULL) + (taxon_file != NULL);
    if (fetches + info + metadata + (folder != NULL) + show_path != 1)
        return sw_fail(
            err, SW_EUSAGE,
            "give one of -entry, -entry_batch, -taxids, -taxidlist, -info, -metadata, -list and "
            "-show_blastdb_search_path");
    if (batch && range)
        return sw_fail(err, SW_EUSAGE, "with -entry_batch, put each range after its id");
    if (fetches == 0)
        return write_description(types[type], err);
    SW_TRY(sw_blast_choose_taxa(taxon_file, &taxa, err));
    sw_blast_dbs dbs;
    SW_TRY(sw_blast_find(names, types[type], &dbs, err));
    layout.parsed = dbs.parsed;
    sw_status status = sw_blast_open_log(err);
    if (status == SW_OK)
        status =
            sw_entries_run(dbs.paths, &layout, output, batch ? write_batch : write_listed, err);
    return sw_blast_close_log(status, err);
}

const sw_front sw_blastdbcmd[] = {
    {"blastdbcmd", "Read a database", &sw_blast_family, run, .tables = SW_TABLES(SW_TABLE(rows))},
    {0},
};
