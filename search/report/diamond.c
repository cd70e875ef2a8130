/* DIAMOND's formats 101 (its SAM), 102 (a taxon for each query) and 103 (its PAF). The first and
 * the last follow DIAMOND where it departs from their specifications. */
#include <inttypes.h>
#include <math.h>

#include "search/report/format.h"

/* ---- 101 and 103 ---- */

enum { WITH_TITLES = 1, WITH_QUERY_LENGTH = 2 };

static void put_sam_header(sw_text *text, const sw_report *report)
{
    const char *mode = report->mode & SW_DNA_QUERIES ? "BlastX" : "BlastP";
    sw_put(text, "@HD\tVN:1.5\tSO:query\n@PG\tPN:DIAMOND\tVN:" SW_DIAMOND_VERSION "\tCL:");
    sw_put_escaped(text, report->options.invocation, strlen(report->options.invocation));
    sw_put_format(text,
                  "\n@mm\t%s\n@CO\t%s-like alignments\n@CO\tReporting AS: bitScore, ZR: rawScore, "
                  "ZE: expected, ZI: percent identity, ZL: reference length, ZF: frame, ZS: query "
                  "start DNA coordinate\n",
                  mode, mode);
}

static void put_unaligned(sw_text *text, const sw_report *report, const sw_result *result)
{
    (void)report;
    if (result->hits_in_all > 0)
        return;
    sw_put_id(text, result->query);
    sw_put(text, "\t4\t*\t0\t255\t*\t*\t0\t0\t*\t*\n");
}

static void put_titles(sw_text *text, const sw_entry *subject)
{
    const char *between = "";
    for (sw_defline each = {0}; sw_entry_defline(subject, &each); between = "<>") {
        sw_put(text, between);
        sw_put_escaped(text, each.id, each.length);
    }
}

/* SAM's MD, but a run of 0 shows only between a deletion and a mismatch. */
static void put_differences(sw_text *text, const sw_alignment *alignment)
{
    uint32_t run = 0;
    bool in_deletion = false;
    for (uint32_t i = 0; i < alignment->length; i++) {
        const char query = alignment->query_row[i], subject = alignment->subject_row[i];
        if (subject == '-')
            continue;
        if (query == subject) {
            run++;
        } else {
            if (run > 0 || (in_deletion && query != '-'))
                sw_put_number(text, run);
            sw_put(text, query == '-' && !in_deletion ? "^" : "");
            sw_put_char(text, subject);
            run = 0;
        }
        in_deletion = query == '-';
    }
    if (run > 0)
        sw_put_number(text, run);
}

static void put_sam_record(sw_text *text, const sw_report *report, const sw_row *row)
{
    const sw_alignment *alignment = row->alignment;
    sw_put_id(text, row->query);
    sw_put(text, "\t0\t");
    (report->switches & WITH_TITLES ? put_titles : sw_put_id)(text, row->hit->subject);
    sw_put_format(text, "\t%" PRIu32 "\t255\t%s\t*\t0\t0\t", alignment->subject_start,
                  alignment->cigar);
    sw_put_ungapped(text, alignment->query_row);
    sw_put_format(text, "\t*\tAS:i:%.0f\tNM:i:%" PRIu32 "\tZL:i:%" PRIu32 "\tZR:i:%d\tZE:f:",
                  floor(alignment->bits), alignment->length - alignment->identities,
                  row->hit->subject->length, alignment->score);
    sw_put_evalue(text, alignment, SW_DIAMOND_DIALECT);
    sw_put_format(text, "\tZI:i:%" PRIu64 "\tZF:i:%d\tZS:i:%" PRIu32 "\tMD:Z:",
                  (uint64_t)alignment->identities * 100 / alignment->length,
                  alignment->query_frame ? alignment->query_frame : 1, alignment->query_start);
    put_differences(text, alignment);
    if (report->switches & WITH_QUERY_LENGTH)
        sw_put_format(text, "\tZQ:i:%" PRIu32, row->query->length);
    sw_put_char(text, '\n');
}

/* Its positions count from 0, but include the end. */
static void put_paf_record(sw_text *text, const sw_report *report, const sw_row *row)
{
    (void)report;
    const sw_alignment *alignment = row->alignment;
    const sw_range query = sw_query_range(alignment);
    sw_put_id(text, row->query);
    sw_put_format(text, "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%c\t", row->query->length,
                  query.start, query.end - 1, sw_strands_differ(alignment) ? '-' : '+');
    sw_put_id(text, row->hit->subject);
    sw_put_format(text, "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32,
                  row->hit->subject->length, alignment->subject_start - 1,
                  alignment->subject_end - 1, alignment->identities, alignment->length);
    sw_put_format(text, "\t255\tAS:i:%.0f\tZR:i:%d\tZE:f:", floor(alignment->bits),
                  alignment->score);
    sw_put_evalue(text, alignment, SW_DIAMOND_DIALECT);
    sw_put_char(text, '\n');
}

const sw_format sw_diamond_sam_format = {
    .name = "101",
    .dialect = SW_DIAMOND_DIALECT,
    .switches = {"salltitles", "qlen"},
    .needs = SW_NEEDS_ROWS,
    .start = put_sam_header,
    .start_query = put_unaligned,
    .hit = put_sam_record,
};

const sw_format sw_diamond_paf_format = {
    .name = "103",
    .dialect = SW_DIAMOND_DIALECT,
    .needs = SW_NEEDS_ALIGNMENTS,
    .start_query = put_unaligned,
    .hit = put_paf_record,
};

/* ---- 102 ---- */

enum { WITH_LINEAGE = 1 };

static void put_taxon(sw_text *text, const sw_report *report, const sw_result *result)
{
    const sw_alignment *best = NULL; /* of the hits with a taxon */
    for (size_t i = 0; result->lca && i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        if (hit->taxon_count > 0 && (!best || hit->alignments[0]->evalue < best->evalue))
            best = hit->alignments[0];
    }
    sw_put_id(text, result->query);
    sw_put_format(text, "\t%" PRIu32 "\t%s", best ? result->lca->id : 0, best ? "" : "0");
    if (best)
        sw_put_evalue(text, best, SW_DIAMOND_DIALECT);
    if (report->switches & WITH_LINEAGE) {
        sw_put_char(text, '\t');
        sw_put_lineage(text, result->lca);
    }
    sw_put_char(text, '\n');
}

const sw_format sw_diamond_taxon_format = {
    .name = "102",
    .dialect = SW_DIAMOND_DIALECT,
    .switches = {"qlineage"},
    .needs = SW_NEEDS_TAXA | SW_NEEDS_LCA,
    .whole_lists = true,
    .start_query = put_taxon,
};
