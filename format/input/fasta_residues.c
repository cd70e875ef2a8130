/* From the text of one sequence line to residue codes, and a verdict on the line. */
#include <stdlib.h>
#include <string.h>

#include "format/input/fasta_reader.h"

enum {
    RULER_STEP = 10,
    NAME_SIZE = 3,
    LONGEST_OTHER_WORD = 6, /* around the names stand such words as "Ac", "amide" and "SEQRES" */
};

typedef uint8_t byte_vector __attribute__((vector_size(SW_STREAM_PADDING)));
typedef uint64_t word_vector __attribute__((vector_size(SW_STREAM_PADDING)));

/* Encode the letters that start `text` and count them. Reads and writes whole vectors. */
static inline size_t encode_letters(const uint8_t *text, uint8_t case_bit, uint8_t *codes)
{
    for (size_t count = 0;; count += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, text + count, sizeof bytes);
        const byte_vector plain = (bytes | SW_LOWER_CASE_BIT) - 'a';
        bytes = plain | (bytes & case_bit);
        memcpy(codes + count, &bytes, sizeof bytes);
        const word_vector others = (word_vector)(plain > 'z' - 'a');
        if (others[0] | others[1])
            return count + (others[0] ? __builtin_ctzll(others[0]) / 8
                                      : 8 + __builtin_ctzll(others[1]) / 8);
    }
}

sw_status sw_take_letter_lines(sw_lines *lines, const sw_fasta_options *rules, sw_buffer *residues,
                               sw_error *err)
{
    if (!sw_lines_are_plain(lines))
        return SW_OK;
    SW_TRY(sw_buffer_reserve(residues, sw_stream_waiting(lines->stream) + SW_STREAM_PADDING, err));
    const uint8_t *const start = sw_stream_bytes(lines->stream);
    const uint8_t *text = start;
    uint8_t *codes = residues->data + residues->size;
    const uint8_t case_bit = sw_kept_case_bit(rules);
    size_t count = 0;
    for (size_t letters; (letters = encode_letters(text, case_bit, codes)) > 0; count++) {
        if (text[letters] == '\n')
            text += letters + 1;
        else if (text[letters] == '\r' && text[letters + 1] == '\n')
            text += letters + 2;
        else
            break;
        codes += letters;
    }
    residues->size = (size_t)(codes - residues->data);
    sw_lines_skip(lines, (size_t)(text - start), count);
    return SW_OK;
}

/* Three-letter code: "MET LYS VAL" is three residues, not nine. */
static const char names[][NAME_SIZE + 1] = {
    "ALA", "ARG", "ASN", "ASP", "CYS", "GLN", "GLU", "GLY", "HIS", "ILE", "LEU", "LYS",
    "MET", "PHE", "PRO", "SER", "THR", "TRP", "TYR", "VAL", "ASX", "GLX", "XLE", "XAA",
    "UNK", "SEC", "PYL", "MSE", "TER", "END", "NLE", "ORN", "AIB", "HYP", "ABU", "GLP",
};

static uint32_t as_word(const char *name)
{
    uint32_t word;
    memcpy(&word, name, sizeof word);
    return word;
}

/* A bit of its own for each name, or 0. */
static uint64_t name_bit(int first, int second, int third)
{
    const char name[] = {(char)first, (char)second, (char)third, '\0'};
    unsigned number = 0; /* summed, not searched for, so that it takes a few vector steps */
    for (unsigned i = 0; i < SW_COUNT(names); i++)
        number += as_word(names[i]) == as_word(name) ? i + 1 : 0;
    return (UINT64_C(1) << number) >> 1;
}

static bool is_letter(uint8_t byte)
{
    return byte != '*' && sw_residue_code(byte) >= 0;
}

static bool starts_word(const uint8_t *letter)
{
    return !(letter[0] & SW_LOWER_CASE_BIT) && letter[-1] & SW_LOWER_CASE_BIT;
}

/* Whether the line is mostly names, at least `least` of them, set apart by other characters or by
 * capitals. */
static bool is_line_of_names(sw_line line, size_t least)
{
    size_t named = 0, letters = 0, words = 0, gaps = 0;
    for (size_t at = 0, size; at < line.size; at += size) {
        const uint8_t *word = line.text + at;
        size = 1;
        if (!is_letter(*word)) {
            gaps += *word == '-' || *word == '.';
            continue;
        }
        for (; at + size < line.size && is_letter(word[size]) && !starts_word(word + size); size++)
            if (size == LONGEST_OTHER_WORD)
                return false;
        named += size == NAME_SIZE &&
                 name_bit(word[0] & ~SW_LOWER_CASE_BIT, word[1] & ~SW_LOWER_CASE_BIT,
                          word[2] & ~SW_LOWER_CASE_BIT);
        letters += size;
        words++;
    }
    /* In a large alignment, some of the lines that are nearly all gaps spell names by chance. */
    return named >= least && 2 * named * NAME_SIZE >= letters && gaps <= 2 * words;
}

/* One triple in 250 of a real protein is a name, and repeats such as ALAALAALAALA occur. */
sw_names_verdict sw_codes_spell_names(const uint8_t *codes, size_t length)
{
    size_t named = 0, others = 0;
    uint64_t seen = 0;
    for (size_t at = 0; at < length; at = named * NAME_SIZE + others) {
        const uint64_t bit =
            length - at < NAME_SIZE
                ? 0
                : name_bit('A' + codes[at], 'A' + codes[at + 1], 'A' + codes[at + 2]);
        seen |= bit;
        named += bit != 0;
        others += bit == 0;
        if (others > NAME_SIZE + named)
            return SW_NO_NAMES;
    }
    if (named < 3 || others > named)
        return SW_NO_NAMES;
    return named > 3 && __builtin_popcountll(seen) > 2 ? SW_SURELY_NAMES : SW_PERHAPS_NAMES;
}

/* The blank-separated groups of residues and gaps on a line. */
typedef struct {
    size_t count, first, last, widest;
    bool uneven; /* the widths are not those of blocks, of which only the last may be shorter */
} group_shape;

static void add_group(group_shape *groups, size_t width)
{
    if (width == 0)
        return;
    if (groups->count++ == 0)
        groups->first = width;
    else if (width > groups->first || groups->last != groups->first)
        groups->uneven = true;
    groups->last = width;
    groups->widest = SW_MAX(groups->widest, width);
}

static bool are_blocks(const group_shape *groups)
{
    return groups->count > 1 && !groups->uneven &&
           (groups->first % 10 == 0 || (groups->count > 3 && groups->first != 3));
}

/* The size of the capitalised word that starts the line, or 0. */
static size_t capitalised_size(sw_line line)
{
    const size_t lower = strspn((const char *)line.text + 1, "abcdefghijklmnopqrstuvwxyz");
    return line.text[0] >= 'A' && line.text[0] <= 'Z' && lower > 1 ? 1 + lower : 0;
}

static bool has_letter(sw_line line, char capital)
{
    return memchr(line.text, capital, line.size) ||
           memchr(line.text, capital | SW_LOWER_CASE_BIT, line.size);
}

bool sw_reads_like_a_title(sw_line line, sw_alphabet alphabet)
{
    if (alphabet != SW_ALPHABET_NUCLEOTIDE)
        return capitalised_size(line) > 0 || has_letter(line, 'O');
    return strcspn((const char *)line.text, "EFIJLOPQZefijlopqz\r\n") < line.size;
}

/* O and U are frequent in English. Of proteins, a few have a U, and next to none an O. */
static sw_line_kind classify(sw_line line, const group_shape *groups, bool protein)
{
    if (groups->widest > SW_LONGEST_WORD || (are_blocks(groups) && groups->count > 2))
        return SW_LINE_SEQUENCE;
    if (!protein || groups->count < 2 || are_blocks(groups))
        return SW_LINE_SHORT;
    if (line.text[capitalised_size(line)] == ' ' || has_letter(line, 'O'))
        return SW_LINE_WORDS;
    return has_letter(line, 'U') ? SW_LINE_DOUBTFUL : SW_LINE_SHORT;
}

/* The size of the position number at `at`, or 0 if these digits are something else, such as part
 * of an id that has lost its '>'. `position` residues precede it, `on_line` of them on its line. */
static size_t position_size(sw_line line, size_t at, bool after_blank, size_t position,
                            size_t on_line)
{
    char *stop;
    const unsigned long long value = strtoull((const char *)line.text + at, &stop, 10);
    const size_t end = (size_t)((const uint8_t *)stop - line.text);
    bool valid;
    if (at == 0 && end == line.size) /* the last mark of a ruler, or else a numeric id */
        valid = value >= position && value <= position + RULER_STEP;
    else if (end == line.size)
        valid = after_blank ? on_line == 0 || value >= position : value == position;
    else if (sw_blank_size(line.text + end, line.size - end))
        valid = after_blank;
    else
        valid = at == 0 && value == position + 1;
    return valid ? end - at : 0;
}

static bool is_stop(uint8_t byte, const sw_fasta_options *rules)
{
    return byte == '*' ||
           (byte == '.' && rules->dot_as_stop && rules->alphabet != SW_ALPHABET_NUCLEOTIDE);
}

/* ProteinMPNN puts '/' between chains, and ColabFold ':'. In prose and in paths, a blank or a
 * second mark follows. */
static bool separates_chains(const uint8_t *at, const sw_fasta_options *rules)
{
    return (*at == '/' || *at == ':') && strspn((const char *)at + 1, "/: \t") == 0 &&
           rules->alphabet != SW_ALPHABET_NUCLEOTIDE;
}

static void take_gap(const uint8_t *at, const sw_fasta_options *rules, sw_buffer *residues,
                     sw_gaps *gaps)
{
    gaps->has_dash |= *at != '.';
    if (*at == '.') {
        gaps->dots++;
        gaps->has_three_dots |= at[1] == '.' && at[2] == '.';
        residues->data[residues->size++] = SW_DOT_CODE;
    } else if (*at == '-' && rules->dash_as_unknown) {
        residues->data[residues->size++] = (uint8_t)sw_residue_code('X'); /* in DNA, later N */
    } else {
        gaps->dropped++;
    }
}

static bool has_long_run(sw_line line)
{
    size_t run = 0;
    for (size_t at = 0; at < line.size && run <= SW_LONGEST_WORD; at++)
        run = is_letter(line.text[at]) ? run + 1 : 0;
    return run > SW_LONGEST_WORD;
}

/* Whether a line with characters that are no residues is still a line of sequence. A header that
 * was joined to one, or that lost its '>', is not. */
static bool has_only_strays(sw_line line, const group_shape *groups, bool like_an_id)
{
    return !memchr(line.text, '>', line.size) &&
           (like_an_id
                ? has_long_run(line)
                : groups->count < 2 || groups->widest > SW_LONGEST_WORD || are_blocks(groups));
}

sw_status sw_take_residues(sw_line line, const sw_fasta_options *rules, sw_buffer *residues,
                           sw_gaps *gaps, sw_line_verdict *verdict, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(residues, line.size + SW_STREAM_PADDING, err));
    const size_t before = residues->size;
    *verdict = (sw_line_verdict){.kind = SW_LINE_NAMES};
    if (is_line_of_names(line, before == 0 ? 2 : 3))
        return SW_OK;
    group_shape groups = {0};
    size_t width = 0, first_stray = line.size;
    bool like_an_id = false;
    for (size_t at = 0, step; at < line.size; at += step) {
        const uint8_t byte = line.text[at];
        step = 1;
        if (byte != '*' && sw_residue_code(byte) >= 0) {
            step = encode_letters(line.text + at, sw_kept_case_bit(rules),
                                  residues->data + residues->size);
            residues->size += step;
            width += step;
        } else if (is_stop(byte, rules) || separates_chains(line.text + at, rules)) {
            verdict->has_chains |= !is_stop(byte, rules);
            residues->data[residues->size++] = SW_STOP_CODE;
            width += width > 0 || at + 1 < line.size;
        } else if (byte == '-' || byte == '.' || byte == '~') {
            take_gap(line.text + at, rules, residues, gaps);
            width++;
        } else if (byte >= '0' && byte <= '9') {
            step = position_size(line, at, width == 0, residues->size - gaps->dots,
                                 residues->size - before);
        } else if ((step = sw_blank_size(line.text + at, line.size - at)) > 0) {
            add_group(&groups, width);
            width = 0;
        }
        if (step > 0)
            continue;
        first_stray = SW_MIN(first_stray, at);
        if (!rules->lenient || byte == ';') /* which starts a comment in BLAST */
            break;
        const size_t digits = strspn((const char *)line.text + at, "0123456789");
        like_an_id |= digits > 0 || strchr("|_@", byte);
        step = SW_MAX(digits, 1);
    }
    add_group(&groups, width);
    verdict->offset = first_stray;
    if (first_stray < line.size) {
        verdict->kind = SW_LINE_BAD_CHARACTER;
        verdict->dropped_stray = rules->lenient && has_only_strays(line, &groups, like_an_id);
        if (!verdict->dropped_stray)
            return SW_OK;
    }
    verdict->kind = classify(line, &groups, rules->alphabet != SW_ALPHABET_NUCLEOTIDE);
    verdict->groups = groups.count;
    verdict->widest = groups.widest;
    return SW_OK;
}
