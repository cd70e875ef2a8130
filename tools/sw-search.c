/* sw-search: its command line, which is the library's options and a few of its own. */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "tools/search/command.h"

#ifndef SW_FRONT_END_FOLDER
#define SW_FRONT_END_FOLDER "/usr/local/libexec/swsearch"
#endif

static sw_command command;

/* What the options cannot store into the command as it is. */
static sw_words parts;
static const char *composition, *seg;
static bool hit_option_given, merge, front_ends;

static const sw_option options[] = {
    {.help = "Input and output"},
    {"db", 'd', "db", "FILE", "a database or FASTA; repeat it to search several as one",
     .list = &command.databases},
    {"query", 'q', "query", "FILE", "the queries, as FASTA; - is standard input",
     .text = &command.queries, .once = true},
    {"output", 'o', "out", "FILE", "write here, once the search is complete",
     .text = &command.output, .once = true},
    {"outfmt", 0, "outfmt", "SPEC",
     "6 (default), 7 or 10, each with optional column names; 0 for pairwise text; 5 for XML; "
     "a3m; stockholm; json; sam; paf; html for a page with pictures",
     .text = &command.format, .given = &hit_option_given},
    {"output-dir", 0, NULL, "DIR", "write each query's a3m or stockholm to a file of its own there",
     .text = &command.output_dir, .once = true},
    {"max-row-identity", 0, NULL, "P",
     "in a3m and stockholm, drop rows more than P percent identical to an earlier one",
     .real = &command.style.max_row_identity, .least = 1, .most = 100},
    {.from = &command.search.alphabet},
    {"compress", 0, NULL, "none|gzip|zstd",
     "compress the hits; by default a name ending in .gz or .zst decides",
     .choice = &command.compression},
    {.from = &command.search.lca},
    {"stats", 0, NULL, "FILE", "write the device, the work done and the times as JSON",
     .text = &command.stats, .once = true},

    {.help = "DNA"},
    {.from = &command.search.mode},
    {.help = "Scoring"},
    {.from = &command.search.matrix},
    {.from = &command.search.comp_based_stats, .text = &composition},
    {.help = "Profiles"},
    {.from = &command.search.iterations},
    {.help = "Which subjects (E-values use the size of what is left)"},
    {.from = &command.search.ids},
    {.help = "Which hits"},
    {.from = &command.search.evalue, .given = &hit_option_given},
    {.from = &command.search.all_scores},

    {.help = "Where it runs (the output stays the same)"},
    {.from = &command.searcher.device},
    {.from = &command.searcher.cpu_memory, .given = &command.cpu_memory_given},
    {.from = &command.searcher.cpu_isa},
    {.from = &command.search.shard},
    {.from = &command.search.merge, .flag = &merge},

    {.help = "Accepted for blastp's command lines"},
    {"front-ends", .help = "print the folder of programs that stand in for BLAST and DIAMOND",
     .flag = &front_ends},
    {"seg", 0, "seg", "no|yes", "the same as --mask none and --mask seg", .text = &seg},
};

static bool print_if_present(const char *path)
{
    char *folder = realpath(path, NULL);
    const bool present = folder != NULL;
    if (present)
        puts(folder);
    free(folder);
    return present;
}

/* Those beside the program come first: in a build tree, and in an installation that was moved. */
static sw_status print_front_end_folder(sw_error *err)
{
    const char *home = NULL, *path;
    char *program = realpath("/proc/self/exe", NULL);
    const sw_status status = program ? sw_string(&home, err, "%s", dirname(program)) : SW_OK;
    free(program);
    SW_TRY(status);
    for (int up = 0; home && up <= 1; up++) {
        SW_TRY(sw_string(&path, err, "%s/%s/libexec/swsearch", home, up ? ".." : "."));
        if (print_if_present(path))
            return SW_OK;
    }
    if (print_if_present(SW_FRONT_END_FOLDER))
        return SW_OK;
    return sw_fail(err, SW_EIO, "%s: the front ends are not there; run 'make install' again",
                   SW_FRONT_END_FOLDER);
}

static sw_status read_composition(const char *text, int64_t *correct, sw_error *err)
{
    *correct = strcmp(text, "1") == 0;
    if (*correct || strcmp(text, "0") == 0 || strcasecmp(text, "F") == 0)
        return SW_OK;
    return sw_fail(err, SW_EUSAGE,
                   "--comp-based-stats %s is not supported: give 0 for plain scores, or 1, which "
                   "serves the purpose of blastp's modes 1 to 3",
                   text);
}

static sw_status check_usage(sw_error *err)
{
    if (parts.count > 0 && !merge)
        return sw_fail(err, SW_EUSAGE,
                       "unexpected argument '%s'; each database follows a -d, the queries follow "
                       "-q, and an --outfmt with columns needs quotes",
                       parts.items[0]);
    if (merge && parts.count == 0)
        return sw_fail(err, SW_EUSAGE, "--merge needs the part files that --shard wrote");
    if (command.databases.count == 0)
        return sw_fail(err, SW_EUSAGE, "no database; give one with -d");
    const bool profiles = command.search.query_msa || command.search.in_pssm;
    if (command.queries && profiles)
        return sw_fail(err, SW_EUSAGE, "--query-msa and --in-pssm hold the query; leave -q out");
    if (!command.queries && !command.search.interactive && !profiles)
        return sw_fail(err, SW_EUSAGE, "no queries; give -q FILE, or -q - for standard input");
    return SW_OK;
}

static sw_status take_seg(sw_search_options *search, sw_error *err)
{
    if (!seg)
        return SW_OK;
    const bool yes = strcasecmp(seg, "yes") == 0;
    if (search->mask || (!yes && strcasecmp(seg, "no") != 0))
        return sw_fail(err, SW_EUSAGE,
                       "-seg takes no or yes, and does not go with --mask; give --mask alone, as "
                       "in --mask 'seg 12 2.2 2.5'");
    search->mask = yes ? "seg" : "none";
    return SW_OK;
}

static void warn_of_misleading_name(const sw_observer *observer)
{
    static const struct {
        const char *ending, *format;
    } names[] = {
        {".html", "html"}, {".json", "json"}, {".paf", "paf"}, {".sam", "sam"}, {".xml", "5"},
    };
    for (size_t i = 0; i < SW_COUNT(names); i++)
        if (sw_ends_with(command.output, names[i].ending))
            sw_tell(observer, SW_WARNING,
                    "%s gets a table, since a name chooses no format; did you mean --outfmt %s?",
                    command.output, names[i].format);
}

/* People get the columns' names, unless they chose a format. Programs get the rows alone. */
static void choose_format(const sw_observer *observer)
{
    if (command.format)
        return;
    warn_of_misleading_name(observer);
    command.format =
        "6 qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore";
    if (strcmp(command.output, "-") == 0 && isatty(STDOUT_FILENO) && !command.search.all_scores)
        command.style.header = SW_NAMES_HEADER;
}

static sw_status run(const sw_common *common, sw_error *err)
{
    if (front_ends)
        return print_front_end_folder(err);
    sw_search_options *search = &command.search;
    SW_TRY(check_usage(err));
    SW_TRY(take_seg(search, err));
    if (composition)
        SW_TRY(read_composition(composition, &search->comp_based_stats, err));
    if (search->all_scores && hit_option_given)
        sw_tell(common->observer, SW_WARNING,
                "--all-scores prints every score in three columns; --outfmt and the options that "
                "choose hits have no effect on it");
    choose_format(common->observer);
    search->small_percentages = true; /* the options took them only with their % */
    search->merge = parts.items;
    search->merge_count = parts.count;
    command.searcher.alphabet = search->alphabet;
    command.queries = command.queries ? command.queries : "-";
    return sw_command_run(&command, common, err);
}

int main(int argc, char **argv)
{
    static const sw_program program = {
        .name = "sw-search",
        .usage = "-d DB -q QUERIES [-o FILE] [OPTION...]\n"
                 "-d DB -q QUERIES [-o FILE] [OPTION...] --merge PART...\n"
                 "-d DB --interactive [OPTION...]",
        .about = "Search proteins or DNA by exact Smith-Waterman alignment, on a GPU or the CPU.",
        .options = {options, SW_COUNT(options)},
        .operands = &parts,
        .library_options =
            {[SW_SEARCHER_OPTIONS] = &command.searcher, [SW_SEARCH_OPTIONS] = &command.search},
        .run = run,
    };
    sw_command_init(&command);
    command.format = NULL; /* until one is given */
    return sw_main(&program, argc, argv);
}
