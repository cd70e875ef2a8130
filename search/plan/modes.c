#include "search/plan/modes.h"

#include <math.h>
#include <strings.h>

#include "format/base/hash.h"
#include "search/plan/options.h"

/* The first is the default. */
static const struct {
    const char *name;
    bool dna_queries, dna_subjects, aligns_bases;
} modes[] = {
    {"blastp", false, false, false}, {"blastx", true, false, false},
    {"tblastn", false, true, false}, {"blastn", true, true, true},
    {"tblastx", true, true, false},
};

unsigned sw_mode_traits(const char *mode)
{
    for (size_t i = 0; mode && i < SW_COUNT(modes); i++)
        if (strcasecmp(mode, modes[i].name) == 0)
            return (modes[i].dna_queries ? SW_DNA_QUERIES : 0) |
                   (modes[i].dna_subjects ? SW_DNA_SUBJECTS : 0) |
                   (modes[i].aligns_bases ? SW_ALIGNS_BASES : 0);
    return 0;
}

static sw_status find_row(const char *name, int *row, sw_error *err)
{
    sw_buffer names = {0};
    sw_status status = SW_OK;
    for (size_t i = 0; status == SW_OK && i < SW_COUNT(modes); i++)
        status = sw_buffer_printf(&names, err, "%s%s", i > 0 ? "|" : "", modes[i].name);
    if (status == SW_OK)
        status = sw_options_choose("mode", name, (const char *)names.data, row, err);
    sw_buffer_free(&names);
    return status;
}

/* Refuse an option that would have no effect in this mode. */
static sw_status check_options(const sw_search_options *options, const sw_mode *mode, sw_error *err)
{
    const struct {
        bool given, fits;
        const char *option, *modes;
    } rules[] = {
        {options->strand, mode->dna_queries, "`strand`", "blastx, tblastx or blastn"},
        {options->query_gencode != SW_NOT_GIVEN, mode->query_code, "`query_gencode`",
         "blastx or tblastx"},
        {options->db_gencode != SW_NOT_GIVEN, mode->subject_code, "`db_gencode`",
         "tblastn or tblastx"},
        {options->sum_stats == 1, mode->dna_queries || mode->dna_subjects, "`sum_stats`",
         "blastx, tblastn, tblastx or blastn"},
        {options->comp_based_stats > 0, !mode->aligns_bases, "`comp_based_stats`",
         "blastp, blastx, tblastn or tblastx"},
    };
    for (size_t i = 0; i < SW_COUNT(rules); i++)
        if (rules[i].given && !rules[i].fits)
            return sw_fail(err, SW_EUSAGE, "%s is for `mode` %s, but the mode is %s",
                           rules[i].option, rules[i].modes, mode->name);
    if (mode->ungapped &&
        (options->gap_open != SW_NOT_GIVEN || options->gap_extend != SW_NOT_GIVEN))
        return sw_fail(err, SW_EUSAGE, "%s allows no gaps; leave `gap_open` and `gap_extend` out",
                       options->ungapped ? "`ungapped`" : "`mode` tblastx");
    return SW_OK;
}

static sw_status choose_code(const char *option, int64_t given, int64_t *number,
                             sw_genetic_code *code, sw_error *err)
{
    *number = given == SW_NOT_GIVEN ? 1 : given;
    return sw_genetic_code_choose(option, *number, code, err);
}

sw_status sw_mode_choose(const sw_search_options *options, sw_mode *out, sw_error *err)
{
    enum { BOTH, PLUS, MINUS };
    int row, strand;
    SW_TRY(find_row(options->mode, &row, err));
    SW_TRY(sw_options_choose("strand", options->strand, "both|plus|minus", &strand, err));
    *out = (sw_mode){modes[row].name,         modes[row].dna_queries,  modes[row].dna_subjects,
                     modes[row].aligns_bases, .plus = strand != MINUS, .minus = strand != PLUS};
    out->ungapped =
        options->ungapped || (out->dna_queries && out->dna_subjects && !out->aligns_bases);
    out->query_code = out->dna_queries && !out->aligns_bases ? &out->codes[0] : NULL;
    out->subject_code = out->dna_subjects && !out->aligns_bases ? &out->codes[1] : NULL;
    out->lone_in_sum = options->sum_stats == SW_NOT_GIVEN ? out->query_code || out->subject_code
                                                          : options->sum_stats == 1;
    SW_TRY(check_options(options, out, err));
    if (out->query_code)
        SW_TRY(choose_code("`query_gencode`", options->query_gencode, &out->query_gencode,
                           &out->codes[0], err));
    if (out->subject_code)
        SW_TRY(choose_code("`db_gencode`", options->db_gencode, &out->db_gencode, &out->codes[1],
                           err));
    return SW_OK;
}

sw_status sw_mode_alphabet(const sw_mode *mode, sw_alphabet *alphabet, sw_error *err)
{
    const bool nucleotide = *alphabet == SW_ALPHABET_NUCLEOTIDE;
    if (nucleotide && !sw_mode_has_dna(mode))
        return sw_fail(err, SW_EUSAGE,
                       "`alphabet` nucleotide needs a `mode`: blastx for DNA queries, tblastn for "
                       "a DNA database, or blastn for both");
    if (mode->dna_queries)
        *alphabet = SW_ALPHABET_NUCLEOTIDE;
    else if (nucleotide)
        *alphabet = SW_ALPHABET_AUTO;
    return SW_OK;
}

static const char *name_of_mode_for(bool dna_queries, bool dna_subjects)
{
    size_t row = 0;
    while (modes[row].dna_queries != dna_queries || modes[row].dna_subjects != dna_subjects)
        row++;
    return modes[row].name;
}

sw_status sw_mode_check_databases(const sw_mode *mode, const sw_db_set *databases, sw_error *err)
{
    for (size_t i = 0; i < databases->count; i++) {
        const sw_db *db = databases->members[i].db;
        const bool dna = sw_db_describe(db)->nucleotides;
        if (dna != mode->dna_subjects)
            return sw_fail(err, SW_EINPUT,
                           "%s: it holds %s, which `mode` %s does not search; give `mode` %s for "
                           "protein queries, or `mode` %s for DNA",
                           sw_db_name(db), dna ? "nucleotides" : "proteins", mode->name,
                           name_of_mode_for(false, dna), name_of_mode_for(true, dna));
    }
    if (mode->dna_subjects && databases->sequences > UINT64_C(1) << 31)
        return sw_fail(err, SW_EINPUT,
                       "one search takes at most 2^31 nucleotide subjects; split the database");
    return SW_OK;
}

void sw_mode_adapt_statistics(const sw_mode *mode, uint64_t sequences, sw_statistics *statistics)
{
    statistics->database_sequences = (double)sequences;
    statistics->lone_in_sum = mode->lone_in_sum;
    statistics->translated_subjects = mode->subject_code;
    if (statistics->translated_subjects)
        statistics->database_size = fmax(floor(statistics->database_size / 3), 1);
}

uint64_t sw_mode_fingerprint(const sw_mode *mode)
{
    const int64_t facts[] = {mode->dna_queries,   mode->dna_subjects, mode->aligns_bases,
                             mode->plus,          mode->minus,        mode->lone_in_sum,
                             mode->query_gencode, mode->db_gencode,   mode->ungapped};
    return SW_FOLD(0, facts);
}
