#include "format/base/sorter.h"
#include "tests/folder.h"
#include "tests/random.h"

enum { LONGEST = 300000 };

typedef struct {
    uint64_t key;
    uint32_t serial, size;
} label;

static uint8_t noise[2 * LONGEST];

/* Each item holds its key and serial number, so order, stability and content can all be seen. */
static void sort_and_check(size_t memory, uint32_t count, uint64_t key_bits, uint32_t longest)
{
    sw_sorter *sorter;
    CHECK_OK(sw_sorter_new(memory, ".", &sorter, &check_error));
    uint64_t state = memory + count;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t key =
            random_below(&state, UINT32_MAX) * UINT64_C(0x9e3779b97f4a7c15) & key_bits;
        const label head = {key, i, random_below(&state, longest + 1)};
        CHECK_OK(
            sw_sorter_add(sorter, key, &head, sizeof head, noise + i, head.size, &check_error));
    }
    label last = {0};
    sw_sort_item item;
    for (uint32_t i = 0; i < count; i++) {
        CHECK_OK(sw_sorter_next(sorter, &item, &check_error));
        const label *head = item.bytes;
        CHECK(head && head->key == item.key && item.size == sizeof *head + head->size);
        CHECK(memcmp(head + 1, noise + head->serial, head->size) == 0);
        CHECK(i == 0 || head->key > last.key ||
              (head->key == last.key && head->serial > last.serial));
        last = *head;
    }
    CHECK_OK(sw_sorter_next(sorter, &item, &check_error));
    CHECK(!item.bytes);
    CHECK_EQUAL(count_entries("."), 0);
    sw_sorter_free(sorter);
}

static void is_stable_under_any_memory(void)
{
    const size_t caps[] = {1, 1000, 100 << 10, SIZE_MAX};
    const uint32_t counts[] = {0, 1, 2, 3, 3000};
    /* With the last two, many keys agree in their high digits alone. */
    const uint64_t keys[] = {0, 7, UINT64_MAX, UINT64_C(0x8000010000000fff),
                             UINT64_C(0xf0000000fff)};
    for (size_t m = 0; m < SW_COUNT(caps); m++)
        for (size_t c = 0; c < SW_COUNT(counts); c++)
            for (size_t k = 0; k < SW_COUNT(keys); k++)
                sort_and_check(caps[m], counts[c], keys[k], 100);
}

static void takes_items_larger_than_its_memory(void)
{
    sort_and_check(50 << 10, 30, 3, LONGEST);
}

int main(void)
{
    enter_empty_folder();
    uint64_t state = 1;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_below(&state, 256);
    RUN(is_stable_under_any_memory);
    RUN(takes_items_larger_than_its_memory);
    return check_done();
}
