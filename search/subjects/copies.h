/* Copies: subjects with the same residues as an earlier one in their batch. They are left out of
 * the scan, and get their original's hits afterwards. */
#pragma once

#include "format/base/buffer.h"
#include "format/swdb/swdb.h"
#include "search/query/hit_list.h"

typedef struct sw_copies sw_copies;

enum { SW_MOST_COPIES = 1 << 21 }; /* 32 MB */

/* It remembers at most `most` copies, and leaves none out until it is started. */
SW_MUST_USE sw_status sw_copies_new(size_t batch_count, size_t most, sw_copies **out,
                                    sw_error *err);

/* Takes NULL. */
void sw_copies_free(sw_copies *copies);

/* At any time. From then on, every scan must be followed by sw_copies_give_back(). */
void sw_copies_start(sw_copies *copies);

/* Take the copies out of the tables of batch `index`, which was just read. From any thread. */
SW_MUST_USE sw_status sw_copies_leave_out(sw_copies *copies, size_t index, sw_batch *batch,
                                          sw_error *err);

/* Whether any copy has been left out. */
bool sw_copies_any(sw_copies *copies);

/* Offer a list the copies of its subjects, if it lacks them. From any thread. */
SW_MUST_USE sw_status sw_copies_give_back(sw_copies *copies, sw_hit_list *hits, sw_buffer *scratch,
                                          sw_error *err);
