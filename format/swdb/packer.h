/* Cuts headers into blocks and compresses them. Where blocks end depends on the headers alone. */
#ifndef SW_FORMAT_SWDB_PACKER_H
#define SW_FORMAT_SWDB_PACKER_H

#include "format/base/sorter.h"

typedef struct swdb_packer swdb_packer;

SW_MUST_USE sw_status swdb_packer_new(unsigned workers, swdb_packer **out, sw_error *err);

SW_MUST_USE sw_status swdb_packer_add(swdb_packer *packer, const char *header, uint32_t length,
                                      sw_error *err);

/* End the block in progress, as after the last header. */
SW_MUST_USE sw_status swdb_packer_end_block(swdb_packer *packer, sw_error *err);

/* How many blocks have ended since the last drain. */
size_t swdb_packer_ready(const swdb_packer *packer);

/* Different workers may compress different blocks at once. */
SW_MUST_USE sw_status swdb_packer_compress(swdb_packer *packer, size_t block, unsigned worker,
                                           sw_error *err);

/* Move the compressed blocks, each after its swdb_block_head, to `to`; add their size to *size. */
SW_MUST_USE sw_status swdb_packer_drain(swdb_packer *packer, sw_sorter *to, uint64_t *size,
                                        sw_error *err);

/* Takes NULL. */
void swdb_packer_free(swdb_packer *packer);

#endif
