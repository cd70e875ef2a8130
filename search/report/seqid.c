#include "search/report/seqid.h"

#include <ctype.h>

#include "format/accession.h"

static size_t prefix_length(const char *id, size_t length, const char *prefix)
{
    return length > strlen(prefix) && memcmp(id, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

/* As in WP_000001.1 or NZ_CP001668. */
static bool is_refseq(const char *id, size_t length)
{
    return length >= strlen("NC_000913") && id[0] && strchr("ANWXYZ", id[0]) &&
           isupper((unsigned char)id[1]) && id[2] == '_' &&
           isdigit((unsigned char)id[length - 1]) && !memchr(id, '|', length) &&
           !memchr(id + 3, '_', length - 3);
}

static void put_whole(sw_text *text, const char *id, size_t length, bool tagged)
{
    const bool refseq = is_refseq(id, length);
    const size_t skipped = tagged ? 0 : prefix_length(id, length, "lcl|");
    sw_put(text, refseq ? "ref|" : tagged && !memchr(id, '|', length) ? "lcl|" : "");
    sw_put_escaped(text, id + skipped, length - skipped);
    sw_put(text, refseq ? "|" : "");
}

static void put_gi(sw_text *text, const char *id, size_t length)
{
    const size_t start = prefix_length(id, length, "gi|");
    size_t end = start;
    while (start > 0 && end < length && isdigit((unsigned char)id[end]))
        end++;
    sw_put_bytes(text, end > start ? id + start : "0", SW_MAX(end - start, 1));
}

static void put_accession(sw_text *text, const char *id, size_t length, bool versioned)
{
    const size_t start = text->out->size;
    if (text->status == SW_OK)
        text->status = sw_append_accession(text->out, id, length, versioned, text->err);
    sw_put_again(text, start, sw_put_escaped);
}

void sw_put_seqid(sw_text *text, const char *id, size_t length, sw_seqid_form form)
{
    if (form == SW_SEQID_AS_WRITTEN)
        sw_put_escaped(text, id, length);
    else if (form == SW_SEQID_GI)
        put_gi(text, id, length);
    else if (form == SW_SEQID_FULL || form == SW_SEQID_TAGGED)
        put_whole(text, id, length, form == SW_SEQID_TAGGED);
    else
        put_accession(text, id, length, form == SW_SEQID_VERSIONED);
}
