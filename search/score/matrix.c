#include "search/score/matrix.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/file.h"

enum { LARGEST_FILE = 1 << 20 };

#define LAYOUT "a matrix file has a line of letters, then a row of whole numbers for each letter"

typedef struct {
    const char *at, *end;
} span;

typedef struct {
    const char *name;
    size_t line;
    int columns[SW_ALPHABET_SIZE];
    size_t column_count;
    bool has_column[SW_ALPHABET_SIZE], has_row[SW_ALPHABET_SIZE];
    sw_matrix given;
    int32_t lowest;
} parser;

/* Take the next line without its comment. LF, CRLF and CR all end one. */
static span take_line(span *text)
{
    span line = {text->at, text->at};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    text->at = line.end;
    if (text->at < text->end && *text->at == '\r')
        text->at++;
    if (text->at < text->end && *text->at == '\n')
        text->at++;
    const char *comment = memchr(line.at, '#', (size_t)(line.end - line.at));
    return (span){line.at, comment ? comment : line.end};
}

static bool take_word(span *line, span *word)
{
    while (line->at < line->end && isspace((unsigned char)*line->at))
        line->at++;
    word->at = line->at;
    while (line->at < line->end && !isspace((unsigned char)*line->at))
        line->at++;
    word->end = line->at;
    return word->at < word->end;
}

static int letter_of(span word)
{
    return word.end - word.at == 1 ? sw_residue_code(*word.at) : -1;
}

/* False unless the word is a whole number that the kernels can take. */
static bool score_of(span word, int16_t *score)
{
    const bool negative = *word.at == '-';
    if (negative || *word.at == '+')
        word.at++;
    if (word.at == word.end)
        return false;
    int value = 0;
    for (; word.at < word.end; word.at++) {
        if (!isdigit((unsigned char)*word.at))
            return false;
        value = value * 10 + (*word.at - '0');
        if (value > SW_MAX_SUBSTITUTION)
            return false;
    }
    *score = (int16_t)(negative ? -value : value);
    return true;
}

static sw_status read_heading(parser *self, span line, sw_error *err)
{
    for (span word; take_word(&line, &word);) {
        const int code = letter_of(word);
        if (code < 0)
            return sw_fail(err, SW_EINPUT, "%s:%zu: column %zu is not one letter or '*'; " LAYOUT,
                           self->name, self->line, self->column_count + 1);
        if (self->has_column[code])
            return sw_fail(err, SW_EINPUT, "%s:%zu: there are two columns for %c; remove one",
                           self->name, self->line, *word.at);
        self->has_column[code] = true;
        self->columns[self->column_count++] = code;
    }
    return SW_OK;
}

static sw_status read_row(parser *self, span line, sw_error *err)
{
    span word;
    if (!take_word(&line, &word))
        return SW_OK;
    const int code = letter_of(word);
    if (code < 0 || !self->has_column[code])
        return sw_fail(err, SW_EINPUT,
                       "%s:%zu: the row does not start with the letter of a column; " LAYOUT,
                       self->name, self->line);
    if (self->has_row[code])
        return sw_fail(err, SW_EINPUT, "%s:%zu: there are two rows for %c; remove one", self->name,
                       self->line, *word.at);
    self->has_row[code] = true;
    size_t count = 0;
    for (; take_word(&line, &word); count++) {
        int16_t score;
        if (!score_of(word, &score))
            return sw_fail(err, SW_EINPUT,
                           "%s:%zu: score %zu is not a whole number from -%d to %d; scale and "
                           "round the matrix",
                           self->name, self->line, count + 1, SW_MAX_SUBSTITUTION,
                           SW_MAX_SUBSTITUTION);
        if (count < self->column_count)
            self->given.rows[code].against[self->columns[count]] = score;
        self->lowest = SW_MIN(self->lowest, score);
    }
    if (count != self->column_count)
        return sw_fail(err, SW_EINPUT,
                       "%s:%zu: the row has %zu scores for %zu columns; give one for each column",
                       self->name, self->line, count, self->column_count);
    return SW_OK;
}

static sw_status check_complete(const parser *self, const sw_observer *observer, sw_error *err)
{
    if (self->column_count == 0)
        return sw_fail(err, SW_EINPUT, "%s: there is no matrix in it; " LAYOUT, self->name);
    for (size_t i = 0; i < self->column_count; i++)
        if (!self->has_row[self->columns[i]])
            return sw_fail(err, SW_EINPUT, "%s:%zu: it ends with no row for %c; " LAYOUT,
                           self->name, self->line, sw_residue_letter((uint8_t)self->columns[i]));
    char lacking[SW_ALPHABET_SIZE] = "";
    size_t count = 0;
    for (const char *letter = SW_STANDARD_RESIDUES; *letter; letter++)
        if (!self->has_row[sw_residue_code(*letter)])
            lacking[count++] = *letter;
    if (count > 0)
        sw_tell(observer, SW_WARNING, "%s: the matrix lacks the letters %s, which get %s",
                self->name, lacking,
                self->has_row[sw_residue_code('X')] ? "the scores of X" : "its lowest score");
    return SW_OK;
}

/* The given letter whose scores `code` takes, or -1. */
static int stand_in(const parser *self, int code)
{
    const int cysteine = sw_residue_code('C'), unknown = sw_residue_code('X');
    if (self->has_row[code])
        return code;
    if (code == sw_residue_code('U') && self->has_row[cysteine])
        return cysteine;
    return code != SW_STOP_CODE && self->has_row[unknown] ? unknown : -1;
}

static void fill_in(const parser *self, sw_matrix *out)
{
    *out = (sw_matrix){0};
    for (int query = 0; query < SW_ALPHABET_SIZE; query++)
        for (int subject = 0; subject < SW_ALPHABET_SIZE; subject++) {
            const int row = stand_in(self, query), column = stand_in(self, subject);
            out->rows[query].against[subject] =
                (int16_t)(row < 0 || column < 0 ? self->lowest
                                                : self->given.rows[row].against[column]);
        }
}

sw_status sw_matrix_parse(const char *name, const char *text, size_t size,
                          const sw_observer *observer, sw_matrix *out, sw_error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t mark_size = sizeof byte_order_mark - 1;
    span rest = {text, text + size};
    if (size >= mark_size && memcmp(text, byte_order_mark, mark_size) == 0)
        rest.at += mark_size;
    parser self = {.name = name, .lowest = SW_MAX_SUBSTITUTION};
    while (rest.at < rest.end) {
        const span line = take_line(&rest);
        self.line++;
        SW_TRY(self.column_count == 0 ? read_heading(&self, line, err)
                                      : read_row(&self, line, err));
    }
    SW_TRY(check_complete(&self, observer, err));
    fill_in(&self, out);
    return SW_OK;
}

/* `text` has room for one byte more than the largest file. */
static sw_status load(sw_file file, char *text, size_t *size, sw_error *err)
{
    while (*size <= LARGEST_FILE) {
        const ssize_t got = sw_read_waiting(file.fd, text + *size, LARGEST_FILE + 1 - *size);
        if (got <= 0)
            return got == 0 ? SW_OK : sw_fail_errno(err, file.name, "read the matrix");
        *size += (size_t)got;
    }
    return sw_fail(err, SW_EINPUT, "%s: it is too large to be a matrix; " LAYOUT, file.name);
}

sw_status sw_matrix_read(const char *path, const sw_observer *observer, sw_matrix *out,
                         sw_error *err)
{
    sw_file file;
    SW_TRY(sw_open_input(path, &file, err));
    char *text = malloc(LARGEST_FILE + 1);
    size_t size = 0;
    sw_status status = text ? load(file, text, &size, err) : sw_out_of_memory(err);
    sw_close_quietly(file.fd);
    if (status == SW_OK)
        status = sw_matrix_parse(file.name, text, size, observer, out, err);
    free(text);
    return status;
}

void sw_score_range(const sw_score_row *rows, size_t count, int32_t *lowest, int32_t *highest)
{
    sw_score_row low = {0}, high = {0}; /* the padding of each row is 0 too */
    for (size_t row = 0; row < count; row++)
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++) {
            low.against[code] = (int16_t)SW_MIN(low.against[code], rows[row].against[code]);
            high.against[code] = (int16_t)SW_MAX(high.against[code], rows[row].against[code]);
        }
    *lowest = *highest = 0;
    for (int code = 0; code < SW_SCORE_ROW_SIZE; code++) {
        *lowest = SW_MIN(*lowest, low.against[code]);
        *highest = SW_MAX(*highest, high.against[code]);
    }
}
