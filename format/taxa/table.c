#include "format/taxa/table.h"

#include <string.h>

#include "format/input/foreign.h"

enum { LINES_PER_REPORT = 1 << 16, MOST_IDLE_LINES = 1 << 23 };

typedef struct {
    sw_lines lines;
    const sw_observer *observer;
    sw_row_visitor visit;
    void *context;
    bool has_comments;
    uint64_t last_row; /* its line */
} table;

static sw_status take_line(table *self, sw_line line, sw_error *err)
{
    const uint64_t number = self->lines.number;
    if (line.hit_nul || (number == 1 && sw_foreign_format(line, false)))
        return sw_fail(err, SW_EINPUT,
                       "this is binary data, not a table of text; save it as text or CSV, plain or "
                       "compressed with gzip or zstd");
    if (number % LINES_PER_REPORT == 0)
        sw_progress(self->observer, "lines", (double)number, 0);
    if (number - self->last_row > MOST_IDLE_LINES)
        return sw_fail(err, SW_EINPUT, "%d lines in a row hold nothing; check the file",
                       MOST_IDLE_LINES);
    const sw_line text = sw_trimmed(line);
    if (strspn((const char *)text.text, ",; \t") >= text.size ||
        (self->has_comments && text.text[0] == '#'))
        return SW_OK;
    self->last_row = number;
    return self->visit(self->context, line, number, err);
}

static sw_status read_rows(table *self, const char *path, sw_error *err)
{
    SW_TRY(sw_lines_open(&self->lines, path, err));
    for (;;) {
        sw_line line;
        SW_TRY(sw_lines_next(&self->lines, &line, err));
        if (!line.text)
            return SW_OK;
        const sw_status status = take_line(self, line, err);
        if (status == SW_EINPUT)
            sw_lines_blame_compression(&self->lines, err);
        SW_TRY(status);
    }
}

static sw_status read_file(table *self, const char *path, sw_error *err)
{
    const sw_status status = read_rows(self, path, err);
    sw_lines_close(&self->lines);
    if (status != SW_OK)
        sw_lines_locate(sw_input_name(path), self->lines.number, err);
    return status;
}

sw_status sw_read_rows(const char *path, sw_row_visitor visit, void *context, sw_error *err)
{
    return read_file(&(table){.visit = visit, .context = context}, path, err);
}

sw_status sw_read_table(const char *path, const sw_observer *observer, sw_row_visitor visit,
                        void *context, sw_error *err)
{
    table self = {.observer = observer, .visit = visit, .context = context, .has_comments = true};
    SW_TRY(read_file(&self, path, err));
    if (self.last_row == 0)
        return sw_fail(err, SW_EINPUT, "%s: is empty; check that it is the right file, and whole",
                       sw_input_name(path));
    return SW_OK;
}
