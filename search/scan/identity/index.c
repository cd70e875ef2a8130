/* A counting sort on the pool: one pass counts the words of each slot, and a second places them. */
#include "search/scan/identity/index.h"

#include <sys/mman.h>

enum {
    ROWS_PER_TASK = 1 << 16,
    /* A look-up is fastest if it finds its slot empty, so a table that fits a cache is sparse. */
    SPARSE_UP_TO = 1 << 15,
    SPARSE_SLOTS_PER_WORD = 8,
    WORDS_PER_SLOT = 4, /* otherwise, at most */
    HUGE_PAGE = 2 << 20,
    AHEAD = 64, /* words, whose slots are fetched early */
    RECENT_WORDS = 256,
};

typedef struct {
    size_t count;
    sw_word_slot *slots[AHEAD];
    sw_listed_word words[AHEAD];
} waiting_words;

/* Before the second pass, each slot holds where its words end. */
static void flush(const sw_identity_index *index, waiting_words *waiting)
{
    const size_t count = waiting->count;
    waiting->count = 0;
    if (!index->words) {
        for (size_t i = 0; i < count; i++) {
            sw_word_slot *slot = waiting->slots[i];
            atomic_fetch_add_explicit(&slot->first, 1, memory_order_relaxed);
            atomic_fetch_or_explicit(&slot->marks, sw_marks_of(waiting->words[i].job_and_check),
                                     memory_order_relaxed);
        }
        return;
    }
    uint32_t places[AHEAD];
    for (size_t i = 0; i < count; i++) {
        places[i] =
            atomic_fetch_sub_explicit(&waiting->slots[i]->first, 1, memory_order_relaxed) - 1;
        __builtin_prefetch(&index->words[places[i]], 1);
    }
    for (size_t i = 0; i < count; i++)
        index->words[places[i]] = waiting->words[i];
}

/* The job that holds a position of the text. */
static size_t job_at(const sw_identity_index *index, size_t position)
{
    size_t job = 0;
    for (size_t count = index->round->count; count > 1; count -= count / 2)
        job += index->starts[job + count / 2] <= position ? count / 2 : 0;
    return job;
}

static sw_status list_words(void *context, size_t task, unsigned worker, sw_error *err)
{
    (void)worker;
    const sw_identity_index index = *(const sw_identity_index *)context;
    const uint32_t length = index.round->shape.length;
    const sw_word_hasher hasher = sw_hasher_for(length);
    const size_t first = task * ROWS_PER_TASK, end = first + ROWS_PER_TASK;
    struct {
        uint64_t hash;
        size_t until; /* the position up to which it stands for its repeats */
    } recent[RECENT_WORDS] = {{0}};
    waiting_words waiting = {0};
    for (size_t job = job_at(&index, first); job < index.round->count && index.starts[job] < end;
         job++) {
        const size_t start = index.starts[job], next = index.starts[job + 1];
        for (size_t at = SW_MAX(start, first); at < end && at + length <= next; at++) {
            const uint64_t hash = sw_hash_word(hasher, index.text + at);
            const size_t own = hash / (UINT64_MAX / RECENT_WORDS + 1);
            if (recent[own].hash == hash && at < recent[own].until)
                continue;
            recent[own].hash = hash;
            recent[own].until = SW_MIN(at + SW_REPEAT_ROWS, next);
            waiting.slots[waiting.count] = &index.slots[sw_slot_of(&index, hash)];
            __builtin_prefetch(waiting.slots[waiting.count], 1);
            waiting.words[waiting.count++] = (sw_listed_word){
                (uint32_t)job << SW_CHECK_BITS | sw_check_of(hash), (uint32_t)(at - start)};
            if (waiting.count == AHEAD)
                flush(&index, &waiting);
        }
    }
    flush(&index, &waiting);
    return sw_engine_advance(index.round->options, 0, err);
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

sw_status sw_identity_index_build(const sw_identity_round *round, sw_identity_index *out,
                                  sw_error *err)
{
    *out = (sw_identity_index){.round = round};
    SW_TRY(copy_letters(out, err));
    const size_t rows = out->starts[round->count];
    const size_t tasks = (rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    size_t slots = 2;
    for (out->hash_shift = 63;
         slots < SW_MAX(rows / WORDS_PER_SLOT, SW_MIN(SPARSE_SLOTS_PER_WORD * rows, SPARSE_UP_TO));
         slots *= 2)
        out->hash_shift--;
    if (!(out->slots = allocate_table((slots + 1) * sizeof *out->slots)))
        return sw_out_of_memory(err);
    memset(out->slots, 0, (slots + 1) * sizeof *out->slots);
    SW_TRY(sw_pool_for(round->options->pool, (unsigned)tasks, tasks, list_words, out, err));
    uint32_t total = 0;
    for (size_t slot = 0; slot <= slots; slot++) {
        total += atomic_load_explicit(&out->slots[slot].first, memory_order_relaxed);
        atomic_store_explicit(&out->slots[slot].first, total, memory_order_relaxed);
    }
    if (!(out->words = allocate_table(((size_t)total + 1) * sizeof *out->words)))
        return sw_out_of_memory(err);
    return sw_pool_for(round->options->pool, (unsigned)tasks, tasks, list_words, out, err);
}

void sw_identity_index_free(sw_identity_index *index)
{
    free(index->text);
    free(index->starts);
    free(index->slots);
    free(index->words);
}
