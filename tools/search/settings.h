/* sw-search's own command line: the option table, and what it takes to make a command of it. */
#ifndef SW_TOOLS_SEARCH_SETTINGS_H
#define SW_TOOLS_SEARCH_SETTINGS_H

#include "tools/search/command.h"

/* What the table cannot store into the command as it is. */
typedef struct {
    sw_words parts;
    const char *composition, *shard, *query_shard, *seg;
    bool hit_option_given, merge, front_ends;
} sw_spellings;

/* The table stores into these two. */
extern sw_command sw_asked;
extern sw_spellings sw_spelled;
sw_option_table sw_search_option_table(void);

/* Check the two against each other, and complete the command. */
SW_MUST_USE sw_status sw_settings_interpret(const sw_observer *observer, sw_error *err);

#endif
