/* print-masks dust|seg A B C: copy lines of capitals, with masked letters in lower case. The three
 * numbers are the masker's parameters. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/seq/alphabet.h"
#include "format/seq/dust.h"
#include "format/seq/seg.h"

static void mask(char **words, const uint8_t *codes, uint32_t length, uint8_t *masked)
{
    const double a = strtod(words[1], NULL), b = strtod(words[2], NULL), c = strtod(words[3], NULL);
    if (strcmp(words[0], "dust") == 0)
        sw_dust(&(sw_dust_rules){(uint32_t)a, (uint32_t)b, (uint32_t)c}, codes, length, masked);
    else
        sw_seg(&(sw_seg_rules){(uint32_t)a, b, c}, codes, length, masked);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        const size_t length = strcspn(line, "\n");
        uint8_t *codes = calloc(2 * length + 1, 1);
        if (!codes)
            abort();
        uint8_t *masked = codes + length;
        for (size_t i = 0; i < length; i++)
            codes[i] = (uint8_t)sw_residue_code(line[i]);
        mask(argv + 1, codes, (uint32_t)length, masked);
        for (size_t i = 0; i < length; i++)
            line[i] = (char)(masked[i] ? tolower(line[i]) : line[i]);
        free(codes);
        if (fputs(line, stdout) < 0)
            break;
    }
    free(line);
    return ferror(stdin) || ferror(stdout) || fclose(stdout) != 0;
}
