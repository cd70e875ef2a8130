/* Whether the letters are of the alphabet that is wanted. */
#include <inttypes.h>

#include "format/input/reader.h"
#include "format/input/three_letter.h"

#define CODE(letter) ((letter) - 'A')
#define BIT(letter) (UINT32_C(1) << CODE(letter))
#define BASES (BIT('A') | BIT('C') | BIT('G') | BIT('T') | BIT('U'))
#define AMBIGUOUS_BASES                                                                            \
    (BIT('R') | BIT('Y') | BIT('S') | BIT('W') | BIT('K') | BIT('M') | BIT('B') | BIT('D') |       \
     BIT('H') | BIT('V') | BIT('N') | BIT('X'))

enum {
    COMPOSITION_SAMPLE = 100000,
    LONGEST_AMBIGUOUS_PEPTIDE = 50, /* this many of A, C, G and T can still be meant as protein */
};

const char *sw_fasta_nucleotide_remedy(const sw_fasta *fasta)
{
    return fasta->options.queries ? "search them with `mode` blastx or `mode` blastn"
                                  : "build a database of them with `alphabet` nucleotide, for "
                                    "`mode` tblastn or `mode` blastn";
}

static bool looks_like_nucleotides(const uint8_t *codes, size_t length)
{
    enum { GLANCE = 16 };
    size_t others = 0;
    uint32_t seen = 0;
    for (size_t i = 0; i < length; i++) {
        seen |= UINT32_C(1) << codes[i];
        others += !((BASES | BIT('N')) >> codes[i] & 1);
        /* Nearly every protein is settled by its first few residues. */
        if (i == GLANCE && others > GLANCE / 3)
            return false;
    }
    /* Repeats such as poly-A or GA are ordinary in proteins. */
    return others <= length / 10 && __builtin_popcount(seen & BASES) >= 4;
}

/* A few records like DNA occur in every large protein collection, so the file's start decides. */
static sw_status decide_alphabet(sw_fasta *fasta, sw_error *err)
{
    sw_composition *seen = &fasta->composition;
    const bool refused = !seen->decided && seen->like_nucleotides > LONGEST_AMBIGUOUS_PEPTIDE &&
                         seen->like_nucleotides > seen->residues / 4 * 3;
    seen->decided = true;
    if (refused)
        return sw_fail(err, SW_EINPUT,
                       "%s: these look like nucleotide sequences, not proteins; %s, or give "
                       "`alphabet` protein if they are proteins after all",
                       fasta->name, sw_fasta_nucleotide_remedy(fasta));
    return SW_OK;
}

static sw_status weigh_protein(sw_fasta *fasta, sw_error *err)
{
    const sw_draft *draft = &fasta->draft;
    const size_t length = draft->residues.size;
    const bool peptide = length <= LONGEST_AMBIGUOUS_PEPTIDE;
    const bool alike = !(peptide && fasta->options.queries) &&
                       looks_like_nucleotides(draft->residues.data, length);
    if (fasta->options.interactive) {
        if (alike)
            sw_fasta_note(fasta, SW_NOTE_DOUBT, draft->line,
                          "looks like nucleotides, but is taken as protein; those are for `mode` "
                          "blastx or `mode` blastn");
        return SW_OK;
    }
    sw_composition *seen = &fasta->composition;
    if (alike && !peptide && seen->suspects++ == 0)
        seen->first_suspect_line = draft->line;
    seen->residues += length;
    seen->like_nucleotides += alike ? length : 0;
    return seen->residues >= COMPOSITION_SAMPLE ? decide_alphabet(fasta, err) : SW_OK;
}

/* The first record that is no nucleotides at all shows a file of proteins. */
static sw_status refuse_protein(sw_fasta *fasta, sw_error *err)
{
    sw_error_set(
        err, "this looks like protein, not nucleotides; %s",
        fasta->options.queries
            ? "search it with `mode` blastp or `mode` tblastn"
            : "build a database of it with `alphabet` protein, for `mode` blastp or `mode` blastx");
    return (fasta->records == 0 ? sw_fasta_refuse : sw_fasta_fault)(fasta, fasta->draft.line, err);
}

static sw_status settle_bases(sw_fasta *fasta, sw_error *err)
{
    sw_buffer *bases = &fasta->draft.residues;
    uint8_t *const codes = bases->data;
    const size_t length = bases->size;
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
    bases->size = kept;
    if (kept == length)
        return SW_OK;
    if (length - kept > 1 + length / 10)
        return refuse_protein(fasta, err);
    sw_error_set(err,
                 "'%c', letter %zu of the sequence, is no IUPAC nucleotide code; write N for "
                 "an unknown base",
                 sw_residue_letter(first), first_at + 1);
    return sw_fasta_flaw(fasta, fasta->draft.line, err);
}

static sw_status look_for_names(sw_fasta *fasta, sw_error *err)
{
    const sw_draft *draft = &fasta->draft;
    const sw_names_verdict verdict =
        sw_codes_spell_names(draft->residues.data, draft->residues.size);
    if (verdict == SW_SURELY_NAMES && fasta->options.alphabet == SW_ALPHABET_AUTO) {
        sw_error_set(err, "these letters spell residues in three-letter code; write one letter "
                          "for each, give `alphabet` protein if each is a residue after all");
        return sw_fasta_flaw(fasta, draft->line, err);
    }
    if (verdict != SW_NO_NAMES)
        sw_fasta_note(fasta, SW_NOTE_DOUBT, draft->line,
                      "these letters could be three-letter code, but each is read as a residue");
    return SW_OK;
}

sw_status sw_fasta_check_alphabet(sw_fasta *fasta, sw_error *err)
{
    if (fasta->options.alphabet == SW_ALPHABET_NUCLEOTIDE)
        return settle_bases(fasta, err);
    SW_TRY(look_for_names(fasta, err));
    return fasta->options.alphabet == SW_ALPHABET_AUTO ? weigh_protein(fasta, err) : SW_OK;
}

sw_status sw_fasta_conclude_alphabet(sw_fasta *fasta, sw_error *err)
{
    SW_TRY(decide_alphabet(fasta, err));
    if (fasta->composition.suspects > 0)
        sw_tell(fasta->options.observer, SW_WARNING,
                "%s: line %" PRIu64 ": looks like nucleotides, but is taken as protein; such "
                "records in all: %" PRIu64,
                fasta->name, fasta->composition.first_suspect_line, fasta->composition.suspects);
    return SW_OK;
}
