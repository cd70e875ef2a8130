/* Databases that are damaged, wrong, or from the future. */
#include "tests/swdb_exercise.h"
#include "tests/swdb_repair.h"
#include "tests/swdb_sample.h"

static sw_buffer good, good_text, bad;

static void use_sample(sample shape, uint64_t batch_size)
{
    sw_buffer_free(&good);
    sw_buffer_free(&good_text);
    write_sample("in", shape);
    build_from("in",
               (sw_build_options){
                   .output = "db", .title = "t", .batch_size = batch_size, .records_only = true});
    good = read_file("db");
    good_text = read_file("in");
}

static void use_sample_with_taxa(void)
{
    sw_buffer_free(&good);
    sw_buffer_free(&good_text);
    write_text("in", ">sp|P1|A OX=9606\nMKW\n>B1.2\1C3 OX=469598 TaxID=2\nWW\n");
    write_text("nodes", "1 | 1 | no rank\n2 | 1 | domain\n9606 | 2 | species\n");
    build_from("in", (sw_build_options){.output = "db", .taxon_nodes = "nodes"});
    good = read_file("db");
    good_text = read_file("in");
}

static swdb_header *fresh_copy(void)
{
    bad.size = 0;
    CHECK_OK(sw_buffer_append(&bad, good.data, good.size, &check_error));
    CHECK_OK(sw_buffer_reserve(&bad, SWDB_PAGE, &check_error));
    return (swdb_header *)bad.data;
}

static void *section_of_copy(swdb_section_kind kind)
{
    const swdb_section *section = ((swdb_header *)bad.data)->sections;
    while (swdb_kind_of(section) != kind)
        section++;
    return bad.data + section->offset;
}

static sw_status verify_copy(void)
{
    write_file("bad", bad.data, bad.size);
    return open_and_verify("bad");
}

static sw_status verify_repaired(void)
{
    repair_checksums(bad.data, bad.size);
    return verify_copy();
}

/* Reading may leave records out, with an error, but must never give a wrong one. */
static size_t check_no_wrong_record(const sw_db *db)
{
    sw_buffer text = records_as_text(db);
    const uint8_t *rest = good_text.data, *end = rest + good_text.size;
    for (size_t at = 0, size; at < text.size; at += size) {
        const uint8_t *next = memchr(text.data + at + 1, '>', text.size - at - 1);
        size = (next ? (size_t)(next - text.data) : text.size) - at;
        rest = memmem(rest, (size_t)(end - rest), text.data + at, size);
        CHECK(rest);
    }
    const size_t size = text.size;
    sw_buffer_free(&text);
    return size;
}

static void every_byte_is_guarded(void)
{
    use_sample((sample){1, 12, 30, 10, 0}, 200);
    const sw_file file = {open("db", O_WRONLY), "db"};
    for (size_t at = 0; at < good.size; at++) {
        const uint8_t flipped = good.data[at] ^ (uint8_t)(1 << at % 8);
        CHECK_OK(sw_write_at(file, &flipped, 1, at, &check_error));
        CHECK(open_and_verify("db") == SW_EINPUT && error_says("db: damaged database"));
        sw_db *db = NULL;
        if (good.data[at] && sw_db_open("db", &db, &check_error) == SW_OK) {
            CHECK(!all_ways_agree(db));
            check_no_wrong_record(db);
        }
        sw_db_close(db);
        CHECK_OK(sw_write_at(file, good.data + at, 1, at, &check_error));
    }
    CHECK(close(file.fd) == 0);
    CHECK_OK(open_and_verify("db"));
}

static void a_wrong_size_is_refused(void)
{
    for (size_t size = 7; size < good.size; size += 1 + size / 8) {
        write_file("bad", good.data, size);
        CHECK(open_and_verify("bad") == SW_EINPUT && error_says("cut short"));
    }
    fresh_copy();
    bad.data[bad.size++] = 0;
    CHECK(verify_copy() == SW_EINPUT && error_says("too long"));
}

/* With its checksums made right, a changed file is refused or still holds the same records. */
static void check_repaired_change(size_t at, uint8_t change)
{
    fresh_copy();
    bad.data[at] += change;
    const bool verified = verify_repaired() == SW_OK;
    sw_db *db;
    if (sw_db_open("bad", &db, &check_error) != SW_OK)
        return;
    const bool agree = all_ways_agree(db);
    if (verified)
        CHECK(agree && check_no_wrong_record(db) == good_text.size);
    sw_db_close(db);
}

static void valid_checksums_do_not_hide_wrong_tables(void)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= good.size; at++) {
        uint64_t word;
        memcpy(&word, good.data + at / sizeof word * sizeof word, sizeof word);
        const uint8_t changes[] = {1, 128, 255};
        for (size_t i = 0; word && i < SW_COUNT(changes); i++)
            check_repaired_change(at, changes[i]);
    }
}

static void check_refused_as(sw_status status, const char *words)
{
    CHECK_EQUAL(verify_repaired(), status);
    if (!error_says(words))
        check_failed(__FILE__, __LINE__, words, sw_error_text(&check_error));
}

static void check_refused(const char *words)
{
    check_refused_as(SW_EINPUT, words);
}

static void later_features_are_named_or_skipped(void)
{
    swdb_header *header = fresh_copy();
    header->optional_features = 1u << 31;
    header->sections[header->section_count++] =
        (swdb_section){.name = "taxonomy", .offset = bad.size, .size = 3};
    CHECK_OK(sw_buffer_append(&bad, "abc", 3, &check_error));
    header->file_size = bad.size;
    CHECK_OK(verify_repaired());
    bad.data[bad.size - 1]++;
    CHECK(verify_copy() == SW_EINPUT && error_says("'taxonomy' fails"));
    header->required_features = 1u << 5;
    strcpy(header->feature_names[5], "near-copies");
    check_refused_as(SW_ENEWER, "'near-copies'");
    fresh_copy()->version = 3;
    check_refused_as(SW_ENEWER, "format version 3");
    fresh_copy()->version = 1;
    check_refused("batch table is impossible");
    fresh_copy()->alphabet = 3;
    check_refused_as(SW_ENEWER, "alphabet");
}

/* Faults that no single part shows. All sequences have one residue. */
static void parts_must_agree(void)
{
    use_sample((sample){2, 600, 1, 40, 0}, 4000);
    fresh_copy();
    swdb_record_row *rows = section_of_copy(SWDB_RECORDS);
    rows[1].residues_offset = rows[0].residues_offset;
    check_refused("record table does not agree with the batches");

    fresh_copy();
    swdb_pair_page *pages = section_of_copy(SWDB_IDS);
    pages[0].pairs[0].value = pages[0].pairs[1].value;
    check_refused("id index does not agree");

    fresh_copy();
    const swdb_pair last = pages[0].pairs[SWDB_PAIRS_PER_PAGE - 1];
    pages[0].pairs[SWDB_PAIRS_PER_PAGE - 1] = pages[1].pairs[0];
    pages[1].pairs[0] = last;
    check_refused("id index is out of order");

    fresh_copy();
    const swdb_batch_row *batches = section_of_copy(SWDB_BATCH_TABLE);
    *(uint64_t *)(bad.data + batches[1].offset) -= 1;
    check_refused("batch 1 is out of order");

    fresh_copy();
    ((swdb_block_head *)section_of_copy(SWDB_HEADERS))->first_position++;
    check_refused("does not agree with the record table");

    fresh_copy()->content_hash.high++;
    check_refused("content hash");
}

static void optional_sections_are_checked(void)
{
    use_sample_with_taxa();
    fresh_copy();
    const size_t first = (size_t)((uint8_t *)section_of_copy(SWDB_TAXA) - bad.data);
    for (size_t at = first; at < good.size - SWDB_PAGE; at++) {
        if (!good.data[at])
            continue;
        fresh_copy();
        bad.data[at]++;
        CHECK(verify_copy() == SW_EINPUT && error_says("fails its checksum"));
        check_repaired_change(at, 1);
    }
    fresh_copy();
    ((swdb_pair_page *)section_of_copy(SWDB_ACCESSIONS))->pairs[0].value ^= 1;
    check_refused("accession index does not agree");

    fresh_copy();
    ((swdb_pair_page *)section_of_copy(SWDB_TAXA))->pairs[2].key = 2;
    check_refused("table of taxa is impossible");

    fresh_copy();
    swdb_tree_page *tree = section_of_copy(SWDB_TREE);
    tree->nodes[1].parent = 9606;
    check_refused("taxon 2 is out of place");

    fresh_copy();
    tree->total++;
    check_refused("count of taxa");
}

static void a_file_changed_beneath_a_reader_gives_errors(void)
{
    use_sample((sample){3, 50, 1, 1, 0}, 0);
    sw_db *db = open_db("db");
    /* The same shape, so each of its parts lies where the reader looks for the old one. */
    good_text.data[good_text.size - 2] = 'Y';
    write_file("in", good_text.data, good_text.size);
    build_from("in", (sw_build_options){.output = "other", .title = "t"});
    sw_buffer other = read_file("other");
    CHECK_EQUAL(other.size, good.size);
    write_file("db", other.data, other.size);
    CHECK(!all_ways_agree(db) && check_no_wrong_record(db) == 0);
    CHECK(truncate("db", SWDB_PAGE) == 0);
    CHECK(!all_ways_agree(db) && error_says("cut short while in use"));
    sw_buffer_free(&other);
    sw_db_close(db);
}

static void check_tables_alone(const sw_db *db, size_t index, uint32_t count, uint32_t longest)
{
    uint64_t space[4];
    sw_batch batch;
    CHECK_OK(sw_db_read_batch_tables(db, index, space, &batch, &check_error));
    CHECK(batch.count == count && batch.positions[0] == index && batch.lengths[0] == longest);
}

/* The first batch is one long sequence, and the second two short ones. Each ends with a run. */
static void nucleotides_have_checks_of_their_own(void)
{
    enum { LONG = 280000 };
    fresh_copy()->alphabet = SWDB_NUCLEOTIDE;
    check_refused("'stretches' is missing");
    sw_buffer text = {0};
    CHECK_OK(sw_buffer_printf(&text, &check_error, ">a\n%*sN\n>b\n%s\n>c\nT\n", LONG - 1, "",
                              "ACGTACGTACGTACGTR"));
    memset(text.data + 3, 'A', LONG - 1);
    write_file("in", text.data, text.size);
    sw_buffer_free(&text);
    build_from("in", (sw_build_options){.output = "db",
                                        .alphabet = SW_ALPHABET_NUCLEOTIDE,
                                        .records_only = true,
                                        .batch_size = 99});
    sw_buffer_free(&good);
    good = read_file("db");
    sw_db *db = open_db("db");
    CHECK(all_ways_agree(db));
    check_tables_alone(db, 0, 1, LONG);
    check_tables_alone(db, 1, 2, 17);
    sw_db_close(db);
    for (size_t i = 0; i < 2; i++) {
        const swdb_header *header = fresh_copy();
        const swdb_batch_row row = ((swdb_batch_row *)section_of_copy(SWDB_BATCH_TABLE))[i];
        uint64_t *entry = (uint64_t *)section_of_copy(SWDB_RANGE_CHECKSUMS) + 1 + i;
        ++*entry;
        check_refused("the stretch of batch");
        bad.data[row.offset + row.size - 1] = 'E' - 'A';
        const size_t last = row.size % SWDB_RANGE_SIZE;
        *entry = swdb_hash(bad.data + row.offset + row.size - last, last) ^
                 (header->content_hash.low + 1 + i);
        check_refused("unknown residue code");
    }
}

int main(void)
{
    enter_empty_folder();
    RUN(every_byte_is_guarded);
    RUN(a_wrong_size_is_refused);
    RUN(valid_checksums_do_not_hide_wrong_tables);
    RUN(later_features_are_named_or_skipped);
    RUN(parts_must_agree);
    RUN(optional_sections_are_checked);
    RUN(a_file_changed_beneath_a_reader_gives_errors);
    RUN(nucleotides_have_checks_of_their_own);
    return check_done();
}
