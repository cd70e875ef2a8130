/* Recognising residues in three-letter code: "MET LYS VAL" is three residues, not nine. */
#ifndef SW_FORMAT_INPUT_THREE_LETTER_H
#define SW_FORMAT_INPUT_THREE_LETTER_H

#include "format/input/lines.h"

/* Whether the line is mostly names, at least `least` of them, set apart by other characters or by
 * capitals. */
bool sw_line_of_names(sw_line line, size_t least);

typedef enum { SW_NO_NAMES, SW_PERHAPS_NAMES, SW_SURELY_NAMES } sw_names_verdict;

/* The same for a whole record, in which nothing shows where a name starts. */
sw_names_verdict sw_codes_spell_names(const uint8_t *codes, size_t length);

#endif
