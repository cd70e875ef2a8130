#include "format/id_list.h"

#include <stdlib.h>
#include <string.h>

#include "format/input/foreign.h"

/* A list may be endless, or a decompression bomb. */
enum { MOST_MEMORY = 1 << 30 };

static sw_status take_line(sw_line line, bool first, sw_id_list *list, sw_error *err)
{
    if (line.hit_nul || (first && sw_foreign_format(line, false)))
        return sw_fail(err, SW_EINPUT,
                       "this is binary data; give text with one id on each line, plain or "
                       "compressed with gzip or zstd");
    line = sw_trimmed(line);
    if (line.size > 0 && line.text[0] == '>')
        line = sw_trimmed((sw_line){.text = line.text + 1, .size = line.size - 1});
    if (line.size == 0)
        return SW_OK;
    const size_t size = sw_id_size(line);
    list->count++;
    if (list->storage.size + size + list->count * sizeof(sw_id) > MOST_MEMORY)
        return sw_fail(err, SW_EINPUT,
                       "the list needs more than the limit of %d GiB; split it over several runs",
                       MOST_MEMORY >> 30);
    SW_TRY(sw_buffer_append(&list->storage, line.text, size, err));
    return sw_buffer_append(&list->storage, "", 1, err);
}

static sw_status read_lines(sw_lines *lines, const char *path, sw_id_list *list, sw_error *err)
{
    SW_TRY(sw_lines_open(lines, path, err));
    for (;;) {
        sw_line line;
        SW_TRY(sw_lines_next(lines, &line, err));
        if (!line.text)
            return SW_OK;
        SW_TRY(take_line(line, lines->number == 1, list, err));
    }
}

/* Only now, because the storage moves as it grows. */
static sw_status point_at_ids(sw_id_list *list, sw_error *err)
{
    list->ids = calloc(SW_MAX(list->count, 1), sizeof *list->ids);
    if (!list->ids)
        return sw_out_of_memory(err);
    const char *text = (const char *)list->storage.data;
    for (size_t i = 0; i < list->count; text += list->ids[i++].length + 1)
        list->ids[i] = (sw_id){text, strlen(text)};
    return SW_OK;
}

sw_status sw_id_list_read(const char *path, sw_id_list *list, sw_error *err)
{
    sw_lines lines = {0};
    const sw_status status = read_lines(&lines, path, list, err);
    sw_lines_close(&lines);
    if (status == SW_OK)
        return point_at_ids(list, err);
    sw_lines_locate(sw_input_name(path), lines.number, err);
    return status;
}

void sw_id_list_free(sw_id_list *list)
{
    free(list->ids);
    sw_buffer_free(&list->storage);
    *list = (sw_id_list){0};
}
