#include "format/id_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { READ_SIZE = 64 << 10 };

static sw_status read_text(sw_file file, sw_buffer *text, sw_error *err)
{
    for (size_t got = 1; got > 0; text->size += got) {
        SW_TRY(sw_buffer_reserve(text, READ_SIZE, err));
        SW_TRY(sw_read_some(file, text->data + text->size, READ_SIZE, &got, err));
        if (memchr(text->data + text->size, '\0', got))
            return sw_fail(err, SW_EINPUT,
                           "%s: is compressed, UTF-16 or binary; give plain text with one id on "
                           "each line",
                           file.name);
    }
    return sw_buffer_append(text, "", 1, err);
}

static sw_status split(char *text, sw_buffer *ids, sw_error *err)
{
    static const char mark[] = "\xef\xbb\xbf";
    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        if (strncmp(line, mark, strlen(mark)) == 0)
            line += strlen(mark);
        line += strspn(line, " \t");
        if (*line == '>')
            line += 1 + strspn(line + 1, " \t");
        const sw_id id = {line, strcspn(line, " \t")};
        line[id.length] = '\0';
        if (id.length > 0)
            SW_TRY(sw_buffer_append(ids, &id, sizeof id, err));
    }
    return SW_OK;
}

sw_status sw_id_list_read(const char *path, sw_id_list *list, sw_error *err)
{
    sw_file file;
    SW_TRY(sw_open_input(path, &file, err));
    sw_status status = read_text(file, &list->storage, err);
    sw_close_quietly(file.fd);
    sw_buffer ids = {0};
    if (status == SW_OK)
        status = split((char *)list->storage.data, &ids, err);
    list->ids = (sw_id *)ids.data;
    list->count = ids.size / sizeof(sw_id);
    return status;
}

void sw_id_list_free(sw_id_list *list)
{
    free(list->ids);
    sw_buffer_free(&list->storage);
    *list = (sw_id_list){0};
}
