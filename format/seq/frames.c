#include "format/seq/frames.h"

#include <stdlib.h>
#include <string.h>

static uint32_t skipped(sw_frame frame)
{
    return frame.code ? SW_MIN((uint32_t)abs(frame.number) - 1, frame.whole) : 0;
}

uint32_t sw_frame_length(sw_frame frame)
{
    return frame.code ? (frame.whole - skipped(frame)) / 3 : frame.whole;
}

sw_range sw_frame_source(sw_frame frame, sw_range residues)
{
    const uint32_t width = frame.code ? 3 : 1;
    const uint32_t start = skipped(frame) + width * residues.start;
    const uint32_t end = skipped(frame) + width * residues.end;
    return frame.number < 0 ? (sw_range){frame.whole - end, frame.whole - start}
                            : (sw_range){start, end};
}

void sw_frame_read(sw_frame frame, const uint8_t *source, uint32_t count, uint8_t *out)
{
    if (frame.code)
        sw_translate(frame.code, source, count, frame.number < 0, out);
    else if (frame.number < 0)
        sw_reverse_complement(source, count, out);
    else
        memcpy(out, source, count);
}
