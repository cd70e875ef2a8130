#include "format/swdb/pager.h"

sw_status swdb_pager_add_page(swdb_pager *pager, const void *page, size_t size, sw_error *err)
{
    if (!pager->whole) {
        pager->whole = XXH3_createState();
        if (!pager->whole)
            return sw_out_of_memory(err);
        XXH3_64bits_reset(pager->whole);
    }
    XXH3_64bits_update(pager->whole, page, size);
    return sw_append(pager->out, page, size, err);
}

static sw_status end_page(swdb_pager *self, sw_error *err)
{
    const size_t size = (size_t)swdb_pairs_size(self->count);
    self->page.checksum = swdb_seal(self->header, &self->page, size);
    SW_TRY(swdb_pager_add_page(self, &self->page, size, err));
    self->page.number++;
    self->count = 0;
    return SW_OK;
}

sw_status swdb_pager_add_pair(swdb_pager *pager, swdb_pair pair, sw_error *err)
{
    pager->page.pairs[pager->count++] = pair;
    return pager->count == SWDB_PAIRS_PER_PAGE ? end_page(pager, err) : SW_OK;
}

sw_status swdb_pager_finish(swdb_pager *pager, uint64_t *checksum, sw_error *err)
{
    if (pager->count > 0)
        SW_TRY(end_page(pager, err));
    *checksum = pager->whole ? XXH3_64bits_digest(pager->whole) : swdb_hash("", 0);
    return SW_OK;
}

void swdb_pager_free(swdb_pager *pager)
{
    XXH3_freeState(pager->whole);
}
