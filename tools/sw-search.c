#include "tools/front/folder.h"
#include "tools/search/settings.h"

static sw_status run(const sw_common *common, sw_error *err)
{
    if (sw_spelled.front_ends)
        return sw_print_front_end_folder(err);
    SW_TRY(sw_settings_interpret(common->observer, err));
    return sw_command_run(&sw_asked, common, err);
}

int main(int argc, char **argv)
{
    const sw_program program = {
        .name = "sw-search",
        .usage = "-d DB -q QUERIES [-o FILE] [OPTION...]\n"
                 "-d DB -q QUERIES [-o FILE] [OPTION...] --merge PART...\n"
                 "-d DB --interactive [OPTION...]",
        .about = "Search proteins or DNA by exact Smith-Waterman alignment, on a GPU or the CPU.",
        .options = sw_search_option_table(),
        .operands = &sw_spelled.parts,
        .run = run,
    };
    sw_command_init(&sw_asked);
    return sw_main(&program, argc, argv);
}
