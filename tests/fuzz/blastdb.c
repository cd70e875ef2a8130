/* The reader of BLAST databases. An input is the files of one, with a mark between them. Beyond not
 * crashing: every record is one that the builder may be given, and can be found again. */
#include "format/blastdb/blastdb.h"
#include "tests/folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_files(const uint8_t *data, size_t size, char letter)
{
    static const char mark[] = "\n--\n";
    char names[][sizeof "db.00.?in"] = {"db.?al",    "inner.?al", "mask",
                                        "db.00.?in", "db.00.?hr", "db.00.?sq"};
    for (size_t i = 0; i < SW_COUNT(names); i++) {
        const uint8_t *end = memmem(data, size, mark, strlen(mark));
        const size_t length = end ? (size_t)(end - data) : size;
        char *unknown = strchr(names[i], '?');
        if (unknown)
            *unknown = letter;
        write_file(names[i], data, length);
        const size_t taken = end ? length + strlen(mark) : size;
        data += taken;
        size -= taken;
    }
}

static void check_record(const sw_blastdb_entry *entry, bool nucleotides)
{
    const sw_record *record = &entry->record;
    CHECK(record->header_length > 0 && record->id_length > 0 && record->length > 0);
    CHECK(!sw_ends_id(record->header[0]));
    for (uint32_t i = 0; i < record->header_length; i++)
        CHECK(!strchr("\r\n", record->header[i]));
    for (uint32_t i = 0; i < record->length; i++)
        CHECK(nucleotides
                  ? strchr("ACGTMRSVWYHKDBN", sw_residue_letter(record->residues[i])) != NULL
                  : record->residues[i] < SW_ALPHABET_SIZE);
    for (size_t i = 0; i < entry->taxa.count; i++)
        CHECK(entry->taxa.items[i] > (i > 0 ? entry->taxa.items[i - 1] : 0));
}

static void read_all(const sw_blastdb *db)
{
    sw_blastdb_cursor *cursor, *headers;
    CHECK_OK(sw_blastdb_cursor_new(db, (sw_blastdb_options){0}, &cursor, &check_error));
    CHECK_OK(sw_blastdb_cursor_new(db, (sw_blastdb_options){.headers_only = true}, &headers,
                                   &check_error));
    const sw_blastdb_entry *entry, *again;
    while (sw_blastdb_next(cursor, &entry, &check_error) == SW_OK && entry) {
        check_record(entry, sw_blastdb_describe(db)->alphabet == SW_ALPHABET_NUCLEOTIDE);
        sw_blastdb_seek(headers, entry->oid);
        CHECK_OK(sw_blastdb_next(headers, &again, &check_error));
        CHECK(again && again->oid == entry->oid &&
              again->record.header_length == entry->record.header_length);
        CHECK(sw_blastdb_defline_taxa(headers, 1).count > 0);
    }
    sw_blastdb_cursor_free(headers);
    sw_blastdb_cursor_free(cursor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    /* The fuzzer's own paths are relative to where it started. */
    const int start = open(".", O_RDONLY | O_DIRECTORY);
    if (!folder_path)
        enter_empty_folder();
    CHECK(start >= 0 && chdir(folder_path) == 0);
    const bool nucleotides = data[0] == 'n';
    write_files(data + 1, size - 1, nucleotides ? 'n' : 'p');
    sw_blastdb *db;
    if (sw_blastdb_open(nucleotides ? "db.nal" : "db.pal", &db, &check_error) == SW_OK)
        read_all(db);
    sw_blastdb_close(db);
    sw_error_clear(&check_error);
    CHECK(fchdir(start) == 0 && close(start) == 0);
    return 0;
}
