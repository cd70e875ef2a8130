/* Recognises input that is not FASTA, in order to say what it is. */
#pragma once

#include "format/input/lines.h"

/* What a line that is not valid FASTA shows its file to be, and what to do; NULL if nothing.
 * Signs that could also be a slip in one record count only `on_top`, above the first header. */
const char *sw_other_format(sw_line line, bool on_top);
