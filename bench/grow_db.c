/* Enlarges the benchmark database: grow_db COPIES < in.fasta > out.fasta
 *
 * Each record is followed by COPIES - 1 copies, each shuffled from the one before within windows
 * of 20 residues. That keeps lengths and local composition but no homology. A last record of
 * 35,213 residues stands for the longest in Swiss-Prot. */
#include <stdio.h>
#include <stdlib.h>

#include "format/base/buffer.h"
#include "format/input/fasta.h"
#include "format/seq/alphabet.h"
#include "tests/random.h"

enum { WINDOW = 20, GIANT = 35213 };

typedef struct {
    long copies;
    uint64_t seed;
    sw_buffer letters, giant;
} grower;

static sw_status write_failed(sw_error *err)
{
    return sw_fail(err, SW_EIO, "cannot write the output");
}

static sw_status write_copies(grower *g, const sw_record *record, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&g->letters, record->length, err));
    char *letters = (char *)g->letters.data;
    for (uint32_t i = 0; i < record->length; i++)
        letters[i] = sw_residue_letter(record->residues[i]);
    for (long copy = 0; copy < g->copies; copy++) {
        if ((copy ? printf(">shuffled%ld_", copy) : putchar('>')) < 0 ||
            printf("%.*s\n%.*s\n", (int)record->header_length, record->header, (int)record->length,
                   letters) < 0)
            return write_failed(err);
        for (uint32_t i = 0; i < record->length; i++) {
            const uint32_t other = i - random_below(&g->seed, i % WINDOW + 1);
            const char letter = letters[other];
            letters[other] = letters[i];
            letters[i] = letter;
        }
    }
    return sw_buffer_append(&g->giant, letters, SW_MIN(record->length, GIANT - g->giant.size), err);
}

static sw_status grow(grower *g, sw_fasta *fasta, sw_error *err)
{
    for (;;) {
        const sw_record *record;
        SW_TRY(sw_fasta_next(fasta, &record, err));
        if (!record)
            break;
        SW_TRY(write_copies(g, record, err));
    }
    if (printf(">giant\n%.*s\n", (int)g->giant.size, g->giant.data) < 0 || fclose(stdout) != 0)
        return write_failed(err);
    return SW_OK;
}

int main(int argc, char **argv)
{
    grower g = {.copies = argc == 2 ? strtol(argv[1], NULL, 10) : 0, .seed = 1};
    if (g.copies < 1) {
        fputs("usage: grow_db COPIES < in.fasta > out.fasta\n", stderr);
        return 2;
    }
    sw_error err = {0};
    sw_fasta *fasta = NULL;
    sw_status status = sw_fasta_open("-", &(sw_fasta_options){0}, &fasta, &err);
    if (status == SW_OK)
        status = grow(&g, fasta, &err);
    if (status != SW_OK)
        fprintf(stderr, "grow_db: %s\n", sw_error_text(&err));
    sw_fasta_close(fasta);
    sw_buffer_free(&g.letters);
    sw_buffer_free(&g.giant);
    sw_error_clear(&err);
    return status != SW_OK;
}
