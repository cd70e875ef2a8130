/* Scanned queries go in and their text comes out in order, made by a pool of threads while the
 * engine works on. One thread calls these functions, except where it says otherwise. */
#ifndef SW_SEARCH_PRINTER_H
#define SW_SEARCH_PRINTER_H

#include "search/renderer.h"
#include "search/sink.h"

typedef struct sw_printer sw_printer;

/* `rendering` and `sink` must outlive the printer. */
SW_MUST_USE sw_status sw_printer_open(const sw_rendering *rendering, const sw_sink *sink,
                                      unsigned threads, sw_printer **out, sw_error *err);

/* Take over the queries of `group`, whose `found` lists are set. So that memory stays bounded, it
 * first waits until only the previous group is unwritten. */
SW_MUST_USE sw_status sw_printer_submit(sw_printer *printer, sw_query_list *group, sw_error *err);

/* Wait until all that was submitted is written. */
SW_MUST_USE sw_status sw_printer_drain(sw_printer *printer, sw_error *err);

/* The first failure so far, without waiting. From any thread. */
SW_MUST_USE sw_status sw_printer_check(sw_printer *printer, sw_error *err);

/* For how long it has had something to do. */
double sw_printer_seconds(sw_printer *printer);

/* Drop whatever is unwritten. Takes NULL. */
void sw_printer_close(sw_printer *printer);

#endif
