/* All words of a round's jobs, by their hash. Those with one hash lie side by side, so that the
 * many matches in a family of sequences are read in one run. */
#pragma once

#include <string.h>

#include "search/scan/identity/round.h"

enum {
    SW_LONGEST_WORD = 16, /* so many bytes are read at the start of any word */
    SW_REPEAT_ROWS = 32,  /* a word may be left out if it is listed fewer rows before */
    SW_CHECK_BITS = 12,
};

typedef struct {
    uint64_t masks[2];
} sw_word_hasher;

static inline sw_word_hasher sw_hasher_for(uint32_t word_length)
{
    sw_word_hasher hasher = {{0}};
    memset(hasher.masks, 0xFF, word_length);
    return hasher;
}

/* Its high bits are the good ones. */
static inline uint64_t sw_hash_word(sw_word_hasher hasher, const uint8_t *letters)
{
    uint64_t halves[2];
    memcpy(halves, letters, sizeof halves);
    const uint64_t sum = (halves[0] & hasher.masks[0]) * UINT64_C(0x9E3779B97F4A7C15) +
                         (halves[1] & hasher.masks[1]) * UINT64_C(0xC2B2AE3D27D4EB4F);
    return (sum ^ sum >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
}

/* Whether two words have the same first 8 letters. */
static inline bool sw_start_alike(sw_word_hasher hasher, const uint8_t *one, const uint8_t *other)
{
    uint64_t a, b;
    memcpy(&a, one, sizeof a);
    memcpy(&b, other, sizeof b);
    return ((a ^ b) & hasher.masks[0]) == 0;
}

typedef struct {
    uint32_t job_and_check; /* the check is some more bits of the hash */
    uint32_t row;
} sw_listed_word;

/* Its words end where those of the next start. */
typedef struct {
    uint32_t first;
    uint32_t marks; /* two bits for each, which spare most look-ups the words themselves */
} sw_word_slot;

typedef struct {
    const sw_identity_round *round;
    uint8_t *text;  /* the jobs' letters, end to end, and room to hash the last */
    size_t *starts; /* of each job there, and of where a next one would be */
    unsigned hash_shift;
    sw_word_slot *slots;
    sw_listed_word *words;
} sw_identity_index;

static inline size_t sw_slot_of(const sw_identity_index *index, uint64_t hash)
{
    return hash >> index->hash_shift;
}

static inline uint32_t sw_check_of(uint64_t hash)
{
    return (uint32_t)(hash >> 20) % (1U << SW_CHECK_BITS);
}

static inline uint32_t sw_marks_of(uint32_t check)
{
    return 1U << check % 32 | 1U << check / 32 % 32;
}

/* The jobs have under 2^32 rows in all. Release *out after a failure too. */
SW_MUST_USE sw_status sw_identity_index_build(const sw_identity_round *round,
                                              sw_identity_index *out, sw_error *err);

void sw_identity_index_free(sw_identity_index *index);
