#include "format/seq/seqid.h"

#include <ctype.h>

#include "format/seq/record.h"

/* Whose accessions start with each letter, or pair of letters: g is GenBank, e EMBL and d DDBJ. A
 * capital is that archive's third-party annotation, and '-' is nobody. */
static const char two_letters[] = "gdggggdggedeee-dgggdddgegg"  /* A */
                                  "ddgdgggggdGGgE-dgDdgggdedg"  /* B */
                                  "ggggggggddggggggeeeeeggggg"  /* C */
                                  "dddddddddddddg-ggggggggggg"  /* D */
                                  "gggggggggggggggggggggggggg"  /* E */
                                  "geggggggggggeeeeeedddddddd"  /* F */
                                  "ddgggggg-GGgeegggggggggggg"  /* G */
                                  "eeeeeeeeeggggggggggDDddddd"  /* H */
                                  "--------------------------"  /* I */
                                  "eeeeeggggggggggggggggggggg"  /* J */
                                  "gggggggggggggggggggggggggg"  /* K */
                                  "ddddddddddeeeeeeeeeedddddd"  /* L */
                                  "dddddggggggggggeeeeggggggg"  /* M */
                                  "--------------------------"  /* N */
                                  "eeeeedddddggggggggggeeeeee"  /* O */
                                  "ddddd----------gg----g-g--"; /* P */

/* By the number of letters. Bit n of `digits` says that n digits may follow them. */
static const struct {
    unsigned digits;
    const char *archives;
} shapes[] = {
    [1] = {1 << 5, "egdddegggggggg---ggggegeee"},
    [2] = {1 << 6 | 1 << 8 | 1 << 10, two_letters},
    [3] = {1 << 5 | 1 << 7 | 1 << 9 | 1 << 11, "gdeGgDdGDggdggggggeggegg"},
    [4] = {1 << 8 | 1 << 9 | 1 << 10, "gdeGDegedgggggeggggdegggDD"},
    [5] = {1 << 7, "d"},
    [6] = {1 << 9 | 1 << 10 | 1 << 11, "gdeG-----g"},
};

static size_t count_while(int (*is)(int), const char *id, size_t length)
{
    size_t count = 0;
    while (count < length && is((unsigned char)id[count]))
        count++;
    return count;
}

static size_t prefix_length(const char *id, size_t length, const char *prefix)
{
    return length > strlen(prefix) && memcmp(id, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

static size_t without_version(const char *id, size_t length)
{
    size_t end = length;
    while (end > 0 && isdigit((unsigned char)id[end - 1]))
        end--;
    return end > 1 && end < length && id[end - 1] == '.' ? end - 1 : length;
}

/* In `pattern`, A is a capital, 9 a digit, and x either. */
static bool matches(const char *id, size_t length, const char *pattern)
{
    bool same = length == strlen(pattern);
    for (size_t i = 0; same && i < length; i++)
        same = (pattern[i] != '9' && isupper((unsigned char)id[i])) ||
               (pattern[i] != 'A' && isdigit((unsigned char)id[i]));
    return same;
}

static const char *archive_tag(const char *id, size_t length)
{
    static const char codes[] = "gedGED";
    static const char *const tags[] = {"gb|", "emb|", "dbj|", "tpg|", "tpe|", "tpd|"};
    const size_t letters = count_while(isupper, id, length), digits = length - letters;
    if (letters >= SW_COUNT(shapes) || digits > 11 || !(shapes[letters].digits >> digits & 1) ||
        count_while(isdigit, id + letters, digits) < digits)
        return NULL;
    const size_t at = (size_t)(letters == 2 ? (id[0] - 'A') * 26 + id[1] - 'A' : id[0] - 'A');
    const char *archives = shapes[letters].archives;
    const char *code = at < strlen(archives) ? strchr(codes, archives[at]) : NULL;
    return code ? tags[code - codes] : NULL;
}

/* The tag that BLAST gives an id that has none, if it is an accession; otherwise NULL. */
static const char *implied_tag(const char *id, size_t length)
{
    length = without_version(id, length);
    if (length > 3 && matches(id, 2, "AA") && id[2] == '_') {
        const size_t rest = length - 3;
        const bool numbered = rest >= 6 && rest <= 9 && count_while(isdigit, id + 3, rest) == rest;
        return numbered || archive_tag(id + 3, rest) ? "ref|" : NULL;
    }
    const bool uniprot = matches(id, length, "A9Axx9") || matches(id, length, "A9Axx9Axx9") ||
                         (matches(id, length, "A9xxx9") && strchr("OPQ", id[0]));
    return uniprot ? "sp|" : archive_tag(id, length);
}

/* As in 1ABC or 1ABC_A. */
static bool is_structure(const char *id, size_t length)
{
    return length >= 4 && length <= 9 && isdigit((unsigned char)id[0]) &&
           count_while(isalnum, id, length) == 4 && count_while(isdigit, id, length) < 4 &&
           (length == 4 ||
            (length > 5 && id[4] == '_' && count_while(isalnum, id + 5, length - 5) == length - 5));
}

const char *sw_tag_of_bare_id(const char *id, size_t length)
{
    if (memchr(id, '|', length))
        return NULL;
    const char *tag = implied_tag(id, length);
    return tag ? tag : is_structure(id, length) ? "pdb|" : "lcl|";
}

/* Those of the first kind are followed by an accession with its version, and a name. */
static const char *const accession_tags[] = {"gb|",  "emb|", "dbj|", "ref|", "sp|",
                                             "tr|",  "pir|", "prf|", "tpg|", "tpe|",
                                             "tpd|", "gpp|", "nat|", "ENA|", NULL};
static const char *const other_tags[] = {"lcl|", "gnl|", "pdb|", "pat|", "pgp|",
                                         "gi|",  "bbs|", "bbm|", "gim|", NULL};

static bool starts_with(const char *id, size_t length, const char *const *tags)
{
    while (*tags && !prefix_length(id, length, *tags))
        tags++;
    return *tags != NULL;
}

typedef enum {
    LOCAL,          /* gene.1, or a|b|c */
    BARE_ACCESSION, /* NP_000001.1 */
    BARE_STRUCTURE, /* 1ABC_A */
    BARE_GENERAL,   /* hsap|gene.1 */
    OPEN_ACCESSION, /* ref|NP_000001.1, which lacks the last bar */
    ACCESSION,      /* ref|NP_000001.1|, perhaps after gi|55| */
    OTHER_TAGGED,   /* gnl|hsap|gene.1 */
} id_kind;

static id_kind kind_of(const char *id, size_t length)
{
    const char *bar = memchr(id, '|', length), *end = id + length;
    if (!bar)
        return implied_tag(id, length)    ? BARE_ACCESSION
               : is_structure(id, length) ? BARE_STRUCTURE
                                          : LOCAL;
    const char *second = memchr(bar + 1, '|', (size_t)(end - bar - 1));
    if (starts_with(id, length, accession_tags))
        return second ? ACCESSION : OPEN_ACCESSION;
    if (second && prefix_length(id, length, "gi|") &&
        starts_with(second + 1, (size_t)(end - second - 1), accession_tags))
        return ACCESSION;
    if (starts_with(id, length, other_tags))
        return OTHER_TAGGED;
    return second || bar == id || bar + 1 == end ? LOCAL : BARE_GENERAL;
}

/* Write `other` in place of the id's first `separator`, or after the id if there is none. */
static void put_rejoined(sw_text *text, const char *id, size_t length, char separator, char other)
{
    const char *at = memchr(id, separator, length);
    sw_put_escaped(text, id, at ? (size_t)(at - id) : length);
    sw_put_char(text, other);
    if (at)
        sw_put_escaped(text, at + 1, (size_t)(id + length - at - 1));
}

static void put_whole(sw_text *text, const char *id, size_t length, bool tagged)
{
    const id_kind kind = kind_of(id, length);
    const size_t skipped = tagged ? 0 : prefix_length(id, length, "lcl|");
    sw_put(text, kind == BARE_ACCESSION    ? implied_tag(id, length)
                 : kind == BARE_STRUCTURE  ? "pdb|"
                 : kind == BARE_GENERAL    ? "gnl|"
                 : kind == LOCAL && tagged ? "lcl|"
                                           : "");
    if (kind == BARE_STRUCTURE)
        put_rejoined(text, id, length, '_', '|');
    else
        sw_put_escaped(text, id + skipped, length - skipped);
    sw_put(text, kind == BARE_ACCESSION || kind == OPEN_ACCESSION ? "|" : "");
}

static void put_gi(sw_text *text, const char *id, size_t length)
{
    const size_t start = prefix_length(id, length, "gi|");
    const size_t digits = start > 0 ? count_while(isdigit, id + start, length - start) : 0;
    sw_put_bytes(text, digits > 0 ? id + start : "0", SW_MAX(digits, 1));
}

static void put_unversioned(sw_text *text, const char *accession, size_t length)
{
    sw_put_escaped(text, accession, without_version(accession, length));
}

/* Only an accession has a version: AT1G01010.1 and AT1G01010.2 are two proteins. */
static void put_accession(sw_text *text, const char *id, size_t length, bool versioned)
{
    const id_kind kind = kind_of(id, length);
    const size_t start = text->out->size;
    if (kind == LOCAL) {
        sw_put_escaped(text, id, length);
    } else if (kind == BARE_GENERAL) {
        put_rejoined(text, id, length, '|', ':');
    } else if (text->status == SW_OK) {
        text->status = sw_append_accession(text->out, id, length, true, text->err);
        sw_put_again(text, start,
                     versioned || kind == OTHER_TAGGED ? sw_put_escaped : put_unversioned);
    }
}

/* What stands before the first `count` bars. */
static size_t fields_length(const char *id, size_t length, int count)
{
    size_t at = 0;
    while (at < length && (id[at] != '|' || --count > 0))
        at++;
    return at;
}

static void put_best(sw_text *text, const char *id, size_t length, bool as_label)
{
    const size_t gi = prefix_length(id, length, "gi|") ? fields_length(id, length, 2) + 1 : 0;
    const size_t skipped = gi < length ? gi : 0;
    id += skipped;
    length -= skipped;
    if (starts_with(id, length, accession_tags))
        length = fields_length(id, length, 3);
    if (as_label && !starts_with(id, length, (const char *const[]){"gi|", "pir||", "prf||", NULL}))
        put_accession(text, id, length, true);
    else
        put_whole(text, id, length, true);
}

void sw_put_seqid(sw_text *text, const char *id, size_t length, sw_seqid_form form)
{
    if (form == SW_SEQID_AS_WRITTEN)
        sw_put_escaped(text, id, length);
    else if (form == SW_SEQID_GI)
        put_gi(text, id, length);
    else if (form == SW_SEQID_BEST || form == SW_SEQID_LABEL)
        put_best(text, id, length, form == SW_SEQID_LABEL);
    else if (form == SW_SEQID_FULL || form == SW_SEQID_TAGGED)
        put_whole(text, id, length, form == SW_SEQID_TAGGED);
    else
        put_accession(text, id, length, form == SW_SEQID_VERSIONED);
}
