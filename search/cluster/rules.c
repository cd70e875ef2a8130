#include "search/cluster/rules.h"

#include <string.h>
#include <strings.h>

#include "format/base/sized_options.h"

static const double DEFAULT_EVALUE = 1e-3;

/* ---- Options ---- */

/* NULL is the first word. */
static sw_status choose(const char *option, const char *text, const char *first, const char *second,
                        bool *is_second, sw_error *err)
{
    *is_second = text && strcasecmp(text, second) == 0;
    if (*is_second || !text || strcasecmp(text, first) == 0)
        return SW_OK;
    return sw_fail(err, SW_EUSAGE, "`%s` takes %s|%s, not '%s'", option, first, second, text);
}

static sw_status check_percentage(const char *option, double value, bool may_be_small,
                                  sw_error *err)
{
    if (!(value >= 0 && value <= 100))
        return sw_fail(err, SW_EUSAGE, "`%s` %.15g is out of range; give a number from 0 to 100",
                       option, value);
    if (value > 0 && value < 1 && !may_be_small)
        return sw_fail(err, SW_EUSAGE,
                       "`%s` %.15g is ambiguous, since it takes a percentage; give %.15g, or set "
                       "`small_percentages` for %.15g%%",
                       option, value, 100 * value, value);
    return SW_OK;
}

/* Not strtod(), which in some locales takes the comma too. 0 if there is no number. */
static double read_share(const char **text)
{
    const char *at = *text + strspn(*text, " ");
    double share = 0, scale = 1;
    for (; *at >= '0' && *at <= '9'; at++)
        share = 10 * share + (*at - '0');
    for (at += *at == '.'; *at >= '0' && *at <= '9'; at++)
        share += (scale /= 10) * (*at - '0');
    at += *at == '%';
    *text = at + strspn(at, " ");
    return share;
}

static sw_status read_shares(sw_cluster_rules *self, const char *text, sw_error *err)
{
    static const double LARGEST_SHARE = 1e15;
    double sum = 0;
    for (const char *at = text;; at++) {
        const double share = read_share(&at);
        if (share <= 0 || share > LARGEST_SHARE || (*at ? *at != ',' : self->shares.count == 0))
            return sw_fail(err, SW_EUSAGE,
                           "`split` takes two or more shares above 0, as in 80,10,10, not '%s'",
                           text);
        SW_TRY(sw_array_push(&self->shares, err, share));
        sum += share;
        if (!*at)
            break;
    }
    for (size_t i = 0; i < self->shares.count; i++)
        self->shares.items[i] /= sum;
    return SW_OK;
}

static sw_status refuse_other_options(const sw_search_options *given, sw_error *err)
{
    sw_search_options unset;
    sw_search_options_init(&unset);
    const sw_option_info *row;
    for (size_t i = 0; (row = sw_options_describe(SW_SEARCH_OPTIONS, i)); i++) {
        const size_t size = row->type == SW_OPTION_FLAG ? sizeof(bool) : sizeof(int64_t);
        if (!(row->traits & SW_OPTION_FOR_CLUSTERS) &&
            memcmp((const char *)given + row->offset, (char *)&unset + row->offset, size) != 0)
            return sw_fail(err, SW_EUSAGE, "a search's `%s` does not apply to clustering",
                           row->name);
    }
    if (given->mode && strcasecmp(given->mode, "blastp") != 0 &&
        strcasecmp(given->mode, "blastn") != 0)
        return sw_fail(err, SW_EUSAGE, "clustering takes `mode` blastp or blastn, not '%s'",
                       given->mode);
    return SW_OK;
}

/* Without a `mode` the subjects will decide, so either may suit. */
static sw_status check_search(const sw_search_options *search, sw_error *err)
{
    sw_search_options for_dna = *search;
    for_dna.mode = "blastn";
    const bool suits_dna = !search->mode && sw_search_check(&for_dna, err) == SW_OK;
    sw_error_clear(err);
    return suits_dna ? SW_OK : sw_search_check(search, err);
}

/* Shards are the clustering's own, and not those of its searches. */
static void take_shards(sw_cluster_rules *self)
{
    sw_search_options *search = &self->search;
    self->shard = (uint32_t)SW_MAX(search->shard, 0);
    self->shards = (uint32_t)SW_MAX(search->shards, 0);
    self->merge = search->merge;
    self->merge_count = search->merge_count;
    search->shard = search->shards = 0;
    search->merge = NULL;
    search->merge_count = 0;
}

/* The search's filters know neither rule about the shorter sequence, so they get what those imply.
 */
static void set_filters(sw_cluster_rules *self)
{
    sw_search_options *search = &self->search;
    search->small_percentages = true;
    search->min_identity = self->identity_of_shorter ? 0 : self->min_identity;
    search->min_query_cover = search->min_subject_cover =
        self->covers_shorter ? 0 : self->min_cover;
    search->min_either_cover = SW_MAX(self->covers_shorter ? self->min_cover : 0,
                                      self->identity_of_shorter ? self->min_identity : 0);
    self->evalue_given = search->evalue != SW_NOT_GIVEN;
    if (!self->evalue_given)
        search->evalue = DEFAULT_EVALUE;
}

sw_status sw_cluster_rules_make(const sw_cluster_options *options, sw_cluster_rules *out,
                                sw_error *err)
{
    *out = (sw_cluster_rules){0};
    sw_cluster_options own;
    sw_cluster_options_init(&own);
    sw_search_options_init(&out->search);
    SW_TRY(sw_options_adopt(&own, options, err));
    SW_TRY(sw_options_adopt(&out->search, own.search, err));
    SW_TRY(check_percentage("min_identity", own.min_identity, own.small_percentages, err));
    SW_TRY(check_percentage("min_cover", own.min_cover, own.small_percentages, err));
    SW_TRY(choose("cover", own.cover, "both", "shorter", &out->covers_shorter, err));
    SW_TRY(choose("identity_of", own.identity_of, "alignment", "shorter", &out->identity_of_shorter,
                  err));
    bool components;
    SW_TRY(choose("method", own.method, "greedy", "components", &components, err));
    out->greedy = own.method ? !components : !own.split;
    out->min_identity = own.min_identity;
    out->min_cover = own.min_cover;
    out->observer = own.observer;
    out->input_name = own.input_name ? own.input_name : "the input";
    out->with_pairs = own.with_pairs || own.pairs;
    out->paths[SW_CLUSTER_TABLE] = own.output;
    out->paths[SW_CLUSTER_REPRESENTATIVES] = own.representatives;
    out->paths[SW_CLUSTER_PAIRS] = own.pairs;
    out->seed = (uint64_t)own.seed;
    if (own.split)
        SW_TRY(read_shares(out, own.split, err));
    SW_TRY(refuse_other_options(&out->search, err));
    SW_TRY(check_search(&out->search, err));
    take_shards(out);
    set_filters(out);
    return SW_OK;
}

void sw_cluster_rules_free(sw_cluster_rules *rules)
{
    sw_array_free(&rules->shares);
}

sw_status sw_cluster_check(const sw_cluster_options *options, sw_error *err)
{
    sw_cluster_rules rules;
    const sw_status status = sw_cluster_rules_make(options, &rules, err);
    sw_cluster_rules_free(&rules);
    return status;
}

/* ---- Links ---- */

/* An alignment has a column for each residue that it covers of the longer sequence, and an identity
 * for at most each residue of the shorter. */
bool sw_lengths_may_link(const sw_cluster_rules *rules, uint32_t shorter, uint32_t longer)
{
    return rules->covers_shorter || rules->identity_of_shorter ||
           rules->min_identity / 100 * rules->min_cover / 100 * longer <= shorter + 1.0;
}

/* Rounded as in the search's filters, so that an exact tie passes. */
static double percent(uint32_t part, uint32_t whole)
{
    return 100.0 * part / whole;
}

static uint32_t span(uint32_t start, uint32_t end)
{
    return SW_MAX(start, end) - SW_MIN(start, end) + 1;
}

bool sw_hit_is_link(const sw_cluster_rules *rules, const sw_hit *hit, uint32_t query_length,
                    sw_link *link)
{
    const uint32_t subject_length = hit->subject->length;
    const uint32_t shorter = SW_MIN(query_length, subject_length);
    for (size_t i = 0; i < hit->alignment_count; i++) {
        const sw_alignment *one = hit->alignments[i];
        *link = (sw_link){
            .identity =
                percent(one->identities, rules->identity_of_shorter ? shorter : one->length),
            .first_cover = percent(span(one->query_start, one->query_end), query_length),
            .second_cover = percent(span(one->subject_start, one->subject_end), subject_length),
            .evalue = one->evalue,
        };
        const bool query = link->first_cover >= rules->min_cover;
        const bool subject = link->second_cover >= rules->min_cover;
        const bool covered = rules->covers_shorter ? (query && query_length == shorter) ||
                                                         (subject && subject_length == shorter)
                                                   : query && subject;
        if (covered && link->identity >= rules->min_identity)
            return true;
    }
    return false;
}
