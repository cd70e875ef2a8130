#include "search/scan/word_index.h"

#include "kernels/extension.h"

enum {
    KEYS_PER_TASK = 1 << 18,
    /* A look-up is fastest if it finds its slot empty, so a table that fits a cache is sparse. */
    SPARSE_UP_TO = 1 << 19,
    SPARSE_SLOTS_PER_KEY = 32,
    AHEAD = 16, /* keys, whose slots are fetched early */
};

static void copy_job(const sw_query_job *job, uint8_t *out)
{
    uint8_t letters[SW_ALPHABET_SIZE];
    for (unsigned code = 0; code < SW_ALPHABET_SIZE; code++)
        letters[code] = (uint8_t)(code | (strchr("ACGT", 'A' + (int)code) ? 0 : SW_IN_NO_WORD));
    const uint8_t *rows = job->uncorrected.rows, *masked = job->masked;
    for (uint32_t i = 0, length = job->profile.length; i < length; i++)
        out[i] = (uint8_t)(letters[rows[i]] | (masked && masked[i] ? SW_IN_NO_WORD : 0));
}

static sw_status list_keys(void *context, size_t task, unsigned worker, sw_error *err)
{
    (void)worker, (void)err;
    const sw_word_index index = *(const sw_word_index *)context;
    const size_t end =
        SW_MIN((task + 1) * KEYS_PER_TASK, index.starts[index.job_count] / index.step + 1);
    for (size_t first = task * KEYS_PER_TASK; first < end; first += AHEAD) {
        _Atomic uint32_t *slots[AHEAD];
        const size_t count = SW_MIN(end - first, AHEAD);
        for (size_t i = 0; i < count; i++) {
            const sw_key key = sw_key_at(&index, index.text + (first + i) * index.step);
            const bool is_word =
                !((key.head | key.tail) & SW_IN_NO_WORD * (UINT64_MAX / UINT8_MAX));
            slots[i] = is_word ? sw_word_index_slot(&index, key) : NULL;
            __builtin_prefetch((const void *)slots[i], 1);
        }
        for (size_t i = 0; i < count; i++)
            if (slots[i])
                index.nexts[first + i] = atomic_exchange_explicit(
                    slots[i], (uint32_t)(first + i) * index.step, memory_order_relaxed);
    }
    return SW_OK;
}

sw_status sw_word_index_build(sw_query_job *const *jobs, size_t count, uint32_t key_length,
                              uint32_t step, sw_pool *pool, sw_word_index *out, sw_error *err)
{
    *out = (sw_word_index){.job_count = count, .key_length = key_length, .step = step};
    if (!(out->starts = calloc(count + 1, sizeof *out->starts)))
        return sw_out_of_memory(err);
    out->starts[0] = SW_EXTENSION_REACH;
    for (size_t i = 0; i < count; i++)
        out->starts[i + 1] = out->starts[i] + jobs[i]->profile.length + 1;
    const size_t size = (size_t)out->starts[count] + SW_EXTENSION_REACH;
    const size_t keys = out->starts[count] / step + 1;
    const uint64_t distinct = SW_MIN(keys, UINT64_C(1) << 2 * key_length);
    unsigned bits = 1;
    while (UINT64_C(1) << bits <
           SW_MAX(2 * distinct, SW_MIN(SPARSE_SLOTS_PER_KEY * distinct, SPARSE_UP_TO)))
        bits++;
    out->hash_shift = 64 - bits;
    out->text = malloc(size);
    out->firsts = calloc((size_t)1 << bits, sizeof *out->firsts);
    out->nexts = calloc(keys, sizeof *out->nexts);
    if (!out->text || !out->firsts || !out->nexts)
        return sw_out_of_memory(err);
    memset(out->text, SW_IN_NO_WORD | SW_ALPHABET_SIZE, size);
    for (size_t i = 0; i < count; i++)
        copy_job(jobs[i], out->text + out->starts[i]);
    const size_t tasks = (keys + KEYS_PER_TASK - 1) / KEYS_PER_TASK;
    return sw_pool_for(pool, (unsigned)tasks, tasks, list_keys, out, err);
}

void sw_word_index_free(sw_word_index *index)
{
    free(index->text);
    free(index->starts);
    free((void *)index->firsts);
    free(index->nexts);
}

size_t sw_word_index_job(const sw_word_index *index, uint32_t position)
{
    size_t job = 0;
    for (size_t count = index->job_count; count > 1; count -= count / 2)
        job += index->starts[job + count / 2] <= position ? count / 2 : 0;
    return job;
}
