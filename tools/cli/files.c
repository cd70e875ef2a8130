/* The files that the program has declared, and the outputs that it has opened. */
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

#include "format/base/buffer.h"
#include "format/base/file.h"
#include "format/db.h"
#include "format/db_index.h"

sw_guard sw_program_guard;
sw_outputs sw_program_outputs;

static sw_words declared_inputs, declared_outputs;
static bool stdin_taken;

static bool is_new(const sw_words *declared, const char *path)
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
    SW_TRY(sw_add_word(&declared_inputs, path, err));
    SW_TRY(sw_claim_input(path, &stdin_taken, err));
    return sw_guard_database(&sw_program_guard, path, err);
}

sw_status sw_declare_output(const char *path, sw_error *err)
{
    if (!is_new(&declared_outputs, path))
        return SW_OK;
    SW_TRY(sw_add_word(&declared_outputs, path, err));
    return sw_guard_output(&sw_program_guard, path, err);
}

sw_status sw_declare_database(const char **name, sw_alphabet alphabet, sw_error *err)
{
    char *path;
    SW_TRY(sw_db_locate(*name, alphabet, &path, err));
    const sw_status status = strcmp(path, *name) != 0 ? sw_string(name, err, "%s", path) : SW_OK;
    free(path);
    SW_TRY(status);
    const char *index;
    SW_TRY(sw_string(&index, err, "%s.swdb", *name));
    if (sw_is_index(index))
        SW_TRY(sw_declare_input(index, err));
    return sw_declare_input(*name, err);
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
