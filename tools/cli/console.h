/* Standard error: one-line messages, and a progress bar when it is a terminal. */
#pragma once

#include "format/base/buffer.h"
#include "format/base/status.h"

/* `name` starts every message. */
void sw_console_open(const char *name);

/* Messages show the library's `max_hits` as --max-hits, unless `spelling` gives another word.
 * Where that gives NULL, the message says that the option is swsearch's own. */
void sw_console_spell_with(const char *(*spelling)(const char *name, size_t length));

/* Append `text` with the options in backticks spelled so. */
SW_MUST_USE sw_status sw_append_spelled(sw_buffer *out, const char *text, sw_error *err);

/* An observer that shows messages down to `least_severe`, and no progress if that is SW_FAULT. */
const sw_observer *sw_console_observer(sw_severity least_severe);

void sw_console_error(const char *text);

/* An observer for closing remarks: it shows SW_DETAIL wherever the bar would be shown, too. */
const sw_observer *sw_console_remarks(void);

/* Take the bar off the screen, as before writing results to the same terminal. */
void sw_console_erase_progress(void);
