/* Packed residues against a packer that works bit by bit. */
#include "format/swdb/packing.h"

#include <string.h>

#include "format/seq/alphabet.h"
#include "tests/check.h"
#include "tests/random.h"

enum { MOST = 400 };

static void put_bits(uint8_t *bytes, size_t index, uint32_t width, unsigned value)
{
    for (size_t bit = 0, at = index * width; bit < width; bit++, at++)
        bytes[at / 8] |= (uint8_t)((value >> bit & 1) << at % 8);
}

static void letters_take_five_bits(void)
{
    uint64_t state = 1;
    for (size_t length = 1; length <= MOST; length++) {
        uint8_t codes[MOST] = {0}, packed[MOST], wanted[MOST] = {0};
        memset(packed, 0xff, sizeof packed);
        for (size_t i = 0; i < length; i++) {
            packed[i] = codes[i] = (uint8_t)random_below(&state, SW_ALPHABET_SIZE);
            put_bits(wanted, i, SW_LETTER_WIDTH, codes[i]);
        }
        const size_t size = sw_packed_size(length, SW_LETTER_WIDTH);
        sw_pack_letters(packed, length);
        CHECK(memcmp(packed, wanted, size) == 0 && sw_are_letters(packed, size, SW_LETTER_WIDTH));
        sw_unpack(packed, size, SW_LETTER_WIDTH);
        CHECK(memcmp(packed, codes, sw_unpacked_size(size, SW_LETTER_WIDTH)) == 0);
    }
}

static void an_unknown_code_is_seen_in_any_place(void)
{
    enum { LENGTH = 3 * SW_GROUP };
    for (size_t at = 0; at < LENGTH; at++)
        for (unsigned code = 0; code < 1 << SW_LETTER_WIDTH; code++) {
            uint8_t codes[LENGTH];
            memset(codes, SW_ALPHABET_SIZE - 1, sizeof codes);
            codes[at] = (uint8_t)code;
            CHECK(sw_are_letters(codes, LENGTH, SW_BYTE_WIDTH) == (code < SW_ALPHABET_SIZE));
            sw_pack_letters(codes, LENGTH);
            CHECK(sw_are_letters(codes, sw_packed_size(LENGTH, SW_LETTER_WIDTH), SW_LETTER_WIDTH) ==
                  (code < SW_ALPHABET_SIZE));
        }
}

/* `length` is whole groups. Returns the number of runs, or -1 if the letters stayed. */
static long check_round_trip(const uint8_t *codes, size_t length)
{
    sw_buffer copy = {0};
    CHECK_OK(sw_buffer_append(&copy, codes, length, &check_error));
    sw_pack_letters(copy.data, length);
    sw_base_runs runs = {0};
    bool done;
    const size_t letters = sw_packed_size(length, SW_LETTER_WIDTH);
    CHECK_OK(sw_pack_bases(copy.data, letters, &runs, &done, &check_error));
    const uint32_t width = done ? SW_BASE_WIDTH : SW_LETTER_WIDTH;
    CHECK(sw_packed_size(length, width) + runs.count * sizeof(sw_base_run) <= letters);
    sw_unpack(copy.data, sw_packed_size(length, width), width);
    for (size_t i = 0; i < runs.count; i++)
        sw_apply_run(runs.items[i], 0, copy.data, length);
    CHECK(memcmp(copy.data, codes, length) == 0);
    const long count = done ? (long)runs.count : -1;
    sw_array_free(&runs);
    sw_buffer_free(&copy);
    return count;
}

static void bases_keep_any_ambiguity(void)
{
    static const char letters[] = "ACGTNRYSWKMBDHV";
    uint64_t state = 2;
    int with_runs = 0, as_letters = 0;
    for (uint32_t trial = 0; trial < 2000; trial++) {
        uint8_t codes[MOST];
        const size_t length = (size_t)random_between(&state, 1, MOST / SW_GROUP) * SW_GROUP;
        for (size_t i = 0; i < length; i++) {
            const uint32_t choices =
                random_below(&state, 100) < trial % 30 ? sizeof letters - 1 : 4;
            codes[i] = i > 0 && random_below(&state, 3) == 0
                           ? codes[i - 1]
                           : (uint8_t)(letters[random_below(&state, choices)] - 'A');
        }
        const long runs = check_round_trip(codes, length);
        with_runs += runs > 0;
        as_letters += runs < 0;
    }
    CHECK(with_runs > 100 && as_letters > 100);
}

static void a_gap_longer_than_a_run_takes_two(void)
{
    const size_t length = SW_LONGEST_RUN + 1;
    uint8_t *codes = malloc(length);
    CHECK(codes);
    memset(codes, 'N' - 'A', length);
    CHECK_EQUAL(check_round_trip(codes, length), 2);
    free(codes);
}

int main(void)
{
    RUN(letters_take_five_bits);
    RUN(an_unknown_code_is_seen_in_any_place);
    RUN(bases_keep_any_ambiguity);
    RUN(a_gap_longer_than_a_run_takes_two);
    return check_done();
}
