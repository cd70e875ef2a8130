#include "search/score/pssm/writer.h"

#include <math.h>
#include <stdlib.h>

#include "format/base/sink.h"
#include "search/score/pssm/formats.h"

/* The order of the columns in the table. */
static const char columns[] = "ARNDCQEGHILKMFPSTWYV";

/* NCBI's figures for alignments without gaps. */
static const struct {
    const char *matrix;
    double k, lambda;
} ungapped[] = {
    {"BLOSUM45", 0.0924, 0.2291}, {"BLOSUM50", 0.112, 0.2318}, {"BLOSUM62", 0.134, 0.3176},
    {"BLOSUM80", 0.177, 0.343},   {"BLOSUM90", 0.19, 0.3346},  {"PAM30", 0.283, 0.34},
    {"PAM70", 0.229, 0.3345},     {"PAM250", 0.0868, 0.2252},  {"IDENTITY", 0.282, 0.28768},
};

static sw_status put_value(const sw_pssm *pssm, const sw_profile_model *model, sw_asn_array which,
                           uint32_t at, char letter, sw_buffer *out, sw_error *err)
{
    const int code = sw_residue_code(letter);
    if (which == SW_ASN_SCORES)
        return sw_buffer_printf(out, err, "%d",
                                code < 0 ? INT16_MIN : pssm->table[at].against[code]);
    const int aa = code < 0 ? SW_SYMBOL_GAP : model->symbol_of[code];
    const sw_pssm_column *column = &pssm->columns[at];
    const uint32_t *shares = which == SW_ASN_TARGETS ? column->target : column->observed;
    const uint32_t share = aa < SW_AMINO_ACIDS ? shares[aa] : 0;
    return sw_buffer_printf(out, err, "{ %u, 10, %d }", share, share ? -SW_PSSM_DIGITS : 0);
}

static sw_status put_array(const sw_pssm *pssm, const sw_profile_model *model, sw_asn_array which,
                           const char *name, sw_buffer *out, sw_error *err)
{
    SW_TRY(sw_buffer_printf(out, err, "      %s {", name));
    for (uint32_t at = 0; at < pssm->length; at++)
        for (int i = 0; i < SW_NCBI_LETTER_COUNT; i++) {
            SW_TRY(sw_buffer_printf(out, err, "%s\n        ", at + i > 0 ? "," : ""));
            SW_TRY(put_value(pssm, model, which, at, SW_NCBI_LETTERS[i], out, err));
        }
    return sw_buffer_printf(out, err, "\n      }%s\n", which == SW_ASN_TARGETS ? "\n    }," : ",");
}

/* A title may hold printable ASCII alone. */
static sw_status put_query(const sw_record *query, sw_buffer *out, sw_error *err)
{
    enum { RESIDUES_PER_LINE = 39 };
    SW_TRY(sw_buffer_printf(out, err,
                            "    query seq {\n      id {\n        local str \"Query_1\"\n      },\n"
                            "      descr {\n        title \""));
    for (uint32_t i = 0; i < query->header_length; i++) {
        const uint8_t byte = (uint8_t)query->header[i];
        const int shown = byte < ' ' ? ' ' : byte > '~' ? '?' : byte;
        SW_TRY(sw_buffer_printf(out, err, "%c%s", shown, byte == '"' ? "\"" : ""));
    }
    SW_TRY(sw_buffer_printf(out, err,
                            "\"\n      },\n      inst {\n        repr raw,\n        mol aa,\n"
                            "        length %u,\n        seq-data ncbistdaa '",
                            query->length));
    for (uint32_t i = 0; i < query->length; i++)
        SW_TRY(sw_buffer_printf(out, err, "%s%02zX", i % RESIDUES_PER_LINE ? "" : "\n",
                                sw_ncbi_index(query->residues[i])));
    return sw_buffer_printf(out, err, "'H\n      }\n    },\n");
}

static sw_status put_asn(const sw_pssm *pssm, const sw_profile_model *model, const sw_record *query,
                         sw_buffer *out, sw_error *err)
{
    const sw_scoring *scoring = model->scoring;
    SW_TRY(sw_buffer_printf(out, err,
                            "PssmWithParameters ::= {\n  pssm {\n    isProtein TRUE,\n"
                            "    numRows %d,\n    numColumns %u,\n    byRow FALSE,\n",
                            SW_NCBI_LETTER_COUNT, pssm->length));
    SW_TRY(put_query(query, out, err));
    SW_TRY(sw_buffer_printf(out, err, "    intermediateData {\n"));
    SW_TRY(put_array(pssm, model, SW_ASN_OBSERVED, "weightedResFreqsPerPos", out, err));
    SW_TRY(put_array(pssm, model, SW_ASN_TARGETS, "freqRatios", out, err));
    SW_TRY(sw_buffer_printf(out, err, "    finalData {\n"));
    SW_TRY(put_array(pssm, model, SW_ASN_SCORES, "scores", out, err));
    return sw_buffer_printf(
        out, err,
        "      lambda { %.0f, 10, -9 },\n      kappa { %.0f, 10, -9 },\n"
        "      h { %.0f, 10, -9 }\n    }\n  },\n  params {\n    pseudocount 0,\n"
        "    rpsdbparams {\n      matrixName \"%s\",\n      gapOpen %d,\n      gapExtend %d\n"
        "    }\n  }\n}\n",
        pssm->gumbel.lambda * 1e9, pssm->gumbel.k * 1e9, pssm->gumbel.lambda / pssm->gumbel.a * 1e9,
        scoring->name, scoring->gap_open, scoring->gap_extend);
}

static double information_bits(const sw_pssm_column *column, const sw_profile_model *model)
{
    double bits = 0;
    for (int aa = 0; aa < SW_AMINO_ACIDS && column->target[aa] > 0; aa++) {
        const double share = (double)column->target[aa] / SW_PSSM_ONE;
        bits += share * log2(share / model->background[aa]);
    }
    return fmax(bits, 0);
}

static sw_status put_position(const sw_pssm *pssm, const sw_profile_model *model, uint32_t at,
                              uint8_t residue, int width, sw_buffer *out, sw_error *err)
{
    const sw_pssm_column *column = &pssm->columns[at];
    SW_TRY(sw_buffer_printf(out, err, "%5u %c  ", at + 1, sw_residue_letter(residue)));
    for (const char *letter = columns; *letter; letter++)
        SW_TRY(
            sw_buffer_printf(out, err, " %*d", width - 1, pssm->table[at].against[*letter - 'A']));
    for (const char *letter = columns; *letter; letter++)
        SW_TRY(sw_buffer_printf(out, err, "%s%4u", letter == columns ? " " : "",
                                column->observed[model->symbol_of[*letter - 'A']] /
                                    (SW_PSSM_ONE / 100)));
    return sw_buffer_printf(out, err, "  %.2f %.2f\n", information_bits(column, model),
                            (double)column->observed_weight /
                                SW_MAX(SW_PSSM_ONE - column->observed_weight, 1));
}

/* As in psiblast, the columns are wider only if a score has two digits. */
static int score_width(const sw_pssm *pssm, const sw_profile_model *model)
{
    for (uint32_t at = 0; at < pssm->length; at++)
        for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
            if (abs(pssm->table[at].against[model->code_of[aa]]) > 9)
                return 4;
    return 3;
}

static sw_status put_table(const sw_pssm *pssm, const sw_profile_model *model,
                           const sw_record *query, sw_buffer *out, sw_error *err)
{
    const int width = score_width(pssm, model);
    SW_TRY(sw_buffer_printf(out, err,
                            "\nLast position-specific scoring matrix computed, weighted observed "
                            "percentages rounded down, information per position, and relative "
                            "weight of gapless real matches to pseudocounts\n%9s",
                            ""));
    for (int i = 0; i < 2 * SW_AMINO_ACIDS; i++)
        SW_TRY(sw_buffer_printf(out, err, "%*c%s", i < SW_AMINO_ACIDS ? width : 4,
                                columns[i % SW_AMINO_ACIDS],
                                i + 1 < 2 * SW_AMINO_ACIDS ? "" : "\n"));
    for (uint32_t at = 0; at < pssm->length; at++)
        SW_TRY(put_position(pssm, model, at, query->residues[at], width, out, err));
    size_t row = 0;
    while (row + 1 < SW_COUNT(ungapped) && strcmp(ungapped[row].matrix, model->scoring->name) != 0)
        row++;
    const sw_gumbel *gapped = model->scoring->gumbel;
    return sw_buffer_printf(
        out, err,
        "\n                      K         Lambda\n"
        "Standard Ungapped    %.4f     %.4f\nStandard Gapped      %.4f     %.4f\n"
        "PSI Ungapped         %.4f     %.4f\nPSI Gapped           %.4f     %.4f\n",
        ungapped[row].k, ungapped[row].lambda, gapped->k, gapped->lambda, ungapped[row].k,
        ungapped[row].lambda, pssm->gumbel.k, pssm->gumbel.lambda);
}

sw_status sw_pssm_writer_open(sw_pssm_writer *writer, const char *asn_path, const char *table_path,
                              const sw_file_opener *opener, sw_error *err)
{
    SW_TRY(asn_path ? opener->open(opener->context, asn_path, &writer->asn, err) : SW_OK);
    return table_path ? opener->open(opener->context, table_path, &writer->table, err) : SW_OK;
}

/* Write the text, and empty it. */
static sw_status flush(sw_buffer *text, const sw_sink *sink, sw_error *err)
{
    const size_t size = text->size;
    text->size = 0;
    return sw_sink_write(sink->write, sink->context, text->data, size, "the PSSM", err);
}

sw_status sw_pssm_writer_add(sw_pssm_writer *writer, const sw_pssm *pssm,
                             const sw_profile_model *model, const sw_record *query, sw_error *err)
{
    sw_buffer *text = &writer->text;
    if (writer->asn.write) {
        SW_TRY(put_asn(pssm, model, query, text, err));
        SW_TRY(flush(text, &writer->asn, err));
    }
    if (writer->table.write) {
        SW_TRY(put_table(pssm, model, query, text, err));
        SW_TRY(flush(text, &writer->table, err));
    }
    return SW_OK;
}

void sw_pssm_writer_close(sw_pssm_writer *writer)
{
    sw_buffer_free(&writer->text);
}
