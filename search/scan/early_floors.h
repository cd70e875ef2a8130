/* Floors raised before the scan, from the exact scores of likely hits. */
#ifndef SW_SEARCH_SCAN_EARLY_FLOORS_H
#define SW_SEARCH_SCAN_EARLY_FLOORS_H

#include "search/scan/shortcuts.h"

/* `seconds` is what the full scan of these jobs would take; this takes a small share of it, or does
 * nothing. The lists stay empty. */
SW_MUST_USE sw_status sw_raise_floors(sw_shortcuts *shortcuts, const sw_job *jobs, size_t count,
                                      double seconds, sw_error *err);

#endif
