/* JSON Lines: an object for each query, with the names of the Python package. */
#include <math.h>

#include "search/report/format.h"

/* Each function puts `key` first, which has the punctuation around the name. */
static void put_count(sw_text *text, const char *key, uint64_t value)
{
    sw_put(text, key);
    sw_put_number(text, value);
}

/* With the fewest digits, from 15 up, that give the same double again. */
static void put_real(sw_text *text, const char *key, double value)
{
    sw_put(text, key);
    const size_t start = text->out->size;
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        text->out->size = start;
        sw_put_format(text, "%.*g", digits, value);
        if (text->status != SW_OK || strtod((const char *)text->out->data + start, NULL) == value)
            break;
    }
    sw_use_decimal_point(text, start);
    sw_put(text, isfinite(value) ? "" : "null");
}

static void put_entry(sw_text *text, const char *key, const sw_entry *entry)
{
    sw_put(text, key);
    sw_put_json(text, "{\"id\":", entry->id);
    sw_put_json(text, ",\"header\":", entry->header);
    sw_put_json(text, ",\"letters\":", entry->letters);
    put_count(text, ",\"length\":", entry->length);
    sw_put_char(text, '}');
}

static void put_organism(sw_text *text, const char *key, const sw_organism *taxon)
{
    sw_put(text, key);
    if (!taxon) {
        sw_put(text, "null");
        return;
    }
    put_count(text, "{\"id\":", taxon->id);
    sw_put_json(text, ",\"rank\":", taxon->rank);
    sw_put_json(text, ",\"scientific_name\":", taxon->scientific_name);
    sw_put_json(text, ",\"common_name\":", taxon->common_name);
    sw_put_json(text, ",\"blast_name\":", taxon->blast_name);
    sw_put_json(text, ",\"superkingdom\":", taxon->superkingdom);
    sw_put_json(text, ",\"kingdom\":", taxon->kingdom);
    sw_put_json(text, ",\"phylum\":", taxon->phylum);
    sw_put_json(text, ",\"lineage\":", taxon->lineage);
    sw_put_char(text, '}');
}

static void put_scores(sw_text *text, const sw_alignment *alignment)
{
    put_count(text, "\"score\":", alignment->score);
    put_real(text, ",\"bits\":", alignment->bits);
    put_real(text, ",\"evalue\":", alignment->evalue);
}

static void start_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    (void)report;
    sw_put_json(text, "{\"query_id\":", result->query->id);
    put_entry(text, ",\"query\":", result->query);
    sw_put_json(text, ",\"qualities\":", result->qualities);
    put_count(text, ",\"number\":", result->number);
    put_count(text, ",\"round\":", result->round);
    sw_put(text, result->converged ? ",\"converged\":true" : ",\"converged\":false");
    sw_put(text, result->truncated ? ",\"truncated\":true" : ",\"truncated\":false");
    put_real(text, ",\"lambda_\":", result->lambda);
    put_real(text, ",\"k\":", result->k);
    put_organism(text, ",\"lca\":", result->lca);
    sw_put(text, ",\"hits\":[");
}

static void start_hit(sw_text *text, const sw_row *row)
{
    const sw_hit *hit = row->hit;
    sw_put_json(text, row->rank > 0 ? ",{\"subject_id\":" : "{\"subject_id\":", hit->subject->id);
    sw_put_char(text, ',');
    put_scores(text, hit->alignments[0]);
    put_entry(text, ",\"subject\":", hit->subject);
    put_count(text, ",\"position\":", hit->position);
    put_count(text, ",\"query_covered\":", hit->query_covered);
    sw_put(text, ",\"taxa\":[");
    for (size_t i = 0; i < hit->taxon_count; i++)
        put_organism(text, i > 0 ? "," : "", hit->taxa[i]);
    sw_put(text, "],\"alignments\":[");
}

static void put_alignment(sw_text *text, const sw_report *report, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    if (row->index == 0)
        start_hit(text, row);
    sw_put_char(text, '{');
    put_scores(text, alignment);
    put_count(text, ",\"query_start\":", alignment->query_start);
    put_count(text, ",\"query_end\":", alignment->query_end);
    put_count(text, ",\"subject_start\":", alignment->subject_start);
    put_count(text, ",\"subject_end\":", alignment->subject_end);
    sw_put_format(text, ",\"query_frame\":%d,\"subject_frame\":%d", alignment->query_frame,
                  alignment->subject_frame);
    put_count(text, ",\"length\":", alignment->length);
    put_count(text, ",\"identities\":", alignment->identities);
    put_count(text, ",\"positives\":", alignment->positives);
    put_count(text,
              ",\"mismatches\":", alignment->length - alignment->identities - alignment->gaps);
    put_count(text, ",\"gaps\":", alignment->gaps);
    put_count(text, ",\"gap_opens\":", alignment->gap_opens);
    put_real(text, ",\"percent_identity\":", 100.0 * alignment->identities / alignment->length);
    sw_put_json(text, ",\"cigar\":", alignment->cigar);
    sw_put_json(text, ",\"query_row\":", alignment->query_row);
    sw_put_json(text, ",\"middle_row\":", alignment->middle_row);
    sw_put_json(text, ",\"subject_row\":", alignment->subject_row);
    sw_put(text, row->index + 1 < row->hit->alignment_count ? "}," : "}]}");
    sw_report_flush_if_long(text, report);
}

static void finish_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    (void)report;
    (void)result;
    sw_put(text, "]}\n");
}

const sw_format sw_json_format = {
    .name = "json",
    .needs = SW_NEEDS_ROWS | SW_NEEDS_TAXA,
    .start_query = start_query,
    .hit = put_alignment,
    .finish_query = finish_query,
};
