#include "search/plan/modes.h"

#include <math.h>

#include "search/plan/options.h"

/* By 1 for DNA queries and 2 for DNA subjects. */
static const char *const names[] = {"blastp", "blastx", "tblastn", "blastn"};

static sw_status check_options(const sw_search_options *options, const sw_mode *mode, sw_error *err)
{
    const bool blastn = sw_mode_is_blastn(mode), dna = sw_mode_has_dna(mode);
    const struct {
        bool given, fits;
        const char *option, *modes;
    } rules[] = {
        {options->strand, mode->dna_queries, "`strand`", "blastx or blastn"},
        {options->query_gencode != SW_NOT_GIVEN, sw_mode_query_code(mode), "`query_gencode`",
         "blastx"},
        {options->db_gencode != SW_NOT_GIVEN, sw_mode_subject_code(mode), "`db_gencode`",
         "tblastn"},
        {options->sum_stats == 1, dna && !blastn, "`sum_stats`", "blastx or tblastn"},
        {options->comp_based_stats > 0, !blastn, "`comp_based_stats`", "blastp, blastx or tblastn"},
    };
    for (size_t i = 0; i < SW_COUNT(rules); i++)
        if (rules[i].given && !rules[i].fits)
            return sw_fail(err, SW_EUSAGE, "%s is for `mode` %s, but the mode is %s",
                           rules[i].option, rules[i].modes, mode->name);
    return sw_options_range("sum_stats", (double)options->sum_stats, 0, 1, err);
}

sw_status sw_mode_choose(const sw_search_options *options, sw_mode *out, sw_error *err)
{
    int kind, strand;
    SW_TRY(sw_options_choose("mode", options->mode, "blastp|blastx|tblastn|blastn", &kind, err));
    SW_TRY(sw_options_choose("strand", options->strand, "both|plus|minus", &strand, err));
    *out = (sw_mode){.name = names[kind],
                     .dna_queries = kind & 1,
                     .dna_subjects = kind & 2,
                     .plus = strand != 2,
                     .minus = strand != 1};
    SW_TRY(check_options(options, out, err));
    if (out->dna_queries == out->dna_subjects)
        return SW_OK;
    const int64_t given = out->dna_queries ? options->query_gencode : options->db_gencode;
    out->code_number = given == SW_NOT_GIVEN ? 1 : given;
    out->lone_in_sum = options->sum_stats != 0;
    return sw_genetic_code_choose(out->dna_queries ? "`query_gencode`" : "`db_gencode`",
                                  out->code_number, &out->code, err);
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
                           names[dna ? 2 : 0], names[dna ? 3 : 1]);
    }
    return SW_OK;
}

void sw_mode_measure(const sw_mode *mode, uint64_t sequences, sw_statistics *statistics)
{
    statistics->database_sequences = (double)sequences;
    statistics->lone_in_sum = mode->lone_in_sum;
    statistics->translated_subjects = sw_mode_subject_code(mode);
    if (statistics->translated_subjects)
        statistics->database_size = fmax(floor(statistics->database_size / 3), 1);
}

uint64_t sw_mode_key(const sw_mode *mode)
{
    const bool marks[] = {mode->dna_queries, mode->dna_subjects, !mode->plus, !mode->minus,
                          mode->lone_in_sum};
    uint64_t key = (uint64_t)mode->code_number;
    for (size_t i = 0; i < SW_COUNT(marks); i++)
        key = 2 * key + marks[i];
    return key;
}
