/* The files that the program has declared, and the outputs that it has opened. */
#include "tools/cli/files.h"

#include <stdlib.h>
#include <string.h>

#include "format/base/buffer.h"
#include "format/base/file.h"
#include "format/db.h"
#include "tools/cli/console.h"

sw_guard sw_program_guard;
sw_outputs sw_program_outputs;

typedef SW_ARRAY(const char *) path_list;

static path_list declared_inputs, declared_outputs;
static sw_arena found_paths;
static bool stdin_taken;

static bool is_new(const path_list *declared, const char *path)
{
    for (size_t i = 0; i < declared->count; i++)
        if (declared->items[i] == path)
            return false;
    return path != NULL;
}

sw_status sw_declare_input(const char *path, sw_error *err)
{
    if (!is_new(&declared_inputs, path))
        return SW_OK;
    SW_TRY(sw_array_push(&declared_inputs, err, path));
    SW_TRY(sw_claim_input(path, &stdin_taken, err));
    return sw_guard_database(&sw_program_guard, path, err);
}

sw_status sw_declare_output(const char *path, sw_error *err)
{
    if (!is_new(&declared_outputs, path))
        return SW_OK;
    SW_TRY(sw_array_push(&declared_outputs, err, path));
    return sw_guard_output(&sw_program_guard, path, err);
}

sw_status sw_declare_database(const char **name, sw_alphabet alphabet, sw_error *err)
{
    char *path;
    SW_TRY(sw_db_locate(*name, alphabet, &path, err));
    if (strcmp(path, *name) != 0)
        *name = sw_arena_text(&found_paths, path, strlen(path));
    free(path);
    return *name ? sw_declare_input(*name, err) : sw_out_of_memory(err);
}

sw_status sw_open_output(const char *path, sw_compression compression, sw_output **out,
                         sw_error *err)
{
    *out = NULL;
    if (!path)
        return SW_OK;
    SW_TRY(sw_declare_output(path, err));
    SW_TRY(sw_outputs_add(&sw_program_outputs, path, compression, out, err));
    (*out)->clear_terminal = sw_console_erase_progress;
    return SW_OK;
}

sw_status sw_commit_outputs(sw_error *err)
{
    const sw_status status = sw_outputs_commit(&sw_program_outputs, err);
    sw_outputs_close(&sw_program_outputs);
    return status;
}

void sw_close_files(void)
{
    sw_outputs_close(&sw_program_outputs);
    sw_guard_free(&sw_program_guard);
    sw_array_free(&declared_inputs);
    sw_array_free(&declared_outputs);
    sw_arena_free(&found_paths);
}
