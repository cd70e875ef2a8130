/* The lines below a header become the residues of its record. */
#include <inttypes.h>
#include <string.h>

#include "format/input/fasta_reader.h"

#define CODE(letter) ((letter) - 'A')
#define BIT(letter) (UINT32_C(1) << CODE(letter))
#define BASES (BIT('A') | BIT('C') | BIT('G') | BIT('T') | BIT('U'))
#define AMBIGUOUS_BASES                                                                            \
    (BIT('R') | BIT('Y') | BIT('S') | BIT('W') | BIT('K') | BIT('M') | BIT('B') | BIT('D') |       \
     BIT('H') | BIT('V') | BIT('N') | BIT('X'))

enum {
    LEAST_PIR_LINE = 40,
    COMPOSITION_SAMPLE = 100000,
    LONGEST_AMBIGUOUS_PEPTIDE = 50, /* this many of A, C, G and T can still be meant as protein */
};

/* BioMart ends a whole download with a stamp. */
bool sw_is_comment(sw_line line)
{
    static const char stamp[] = "[success]";
    return !line.hit_nul && (line.text[0] == ';' || line.text[0] == '#' ||
                             (line.size == strlen(stamp) && !memcmp(line.text, stamp, line.size)));
}

/* Residues may go on after a ';', unless it may hide a header. */
void sw_fasta_take_comment(sw_fasta *fasta, sw_line line)
{
    sw_pending_record *pending = &fasta->pending;
    const bool anywhere =
        line.text[0] != '#' && line.text[0] != '[' && !memchr(line.text, '>', line.size);
    if (pending->residues.size == 0 ||
        (!anywhere && pending->comment.size <= pending->pir_title.size))
        pending->comment = (sw_undecided_line){fasta->lines.number, pending->residues.size};
}

/* What BioMart writes in place of a sequence. Other tools may have changed its case and blanks. */
static bool is_notice(sw_line line)
{
    static const char *const notices[] = {"SEQUENCEUNAVAILABLE",
                                          "NOUTRISANNOTATEDFORTHISTRANSCRIPT"};
    for (size_t i = 0; i < SW_COUNT(notices); i++) {
        const char *wanted = notices[i];
        size_t at = 0;
        for (; at < line.size; at++) {
            if (*wanted && sw_residue_code(line.text[at]) == sw_residue_code(*wanted))
                wanted++;
            else if (line.text[at] != ' ')
                break;
        }
        if (at == line.size && !*wanted)
            return true;
    }
    return false;
}

static bool is_pir_header(const sw_buffer *header)
{
    static const char types[][4] = {"P1;", "F1;", "D1;", "DL;", "DC;",
                                    "RL;", "RC;", "N1;", "N3;", "XX;"};
    for (size_t i = 0; i < SW_COUNT(types) && header->size > 3 && header->data[2] == ';'; i++)
        if (memcmp(header->data, types[i], 3) == 0)
            return true;
    return false;
}

/* FASTA ids such as "P1;size=3" look like PIR's, so a line that is plainly sequence stays that. */
static bool is_pir_title(const sw_fasta *fasta, sw_line_verdict verdict)
{
    const sw_pending_record *pending = &fasta->pending;
    const bool plain = verdict.kind == SW_LINE_SEQUENCE &&
                       pending->residues.size >= LEAST_PIR_LINE &&
                       (verdict.groups == 1 || verdict.widest == 10);
    return fasta->lines.number == pending->line + 1 && is_pir_header(&pending->header) && !plain &&
           !pending->faulty;
}

/* Its letters stay for now: if nothing follows, they are the sequence. */
static sw_status take_pir_title(sw_fasta *fasta, sw_line line, sw_line_verdict verdict,
                                sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    fasta->rules_used |= SW_RULE_LENIENT;
    if (!sw_is_sequence(verdict)) {
        pending->residues.size = 0;
        pending->gaps = (sw_gaps){0};
    }
    pending->pir_title = (sw_undecided_line){fasta->lines.number, pending->residues.size};
    pending->pir_header_size = pending->header.size;
    if (line.size >= SW_MAX_HEADER_LENGTH - pending->header.size)
        return SW_OK;
    SW_TRY(sw_buffer_append(&pending->header, " ", 1, err));
    return sw_buffer_append(&pending->header, line.text, line.size, err);
}

static void resolve_pir_title(sw_fasta *fasta)
{
    sw_pending_record *pending = &fasta->pending;
    sw_buffer *residues = &pending->residues;
    if (residues->size == pending->pir_title.size) {
        pending->header.size = pending->pir_header_size;
        return;
    }
    residues->size -= pending->pir_title.size;
    memmove(residues->data, residues->data + pending->pir_title.size, residues->size);
    sw_fasta_note(fasta, SW_NOTE_PIR, pending->pir_title.line,
                  "read as PIR format, in which the line below each header is a title");
}

void sw_fasta_note_undecided(sw_fasta *fasta, sw_line_verdict verdict, size_t before)
{
    sw_pending_record *pending = &fasta->pending;
    const uint64_t line = fasta->lines.number;
    pending->spaced += verdict.groups > 1 ? pending->residues.size - before : 0;
    if (verdict.kind == SW_LINE_DOUBTFUL && pending->doubtful.size == 0)
        pending->doubtful = (sw_undecided_line){line, verdict.widest};
    if (verdict.dropped_stray)
        sw_fasta_note(fasta, SW_NOTE_STRAY, line,
                      "characters that are no residues are dropped, as in BLAST; write X or N for "
                      "one that stands for a residue");
    if (verdict.has_chains && pending->chains_line == 0)
        pending->chains_line = line;
}

sw_status sw_fasta_take_sequence_line(sw_fasta *fasta, sw_line line, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    const bool pir_remark = line.text[0] >= 'A' && line.text[0] <= 'Z' && line.size > 1 &&
                            line.text[1] == ';' && !line.hit_nul && is_pir_header(&pending->header);
    if (pir_remark || sw_is_comment(line)) {
        sw_fasta_take_comment(fasta, line);
        return SW_OK;
    }
    const size_t before = pending->residues.size;
    if (before == 0 && !line.hit_nul && is_notice(line))
        return SW_OK;
    sw_line_verdict verdict;
    SW_TRY(
        sw_take_residues(line, &fasta->options, &pending->residues, &pending->gaps, &verdict, err));
    if (!line.hit_nul && is_pir_title(fasta, verdict))
        return take_pir_title(fasta, line, verdict, err);
    if (line.hit_nul || !sw_is_sequence(verdict))
        return sw_fasta_bad_line(fasta, line, verdict, err);
    sw_fasta_note_undecided(fasta, verdict, before);
    return SW_OK;
}

static sw_status resolve_undecided_lines(sw_fasta *fasta, sw_error *err)
{
    const sw_pending_record *pending = &fasta->pending;
    const size_t size = pending->residues.size;
    if (pending->comment.size > pending->pir_title.size && size > pending->comment.size) {
        sw_error_set(err, "a comment in the middle of a sequence; if it hides a header, restore "
                          "that or delete its residues too, or else move it above the record");
        return sw_fasta_fault(fasta, pending->comment.line, err);
    }
    if (pending->doubtful.size > 0 &&
        size - pending->pir_title.size - pending->spaced > pending->doubtful.size) {
        sw_describe_verdict((sw_line){0}, (sw_line_verdict){.kind = SW_LINE_WORDS}, err);
        return sw_fasta_fault(fasta, pending->doubtful.line, err);
    }
    if (pending->doubtful.size > 0)
        sw_fasta_note(
            fasta, SW_NOTE_DOUBT, pending->doubtful.line,
            "read as residues, with U for selenocysteine; check that these are not words");
    if (pending->chains_line > 0)
        sw_fasta_note(fasta, SW_NOTE_CHAINS, pending->chains_line,
                      "each '/' or ':' between chains keeps its place as a '*'");
    return SW_OK;
}

static void describe_doubtful_dots(const sw_fasta *fasta, sw_error *err)
{
    sw_error_set(err,
                 "the records have one width, as in an alignment, so a '.' in that of line %" PRIu64
                 " could be a gap or %s, and '-' for a gap",
                 fasta->rows.kept_dot_line,
                 fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE
                     ? "an unknown base; write N for an unknown base"
                     : "a stop; write '*' for a stop");
}

/* A '.' is a gap in an alignment. Elsewhere it has a position: gffread writes one for a stop, and
 * old sequencers for an unknown base. */
static sw_status resolve_dots(sw_fasta *fasta, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    sw_buffer *residues = &pending->residues;
    sw_aligned_rows *rows = &fasta->rows;
    const size_t width = residues->size + pending->gaps.dropped;
    if (width != rows->width || fasta->options.interactive)
        *rows = (sw_aligned_rows){.width = width, .from_start = rows->width == 0};
    rows->count++;
    rows->has_gaps |=
        pending->gaps.has_dash || (pending->gaps.has_three_dots && !fasta->notes[SW_NOTE_DOT]);
    if (rows->has_gaps && rows->kept_dot_line > 0) {
        describe_doubtful_dots(fasta, err);
        return sw_fasta_refuse(fasta, pending->line, err);
    }
    while (residues->size > 0 && residues->data[residues->size - 1] == SW_DOT_CODE)
        residues->size--;
    if (pending->gaps.dots == 0 || !memchr(residues->data, SW_DOT_CODE, residues->size))
        return SW_OK;
    const bool bases = fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE;
    size_t kept = 0;
    for (size_t i = 0; i < residues->size; i++) {
        if (residues->data[i] != SW_DOT_CODE)
            residues->data[kept++] = residues->data[i];
        else if (!rows->has_gaps)
            residues->data[kept++] = bases ? CODE('N') : SW_STOP_CODE;
    }
    residues->size = kept;
    if (rows->has_gaps || rows->kept_dot_line > 0)
        return SW_OK;
    rows->kept_dot_line = pending->line;
    sw_fasta_note(
        fasta, SW_NOTE_DOT, pending->line,
        bases ? "each '.' is read as N; if it is a gap, write '-'"
              : "each '.' is read as a stop, as gffread writes it; if it is a gap, write '-'");
    return SW_OK;
}

bool sw_looks_like_nucleotides(const uint8_t *codes, size_t length)
{
    enum { PREFIX_LENGTH = 16 };
    size_t others = 0;
    uint32_t seen = 0;
    for (size_t i = 0; i < length; i++) {
        seen |= UINT32_C(1) << codes[i];
        others += !((BASES | BIT('N')) >> codes[i] & 1);
        /* Nearly every protein is settled by its first few residues. */
        if (i == PREFIX_LENGTH && others > PREFIX_LENGTH / 3)
            return false;
    }
    /* Repeats such as poly-A or GA are ordinary in proteins. */
    return others <= length / 10 && __builtin_popcount(seen & BASES) >= 4;
}

bool sw_are_mostly_nucleotides(uint64_t alike, uint64_t residues)
{
    return alike > LONGEST_AMBIGUOUS_PEPTIDE && alike > residues / 4 * 3;
}

/* For records that seem not to be proteins. */
static bool may_refuse_as_no_protein(sw_fasta *fasta)
{
    fasta->rules_used |= SW_RULE_SURELY_PROTEIN;
    return fasta->options.alphabet == SW_ALPHABET_AUTO;
}

/* A few records like DNA occur in every large protein collection, so whole samples decide. */
static sw_status check_sample(sw_fasta *fasta, sw_error *err)
{
    sw_composition *seen = &fasta->composition;
    if (sw_are_mostly_nucleotides(seen->like_nucleotides, seen->residues) &&
        may_refuse_as_no_protein(fasta)) {
        sw_error_set(err,
                     "these look like nucleotide sequences, not proteins; %s, or give "
                     "`alphabet` protein if they are proteins after all",
                     sw_fasta_nucleotide_remedy(fasta));
        sw_lines_locate(fasta->name, seen->past_first_sample ? fasta->pending.line : 0, err);
        return SW_EINPUT;
    }
    seen->residues = seen->like_nucleotides = 0;
    seen->past_first_sample = true;
    return SW_OK;
}

static sw_status check_for_nucleotides(sw_fasta *fasta, sw_error *err)
{
    const sw_pending_record *pending = &fasta->pending;
    const size_t length = pending->residues.size;
    const bool peptide = length <= LONGEST_AMBIGUOUS_PEPTIDE;
    const bool alike = !(peptide && fasta->options.queries) &&
                       sw_looks_like_nucleotides(pending->residues.data, length);
    if (fasta->options.interactive) {
        if (!alike || !may_refuse_as_no_protein(fasta))
            return SW_OK;
        sw_error_set(err,
                     "this looks like nucleotides, not protein; %s, or give `alphabet` protein",
                     sw_fasta_nucleotide_remedy(fasta));
        return sw_fasta_fault(fasta, pending->line, err);
    }
    sw_composition *seen = &fasta->composition;
    if (alike && !peptide && seen->suspects++ == 0)
        seen->first_suspect_line = pending->line;
    seen->residues += length;
    seen->like_nucleotides += alike ? length : 0;
    return seen->residues >= COMPOSITION_SAMPLE ? check_sample(fasta, err) : SW_OK;
}

/* The first record that is no nucleotides at all shows a file of proteins. */
static sw_status refuse_protein(sw_fasta *fasta, sw_error *err)
{
    sw_error_set(
        err, "this looks like protein, not nucleotides; %s",
        fasta->options.queries
            ? "search it with `mode` blastp or `mode` tblastn"
            : "build a database of it with `alphabet` protein, for `mode` blastp or `mode` blastx");
    return (fasta->records == 0 ? sw_fasta_refuse : sw_fasta_fault)(fasta, fasta->pending.line,
                                                                    err);
}

static sw_status normalize_bases(sw_fasta *fasta, sw_error *err)
{
    uint8_t *const codes = fasta->pending.residues.data;
    const size_t length = fasta->pending.residues.size;
    size_t kept = 0, first_at = 0;
    uint8_t first = 0;
    for (size_t i = 0; i < length; i++) {
        const uint8_t code = codes[i];
        if ((BASES | AMBIGUOUS_BASES) >> code & 1) {
            codes[kept++] = code == CODE('U') ? CODE('T') : code == CODE('X') ? CODE('N') : code;
        } else if (kept == i) {
            first = code;
            first_at = i;
        }
    }
    if (kept == length)
        return SW_OK;
    if (length - kept > 1 + length / 10)
        return refuse_protein(fasta, err);
    sw_error_set(err,
                 "'%c', letter %zu of the sequence, is no IUPAC nucleotide code; write N for "
                 "an unknown base",
                 sw_residue_letter(first), first_at + 1);
    if (!fasta->options.lenient || fasta->pending.part != SW_NOT_FASTQ)
        return sw_fasta_fault(fasta, fasta->pending.line, err);
    sw_error_set(err, "dropped, as in BLAST: %s", sw_error_text(err));
    sw_fasta_note(fasta, SW_NOTE_STRAY, fasta->pending.line, sw_error_text(err));
    sw_error_clear(err);
    fasta->pending.residues.size = kept;
    return SW_OK;
}

static sw_status look_for_names(sw_fasta *fasta, sw_error *err)
{
    const sw_pending_record *pending = &fasta->pending;
    const sw_names_verdict verdict =
        sw_codes_spell_names(pending->residues.data, pending->residues.size);
    if (verdict == SW_SURELY_NAMES && may_refuse_as_no_protein(fasta)) {
        sw_error_set(err, "these letters spell residues in three-letter code; write one letter "
                          "for each, or give `alphabet` protein if each is a residue after all");
        return sw_fasta_fault(fasta, pending->line, err);
    }
    if (verdict != SW_NO_NAMES)
        sw_fasta_note(fasta, SW_NOTE_DOUBT, pending->line,
                      "these letters could be three-letter code, but each is read as a residue");
    return SW_OK;
}

static sw_status check_alphabet(sw_fasta *fasta, sw_error *err)
{
    if (fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE)
        return normalize_bases(fasta, err);
    SW_TRY(look_for_names(fasta, err));
    return check_for_nucleotides(fasta, err);
}

/* The checks take plain codes. A letter that normalize_bases() drops loses its bit too. */
static sw_status check_without_case(sw_fasta *fasta, sw_error *err)
{
    sw_buffer *codes = &fasta->pending.residues;
    const uint32_t kept =
        fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE ? BASES | AMBIGUOUS_BASES : UINT32_MAX;
    SW_TRY(sw_buffer_reserve(&fasta->case_bits, codes->size, err));
    uint8_t *const bits = fasta->case_bits.data;
    size_t count = 0;
    for (size_t i = 0; i < codes->size; i++) {
        bits[count] = codes->data[i] & SW_LOWER_CASE_BIT;
        codes->data[i] ^= bits[count];
        count += kept >> codes->data[i] & 1;
    }
    SW_TRY(check_alphabet(fasta, err));
    for (size_t i = 0; i < count; i++)
        codes->data[i] |= bits[i];
    return SW_OK;
}

static sw_status report_empty_record(sw_fasta *fasta, sw_error *err)
{
    if (fasta->options.interactive) {
        sw_error_set(err, "it has no residues; write them on the line below the header");
        return sw_fasta_fault(fasta, fasta->pending.line, err);
    }
    if (fasta->in_memory && !fasta->options.queries) {
        sw_error_set(err, "it has no residues; leave it out");
        return sw_fasta_fault(fasta, 0, err);
    }
    sw_fasta_note(fasta, SW_NOTE_EMPTY, fasta->pending.line,
                  sw_fasta_answers_empty(fasta) || fasta->in_memory
                      ? "it has no residues"
                      : "left out: it has no residues");
    return SW_OK;
}

sw_status sw_fasta_finish_sequence(sw_fasta *fasta, sw_error *err)
{
    sw_pending_record *pending = &fasta->pending;
    sw_buffer *residues = &pending->residues;
    if (!pending->faulty)
        SW_TRY(resolve_undecided_lines(fasta, err));
    if (pending->pir_title.line > 0)
        resolve_pir_title(fasta);
    if (!pending->faulty && residues->size > 0)
        SW_TRY(resolve_dots(fasta, err));
    size_t size = residues->size;
    while (size > 0 && residues->data[size - 1] == SW_STOP_CODE)
        size--;
    const bool has_final_stop =
        size > 0 && size < residues->size && fasta->options.alphabet != SW_ALPHABET_NUCLEOTIDE;
    fasta->rules_used |= has_final_stop ? SW_RULE_KEEP_FINAL_STOP : 0;
    if (!has_final_stop || !fasta->options.keep_final_stop)
        residues->size = size;
    if (size > 0 && !pending->faulty)
        SW_TRY((fasta->options.keep_case ? check_without_case : check_alphabet)(fasta, err));
    if (pending->faulty)
        residues->size = 0;
    return residues->size > 0 || pending->faulty ? SW_OK : report_empty_record(fasta, err);
}

sw_status sw_fasta_conclude_sequences(sw_fasta *fasta, sw_error *err)
{
    const sw_aligned_rows *rows = &fasta->rows;
    if (rows->kept_dot_line > 0 && rows->from_start && rows->count > 1) {
        describe_doubtful_dots(fasta, err);
        sw_lines_locate(fasta->name, 0, err);
        return SW_EINPUT;
    }
    if (!fasta->composition.past_first_sample)
        SW_TRY(check_sample(fasta, err));
    if (fasta->composition.suspects > 0 && fasta->options.alphabet == SW_ALPHABET_AUTO)
        sw_tell(fasta->options.observer, SW_WARNING,
                "%s: line %" PRIu64 ": looks like nucleotides, but is taken as protein; such "
                "records in all: %" PRIu64,
                fasta->name, fasta->composition.first_suspect_line, fasta->composition.suspects);
    return SW_OK;
}
