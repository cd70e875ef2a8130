/* Showing bytes that came from outside, which need not be UTF-8, or harmless to a terminal. */
#pragma once

#include "format/base/buffer.h"

/* The size of the well-formed UTF-8 character that starts `text`, which is not empty, and its code
 * point. Where there is none, the size is 1 and the byte is read as Latin-1. */
size_t sw_next_character(const char *text, size_t size, uint32_t *code);

/* Append `text` with each byte of a control character, tabs and line ends included, as \xHH. */
SW_MUST_USE sw_status sw_append_printable(sw_buffer *out, const char *text, size_t size,
                                          sw_error *err);

/* The reverse, for text that was shown that way and has come back. */
SW_MUST_USE sw_status sw_append_unescaped(sw_buffer *out, const char *text, size_t size,
                                          sw_error *err);

/* Append `text` as a JSON string, quotes included. */
SW_MUST_USE sw_status sw_append_json_string(sw_buffer *out, const char *text, size_t size,
                                            sw_error *err);
