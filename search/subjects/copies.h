/* Subjects with the same residues as an earlier one in their batch. They are left out of the scan,
 * and get that one's hits afterwards. */
#ifndef SW_SEARCH_SUBJECTS_COPIES_H
#define SW_SEARCH_SUBJECTS_COPIES_H

#include "format/base/buffer.h"
#include "format/swdb/batch.h"
#include "search/query/hit_list.h"

typedef struct sw_duplicates sw_duplicates;

enum { SW_MOST_COPIES = 1 << 21 }; /* 32 MB */

/* It remembers at most `most` copies, and leaves none out until it is started. */
SW_MUST_USE sw_status sw_duplicates_new(size_t batch_count, size_t most, sw_duplicates **out,
                                        sw_error *err);

/* Takes NULL. */
void sw_duplicates_free(sw_duplicates *duplicates);

/* At any time. From then on, every scan must be followed by sw_duplicates_give_back(). */
void sw_duplicates_start(sw_duplicates *duplicates);

/* Take the copies out of the tables of batch `index`, which was just read. From any thread. */
SW_MUST_USE sw_status sw_duplicates_leave_out(sw_duplicates *duplicates, size_t index,
                                              sw_batch *batch, sw_error *err);

/* Whether any copy has been left out. */
bool sw_duplicates_any(sw_duplicates *duplicates);

/* Offer a list the copies of its subjects, if it lacks them. From any thread. */
SW_MUST_USE sw_status sw_duplicates_give_back(sw_duplicates *duplicates, sw_hits *hits,
                                              sw_buffer *scratch, sw_error *err);

#endif
