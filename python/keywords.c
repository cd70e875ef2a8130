/* Print swsearch/_options.py, the typed keyword arguments, from the library's table of options. */
#include <stdio.h>

#include "search/swsearch.h"

/* Their names in swsearch/_values.py. */
static const char *const types[] = {
    [SW_OPTION_FLAG] = "Flag",   [SW_OPTION_INTEGER] = "Integer",
    [SW_OPTION_SHARD] = "Shard", [SW_OPTION_SIZE] = "Size",
    [SW_OPTION_REAL] = "Real",   [SW_OPTION_PERCENTAGE] = "Percentage",
    [SW_OPTION_TEXT] = "Text",   [SW_OPTION_TAXA] = "Taxa",
    [SW_OPTION_PATH] = "File",   [SW_OPTION_ID_FILE] = "Ids",
    [SW_OPTION_PATHS] = "Files", [SW_OPTION_SHARES] = "Shares",
};

static void print_fields(sw_options_struct which, unsigned traits)
{
    const sw_option_info *option;
    for (size_t i = 0; (option = sw_options_describe(which, i)); i++)
        if (!(option->traits & SW_OPTION_NOT_FOR_SCRIPTS) && (option->traits & traits) == traits)
            printf("    %s: _values.%s\n", option->name, types[option->type]);
}

static void print_class(sw_options_struct which, const char *name, const char *about)
{
    printf("\n\nclass %s(TypedDict, total=False):\n    \"\"\"%s\"\"\"\n\n", name, about);
    print_fields(which, 0);
}

int main(void)
{
    puts(
        "\"\"\"The keyword arguments, printed by keywords.c. None is the default of each.\"\"\"\n\n"
        "from typing import TypedDict\n\n"
        "from . import _values");
    print_class(SW_DATABASE_OPTIONS, "DatabaseOptions", "Of build_database(): see sw-mkdb(1).");
    print_class(SW_SEARCHER_OPTIONS, "SearcherOptions",
                "Of Searcher(): where it runs, and how it reads a FASTA file. See sw-search(1).");
    print_class(SW_SEARCH_OPTIONS, "SearchOptions",
                "Of Searcher.search(): see sw-search(1) and swsearch(3).");
    /* These two are the options of the search's report. */
    puts("    outfmt: _values.Format\n    max_row_identity: _values.Real");
    print_class(SW_CLUSTER_OPTIONS, "ClusterOptions", "Of cluster(): see sw-cluster(1).");
    print_fields(SW_SEARCH_OPTIONS, SW_OPTION_FOR_CLUSTERS);
    print_fields(SW_SEARCHER_OPTIONS, 0);
    return ferror(stdout) || fclose(stdout) != 0;
}
