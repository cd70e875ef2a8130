/* The files of a search, for a program that has further inputs and outputs of its own. */
#ifndef SW_SEARCH_FILES_H
#define SW_SEARCH_FILES_H

#include "format/base/output.h"
#include "search/swsearch.h"

/* Show `visit` each path among the options, NULL ones included. */
typedef sw_status (*sw_file_visitor)(void *context, const char *path, bool written, sw_error *err);
SW_MUST_USE sw_status sw_search_visit_files(const sw_search_options *options, sw_file_visitor visit,
                                            void *context, sw_error *err);

/* Leave it to the caller to commit the PSSM files, together with its own. Call it before the first
 * result is taken, and close `to` after the search. */
void sw_search_hand_over_outputs(sw_search *search, sw_outputs *to);

#endif
