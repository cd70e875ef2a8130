#include "format/seq/record.h"

#include <string.h>

enum { SHORTEST_ACCESSION = 4, PDB_CODE_SIZE = 4 };

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte)
{
    return (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
}

/* Whether the word after the " >" at `mark` is an id, and not a part of a title such as
 * "length >100 aa" or "C >T". swdb(5) gives this rule, as the accession index depends on it. */
static bool joins_deflines(const char *header, const char *mark, const char *end)
{
    const char *word = mark + 2;
    const uint32_t size = sw_header_id_length(word, (uint32_t)(end - word));
    if (size > PDB_CODE_SIZE + 1 && is_digit(word[0]) && word[PDB_CODE_SIZE] == '_')
        return true;
    if (size == 0 || !is_letter(word[0]))
        return false;
    bool coded = false;
    for (uint32_t i = 1; i < size; i++)
        coded |= is_digit(word[i]) || word[i] == '|' || word[i] == '_';
    const bool after_organism = mark[-1] == ']';
    return after_organism || (coded && (size >= SHORTEST_ACCESSION || word[0] == header[0]));
}

/* The first Ctrl-A or joining " >" from `at`, or else `end`. */
static const char *end_of_defline(const char *header, const char *at, const char *end)
{
    for (; at < end && *at != SW_DEFLINE_SEPARATOR; at++)
        if (*at == '>' && at[-1] == ' ' && joins_deflines(header, at - 1, end))
            return at - 1;
    return at;
}

bool sw_next_defline(const char *header, uint32_t length, sw_defline *defline)
{
    const char *const end = header + length;
    const char *id = defline->id ? defline->id + defline->length : header;
    const bool after_mark = defline->id && id < end && *id == ' ';
    id += after_mark ? strlen(" >") : 0;
    while (defline->id && id < end && (*id == SW_DEFLINE_SEPARATOR || is_blank(*id)))
        id++;
    if (id == end)
        return false;
    const uint32_t id_length = sw_header_id_length(id, (uint32_t)(end - id));
    const char *title = id + id_length;
    /* Most headers are one defline, which memchr() shows fastest. */
    const bool lone = !defline->id && !memchr(title, '>', (size_t)(end - title)) &&
                      !memchr(title, SW_DEFLINE_SEPARATOR, (size_t)(end - title));
    const char *stop = lone ? end : end_of_defline(header, title, end);
    while (title < stop && is_blank(*title))
        title++;
    *defline = (sw_defline){
        id, id_length, title, (uint32_t)(stop - title), (uint32_t)(stop - id), after_mark};
    return true;
}
