/* Subjects of one length are neighbours. An exact copy is found by the hash of all its residues,
 * and a near one by that of a few words at fixed places. */
#include "search/subjects/copy_finder.h"

#include <string.h>
#include <xxhash.h>

#include "search/query/ends.h"

enum {
    MOST_ROWS = 1 << 26, /* that a link can name */
    MOST_PROBES = 16,
    WORDS = 6,
    WORD_GROUPS = 2,
    SLOTS_A_WORD = 4,
    MOST_WORD_SLOTS = 1 << 20,
};

/* The rows of one length. The slots of both hash tables hold rows, from 1, and those of earlier
 * runs count as empty. */
typedef struct {
    const sw_batch *batch;
    const sw_nearness *nearness;
    uint32_t first, length;
    size_t size; /* of each subject, in bytes */
    uint32_t *whole_slots, *word_slots;
    size_t whole_mask, word_mask;
} run;

static const uint8_t *residues_of(const run *self, uint32_t row)
{
    return self->batch->bytes + self->batch->offsets[row];
}

static size_t mask_for(size_t slots)
{
    size_t count = MOST_PROBES;
    while (count < slots)
        count *= 2;
    return count - 1;
}

static bool find_exact(const run *self, uint32_t row, sw_copy_link *link)
{
    const uint64_t *positions = self->batch->positions;
    const uint8_t *residues = residues_of(self, row);
    const uint64_t hash = XXH3_64bits(residues, self->size);
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        uint32_t *slot = &self->whole_slots[(hash + probe) & self->whole_mask];
        if (*slot <= self->first) {
            *slot = row + 1;
            break;
        }
        const uint32_t other = *slot - 1;
        if (positions[other] < positions[row] &&
            memcmp(residues_of(self, other), residues, self->size) == 0) {
            *link = (sw_copy_link){row, other % MOST_ROWS, 0};
            return true;
        }
    }
    return false;
}

/* The group of residues that starts at byte `at`. */
static inline uint64_t group_at(const run *self, const uint8_t *residues, size_t at)
{
    uint64_t group;
    const size_t start = SW_MIN(at, self->size - sizeof group);
    memcpy(&group, residues + start, sizeof group);
    return group >> 8 * (at - start) & UINT64_MAX >> (64 - SW_GROUP * self->batch->width);
}

/* Over `limit` if the subjects are further apart than that. */
static int32_t distance_between(const run *self, const uint8_t *original, const uint8_t *copy,
                                int32_t limit)
{
    const unsigned width = self->batch->width;
    const uint64_t code_mask = (UINT64_C(1) << width) - 1;
    int32_t distance = 0, spare = sw_most_differences(self->nearness->limit);
    for (size_t at = 0; at < self->size; at += width) {
        uint64_t from = group_at(self, original, at), to = group_at(self, copy, at);
        if (from == to)
            continue;
        for (int i = 0; i < SW_GROUP; i++, from >>= width, to >>= width) {
            distance += self->nearness->gains[from & code_mask].against[to & code_mask];
            spare -= ((from ^ to) & code_mask) != 0;
        }
        if (distance > limit || spare < 0)
            return limit + 1;
    }
    return SW_MAX(distance, 1);
}

static uint32_t *slot_of_word(const run *self, const uint8_t *residues, unsigned word)
{
    const size_t width = self->batch->width;
    const size_t at = (self->length / SW_GROUP - WORD_GROUPS) * word / (WORDS - 1) * width;
    const uint64_t words[] = {group_at(self, residues, at) + word,
                              group_at(self, residues, at + width)};
    return &self->word_slots[XXH3_64bits(words, sizeof words) & self->word_mask];
}

/* Link the row to the nearest original that shares a word with it, or else make it an original. */
static bool find_near(const run *self, uint32_t row, sw_copy_link *link)
{
    const uint8_t *residues = residues_of(self, row);
    uint32_t *slots[WORDS];
    int32_t limit = self->nearness->limit;
    for (unsigned word = 0; word < WORDS; word++) {
        const uint32_t found = *(slots[word] = slot_of_word(self, residues, word));
        bool is_new = found > self->first;
        for (unsigned earlier = 0; is_new && earlier < word; earlier++)
            is_new = *slots[earlier] != found;
        if (!is_new)
            continue;
        const int32_t distance =
            distance_between(self, residues_of(self, found - 1), residues, limit);
        if (distance > limit)
            continue;
        *link = (sw_copy_link){row, (found - 1) % MOST_ROWS, (uint32_t)distance & SW_MOST_MARGIN};
        limit = distance - 1;
    }
    if (limit < self->nearness->limit)
        return true;
    for (unsigned word = 0; word < WORDS; word++)
        *slots[word] = row + 1;
    return false;
}

static size_t word_mask_for(size_t rows)
{
    return mask_for(SW_MIN(rows * WORDS * SLOTS_A_WORD, MOST_WORD_SLOTS));
}

static sw_status search_run(run *self, uint32_t end, sw_copy_links *links, sw_error *err)
{
    self->size = sw_packed_size(self->length, self->batch->width);
    self->whole_mask = mask_for(2 * (size_t)(end - self->first));
    self->word_mask = word_mask_for(end - self->first);
    /* A near copy would not learn where its alignments end in a longer subject. */
    const bool may_be_near = self->nearness->limit > 0 && self->length >= WORD_GROUPS * SW_GROUP &&
                             self->length < SW_ENDS_PAY_FROM;
    for (uint32_t row = self->first; row < end; row++) {
        sw_copy_link link;
        if (find_exact(self, row, &link) || (may_be_near && find_near(self, row, &link)))
            SW_TRY(sw_array_push(links, err, link));
    }
    return SW_OK;
}

sw_status sw_find_copies(const sw_batch *batch, const sw_nearness *nearness, sw_copy_links *links,
                         sw_error *err)
{
    const uint32_t count = SW_MIN(batch->count, MOST_ROWS);
    const size_t whole_slots = mask_for(2 * (size_t)count) + 1;
    const size_t word_slots = nearness->limit > 0 ? word_mask_for(count) + 1 : 0;
    run self = {batch, nearness, .whole_slots = calloc(whole_slots + word_slots, sizeof(uint32_t))};
    if (!self.whole_slots)
        return sw_out_of_memory(err);
    self.word_slots = self.whole_slots + whole_slots;
    sw_status status = SW_OK;
    for (uint32_t end = 0; status == SW_OK && end < count; self.first = end) {
        self.length = batch->lengths[self.first];
        while (end < count && batch->lengths[end] == self.length)
            end++;
        if (end - self.first > 1)
            status = search_run(&self, end, links, err);
    }
    free(self.whole_slots);
    return status;
}
