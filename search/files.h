/* The files of a search, for a program that has further inputs and outputs of its own. */
#ifndef SW_SEARCH_FILES_H
#define SW_SEARCH_FILES_H

#include "format/base/output.h"
#include "search/swsearch.h"

/* Leave it to the caller to commit the PSSM files, together with its own. Call it before the first
 * result is taken, and close `to` after the search. */
void sw_search_hand_over_outputs(sw_search *search, sw_outputs *to);

#endif
