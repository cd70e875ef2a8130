/* PAF, as minimap2 defines it: positions count from 0 on the plus strands, and leave the end out.
 */
#include <inttypes.h>

#include "search/report/format.h"

static void put_range(sw_text *text, uint32_t length, sw_range range)
{
    sw_put_format(text, "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t", length, range.start,
                  range.end);
}

static void put_alignment(sw_text *text, const sw_report *report, const sw_row *row)
{
    (void)report;
    const sw_alignment *alignment = row->alignment;
    sw_put_id(text, row->query);
    put_range(text, row->query->length, sw_query_range(alignment));
    sw_put(text, sw_strands_differ(alignment) ? "-\t" : "+\t");
    sw_put_id(text, row->hit->subject);
    put_range(text, row->hit->subject->length, sw_subject_range(alignment));
    sw_put_format(text, "%" PRIu32 "\t%" PRIu32 "\t255\ttp:A:%c\tNM:i:%" PRIu32,
                  alignment->identities, alignment->length, sw_is_primary(row) ? 'P' : 'S',
                  alignment->length - alignment->identities);
    sw_put_score_tags(text, alignment);
    sw_put(text, "\tcg:Z:");
    sw_put_cigar(text, alignment, (sw_cigar_form){.reversed = alignment->subject_frame < 0});
    sw_put_char(text, '\n');
}

const sw_format sw_paf_format = {
    .name = "paf",
    .needs = SW_NEEDS_ALIGNMENTS,
    .hit = put_alignment,
};
