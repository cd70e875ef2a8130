/* Two counting sorts on the pool. The first deals the words to blocks of slots, and the second
 * sorts each block, which fits a cache. */
#include "search/scan/identity/index.h"

#include <sys/mman.h>

enum {
    ROWS_PER_TASK = 1 << 16,
    /* A look-up is fastest if it finds its slot empty, so a table that fits a cache is sparse. */
    SPARSE_UP_TO = 1 << 15,
    SPARSE_SLOTS_PER_WORD = 8,
    WORDS_PER_SLOT = 4, /* otherwise, at most */
    BLOCK_SLOTS = 1 << 14,
    HUGE_PAGE = 2 << 20,
    RECENT_WORDS = 256,
};

typedef SW_ARRAY(sw_listed_word) word_list;

typedef struct {
    sw_identity_index index;
    size_t tasks, blocks, block_slots;
    /* For each task and block: how many words, then where they go, and at last where they end. */
    uint32_t *places;
    uint16_t *in_block; /* the slot of each word; NULL while they are counted */
    word_list *spare;   /* for each thread */
} builder;

/* The job that holds a position of the text. */
static size_t job_at(const sw_identity_index *index, size_t position)
{
    size_t job = 0;
    for (size_t count = index->round->count; count > 1; count -= count / 2)
        job += index->starts[job + count / 2] <= position ? count / 2 : 0;
    return job;
}

static sw_status deal_words(void *context, size_t task, unsigned worker, sw_error *err)
{
    (void)worker;
    const builder self = *(const builder *)context;
    const sw_identity_index index = self.index;
    const uint32_t length = index.round->shape.length;
    const sw_word_hasher hasher = sw_hasher_for(length);
    const size_t first = task * ROWS_PER_TASK;
    uint32_t *places = self.places + task * self.blocks;
    struct {
        uint64_t hash;
        size_t until; /* the position up to which it stands for its repeats */
    } recent[RECENT_WORDS] = {{0}};
    for (size_t job = job_at(&index, first);
         job < index.round->count && index.starts[job] < first + ROWS_PER_TASK; job++) {
        const size_t start = index.starts[job], next = index.starts[job + 1];
        for (size_t at = SW_MAX(start, first); at < first + ROWS_PER_TASK && at + length <= next;
             at++) {
            const uint64_t hash = sw_hash_word(hasher, index.text + at);
            const size_t own = hash / (UINT64_MAX / RECENT_WORDS + 1);
            if (recent[own].hash == hash && at < recent[own].until)
                continue;
            recent[own].hash = hash;
            recent[own].until = SW_MIN(at + SW_REPEAT_ROWS, next);
            const size_t slot = sw_slot_of(&index, hash), place = places[slot / BLOCK_SLOTS]++;
            if (!self.in_block)
                continue;
            self.in_block[place] = slot % BLOCK_SLOTS;
            index.words[place] = (sw_listed_word){
                (uint32_t)job << SW_CHECK_BITS | sw_check_of(hash), (uint32_t)(at - start)};
        }
    }
    return sw_engine_advance(index.round->options, 0, err);
}

static sw_status sort_block(void *context, size_t block, unsigned worker, sw_error *err)
{
    const builder *self = context;
    const uint32_t *ends = self->places + (self->tasks - 1) * self->blocks;
    const uint32_t first = block > 0 ? ends[block - 1] : 0, count = ends[block] - first;
    const uint16_t *in_block = self->in_block + first;
    SW_TRY(sw_array_reserve(&self->spare[worker], count, err));
    const sw_listed_word *words =
        memcpy(self->spare[worker].items, self->index.words + first, count * sizeof *words);
    sw_word_slot *slots =
        memset(self->index.slots + block * BLOCK_SLOTS, 0, self->block_slots * sizeof *slots);
    for (uint32_t i = 0; i < count; i++) {
        slots[in_block[i]].first++;
        slots[in_block[i]].marks |= sw_marks_of(words[i].job_and_check);
    }
    for (uint32_t slot = 0, end = first; slot < self->block_slots; slot++)
        slots[slot].first = end += slots[slot].first;
    for (uint32_t i = count; i-- > 0;)
        self->index.words[--slots[in_block[i]].first] = words[i];
    return SW_OK;
}

static sw_status copy_letters(sw_identity_index *index, sw_error *err)
{
    const sw_identity_round *round = index->round;
    if (!(index->starts = calloc(round->count + 1, sizeof *index->starts)))
        return sw_out_of_memory(err);
    for (size_t i = 0; i < round->count; i++)
        index->starts[i + 1] = index->starts[i] + round->jobs[i]->length;
    if (!(index->text = calloc(index->starts[round->count] + SW_LONGEST_WORD, 1)))
        return sw_out_of_memory(err);
    for (size_t i = 0; i < round->count; i++)
        memcpy(index->text + index->starts[i], round->jobs[i]->letters, round->jobs[i]->length);
    return SW_OK;
}

/* Look-ups go all over it, and are much faster in huge pages. */
static void *allocate_table(size_t size)
{
    if (size < HUGE_PAGE)
        return malloc(size);
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *table = aligned_alloc(HUGE_PAGE, size);
    if (table)
        (void)madvise(table, size, MADV_HUGEPAGE);
    return table;
}

static sw_status sort_words(builder *self, sw_error *err)
{
    sw_identity_index *index = &self->index;
    sw_pool *pool = index->round->options->pool;
    SW_TRY(sw_pool_for(pool, (unsigned)self->tasks, self->tasks, deal_words, self, err));
    uint32_t total = 0;
    for (size_t block = 0; block < self->blocks; block++)
        for (size_t task = 0; task < self->tasks; task++) {
            uint32_t *place = &self->places[task * self->blocks + block];
            total += *place;
            *place = total - *place;
        }
    const size_t slots = self->blocks * self->block_slots;
    index->slots = allocate_table((slots + 1) * sizeof *index->slots);
    index->words = allocate_table(((size_t)total + 1) * sizeof *index->words);
    self->in_block = allocate_table(((size_t)total + 1) * sizeof *self->in_block);
    if (!index->slots || !index->words || !self->in_block)
        return sw_out_of_memory(err);
    index->slots[slots] = (sw_word_slot){.first = total};
    SW_TRY(sw_pool_for(pool, (unsigned)self->tasks, self->tasks, deal_words, self, err));
    return sw_pool_for(pool, (unsigned)self->tasks, self->blocks, sort_block, self, err);
}

sw_status sw_identity_index_build(const sw_identity_round *round, sw_identity_index *out,
                                  sw_error *err)
{
    *out = (sw_identity_index){.round = round};
    SW_TRY(copy_letters(out, err));
    const size_t rows = out->starts[round->count];
    const size_t wanted =
        SW_MAX(rows / WORDS_PER_SLOT, SW_MIN(SPARSE_SLOTS_PER_WORD * rows, SPARSE_UP_TO));
    size_t slots = 2;
    for (out->hash_shift = 63; slots < wanted; slots *= 2)
        out->hash_shift--;
    const unsigned threads = sw_pool_threads(round->options->pool);
    builder self = {*out, (rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                    SW_MAX(slots / BLOCK_SLOTS, 1), SW_MIN(slots, BLOCK_SLOTS),
                    .spare = calloc(threads, sizeof *self.spare)};
    self.places = calloc(self.tasks * self.blocks, sizeof *self.places);
    const sw_status status =
        self.places && self.spare ? sort_words(&self, err) : sw_out_of_memory(err);
    *out = self.index;
    for (unsigned i = 0; self.spare && i < threads; i++)
        sw_array_free(&self.spare[i]);
    free(self.spare);
    free(self.places);
    free(self.in_block);
    return status;
}

void sw_identity_index_free(sw_identity_index *index)
{
    free(index->text);
    free(index->starts);
    free(index->slots);
    free(index->words);
}
