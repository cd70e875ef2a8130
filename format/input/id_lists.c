/* Reads a user's list of ids. */
#include "format/input/id_lists.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/input/table.h"

/* A list may be endless, or a decompression bomb. Its layout shows within so many other words. */
enum { MOST_MEMORY = 1 << 30, MOST_OTHERS = 1 << 20 };

typedef struct {
    sw_id_list *list;
    uint64_t line;
    size_t memory;
    bool started;
    /* What the heading says. */
    size_t column;
    uint8_t separator;
    bool numbered; /* the first column has no name, as when R or pandas numbers the rows */
} list_reader;

static sw_status store(list_reader *self, sw_buffer *storage, sw_line word, sw_error *err)
{
    self->memory += word.size + 1 + sizeof(sw_id);
    if (self->memory > MOST_MEMORY)
        return sw_fail(err, SW_EINPUT,
                       "the list needs more than the limit of %d GiB; split it over several runs",
                       MOST_MEMORY >> 30);
    SW_TRY(sw_buffer_append(storage, word.text, word.size, err));
    return sw_buffer_append(storage, "", 1, err);
}

static sw_status add_word(list_reader *self, sw_id_words *words, sw_line word, sw_error *err)
{
    const sw_word_place at = {self->list->count, self->line};
    words->count++;
    self->memory += sizeof at;
    SW_TRY(sw_array_push(&words->places, err, at));
    return store(self, &words->storage, word, err);
}

static sw_line first_word(sw_line text)
{
    return (sw_line){.text = text.text, .size = sw_id_size(text)};
}

/* As far as it could be one of several ids. */
static sw_line first_item(sw_line text)
{
    size_t size = 0;
    while (size < text.size && !strchr(",;\"' \t", text.text[size]))
        size++;
    return first_word((sw_line){.text = text.text, .size = size});
}

/* The size of the bracket or ornamental quote with which the word starts or ends, or 0. */
static size_t wrapper_size(sw_line word, bool at_end)
{
    static const char *const marks[] = {"[",        "]",        "(",        ")",        "{",
                                        "}",        "`",        u8"\u2018", u8"\u2019", u8"\u201c",
                                        u8"\u201d", u8"\u201e", u8"\u00ab", u8"\u00bb"};
    for (size_t i = 0; i < SW_COUNT(marks) && word.size > 0; i++) {
        const size_t size = strlen(marks[i]);
        if (size <= word.size &&
            memcmp(word.text + (at_end ? word.size - size : 0), marks[i], size) == 0)
            return size;
    }
    return 0;
}

static sw_line without_wrappers(sw_line word)
{
    for (size_t size; (size = wrapper_size(word, false)); word.size -= size)
        word.text += size;
    for (size_t size; (size = wrapper_size(word, true));)
        word.size -= size;
    return word;
}

/* In a FASTA header, only '>' starts another id. */
static sw_status add_others(list_reader *self, sw_line row, sw_line id, bool is_header,
                            sw_error *err)
{
    sw_id_words *others = &self->list->others;
    for (size_t at = 0; at < row.size && others->count < MOST_OTHERS;) {
        const sw_line item = first_item((sw_line){.text = row.text + at, .size = row.size - at});
        const sw_line word = sw_id_in(item);
        if (word.size > 0 && word.text != id.text && (!is_header || word.text != item.text))
            SW_TRY(add_word(self, others, word, err));
        const sw_line bare = without_wrappers(word);
        if (!is_header && bare.size > 0 && bare.size < word.size)
            SW_TRY(add_word(self, others, bare, err));
        at += SW_MAX(item.size, 1);
    }
    return SW_OK;
}

static bool take_heading(list_reader *self, sw_fields row)
{
    const size_t column = sw_find_id_column(row);
    self->numbered = sw_field_at(row, 0).size == 0 && column == SW_NO_COLUMN;
    if (column == SW_NO_COLUMN && !self->numbered)
        return false;
    self->column = self->numbered ? 0 : column;
    self->separator = row.separator;
    return true;
}

/* Without the '>' of a header and what grep puts before it, or the brackets of a printed list. */
static sw_line unwrapped(sw_line row, bool *is_header)
{
    const sw_line text = sw_trimmed(row);
    const uint8_t *mark = memmem(text.text, sw_id_size(text), ":>", 2);
    *is_header = mark || text.text[0] == '>';
    if (!*is_header && text.text[0] != '[' && text.text[0] != ']')
        return row;
    const size_t skipped = mark ? (size_t)(mark - text.text) + 2 : 1;
    return sw_trimmed((sw_line){.text = text.text + skipped, .size = text.size - skipped});
}

/* Most lines are one id, with nothing that could be a quote, a bracket or a separator. */
static bool is_bare_id(sw_line line)
{
    for (size_t i = 0; i < line.size; i++) {
        const uint8_t byte = line.text[i], letter = byte | 0x20;
        if ((letter < 'a' || letter > 'z') && (byte < '-' || byte > '9') && byte != '_' &&
            byte != '|')
            return false;
    }
    return true;
}

static sw_status take_row(void *context, sw_line line, uint64_t number, sw_error *err)
{
    list_reader *self = context;
    sw_id_list *list = self->list;
    self->line = number;
    if (self->started && self->column == 0 && !self->numbered && is_bare_id(line)) {
        list->count++;
        return store(self, &list->storage, line, err);
    }
    bool is_header;
    const sw_line row = unwrapped(line, &is_header);
    if (is_header && sw_trimmed(line).text[1] == ' ') { /* "> ID" is taken as it stands */
        list->count++;
        return store(self, &list->storage, first_word(row), err);
    }
    const sw_fields fields = {row, self->separator ? self->separator : sw_separator_of(row)};
    const bool is_comment = sw_trimmed(line).text[0] == '#';
    const bool is_heading =
        !self->started && !is_comment && row.text == line.text && take_heading(self, fields);
    self->started |= !is_comment;

    size_t column = self->column;
    if (self->numbered && sw_is_number(sw_field_at(fields, 0)))
        column++;
    sw_line field = sw_field_at(fields, column);
    if (column == 0 && field.size == 0) /* an indented line */
        field = sw_field_at((sw_fields){sw_trimmed(row), fields.separator}, 0);
    const sw_line word = is_header ? first_word(field) : sw_id_in(field);
    sw_line id = first_item(word);
    if (!is_comment)
        SW_TRY(add_others(self, row, id, is_header, err));
    if (is_comment || is_heading)
        id.size = 0;
    const sw_line literals[] = {word, first_word(sw_trimmed(row)), first_word(sw_trimmed(line))};
    for (size_t i = 0, size = id.size; i < (column == 0 ? SW_COUNT(literals) : 1); i++)
        if (literals[i].size > size) {
            SW_TRY(add_word(self, &list->literals, literals[i], err));
            size = literals[i].size;
        }
    list->count++;
    return store(self, &list->storage, id, err);
}

/* Only now, because the storage moves as it grows. */
static sw_status make_ids(const sw_buffer *storage, size_t count, sw_id **ids, sw_error *err)
{
    *ids = calloc(SW_MAX(count, 1), sizeof **ids);
    if (!*ids)
        return sw_out_of_memory(err);
    const char *text = (const char *)storage->data;
    for (size_t i = 0; i < count; text += (*ids)[i++].length + 1)
        (*ids)[i] = (sw_id){text, strlen(text)};
    return SW_OK;
}

sw_status sw_id_list_read(const char *path, sw_id_list *list, sw_error *err)
{
    list->name = sw_input_name(path);
    SW_TRY(sw_read_rows(path, take_row, &(list_reader){.list = list}, err));
    SW_TRY(make_ids(&list->literals.storage, list->literals.count, &list->literals.ids, err));
    SW_TRY(make_ids(&list->others.storage, list->others.count, &list->others.ids, err));
    return make_ids(&list->storage, list->count, &list->ids, err);
}

void sw_id_list_take_literal(sw_id_list *list, size_t literal)
{
    list->ids[list->literals.places.items[literal].id] = list->literals.ids[literal];
}

void sw_id_list_settle(sw_id_list *list)
{
    if (list->count == 1 && list->ids[0].length == 0 && list->literals.count > 0)
        sw_id_list_take_literal(list, 0); /* a line by itself is no heading */
    sw_id_words *others = &list->others;
    size_t kept = 0;
    for (size_t i = 0; i < others->count; i++) {
        const sw_word_place at = others->places.items[i];
        const char *id = list->ids[at.id].text;
        if (strpbrk(id, ",;\"'") && strstr(id, others->ids[i].text)) /* a part of a literal */
            continue;
        others->places.items[kept] = at;
        others->ids[kept++] = others->ids[i];
    }
    others->count = kept;
    kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->ids[i].length > 0)
            list->ids[kept++] = list->ids[i];
    list->count = kept;
}

sw_status sw_id_list_refuse(const sw_id_list *list, size_t other, sw_error *err)
{
    return sw_fail(err, SW_EINPUT,
                   "%s: line %" PRIu64 ": cannot tell whether '%.200s' is listed too, or only a "
                   "note or another column; put each id on a line of its own, with nothing else",
                   list->name, list->others.places.items[other].line, list->others.ids[other].text);
}

static void free_words(sw_id_words *words)
{
    free(words->ids);
    sw_buffer_free(&words->storage);
    sw_array_free(&words->places);
}

void sw_id_list_free(sw_id_list *list)
{
    free(list->ids);
    sw_buffer_free(&list->storage);
    free_words(&list->literals);
    free_words(&list->others);
    *list = (sw_id_list){0};
}
