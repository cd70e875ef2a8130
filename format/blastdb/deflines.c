/* Turns a record's deflines into a FASTA header and a list of taxa. They are a Blast-def-line-set
 * of NCBI's ASN.1 modules, in the Basic Encoding Rules. */
#include <string.h>

#include "format/base/printer.h"
#include "format/blastdb/parts.h"
#include "format/seq/seqid.h"

/* The encoding. A value is a tag, a length and its bytes. One that holds others has the length
 * OPEN, and ends with two zeros. Field or choice k is wrapped in the tag FIELD + k. */

enum { INTEGER = 0x02, TEXT = 0x1a, SEQUENCE = 0x30, FIELD = 0xa0, HOLDS_OTHERS = 0x20 };
enum { OPEN = 0x80 };

/* After a fault `at` is `end`, and every read gives nothing. */
typedef struct {
    const uint8_t *at, *end;
    bool faulty;
} decoder;

typedef struct {
    const char *text; /* NULL for a number */
    size_t size;
    int64_t number;
} value;

static void give_up(decoder *in)
{
    in->at = in->end;
    in->faulty = true;
}

static bool take_pair(decoder *in, uint8_t first, uint8_t second)
{
    const bool found = in->end - in->at >= 2 && in->at[0] == first && in->at[1] == second;
    in->at += found ? 2 : 0;
    return found;
}

static bool enter(decoder *in, uint8_t tag)
{
    return take_pair(in, tag, OPEN);
}

static void must_enter(decoder *in, uint8_t tag)
{
    if (!enter(in, tag))
        give_up(in);
}

/* The bytes of the next value, which holds no others. */
static value take_bytes(decoder *in)
{
    if (in->end - in->at < 2 || in->at[0] & HOLDS_OTHERS || in->at[1] == OPEN) {
        give_up(in);
        return (value){.text = ""};
    }
    size_t size = in->at[1];
    in->at += 2;
    if (size > OPEN) { /* it counts the bytes of the length */
        size_t count = size - OPEN;
        for (size = 0; count > 0 && in->at < in->end && size <= UINT32_MAX; count--)
            size = size << 8 | *in->at++;
    }
    if (size > (size_t)(in->end - in->at)) {
        give_up(in);
        size = 0;
    }
    in->at += size;
    return (value){.text = (const char *)in->at - size, .size = size};
}

/* Go past the end of the value that was entered last. */
static void leave(decoder *in)
{
    for (size_t depth = 1; depth > 0 && !in->faulty;)
        if (take_pair(in, 0, 0))
            depth--;
        else if (in->at < in->end && in->at[0] & HOLDS_OTHERS && enter(in, in->at[0]))
            depth++;
        else
            take_bytes(in);
}

/* For a loop over the items of the sequence that was entered last. It leaves that at the end. */
static bool has_item(decoder *in)
{
    return !in->faulty && !take_pair(in, 0, 0);
}

/* A text or an integer. */
static value take_value(decoder *in)
{
    const uint8_t tag = in->at < in->end ? *in->at : 0;
    const value bytes = take_bytes(in);
    if (tag == TEXT)
        return bytes;
    if (tag != INTEGER || bytes.size == 0 || bytes.size > sizeof(int64_t)) {
        give_up(in);
        return (value){.text = ""};
    }
    uint64_t number = bytes.text[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | (uint8_t)bytes.text[i];
    return (value){.number = (int64_t)number};
}

/* An empty text if the field is absent. */
static value take_field(decoder *in, uint8_t number)
{
    if (!enter(in, FIELD + number))
        return (value){.text = ""};
    const value found = take_value(in);
    leave(in);
    return found;
}

/* A field that is a choice between two plain values. */
static value take_either(decoder *in, uint8_t number)
{
    must_enter(in, FIELD + number);
    const value found = take_field(in, in->at < in->end && *in->at == FIELD + 1);
    leave(in);
    return found;
}

/* Ids. */

enum { MOST_IDS = 1 << 16 }; /* of one defline; real ones have up to three */

typedef enum { NUMBER, LOCAL, IMPORT, ACCESSION, PATENT, GENERAL, STRUCTURE } id_shape;

/* BLAST shows a gi first, and prefers an accession to the rest. */
typedef enum { FIRST, SECOND, LAST, RANKS } id_rank;

/* The choices of a Seq-id. */
static const struct {
    const char *tag;
    id_shape shape;
    id_rank rank;
} kinds[] = {
    {"lcl|", LOCAL, LAST},       {"bbs|", NUMBER, LAST},      {"bbm|", NUMBER, LAST},
    {"gim|", IMPORT, LAST},      {"gb|", ACCESSION, SECOND},  {"emb|", ACCESSION, SECOND},
    {"pir|", ACCESSION, SECOND}, {"sp|", ACCESSION, SECOND},  {"pat|", PATENT, LAST},
    {"ref|", ACCESSION, SECOND}, {"gnl|", GENERAL, LAST},     {"gi|", NUMBER, FIRST},
    {"dbj|", ACCESSION, SECOND}, {"prf|", ACCESSION, SECOND}, {"pdb|", STRUCTURE, SECOND},
    {"tpg|", ACCESSION, SECOND}, {"tpe|", ACCESSION, SECOND}, {"tpd|", ACCESSION, SECOND},
    {"gpp|", ACCESSION, SECOND}, {"nat|", ACCESSION, SECOND},
};

/* It is written as its tag, and its fields with bars between them. */
typedef struct blastdb_id {
    const char *tag;
    id_shape shape;
    id_rank rank;
    value fields[3];
    unsigned field_count;
    int64_t version; /* of the first field; 0 for none */
} blastdb_id;

static bool says(value found, const char *text)
{
    return found.size == strlen(text) && memcmp(found.text, text, found.size) == 0;
}

static void take_accession(decoder *in, blastdb_id *id)
{
    id->fields[1] = take_field(in, 0); /* the entry's name */
    id->fields[0] = take_field(in, 1);
    if (says(take_field(in, 2), "unreviewed") && strcmp(id->tag, "sp|") == 0)
        id->tag = "tr|";
    id->version = take_field(in, 3).number;
}

static void take_patent(decoder *in, blastdb_id *id)
{
    id->field_count = 3;
    id->fields[2] = take_field(in, 0); /* the sequence's number in the patent */
    must_enter(in, FIELD + 1);
    must_enter(in, SEQUENCE);
    id->fields[0] = take_field(in, 0);  /* the country */
    id->fields[1] = take_either(in, 1); /* the number of the patent, or of the application */
    leave(in);
    leave(in);
}

static void take_general(decoder *in, blastdb_id *id)
{
    id->fields[0] = take_field(in, 0);
    id->fields[1] = take_either(in, 1);
}

/* The chain is a text, or in older files the code of one character. */
static void take_structure(decoder *in, blastdb_id *id)
{
    id->fields[0] = take_field(in, 0);
    const uint8_t *const chain_at = in->at;
    const int64_t code = take_field(in, 1).number;
    const bool is_letter = code > ' ' && code <= '~' && in->at - chain_at > 4;
    const value letter = {.text = (const char *)in->at - (is_letter ? 3 : 0), .size = is_letter};
    if (enter(in, FIELD + 2)) /* a date */
        leave(in);
    const value chain = take_field(in, 3);
    id->fields[1] = says(chain, " ") || chain.size == 0 ? letter : chain;
}

static blastdb_id take_id(decoder *in)
{
    const bool is_open = in->end - in->at >= 2 && in->at[1] == OPEN;
    const size_t kind = is_open ? (uint8_t)(*in->at - FIELD) : SW_COUNT(kinds);
    if (kind >= SW_COUNT(kinds)) {
        give_up(in);
        return (blastdb_id){.tag = ""};
    }
    blastdb_id id = {kinds[kind].tag, kinds[kind].shape, kinds[kind].rank, .field_count = 1};
    if (id.shape == NUMBER || id.shape == LOCAL) {
        id.fields[0] = (id.shape == NUMBER ? take_field : take_either)(in, (uint8_t)kind);
        return id;
    }
    must_enter(in, (uint8_t)(FIELD + kind));
    must_enter(in, SEQUENCE);
    id.field_count += id.shape != IMPORT;
    if (id.shape == IMPORT)
        id.fields[0] = take_field(in, 0);
    else if (id.shape == ACCESSION)
        take_accession(in, &id);
    else if (id.shape == PATENT)
        take_patent(in, &id);
    else if (id.shape == GENERAL)
        take_general(in, &id);
    else
        take_structure(in, &id);
    leave(in);
    leave(in);
    return id;
}

/* The header. */

/* Replace each byte from `start` on that is one of `unwanted`, or a NUL. The highest comes first.
 */
static void replace_bytes(sw_buffer *header, size_t start, const char *unwanted, char other)
{
    uint8_t least = UINT8_MAX;
    for (size_t i = start; i < header->size; i++)
        least = SW_MIN(least, header->data[i]);
    for (size_t i = start; least <= (uint8_t)unwanted[0] && i < header->size; i++)
        if (strchr(unwanted, header->data[i]))
            header->data[i] = (uint8_t)other;
}

static void put_value(sw_text *text, value found)
{
    if (found.text)
        sw_put_bytes(text, found.text, found.size);
    else if (found.number < 0)
        sw_put_format(text, "%lld", (long long)found.number);
    else
        sw_put_number(text, (uint64_t)found.number);
}

static void put_first_field(sw_text *text, const blastdb_id *id)
{
    put_value(text, id->fields[0]);
    if (id->version > 0 && id->fields[0].size > 0) {
        sw_put_char(text, '.');
        sw_put_number(text, (uint64_t)id->version);
    }
}

/* Write the id without its tag, as FASTA files have it, if that loses nothing. */
static bool put_bare(sw_text *text, const blastdb_id *id)
{
    const bool has_second = id->fields[1].size > 0;
    if (id->shape != LOCAL && id->shape != STRUCTURE && (id->shape != ACCESSION || has_second))
        return false;
    sw_buffer *out = text->out;
    const size_t start = out->size;
    put_first_field(text, id);
    if (has_second) {
        sw_put_char(text, '_');
        put_value(text, id->fields[1]);
    }
    const char *implied = text->status == SW_OK && out->size > start
                              ? sw_tag_of_bare_id((char *)out->data + start, out->size - start)
                              : NULL;
    if (implied && strcmp(implied, id->tag) == 0)
        return true;
    out->size = start;
    return false;
}

static void put_ids(sw_text *text, const blastdb_id *ids, size_t count)
{
    const size_t start = text->out->size;
    const bool is_bare = count == 1 && put_bare(text, ids);
    for (id_rank rank = 0; rank < RANKS && !is_bare; rank++)
        for (const blastdb_id *id = ids; id < ids + count; id++) {
            if (id->rank != rank)
                continue;
            if (text->out->size > start)
                sw_put_char(text, '|');
            sw_put(text, id->tag);
            put_first_field(text, id);
            for (unsigned i = 1; i < id->field_count; i++) {
                sw_put_char(text, '|');
                put_value(text, id->fields[i]);
            }
        }
    replace_bytes(text->out, start, " \r\n\t\001", '_');
}

static sw_status put_defline(blastdb_deflines *self, value title, sw_error *err)
{
    const blastdb_id *ids = self->ids.items;
    sw_text text = sw_text_begin(&self->header, err);
    if (self->header.size > 0)
        sw_put_char(&text, SW_DEFLINE_SEPARATOR);
    for (; title.size > 0 && (uint8_t)*title.text <= ' '; title.size--)
        title.text++;
    /* Without -parse_seqids the id is the record's number, and the title its whole header. */
    self->parsed = ids->shape != GENERAL || !says(ids->fields[0], "BL_ORD_ID");
    if (self->parsed || title.size == 0)
        put_ids(&text, ids, self->ids.count);
    if (self->parsed && title.size > 0)
        sw_put_char(&text, ' ');
    const size_t start = self->header.size;
    sw_put_bytes(&text, title.text, title.size);
    replace_bytes(&self->header, start, self->parsed ? "\r\n\001" : "\r\n", ' ');
    return sw_text_end(&text);
}

static sw_status add_taxon(blastdb_deflines *self, int64_t taxon, sw_error *err)
{
    return sw_array_push(&self->taxa, err,
                         taxon > 0 && taxon <= SW_MAX_TAXON ? (uint32_t)taxon : 0);
}

static bool is_member(const blastdb_deflines *self, decoder *in)
{
    uint32_t bits = 0;
    if (enter(in, FIELD + 3)) {
        must_enter(in, SEQUENCE);
        if (has_item(in)) {
            bits = (uint32_t)take_value(in).number;
            leave(in);
        }
        leave(in);
    }
    for (size_t i = 0; i < self->memberships.count; i++)
        if ((bits & self->memberships.items[i]) == self->memberships.items[i])
            return true;
    return false;
}

/* Its fields are a title, ids, a taxon, membership bits and links. In version 5, the links of a
 * protein that several species share are their taxa. */
static sw_status take_defline(blastdb_deflines *self, decoder *in, sw_error *err)
{
    must_enter(in, SEQUENCE);
    const value title = take_field(in, 0);
    must_enter(in, FIELD + 1);
    must_enter(in, SEQUENCE);
    for (self->ids.count = 0; has_item(in);)
        SW_TRY(self->ids.count < MOST_IDS ? sw_array_push(&self->ids, err, take_id(in))
                                          : SW_EINPUT);
    leave(in);
    const int64_t taxon = take_field(in, 2).number;
    if (in->faulty || !title.text || self->ids.count == 0)
        return SW_EINPUT;
    if (is_member(self, in)) {
        SW_TRY(put_defline(self, title, err));
        SW_TRY(add_taxon(self, taxon, err));
        if (self->links_are_taxa && enter(in, FIELD + 4)) {
            const size_t own = self->taxa.count;
            for (must_enter(in, SEQUENCE); has_item(in);)
                SW_TRY(add_taxon(self, take_value(in).number, err));
            leave(in);
            sw_taxon_array links = {self->taxa.items + own, .count = self->taxa.count - own};
            sw_sort_taxa(&links);
            self->taxa.count = own + links.count;
        }
        SW_TRY(sw_array_push(&self->taxa_ends, err, self->taxa.count));
    }
    leave(in);
    return SW_OK;
}

sw_status blastdb_deflines_decode(blastdb_deflines *deflines, const uint8_t *bytes, size_t size,
                                  sw_error *err)
{
    decoder in = {bytes, bytes + size, false};
    deflines->header.size = deflines->taxa.count = deflines->taxa_ends.count = deflines->ids.count =
        0;
    for (must_enter(&in, SEQUENCE); has_item(&in);)
        SW_TRY(take_defline(deflines, &in, err));
    return in.faulty || in.at != in.end || deflines->ids.count == 0 ? SW_EINPUT : SW_OK;
}

void blastdb_deflines_free(blastdb_deflines *deflines)
{
    sw_array_free(&deflines->memberships);
    sw_buffer_free(&deflines->header);
    sw_array_free(&deflines->taxa);
    sw_array_free(&deflines->taxa_ends);
    sw_array_free(&deflines->ids);
}
