#include "search/plan/masks.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "format/base/hash.h"

enum { NONE, DUST, SEG, PARAMETERS = 3 };

typedef struct {
    const char *name;
    double initial, least, most;
    bool whole;
} parameter;

/* The defaults, and DUST's ranges, are BLAST's. */
static const struct {
    const char *name;
    parameter parameters[PARAMETERS];
} maskers[] = {
    [NONE] = {.name = "none"},
    [DUST] = {"dust",
              {{"level", 20, 2, 64, true},
               {"window", 64, 8, SW_DUST_MOST_WINDOW, true},
               {"linker", 1, 1, 32, true}}},
    [SEG] = {"seg",
             {{"window", 12, 3, SW_SEG_MOST_WINDOW, true},
              {"trigger entropy", 2.2, 0, 10, false},
              {"extension entropy", 2.5, 0, 10, false}}},
};

static sw_status refuse_text(const char *text, sw_error *err)
{
    return sw_fail(err, SW_EUSAGE,
                   "`mask` takes none, dust or seg, or one with its three numbers, as in "
                   "'dust 20 64 1' and 'seg 12 2.2 2.5'; not '%s'",
                   text);
}

/* `numbers` is the part of `text` after the masker's name. */
static sw_status read_parameters(const char *text, const char *numbers, size_t masker,
                                 double *values, sw_error *err)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return sw_out_of_memory(err);
    size_t count = 0;
    for (char *end; count < PARAMETERS && *numbers == ' '; count++, numbers = end) {
        values[count] = strtod_l(numbers, &end, plain);
        if (end == numbers)
            break;
    }
    freelocale(plain);
    if (numbers[strspn(numbers, " ")] || (count > 0 && (count < PARAMETERS || masker == NONE)))
        return refuse_text(text, err);
    for (size_t i = 0; i < PARAMETERS; i++) {
        const parameter *row = &maskers[masker].parameters[i];
        if (count == 0)
            values[i] = row->initial;
        else if (!(values[i] >= row->least && values[i] <= row->most) ||
                 (row->whole && values[i] != floor(values[i])))
            return sw_fail(err, SW_EUSAGE, "`mask` '%s': the %s must be a %snumber from %g to %g",
                           text, row->name, row->whole ? "whole " : "", row->least, row->most);
    }
    return SW_OK;
}

static sw_status read_text(const char *text, size_t *masker, double *values, sw_error *err)
{
    const size_t length = strcspn(text, " ");
    for (*masker = 0; *masker < SW_COUNT(maskers); ++*masker)
        if (length == strlen(maskers[*masker].name) &&
            strncasecmp(text, maskers[*masker].name, length) == 0)
            return read_parameters(text, text + length, *masker, values, err);
    return refuse_text(text, err);
}

sw_status sw_mask_rules_choose(const sw_search_options *options, const sw_mode *mode,
                               sw_mask_rules *out, sw_error *err)
{
    const char *text = options->mask ? options->mask : mode->aligns_bases ? "dust" : "none";
    size_t masker;
    double values[PARAMETERS] = {0};
    *out = (sw_mask_rules){0};
    SW_TRY(read_text(text, &masker, values, err));
    if (masker == DUST && !mode->dna_queries)
        return sw_fail(err, SW_EUSAGE,
                       "`mask` dust is for DNA queries, but the mode is %s; give `mask` seg",
                       mode->name);
    if (masker == SEG && mode->aligns_bases)
        return sw_fail(err, SW_EUSAGE,
                       "`mask` seg is for amino acids, but the mode is %s; give `mask` dust",
                       mode->name);
    if (masker == SEG && values[1] > values[2])
        return sw_fail(err, SW_EUSAGE,
                       "`mask` '%s': the trigger entropy must not exceed the extension entropy",
                       text);
    if (options->all_scores && !options->hard_mask) /* only a hard mask changes a score */
        return SW_OK;
    if (masker == DUST)
        out->dust = (sw_dust_rules){(uint32_t)values[0], (uint32_t)values[1], (uint32_t)values[2]};
    if (masker == SEG)
        out->seg = (sw_seg_rules){(uint32_t)values[0], values[1], values[2]};
    out->lower_case = options->mask_lower_case;
    out->hard = options->hard_mask && sw_mask_rules_mask(out);
    return SW_OK;
}

uint64_t sw_mask_rules_fingerprint(uint64_t so_far, const sw_mask_rules *rules)
{
    const double facts[] = {rules->dust.level, rules->dust.window, rules->dust.linker,
                            rules->seg.window, rules->seg.trigger, rules->seg.extension,
                            rules->lower_case, rules->hard};
    return sw_mask_rules_mask(rules) ? SW_FOLD(so_far, facts) : so_far;
}
