#include "format/swdb/packer.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "format/base/buffer.h"
#include "format/swdb/layout.h"

/* A search decompresses a whole block for each hit, so blocks are small and the level is fast. */
enum { BLOCK_TEXT_SIZE = 8 << 10, LEVEL = 1 };

typedef struct {
    swdb_block_head head;
    size_t text_at, stored_at;
} block_plan;

struct swdb_packer {
    sw_buffer text, stored;
    sw_buffer ready; /* block_plan */
    block_plan open;
    unsigned workers;
    ZSTD_CCtx *zstd[];
};

sw_status swdb_packer_new(unsigned workers, swdb_packer **out, sw_error *err)
{
    *out = calloc(1, sizeof **out + workers * sizeof(ZSTD_CCtx *));
    if (!*out)
        return sw_out_of_memory(err);
    (*out)->workers = workers;
    return SW_OK;
}

sw_status swdb_packer_end_block(swdb_packer *packer, sw_error *err)
{
    const swdb_block_head head = packer->open.head;
    if (head.count == 0)
        return SW_OK;
    const size_t room = ZSTD_compressBound(head.text_size);
    SW_TRY(sw_buffer_reserve(&packer->stored, room, err));
    SW_TRY(sw_buffer_append(&packer->ready, &packer->open, sizeof packer->open, err));
    packer->stored.size += room;
    packer->open = (block_plan){.head.first_position = head.first_position + head.count,
                                .text_at = packer->text.size,
                                .stored_at = packer->stored.size};
    return SW_OK;
}

sw_status swdb_packer_add(swdb_packer *packer, const char *header, uint32_t length, sw_error *err)
{
    if (packer->open.head.text_size + length + 1 > BLOCK_TEXT_SIZE)
        SW_TRY(swdb_packer_end_block(packer, err));
    SW_TRY(sw_buffer_append(&packer->text, header, length, err));
    SW_TRY(sw_buffer_append(&packer->text, "\n", 1, err));
    packer->open.head.count++;
    packer->open.head.text_size += length + 1;
    return SW_OK;
}

size_t swdb_packer_ready(const swdb_packer *packer)
{
    return packer->ready.size / sizeof(block_plan);
}

sw_status swdb_packer_compress(swdb_packer *packer, size_t block, unsigned worker, sw_error *err)
{
    if (!packer->zstd[worker])
        packer->zstd[worker] = ZSTD_createCCtx();
    if (!packer->zstd[worker])
        return sw_out_of_memory(err);
    block_plan *plan = (block_plan *)packer->ready.data + block;
    const size_t size =
        ZSTD_compressCCtx(packer->zstd[worker], packer->stored.data + plan->stored_at,
                          ZSTD_compressBound(plan->head.text_size),
                          packer->text.data + plan->text_at, plan->head.text_size, LEVEL);
    if (ZSTD_isError(size))
        return sw_fail(err, SW_ENOMEM, "cannot compress headers: %s", ZSTD_getErrorName(size));
    plan->head.stored_size = (uint32_t)size;
    return SW_OK;
}

sw_status swdb_packer_drain(swdb_packer *packer, sw_sorter *to, uint64_t *size, sw_error *err)
{
    for (size_t i = 0; i < swdb_packer_ready(packer); i++) {
        const block_plan *plan = (const block_plan *)packer->ready.data + i;
        SW_TRY(sw_sorter_add(to, plan->head.first_position, &plan->head, sizeof plan->head,
                             packer->stored.data + plan->stored_at, plan->head.stored_size, err));
        *size += sizeof plan->head + plan->head.stored_size;
    }
    packer->text.size = packer->open.head.text_size;
    if (packer->text.size)
        memmove(packer->text.data, packer->text.data + packer->open.text_at, packer->text.size);
    packer->open.text_at = packer->open.stored_at = packer->stored.size = packer->ready.size = 0;
    return SW_OK;
}

void swdb_packer_free(swdb_packer *packer)
{
    if (!packer)
        return;
    for (unsigned i = 0; i < packer->workers; i++)
        ZSTD_freeCCtx(packer->zstd[i]);
    sw_buffer_free(&packer->text);
    sw_buffer_free(&packer->stored);
    sw_buffer_free(&packer->ready);
    free(packer);
}
