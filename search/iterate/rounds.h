/* The rounds stage, between the scan and the outlet of a search with profiles. A query that needs
 * another scan goes back to the intake, so one scan may serve several rounds, and the others leave
 * in input order. */
#ifndef SW_SEARCH_ITERATE_ROUNDS_H
#define SW_SEARCH_ITERATE_ROUNDS_H

#include "format/base/output.h"
#include "search/scan/scanner.h"

typedef struct sw_rounds sw_rounds;

/* Once the scanner has its view. Close *out after a failure too. `part` gets a round file's start.
 */
SW_MUST_USE sw_status sw_rounds_open(sw_scanner *scanner, sw_query_queue *intake, sw_buffer *part,
                                     sw_rounds **out, sw_error *err);

/* For the thread that scans: take a ranked group, and leave in its place the queries that may go to
 * the outlet. A GPU's next scan runs while the pool builds this group's profiles. */
SW_MUST_USE sw_status sw_rounds_pass(sw_rounds *rounds, sw_query_list *group, sw_error *err);

/* For the thread that takes the results: complete one, and with a query's last, save its profile
 * or add it to the round file in `part`. */
SW_MUST_USE sw_status sw_rounds_deliver(sw_rounds *rounds, const sw_query *query, bool ends_query,
                                        sw_result *result, sw_buffer *part, sw_error *err);

/* The PSSM files, for the search to commit after its last result. */
sw_outputs *sw_rounds_outputs(sw_rounds *rounds);

/* Once the scan and the intake's reader have ended. Takes NULL. */
void sw_rounds_close(sw_rounds *rounds);

#endif
