/* Reads taxa from options, lists and headers. */
#include "format/taxa/taxon.h"

#include <string.h>

enum { MOST_SHOWN = 60 };

bool sw_parse_taxon(const char *text, size_t size, uint32_t *taxon)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
        number = 10 * number + (uint64_t)(text[i] - '0');
        if (number > SW_MAX_TAXON)
            return false;
    }
    *taxon = (uint32_t)number;
    return size > 0;
}

static size_t word_size(const char *text, const char *end)
{
    const char *at = text;
    while (at < end && (unsigned char)*at > ' ' && *at != ',' && *at != ';')
        at++;
    return (size_t)(at - text);
}

/* Also as a column of real numbers holds it: 562.0, or R's 1e+05. */
static bool parse_saved_taxon(const char *text, size_t size, uint32_t *taxon)
{
    if (size == 5 && memcmp(text + 1, "e+0", 3) == 0 && text[4] >= '1' && text[4] <= '8')
        return sw_parse_taxon((char[]){*text, '0', '0', '0', '0', '0', '0', '0', '0'},
                              (size_t)(text[4] - '0') + 1, taxon);
    const char *point = memchr(text, '.', size);
    const size_t whole = point ? (size_t)(point - text) : size;
    return size - whole <= 3 && memcmp(text + whole, ".00", size - whole) == 0 &&
           sw_parse_taxon(text, whole, taxon);
}

sw_status sw_parse_taxa(const char *text, size_t size, sw_taxon_array *taxa, sw_error *err)
{
    for (size_t at = 0, word; at < size; at += word + 1) {
        word = word_size(text + at, text + size);
        uint32_t taxon;
        if (word == 0)
            continue;
        if (!parse_saved_taxon(text + at, word, &taxon))
            return sw_fail(err, SW_EINPUT,
                           "'%.*s' is not a taxon; give NCBI's number, such as 9606",
                           (int)SW_MIN(word, MOST_SHOWN), text + at);
        SW_TRY(sw_array_push(taxa, err, taxon));
    }
    return SW_OK;
}

static bool ends_in_word(const char *start, const char *end, const char *word)
{
    const size_t size = strlen(word);
    return (size_t)(end - start) > size && memcmp(end - size, word, size) == 0 &&
           (unsigned char)*(end - size - 1) <= ' ';
}

sw_status sw_taxa_of_header(const char *header, uint32_t length, sw_taxon_array *taxa,
                            sw_error *err)
{
    taxa->count = 0;
    const char *const end = header + length;
    for (const char *at = header; (at = memchr(at, '=', (size_t)(end - at)));) {
        const bool is_label = ends_in_word(header, at, "OX") || ends_in_word(header, at, "TaxID");
        uint32_t taxon;
        at++;
        if (is_label && sw_parse_taxon(at, word_size(at, end), &taxon) && taxon > 0)
            SW_TRY(sw_array_push(taxa, err, taxon));
    }
    sw_sort_taxa(taxa);
    return SW_OK;
}

static int compare_taxa(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return SW_COMPARE(a, b);
}

void sw_sort_taxa(sw_taxon_array *taxa)
{
    sw_array_sort_unique(taxa, compare_taxa);
}

sw_status sw_taxon_list_read(const char *path, sw_id_list *list, sw_error *err)
{
    SW_TRY(sw_id_list_read(path, list, err));
    for (size_t i = 0; i < list->literals.count; i++)
        if (strspn(list->literals.ids[i].text, "0123456789,;") == list->literals.ids[i].length)
            sw_id_list_take_literal(list, i);
    sw_id_list_settle(list);
    uint32_t taxon;
    for (size_t i = 0; i < list->others.count; i++)
        if (sw_parse_taxon(list->others.ids[i].text, list->others.ids[i].length, &taxon))
            return sw_id_list_refuse(list, i, err);
    return SW_OK;
}

bool sw_taxon_has_rank(const sw_taxon *taxon, const char *rank)
{
    return strcmp(taxon->rank, rank) == 0 ||
           (strcmp(rank, "superkingdom") == 0 &&
            (strcmp(taxon->rank, "domain") == 0 || strcmp(taxon->rank, "acellular root") == 0));
}
