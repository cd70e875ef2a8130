/* Splits a header into deflines, and a defline's id into the names that it holds. */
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

/* Ids and accessions. */

enum { MOST_FIELDS = 3, MOST_VERSION_DIGITS = 3 };

typedef struct {
    const char *text;
    size_t length;
} span;

/* The tags of NCBI's ids. Without joints, a second field is the entry's name. */
typedef struct {
    char tag[4];
    unsigned fields;
    sw_name_role role;
    bool last_is_name;
    const char *joints[MOST_FIELDS]; /* what stands before each field in the accession */
} id_style;

static const id_style styles[] = {
    {"sp", 2, .role = SW_NAME_ACCESSION},
    {"tr", 2, .role = SW_NAME_ACCESSION},
    {"ref", 2, .role = SW_NAME_ACCESSION},
    {"gi", 1, .role = SW_NAME_NUMBER},
    {"gb", 2, .role = SW_NAME_ACCESSION},
    {"emb", 2, .role = SW_NAME_ACCESSION},
    {"dbj", 2, .role = SW_NAME_ACCESSION},
    {"ENA", 2, .role = SW_NAME_ACCESSION},
    {"lcl", 1, .role = SW_NAME_ACCESSION},
    {"pir", 2, .role = SW_NAME_ACCESSION},
    {"prf", 2, .role = SW_NAME_ACCESSION},
    {"tpg", 2, .role = SW_NAME_ACCESSION},
    {"tpe", 2, .role = SW_NAME_ACCESSION},
    {"tpd", 2, .role = SW_NAME_ACCESSION},
    {"gpp", 2, .role = SW_NAME_ACCESSION},
    {"nat", 2, .role = SW_NAME_ACCESSION},
    {"bbs", 1, .role = SW_NAME_NUMBER},
    {"bbm", 1, .role = SW_NAME_NUMBER},
    {"gim", 1, .role = SW_NAME_NUMBER},
    {"pdb", 2, .role = SW_NAME_ACCESSION, .joints = {"", "_"}},
    {"gnl", 2, .role = SW_NAME_ACCESSION, .joints = {"", ":"}, .last_is_name = true},
    {"pat", 3, .role = SW_NAME_ACCESSION, .joints = {"", "", "_"}},
    {"pgp", 3, .role = SW_NAME_ACCESSION, .joints = {"", "", "_"}},
};

typedef struct {
    sw_name_visitor visit;
    void *context;
    uint32_t defline;
    bool extended;
} walk;

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static bool is_accession(const char *name, size_t length)
{
    bool has_digit = false;
    for (size_t i = 0; i < length; i++) {
        if (!is_capital(name[i]) && !is_digit(name[i]) && name[i] != '_')
            return false;
        has_digit |= is_digit(name[i]);
    }
    return has_digit && is_capital(*name);
}

static bool has_empty_version(span name)
{
    return name.length > 0 && name.text[name.length - 1] == '.' &&
           is_accession(name.text, name.length - 1);
}

/* Only what looks like an accession has a version: gene.1 and gene.2 are unrelated. */
size_t sw_stem_length(const char *name, size_t length)
{
    size_t digits = 0;
    while (digits < SW_MIN(length, MOST_VERSION_DIGITS) && is_digit(name[length - 1 - digits]))
        digits++;
    if (digits == 0 || digits == length || name[length - 1 - digits] != '.')
        return length;
    const size_t stem = length - 1 - digits;
    return is_accession(name, stem) ? stem : length;
}

static sw_status offer(const walk *self, span text, sw_name_role role, sw_error *err)
{
    if (text.length == 0)
        return SW_OK;
    const sw_name name = {text.text, text.length,   sw_stem_length(text.text, text.length),
                          role,      self->defline, self->extended};
    return self->visit(self->context, &name, err);
}

static span take_field(span *rest)
{
    const char *bar = memchr(rest->text, '|', rest->length);
    const span field = {rest->text, bar ? (size_t)(bar - rest->text) : rest->length};
    const size_t taken = field.length + (bar != NULL);
    *rest = (span){rest->text + taken, rest->length - taken};
    return field;
}

static const id_style *style_of(span tag)
{
    for (size_t i = 0; i < SW_COUNT(styles) && tag.length < sizeof styles->tag; i++)
        if (!styles[i].tag[tag.length] && memcmp(styles[i].tag, tag.text, tag.length) == 0)
            return &styles[i];
    return NULL;
}

static sw_status offer_joined(const walk *self, const id_style *style, const span *fields,
                              sw_buffer *joined, sw_error *err)
{
    for (unsigned i = 0; i < style->fields && fields[i].length > 0; i++) {
        SW_TRY(sw_buffer_append(joined, style->joints[i], strlen(style->joints[i]), err));
        SW_TRY(sw_buffer_append(joined, fields[i].text, fields[i].length, err));
    }
    SW_TRY(offer(self, (span){(const char *)joined->data, joined->size}, style->role, err));
    return style->last_is_name ? offer(self, fields[1], SW_NAME_OTHER, err) : SW_OK;
}

static sw_status offer_fields(const walk *self, const id_style *style, span *rest, sw_error *err)
{
    span fields[MOST_FIELDS] = {0};
    for (unsigned i = 0; i < style->fields; i++)
        fields[i] = take_field(rest);
    if (!style->joints[0]) {
        SW_TRY(offer(self, fields[0], style->role, err));
        return offer(self, fields[1], fields[0].length ? SW_NAME_OTHER : style->role, err);
    }
    sw_buffer joined = {0};
    const sw_status status = offer_joined(self, style, fields, &joined, err);
    sw_buffer_free(&joined);
    return status;
}

/* What follows UniRef50_ and the like; empty in any other id. */
static span uniref_member(span id)
{
    static const char prefix[] = "UniRef";
    size_t at = sizeof prefix - 1;
    if (id.length <= at || memcmp(id.text, prefix, at) != 0)
        return (span){0};
    while (at < id.length && is_digit(id.text[at]))
        at++;
    return at < id.length && id.text[at] == '_' ? (span){id.text + at + 1, id.length - at - 1}
                                                : (span){0};
}

static sw_status visit_id(const walk *self, span id, sw_error *err)
{
    SW_TRY(offer(self, id, SW_NAME_ID, err));
    if (has_empty_version(id))
        return offer(&(walk){self->visit, self->context, self->defline, .extended = true},
                     (span){id.text, id.length - 1}, SW_NAME_ACCESSION, err);
    span rest = id;
    const span first = take_field(&rest);
    if (first.length == id.length)
        return offer(self, uniref_member(id), SW_NAME_OTHER, err);
    if (sw_stem_length(first.text, first.length) < first.length) /* as GENCODE writes them */
        return offer(self, first, SW_NAME_ACCESSION, err);
    for (const id_style *style = style_of(first); style; style = style_of(take_field(&rest)))
        SW_TRY(offer_fields(self, style, &rest, err));
    return SW_OK;
}

sw_status sw_visit_names(const char *header, uint32_t length, sw_name_visitor visit, void *context,
                         sw_error *err)
{
    walk self = {.visit = visit, .context = context};
    for (sw_defline each = {0}; sw_next_defline(header, length, &each); self.defline++) {
        self.extended = each.after_mark;
        SW_TRY(visit_id(&self, (span){each.id, each.id_length}, err));
    }
    return SW_OK;
}

/* Keeps the best name so far at the end of `out`. */
typedef struct {
    sw_buffer *out;
    size_t start, stem, seen;
    sw_name_role role;
} choice;

static sw_status keep_best(void *context, const sw_name *name, sw_error *err)
{
    static const int merit[] = {
        [SW_NAME_OTHER] = 0, [SW_NAME_ID] = 1, [SW_NAME_NUMBER] = 2, [SW_NAME_ACCESSION] = 3};
    choice *best = context;
    best->seen++;
    if (merit[name->role] <= merit[best->role])
        return SW_OK;
    best->role = name->role;
    best->stem = name->stem;
    best->out->size = best->start;
    return sw_buffer_append(best->out, name->text, name->length, err);
}

static sw_status choose(sw_buffer *out, span id, choice *best, sw_error *err)
{
    *best = (choice){.out = out, .start = out->size, .role = SW_NAME_OTHER};
    return visit_id(&(walk){.visit = keep_best, .context = best}, id, err);
}

sw_status sw_append_accession(sw_buffer *out, const char *id, size_t length, bool with_version,
                              sw_error *err)
{
    choice best;
    SW_TRY(choose(out, (span){id, length}, &best, err));
    if (!with_version)
        out->size = best.start + best.stem;
    return SW_OK;
}

sw_status sw_append_untagged(sw_buffer *out, const char *name, size_t length, sw_error *err)
{
    span rest = {name, length};
    const span tag = take_field(&rest);
    if (rest.length > 0 && style_of(tag)) {
        choice best;
        SW_TRY(choose(out, (span){name, length}, &best, err));
        if (best.seen == 2) /* the id and one name */
            return SW_OK;
        out->size = best.start;
    }
    return sw_buffer_append(out, name, length - has_empty_version((span){name, length}), err);
}
