/* The words of a group's jobs, for looking up those of the subjects. */
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "format/base/pool.h"
#include "search/query/query.h"

enum {
    SW_SHORTEST_KEY = sizeof(uint64_t), /* a key is some letters of a word, hashed in two loads */
    SW_LONGEST_KEY = 2 * SW_SHORTEST_KEY,
    SW_IN_NO_WORD = SW_SCORE_ROW_SIZE, /* added to a masked or ambiguous letter */
};

typedef struct {
    /* The rows of all jobs. A letter that is in no word lies between them, and an extension's reach
     * of such letters at both ends. A position is an index into this. */
    uint8_t *text;
    uint32_t *starts; /* of each job, and of where a next one would be */
    size_t job_count;
    uint32_t key_length, step; /* the keys at multiples of `step` are listed */
    unsigned hash_shift;
    _Atomic uint32_t *firsts; /* for each hash, the position of a key, or 0 */
    uint32_t *nexts;          /* for each key, the position of another with its hash, or 0 */
} sw_word_index;

/* The jobs have under 2^31 rows in all. Release *out after a failure too. */
SW_MUST_USE sw_status sw_word_index_build(sw_query_job *const *jobs, size_t count,
                                          uint32_t key_length, uint32_t step, sw_pool *pool,
                                          sw_word_index *out, sw_error *err);

void sw_word_index_free(sw_word_index *index);

/* The job that holds a position. */
size_t sw_word_index_job(const sw_word_index *index, uint32_t position);

typedef struct {
    uint64_t head, tail; /* its first and last letters, which may overlap */
} sw_key;

static inline sw_key sw_key_at(const sw_word_index *index, const uint8_t *letters)
{
    sw_key key;
    memcpy(&key.head, letters, sizeof key.head);
    memcpy(&key.tail, letters + index->key_length - sizeof key.tail, sizeof key.tail);
    return key;
}

static inline _Atomic uint32_t *sw_word_index_slot(const sw_word_index *index, sw_key key)
{
    const uint64_t mixed = key.head * UINT64_C(0x9E3779B97F4A7C15);
    const uint64_t hash = ((mixed << 32 | mixed >> 32) + key.tail) * UINT64_C(0xC2B2AE3D27D4EB4F);
    return &index->firsts[hash >> index->hash_shift];
}
