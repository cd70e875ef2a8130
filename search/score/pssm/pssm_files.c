#include "search/score/pssm/pssm_files.h"

static const sw_pssm_writer writers[] = {sw_write_pssm, sw_write_ascii_pssm};

sw_status sw_pssm_files_open(sw_pssm_files *files, const sw_search_options *options, sw_error *err)
{
    const char *const paths[] = {options->out_pssm, options->out_ascii_pssm};
    for (size_t i = 0; i < SW_COUNT(paths); i++)
        if (paths[i])
            SW_TRY(sw_outputs_add(&files->outputs, paths[i], SW_COMPRESS_NONE, &files->layouts[i],
                                  err));
    return SW_OK;
}

sw_status sw_pssm_files_add(sw_pssm_files *files, const sw_pssm *pssm,
                            const sw_profile_model *model, const sw_record *query, sw_error *err)
{
    for (size_t i = 0; i < SW_COUNT(writers); i++) {
        if (!files->layouts[i])
            continue;
        files->text.size = 0;
        SW_TRY(writers[i](pssm, model, query, &files->text, err));
        SW_TRY(sw_output_write(files->layouts[i], files->text.data, files->text.size, err));
    }
    return SW_OK;
}

sw_status sw_pssm_files_commit(sw_pssm_files *files, sw_error *err)
{
    return sw_outputs_commit(&files->outputs, err);
}

void sw_pssm_files_close(sw_pssm_files *files)
{
    sw_outputs_close(&files->outputs);
    sw_buffer_free(&files->text);
}
