/* Packs, unpacks and checks residues, a group at a time in one 64-bit word. */
#include "format/swdb/packing.h"

#include <string.h>

#include "format/seq/alphabet.h"

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* The lower half of the codes, in each word of 64, 32 and 16 bits. */
static const uint64_t LOW_OF_64 = 0x00000000000fffff, LOW_OF_32 = 0x000003ff000003ff,
                      LOW_OF_16 = 0x001f001f001f001f;

static uint64_t load(const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* From a group of letters, whatever follows it in the word, to a code in each byte; and back. */
static uint64_t spread(uint64_t word)
{
    word = (word & LOW_OF_64) | (word << 12 & LOW_OF_64 << 32);
    word = (word & LOW_OF_32) | (word << 6 & LOW_OF_32 << 16);
    return (word & LOW_OF_16) | (word << 3 & LOW_OF_16 << 8);
}

static uint64_t gather(uint64_t word)
{
    word = (word & LOW_OF_16) | (word >> 3 & LOW_OF_16 << 5);
    word = (word & LOW_OF_32) | (word >> 6 & LOW_OF_32 << 10);
    return (word & LOW_OF_64) | (word >> 12 & LOW_OF_64 << 20);
}

void sw_pack_letters(uint8_t *codes, size_t length)
{
    const size_t groups = (length + SW_GROUP - 1) / SW_GROUP;
    memset(codes + length, 0, groups * SW_GROUP - length);
    for (size_t i = 0; i < groups; i++) {
        const uint64_t word = gather(load(codes + i * SW_GROUP, SW_GROUP));
        memcpy(codes + i * SW_LETTER_WIDTH, &word, SW_LETTER_WIDTH);
    }
}

/* The codes of the four bases in each byte. */
#define CODE(letter, place) ((uint32_t)((letter) - 'A') << 8 * (place))
#define FIRST(rest)                                                                                \
    CODE('A', 0) | (rest), CODE('C', 0) | (rest), CODE('G', 0) | (rest), CODE('T', 0) | (rest)
#define SECOND(rest)                                                                               \
    FIRST(CODE('A', 1) | (rest)), FIRST(CODE('C', 1) | (rest)), FIRST(CODE('G', 1) | (rest)),      \
        FIRST(CODE('T', 1) | (rest))
#define THIRD(rest)                                                                                \
    SECOND(CODE('A', 2) | (rest)), SECOND(CODE('C', 2) | (rest)), SECOND(CODE('G', 2) | (rest)),   \
        SECOND(CODE('T', 2) | (rest))
static const uint32_t bases_of_byte[256] = {THIRD(CODE('A', 3)), THIRD(CODE('C', 3)),
                                            THIRD(CODE('G', 3)), THIRD(CODE('T', 3))};

static uint64_t spread_bases(uint16_t group)
{
    return bases_of_byte[group & 0xff] | (uint64_t)bases_of_byte[group >> 8] << 32;
}

/* The codes of A, C, G and T are 0, 2, 6 and 19. Any other gives one of the four too. */
static uint16_t gather_bases(uint64_t codes)
{
    uint64_t word = (codes >> 1 & EACH_BYTE(1)) + (codes >> 2 & EACH_BYTE(1));
    word |= codes >> 3 & EACH_BYTE(2);
    word = (word | word >> 6) & 0x000f000f000f000f;
    word = (word | word >> 12) & 0x000000ff000000ff;
    return (uint16_t)(word | word >> 24);
}

static sw_status add_to_runs(sw_base_runs *runs, size_t at, uint8_t code, sw_error *err)
{
    sw_base_run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (!last || last->start + last->length != at || last->code != code ||
        last->length == SW_LONGEST_RUN)
        return sw_array_push(runs, err, (sw_base_run){(uint32_t)at, 1, code});
    last->length++;
    return SW_OK;
}

static uint64_t group_at(const uint8_t *letters, size_t size, size_t group)
{
    const size_t at = group * SW_LETTER_WIDTH;
    return at + sizeof(uint64_t) <= size ? load(letters + at, sizeof(uint64_t))
                                         : load(letters + at, SW_LETTER_WIDTH);
}

sw_status sw_pack_bases(uint8_t *letters, size_t size, sw_base_runs *runs, bool *done,
                        sw_error *err)
{
    const size_t groups = size / SW_LETTER_WIDTH;
    const size_t most = SW_MIN((size - groups * SW_BASE_WIDTH) / sizeof(sw_base_run), SW_MOST_RUNS);
    runs->count = 0;
    for (size_t i = 0; i < groups && runs->count <= most; i++) {
        const uint64_t codes = spread(group_at(letters, size, i));
        uint64_t lost = codes ^ spread_bases(gather_bases(codes));
        for (size_t at = 0; lost; at++, lost >>= 8)
            if (lost & 0xff)
                SW_TRY(add_to_runs(runs, i * SW_GROUP + at, (uint8_t)(codes >> 8 * at), err));
    }
    *done = runs->count <= most;
    runs->count = *done ? runs->count : 0;
    for (size_t i = 0; *done && i < groups; i++) {
        const uint16_t group = gather_bases(spread(group_at(letters, size, i)));
        memcpy(letters + i * SW_BASE_WIDTH, &group, sizeof group);
    }
    return SW_OK;
}

/* Backwards, so that no group is overwritten before it is read. */
void sw_unpack(uint8_t *bytes, size_t size, uint32_t width)
{
    if (width == SW_LETTER_WIDTH)
        for (size_t i = size / SW_LETTER_WIDTH; i-- > 0;) {
            const uint64_t codes = spread(load(bytes + i * SW_LETTER_WIDTH, sizeof codes));
            memcpy(bytes + i * SW_GROUP, &codes, sizeof codes);
        }
    else if (width == SW_BASE_WIDTH)
        for (size_t i = size; i-- > 0;)
            memcpy(bytes + 4 * i, &bases_of_byte[bytes[i]], sizeof *bases_of_byte);
}

void sw_apply_run(sw_base_run run, uint64_t first, uint8_t *codes, size_t count)
{
    const uint64_t start = SW_MAX(run.start, first);
    const uint64_t end = SW_MIN((uint64_t)run.start + run.length, first + count);
    if (start < end)
        memset(codes + (start - first), run.code, end - start);
}

static bool bytes_are_letters(const uint8_t *codes, size_t count)
{
    /* A fixed inner loop is what compilers turn into vector maxima at -O2. */
    enum { LANES = 64 };
    uint8_t highest[LANES] = {0};
    size_t at = 0;
    for (; count - at >= LANES; at += LANES)
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++)
            highest[lane] = SW_MAX(highest[lane], codes[at + lane]);
    uint8_t top = 0;
    for (; at < count; at++)
        top = SW_MAX(top, codes[at]);
    for (size_t lane = 0; lane < LANES; lane++)
        top = SW_MAX(top, highest[lane]);
    return top < SW_ALPHABET_SIZE;
}

bool sw_are_letters(const uint8_t *bytes, size_t size, uint32_t width)
{
    if (width == SW_BYTE_WIDTH)
        return bytes_are_letters(bytes, size);
    /* Add as much to each code as makes an unknown one carry into the next. */
    const uint64_t each_code = 0x0842108421;
    const uint64_t added = each_code * ((1 << SW_LETTER_WIDTH) - SW_ALPHABET_SIZE);
    uint64_t carries = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i + 1 < size / SW_LETTER_WIDTH; i++) {
        const uint64_t word = load(bytes + i * SW_LETTER_WIDTH, sizeof word);
        carries |= (word + added) ^ word ^ added;
    }
    const uint64_t last = load(bytes + size - SW_LETTER_WIDTH, SW_LETTER_WIDTH);
    carries |= (last + added) ^ last ^ added;
    return (carries & each_code << SW_LETTER_WIDTH) == 0;
}

typedef uint8_t code_vector __attribute__((vector_size(16)));

bool sw_are_bases(const uint8_t *codes, size_t count)
{
    static const char letters[] = "ACGTNRYSWKMBDHV";
    code_vector wrong = {0};
    for (size_t at = 0; at < count; at += sizeof wrong) {
        code_vector some = {0}, known = {0};
        if (count - at >= sizeof some)
            memcpy(&some, codes + at, sizeof some);
        else
            memcpy(&some, codes + at, count - at);
#pragma GCC unroll 16
        for (size_t i = 0; i < sizeof letters - 1; i++)
            known |= (code_vector)(some == (uint8_t)(letters[i] - 'A'));
        wrong |= ~known;
    }
    uint64_t halves[2];
    memcpy(halves, &wrong, sizeof halves);
    return !(halves[0] | halves[1]);
}
