/* A user's list of ids and accessions, to hold against headers.
 *
 * A name that is the id of some record means those records alone: it is found exactly. Any other
 * is found loosely, in each record that has it among the names of format/seq/record.h. There, a
 * missing version on either side matches any. */
#pragma once

#include "format/input/id_lists.h"
#include "format/seq/record.h"

/* A text to look for. Each is there once. */
typedef struct {
    uint64_t hash; /* of its stem */
    const char *text;
    size_t length, stem;
    bool is_listed;                    /* as it stands, and so can be found exactly */
    bool is_wanted_loosely;            /* as far as the last settling knew */
    bool found_exactly, found_loosely; /* so far */
} sw_name_key;

typedef struct {
    size_t exact, loose; /* indexes of keys; often the same */
} sw_name_keys;

/* Start from {0}. */
typedef struct {
    sw_name_key *keys;
    size_t key_count;
    sw_name_keys *names; /* in the list's order */
    size_t count;
    sw_buffer untagged;
} sw_name_set;

/* `names` must outlive the set. Free it after a failure too. */
SW_MUST_USE sw_status sw_name_set_fill(sw_name_set *set, const sw_id *names, size_t count,
                                       sw_error *err);

typedef sw_status (*sw_key_visitor)(void *context, size_t key, bool exact, sw_error *err);

/* Visit and mark the keys that a record's header matches; one may come more than once. */
SW_MUST_USE sw_status sw_name_set_match(sw_name_set *set, const sw_record *record,
                                        sw_key_visitor visit, void *context, sw_error *err);

/* Stop the loose search for names that were found exactly, and tell whether others are left. */
bool sw_name_set_settle(sw_name_set *set);

bool sw_name_set_has_found(const sw_name_set *set, size_t name);

void sw_name_set_free(sw_name_set *set);
