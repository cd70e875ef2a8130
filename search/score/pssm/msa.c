#include "search/score/pssm/msa.h"

#include <string.h>

#include "format/base/differences.h"

enum { LEAST_PERCENT_NEW = 6, MOST_CELLS = 1 << 27 };

static sw_status append_row(sw_msa *self, uint32_t start, uint32_t count, sw_error *err)
{
    const sw_msa_row row = {start, start + count, self->cells.size};
    SW_TRY(sw_buffer_reserve(&self->cells, count, err));
    SW_TRY(sw_buffer_append(&self->rows, &row, sizeof row, err));
    self->cells.size += count;
    return SW_OK;
}

sw_status sw_msa_begin(sw_msa *msa, const sw_profile_model *model, const uint8_t *residues,
                       uint32_t length, sw_error *err)
{
    msa->rows.size = msa->cells.size = msa->turns = msa->halvings = 0;
    SW_TRY(append_row(msa, 0, length, err));
    for (uint32_t i = 0; i < length; i++)
        msa->cells.data[i] = model->kind_of[residues[i]];
    return SW_OK;
}

bool sw_msa_takes_next(sw_msa *msa)
{
    return msa->turns++ % (UINT64_C(1) << msa->halvings) == 0;
}

/* Keep every second row, and from now on take half as many. */
static void halve(sw_msa *self)
{
    sw_msa_row *rows = (sw_msa_row *)self->rows.data;
    size_t kept = 0, offset = 0;
    for (size_t i = 0; i < sw_msa_count(self); i += 2) {
        const sw_msa_row row = rows[i];
        memmove(self->cells.data + offset, self->cells.data + row.offset, row.end - row.start);
        rows[kept++] = (sw_msa_row){row.start, row.end, offset};
        offset += row.end - row.start;
    }
    self->rows.size = kept * sizeof *rows;
    self->cells.size = offset;
    self->halvings++;
}

static bool repeats(const sw_msa *self, sw_placed_bytes row)
{
    const uint32_t most = (row.end - row.start) * LEAST_PERCENT_NEW / 100;
    for (size_t i = sw_msa_count(self); i-- > 0;) {
        const sw_msa_row *old = sw_msa_row_at(self, i);
        if (sw_nearly_within(
                row, (sw_placed_bytes){old->start, old->end, self->cells.data + old->offset}, most))
            return true;
    }
    return false;
}

sw_status sw_msa_add(sw_msa *msa, uint32_t start, const uint8_t *kinds, uint32_t count,
                     sw_error *err)
{
    for (; count > 0 && *kinds == SW_KIND_GAP; count--)
        kinds++, start++;
    while (count > 0 && kinds[count - 1] == SW_KIND_GAP)
        count--;
    if (count == 0 || repeats(msa, (sw_placed_bytes){start, start + count, kinds}))
        return SW_OK;
    if (sw_msa_count(msa) == SW_MSA_MOST_ROWS || msa->cells.size + count > MOST_CELLS)
        halve(msa);
    SW_TRY(append_row(msa, start, count, err));
    memcpy(msa->cells.data + msa->cells.size - count, kinds, count);
    return SW_OK;
}

void sw_msa_free(sw_msa *msa)
{
    sw_buffer_free(&msa->rows);
    sw_buffer_free(&msa->cells);
}
