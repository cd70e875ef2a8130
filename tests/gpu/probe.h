/* The tests' own view of card 0, beside the engine's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "format/base/status.h"

/* Keep the card awake until probe_close(), which spares each engine the wait. This fails only where
 * there is no card. */
SW_MUST_USE sw_status probe_open(sw_error *err);
void probe_close(void);

bool probe_is_substitute(void);
bool probe_is_awake(void); /* whether anything in this process holds the card's context */
size_t probe_free_memory(void);

/* Make card 0 this thread's card, and then require that it still is and undo that. */
void probe_push(void);
void probe_pop(void);
bool probe_thread_has_context(void);
