/* The matrix reader either refuses its input with a message or gives what the kernels can take. */
#include <stdlib.h>
#include <string.h>

#include "search/score/matrix.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_limits(const sw_matrix *matrix)
{
    for (int row = 0; row < SW_ALPHABET_SIZE; row++)
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
            if (abs(matrix->rows[row].against[code]) >
                (code < SW_ALPHABET_SIZE ? SW_MAX_SUBSTITUTION : 0))
                abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sw_matrix matrix;
    sw_error err = {0};
    const sw_status status = sw_matrix_parse("name", (const char *)data, size, NULL, &matrix, &err);
    if (status == SW_OK)
        check_limits(&matrix);
    else if (status != SW_EINPUT || strncmp(sw_error_text(&err), "name:", strlen("name:")) != 0)
        abort();
    sw_error_clear(&err);
    return 0;
}
