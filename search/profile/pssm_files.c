#include "search/profile/pssm_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"

static const sw_pssm_writer writers[] = {sw_write_pssm, sw_write_ascii_pssm};

sw_status sw_pssm_files_open(sw_pssm_files *files, const sw_search_options *options, sw_error *err)
{
    const char *const paths[] = {options->out_pssm, options->out_ascii_pssm};
    for (size_t i = 0; i < SW_COUNT(paths); i++) {
        if (!paths[i])
            continue;
        const char *path = strcmp(paths[i], "-") == 0 ? "/dev/stdout" : paths[i];
        if (!(files->layouts[i].path = strdup(path)))
            return sw_out_of_memory(err);
        SW_TRY(sw_replace_begin(path, &files->layouts[i].replacement, err));
    }
    return SW_OK;
}

/* It may be a pipe. */
static sw_status write_all(sw_file file, const sw_buffer *text, sw_error *err)
{
    for (size_t done = 0; done < text->size;) {
        const ssize_t written = write(file.fd, text->data + done, text->size - done);
        if (written < 0 && errno != EINTR)
            return sw_fail_errno(err, file.name, "write");
        done += (size_t)SW_MAX(written, 0);
    }
    return SW_OK;
}

sw_status sw_pssm_files_add(sw_pssm_files *files, const sw_pssm *pssm,
                            const sw_profile_model *model, const sw_record *query, sw_error *err)
{
    for (size_t i = 0; i < SW_COUNT(writers); i++) {
        if (!files->layouts[i].replacement)
            continue;
        const sw_file file = {sw_replace_fd(files->layouts[i].replacement), files->layouts[i].path};
        files->text.size = 0;
        SW_TRY(writers[i](pssm, model, query, &files->text, err));
        SW_TRY(write_all(file, &files->text, err));
    }
    return SW_OK;
}

sw_status sw_pssm_files_commit(sw_pssm_files *files, sw_error *err)
{
    for (size_t i = 0; i < SW_COUNT(writers); i++)
        if (files->layouts[i].replacement)
            SW_TRY(sw_replace_commit(files->layouts[i].replacement, err));
    return SW_OK;
}

void sw_pssm_files_close(sw_pssm_files *files)
{
    for (size_t i = 0; i < SW_COUNT(writers); i++) {
        sw_replace_close(files->layouts[i].replacement);
        free(files->layouts[i].path);
    }
    sw_buffer_free(&files->text);
}
