#include "search/report/frames.h"

/* Two proteins are in frame 1 for blastp, and in frame 0 for DIAMOND. */
static void put_frame(sw_text *text, const sw_row *row, int32_t frame)
{
    const bool proteins = row->alignment->query_frame == 0 && row->alignment->subject_frame == 0;
    sw_put_format(text, "%d", proteins ? row->style->dialect != SW_DIAMOND_DIALECT : frame);
}

void sw_put_query_frame(sw_text *text, const sw_row *row)
{
    put_frame(text, row, row->alignment->query_frame);
}

void sw_put_subject_frame(sw_text *text, const sw_row *row)
{
    put_frame(text, row, row->alignment->subject_frame);
}

void sw_put_frames(sw_text *text, const sw_row *row)
{
    sw_put_query_frame(text, row);
    sw_put_char(text, '/');
    sw_put_subject_frame(text, row);
}

void sw_put_query_strand(sw_text *text, const sw_row *row)
{
    sw_put_char(text, row->alignment->query_frame < 0 ? '-' : '+');
}

void sw_put_subject_strand(sw_text *text, const sw_row *row)
{
    const char *strand = row->alignment->subject_frame < 0 ? "minus" : "plus";
    sw_put(text, sw_is_of_bases(row->alignment) ? strand : "N/A");
}
