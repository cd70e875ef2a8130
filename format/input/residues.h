/* From the text of sequence lines to residue codes. */
#ifndef SW_FORMAT_INPUT_RESIDUES_H
#define SW_FORMAT_INPUT_RESIDUES_H

#include "format/input/fasta.h"
#include "format/input/lines.h"

/* Holds the place of a '.' until the end of its record shows whether it is a gap. */
enum { SW_DOT_CODE = SW_ALPHABET_SIZE };

/* What may be gaps in a record. */
typedef struct {
    size_t dots, dropped; /* `dropped` counts the '-' and '~' that left no code */
    bool has_dash, has_three_dots;
} sw_gaps;

enum { SW_LONGEST_WORD = 19 };

typedef enum {
    SW_LINE_SEQUENCE,      /* surely residues: a long run of letters, or regular blocks */
    SW_LINE_SHORT,         /* valid as residues, but could be a word */
    SW_LINE_DOUBTFUL,      /* valid, and either words or a selenoprotein with blanks in it */
    SW_LINE_WORDS,         /* only letters and blanks, but it reads like a title */
    SW_LINE_NAMES,         /* residues in three-letter code */
    SW_LINE_BAD_CHARACTER, /* at `offset` */
} sw_line_kind;

typedef struct {
    sw_line_kind kind;
    size_t offset;         /* of the first character that is no residue */
    size_t groups, widest; /* of residues and gaps, between blanks */
    bool has_chains, dropped_stray;
} sw_line_verdict;

static inline bool sw_is_sequence(sw_line_verdict verdict)
{
    return verdict.kind < SW_LINE_WORDS;
}

/* Append the line's residues to those of its record, leaving out blanks, dashes and position
 * numbers. Unless the verdict is sequence, the appended codes mean nothing. */
SW_MUST_USE sw_status sw_take_residues(sw_line line, const sw_fasta_options *rules,
                                       sw_buffer *residues, sw_gaps *gaps, sw_line_verdict *verdict,
                                       sw_error *err);

/* The fast way to the same result for nearly all real input: take the coming lines for as long as
 * they hold only letters and have already been read. */
SW_MUST_USE sw_status sw_take_letter_lines(sw_lines *lines, sw_buffer *residues, sw_error *err);

/* Whether a line that is valid as residues reads like a word all the same. */
bool sw_reads_like_a_title(sw_line line, sw_alphabet alphabet);

typedef enum { SW_NO_NAMES, SW_PERHAPS_NAMES, SW_SURELY_NAMES } sw_names_verdict;

/* Whether a whole record spells residues in three-letter code, with nothing between the names. */
sw_names_verdict sw_codes_spell_names(const uint8_t *codes, size_t length);

#endif
