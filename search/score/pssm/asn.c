#include "search/score/pssm/asn.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static sw_status refuse_end(sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "the PSSM stops before its end, so the file is cut short");
}

static uint8_t take(sw_asn *self)
{
    self->rest.size--;
    return *self->rest.text++;
}

/* Go on to a line with something left in it. At the end of the input, none is. */
static sw_status fill(sw_asn *self, sw_error *err)
{
    while (self->rest.size == 0) {
        SW_TRY(sw_lines_next(self->lines, &self->rest, err));
        if (!self->rest.text)
            return SW_OK;
        if (self->rest.hit_nul)
            return sw_fail(err, SW_EINPUT,
                           "it has a NUL byte, so the file is damaged or binary; a PSSM must be "
                           "the text that psiblast's -out_pssm writes");
        if ((self->bytes += self->rest.size + 1) > self->most_bytes)
            return sw_fail(
                err, SW_EINPUT,
                "the PSSM is over the limit of %d MiB and %d KiB for each residue of its "
                "query; check that this is the right file",
                SW_ASN_BYTES_AT_START >> 20, SW_ASN_BYTES_A_POSITION >> 10);
    }
    return SW_OK;
}

static bool is_at(const sw_asn *self, const char *bytes)
{
    return self->rest.size > 0 && strchr(bytes, *self->rest.text);
}

static sw_status read_quoted(sw_asn *self, sw_error *err)
{
    for (;;) {
        SW_TRY(fill(self, err));
        if (!self->rest.text)
            return refuse_end(err);
        const uint8_t byte = take(self);
        if (byte == self->kind) {
            const bool doubled = byte == '"' && is_at(self, "\"");
            if (doubled || is_at(self, "H"))
                take(self);
            if (!doubled)
                return SW_OK;
        }
        if (self->text.size > SW_ASN_BYTES_AT_START)
            return sw_fail(err, SW_EINPUT, "a quoted text is over the limit of %d MiB",
                           SW_ASN_BYTES_AT_START >> 20);
        if (self->kind == SW_ASN_STRING || !sw_blank_size(&byte, 1))
            SW_TRY(sw_buffer_append(&self->text, &byte, 1, err));
    }
}

static size_t blank_size(const sw_asn *self)
{
    return is_at(self, ",") ? 1 : sw_blank_size(self->rest.text, self->rest.size);
}

sw_status sw_asn_next(sw_asn *asn, sw_error *err)
{
    asn->text.size = 0;
    asn->kind = SW_ASN_END;
    for (size_t blank = 1; blank > 0; asn->rest.text += blank, asn->rest.size -= blank) {
        SW_TRY(fill(asn, err));
        if (!asn->rest.text)
            return SW_OK;
        blank = blank_size(asn);
    }
    asn->kind = is_at(asn, "{}\"'") ? take(asn) : SW_ASN_WORD;
    if (asn->kind == SW_ASN_STRING || asn->kind == SW_ASN_HEX)
        SW_TRY(read_quoted(asn, err));
    while (asn->kind == SW_ASN_WORD && asn->rest.size > 0 && !is_at(asn, "{}\"'") &&
           !blank_size(asn))
        SW_TRY(sw_buffer_append(&asn->text, &(uint8_t){take(asn)}, 1, err));
    SW_TRY(sw_buffer_reserve(&asn->text, 1, err));
    asn->text.data[asn->text.size] = '\0';
    return SW_OK;
}

sw_status sw_asn_expect(sw_asn *asn, int kind, sw_error *err)
{
    SW_TRY(sw_asn_next(asn, err));
    if (asn->kind == kind)
        return SW_OK;
    if (asn->kind == SW_ASN_END)
        return refuse_end(err);
    return kind == SW_ASN_WORD ? sw_fail(err, SW_EINPUT, "a value is missing here")
                               : sw_fail(err, SW_EINPUT, "a %c is missing here", kind);
}

/* Not strtod(), which follows the caller's locale. */
static sw_status read_integer(const sw_asn *self, double *value, sw_error *err)
{
    if (self->kind == SW_ASN_END)
        return refuse_end(err);
    char *end;
    *value = (double)strtoll((const char *)self->text.data, &end, 10);
    if (self->kind != SW_ASN_WORD || *end)
        return sw_fail(err, SW_EINPUT, "a whole number is wanted here");
    return SW_OK;
}

sw_status sw_asn_number(sw_asn *asn, double *value, sw_error *err)
{
    if (asn->kind != '{')
        return read_integer(asn, value, err);
    double parts[3];
    for (size_t i = 0; i < SW_COUNT(parts); i++) {
        SW_TRY(sw_asn_next(asn, err));
        SW_TRY(read_integer(asn, &parts[i], err));
    }
    *value = parts[0] * pow(parts[1], parts[2]);
    if (!isfinite(*value))
        return sw_fail(err, SW_EINPUT, "this number is out of range");
    return sw_asn_expect(asn, '}', err);
}
