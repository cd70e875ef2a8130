/* Reading frames, numbered as BLAST does: 1, 2 and 3 start at the first, second and third base, and
 * -1, -2 and -3 likewise on the reverse complement. */
#ifndef SW_FORMAT_SEQ_FRAMES_H
#define SW_FORMAT_SEQ_FRAMES_H

#include "format/seq/range.h"
#include "format/seq/translation.h"

enum { SW_FRAMES = 6 };

/* One way to read a sequence. Frame 0 is the sequence as it is. */
typedef struct {
    const sw_genetic_code *code; /* NULL if it is not translated */
    int32_t number;
    uint32_t whole; /* the sequence's own length */
} sw_frame;

/* For `index` from 0 to 5: 1, 2, 3, -1, -2, -3. */
static inline int32_t sw_frame_number(unsigned index)
{
    return index < 3 ? (int32_t)index + 1 : 2 - (int32_t)index;
}

/* In residues; it may be 0. */
uint32_t sw_frame_length(sw_frame frame);

/* Where some residues of a frame lie in the sequence itself. */
sw_range sw_frame_source(sw_frame frame, sw_range residues);

/* Write `count` residues, from the letters that sw_frame_source() names for them. */
void sw_frame_read(sw_frame frame, const uint8_t *source, uint32_t count, uint8_t *out);

#endif
