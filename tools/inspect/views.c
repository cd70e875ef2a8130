/* Writes what sw-inspect shows: of a database as a whole, and of its records. */
#include "tools/inspect/views.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/base/text.h"

enum { BAR_WIDTH = 40 };

/* Write and empty `text`. */
static sw_status flush(const sw_view *view, sw_error *err)
{
    if (view->text->size > 0)
        fwrite(view->text->data, 1, view->text->size, stdout);
    view->text->size = 0;
    return sw_check_stdout(err);
}

static void put_content_hash(sw_text *text, const sw_db_summary *db)
{
    for (size_t i = 0; i < sizeof db->content_hash; i++)
        sw_put_format(text, "%02x", db->content_hash[i]);
}

static sw_status add_histogram(const sw_view *view, sw_error *err)
{
    /* Bin i holds the lengths from starts[i] up to the next start. */
    static const uint32_t starts[] = {
        1,    20,   50,    100,   200,   500,    1000,
        2000, 5000, 10000, 20000, 50000, 100000, SW_MAX_NUCLEOTIDE_LENGTH + 1U};
    enum { BINS = SW_COUNT(starts) - 1 };
    const sw_db_summary *db = sw_db_describe(view->db);
    uint64_t counts[BINS], left = db->sequences, fullest = 1;
    for (size_t i = 0; i < BINS; i++) {
        uint64_t longer;
        SW_TRY(sw_db_count_at_least(view->db, starts[i + 1], &longer, err));
        counts[i] = left - longer;
        left = longer;
        fullest = SW_MAX(fullest, counts[i]);
    }
    SW_TRY(sw_buffer_printf(view->text, err, "\n%17s %13s\n", "length", "sequences"));
    for (size_t i = 0; i < BINS; i++) {
        if (starts[i + 1] <= db->min_length || starts[i] > db->max_length)
            continue;
        const int width = (int)((counts[i] * BAR_WIDTH + fullest - 1) / fullest);
        SW_TRY(
            sw_buffer_printf(view->text, err, "%6" PRIu32 " - %8" PRIu32 " %13" PRIu64 "%s%.*s\n",
                             starts[i], SW_MIN(starts[i + 1] - 1, db->max_length), counts[i],
                             width ? "  " : "", width, "########################################"));
    }
    return SW_OK;
}

sw_status sw_view_summary(const sw_view *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    uint64_t taxa;
    SW_TRY(sw_taxonomy_size(sw_db_taxonomy(view->db), &taxa, err));
    sw_text text = sw_text_begin(view->text, err);
    const char *title = *db->title ? db->title : "(none)";
    SW_TRY(sw_buffer_printf(view->text, err, "title:         "));
    SW_TRY(sw_append_printable(view->text, title, strlen(title), err));
    sw_put_format(&text,
                  "\nformat:        version %" PRIu32 ", %s\n"
                  "sequences:     %" PRIu64 "\n"
                  "residues:      %" PRIu64 "\n"
                  "lengths:       %" PRIu32 " to %" PRIu32 ", mean %.1f\n"
                  "batches:       %zu\n"
                  "file size:     %" PRIu64 " bytes\n"
                  "content hash:  ",
                  db->format_version, db->alphabet, db->sequences, db->residues, db->min_length,
                  db->max_length, (double)db->residues / (double)SW_MAX(db->sequences, 1),
                  db->batch_count, db->file_size);
    put_content_hash(&text, db);
    sw_put_format(&text, "\n");
    if (db->has_taxa)
        sw_put_format(&text, "taxa:          %" PRIu64 " links to records\n", db->taxon_links);
    if (taxa > 0)
        sw_put_format(&text, "taxonomy:      %" PRIu64 " taxa\n", taxa);
    SW_TRY(sw_text_end(&text));
    SW_TRY(add_histogram(view, err));
    return flush(view, err);
}

sw_status sw_view_json(const sw_view *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    uint64_t taxa;
    SW_TRY(sw_taxonomy_size(sw_db_taxonomy(view->db), &taxa, err));
    sw_text text = sw_text_begin(view->text, err);
    sw_put_format(&text,
                  "{\n  \"format_version\": %" PRIu32 ",\n"
                  "  \"alphabet\": \"%s\",\n",
                  db->format_version, db->alphabet);
    sw_put_json(&text, "  \"title\": ", db->title);
    sw_put_format(&text,
                  ",\n  \"sequences\": %" PRIu64 ",\n"
                  "  \"residues\": %" PRIu64 ",\n"
                  "  \"min_length\": %" PRIu32 ",\n"
                  "  \"max_length\": %" PRIu32 ",\n"
                  "  \"batches\": %zu,\n"
                  "  \"batch_size\": %" PRIu32 ",\n"
                  "  \"file_size\": %" PRIu64 ",\n"
                  "  \"content_hash\": \"",
                  db->sequences, db->residues, db->min_length, db->max_length, db->batch_count,
                  db->batch_size, db->file_size);
    put_content_hash(&text, db);
    sw_put_format(&text,
                  "\",\n  \"extras_hash\": \"%016" PRIx64 "\",\n"
                  "  \"taxon_links\": %" PRIu64 ",\n"
                  "  \"taxonomy_size\": %" PRIu64 ",\n"
                  "  \"optional_sections\": [",
                  db->extras_hash, db->taxon_links, taxa);
    for (size_t i = 0; i < db->optional_count; i++)
        sw_put_json(&text, i > 0 ? ", " : "", db->optional_sections[i]);
    sw_put(&text, "]\n}\n");
    SW_TRY(sw_text_end(&text));
    return flush(view, err);
}

sw_status sw_view_batches(const sw_view *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    puts("#batch\toffset\tsize\tsequences\tresidues\tmin_length\tmax_length\tchecksum");
    for (size_t i = 0; i < db->batch_count; i++) {
        const sw_batch_info *batch = &db->batches[i];
        printf("%zu\t%" PRIu64 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32
               "\t%016" PRIx64 "\n",
               i, batch->file_offset, batch->stored_size, batch->count, batch->residues,
               batch->shortest, batch->longest, batch->checksum);
    }
    return sw_check_stdout(err);
}

sw_status sw_view_verified(const sw_view *view, sw_error *err)
{
    SW_TRY(sw_append_printable(view->text, view->path, strlen(view->path), err));
    SW_TRY(sw_buffer_printf(view->text, err, ": OK\n"));
    return flush(view, err);
}

enum { LINE_WIDTH = 60, PIECE = LINE_WIDTH << 14, MISSING_SHOWN = 20, PROGRESS_EVERY = 4096 };

typedef struct {
    const sw_view *view;
    bool on_terminal;
    sw_db_cursor *cursor;
    const sw_id *names;
    uint64_t missing, too_short;
} lister;

static lister new_lister(const sw_view *view)
{
    return (lister){.view = view, .on_terminal = isatty(STDOUT_FILENO)};
}

/* Files and pipes get the stored bytes, so that the output builds the same database again. */
static sw_status add_text(const lister *l, const char *text, size_t size, sw_error *err)
{
    return l->on_terminal ? sw_append_printable(l->view->text, text, size, err)
                          : sw_buffer_append(l->view->text, text, size, err);
}

static sw_status add_line(const lister *l, const char *start, const char *text, size_t size,
                          sw_error *err)
{
    SW_TRY(sw_buffer_append(l->view->text, start, strlen(start), err));
    SW_TRY(add_text(l, text, size, err));
    return sw_buffer_append(l->view->text, "\n", 1, err);
}

/* A range follows the id, as samtools and BLAST write it. */
static sw_status add_header(const lister *l, const sw_record *record, uint32_t last, sw_error *err)
{
    const sw_view *view = l->view;
    SW_TRY(sw_buffer_append(view->text, ">", 1, err));
    SW_TRY(add_text(l, record->header, record->id_length, err));
    if (view->first > 0)
        SW_TRY(sw_buffer_printf(view->text, err, ":%" PRIu32 "-%" PRIu32, view->first, last));
    return add_line(l, "", record->header + record->id_length,
                    record->header_length - record->id_length, err);
}

static sw_status add_residues(sw_buffer *out, const sw_record *record, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(out, (size_t)record->length + record->length / LINE_WIDTH + 1, err));
    char *to = (char *)out->data + out->size;
    const uint8_t *from = record->residues;
    for (size_t left = record->length, width; left > 0; left -= width) {
        width = SW_MIN(left, LINE_WIDTH);
        for (size_t i = 0; i < width; i++)
            *to++ = sw_residue_letter(*from++);
        *to++ = '\n';
    }
    out->size = (size_t)(to - (char *)out->data);
    return SW_OK;
}

static sw_status write_record(lister *l, uint64_t position, sw_error *err)
{
    const sw_view *view = l->view;
    sw_record record;
    uint32_t length;
    SW_TRY(sw_db_cursor_length(l->cursor, position, &length, err));
    SW_TRY(sw_db_cursor_read(l->cursor, position, SW_READ_HEADER, &record, err));
    if (view->first > length) {
        if (++l->too_short <= MISSING_SHOWN)
            sw_tell(view->observer, SW_FAULT, "%s: '%.*s' has only %" PRIu32 " residues",
                    view->path, (int)record.id_length, record.header, length);
        return SW_OK;
    }
    const uint32_t last = view->first ? SW_MIN(view->last, length) : length;
    SW_TRY(add_header(l, &record, last, err));
    for (uint32_t at = view->first ? view->first - 1 : 0; at < last; at += record.length) {
        SW_TRY(sw_db_cursor_read_range(l->cursor, position, at, SW_MIN(last - at, PIECE), &record,
                                       err));
        SW_TRY(add_residues(view->text, &record, err));
        SW_TRY(flush(view, err));
    }
    return SW_OK;
}

sw_status sw_view_fasta(const sw_view *view, sw_error *err)
{
    lister l = new_lister(view);
    const uint64_t count = sw_db_describe(view->db)->sequences;
    sw_status status = sw_db_cursor_new(view->db, &l.cursor, err);
    for (uint64_t i = 0; status == SW_OK && i < count; i++) {
        status = write_record(&l, i, err);
        if (i % PROGRESS_EVERY == 0 && !l.on_terminal)
            sw_progress(view->observer, "records", (double)i, (double)count);
    }
    sw_db_cursor_free(l.cursor);
    return status;
}

static sw_status write_match(void *context, size_t name, size_t db, uint64_t position,
                             sw_error *err)
{
    (void)db;
    lister *l = context;
    if (position != SW_NO_POSITION)
        return write_record(l, position, err);
    if (++l->missing <= MISSING_SHOWN)
        sw_tell(l->view->observer, SW_FAULT, "%s: no record has the id '%s'", l->view->path,
                l->names[name].text);
    return SW_OK;
}

static sw_status write_matches(lister *l, const sw_id *names, size_t count, sw_error *err)
{
    l->names = names;
    return sw_db_lookup(&l->view->db, 1, names, count, write_match, l, err);
}

static sw_status write_given_ids(lister *l, sw_words ids, sw_error *err)
{
    sw_id *names = calloc(ids.count + 1, sizeof *names);
    if (!names)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < ids.count; i++)
        names[i] = (sw_id){ids.items[i], strlen(ids.items[i])};
    const sw_status status = write_matches(l, names, ids.count, err);
    free(names);
    return status;
}

static sw_status write_listed_ids(lister *l, const char *path, sw_error *err)
{
    sw_id_list list = {0};
    sw_status status = sw_db_read_id_list(&l->view->db, 1, path, &list, err);
    if (status == SW_OK)
        status = write_matches(l, list.ids, list.count, err);
    sw_id_list_free(&list);
    return status;
}

sw_status sw_view_ids(const sw_view *view, sw_words ids, sw_words id_files, sw_error *err)
{
    lister l = new_lister(view);
    sw_status status = sw_db_cursor_new(view->db, &l.cursor, err);
    if (status == SW_OK)
        status = write_given_ids(&l, ids, err);
    for (size_t i = 0; status == SW_OK && i < id_files.count; i++)
        status = write_listed_ids(&l, id_files.items[i], err);
    sw_db_cursor_free(l.cursor);
    if (status == SW_OK && l.missing == 0 && l.too_short > 0)
        return sw_fail(err, SW_EINPUT, "%s: records that end before the range starts: %" PRIu64,
                       view->path, l.too_short);
    if (status == SW_OK && l.missing > 0)
        return sw_fail(err, SW_EINPUT,
                       "%s: %" PRIu64 " id%s not found; give the first word of a header, such as "
                       "sp|P69905|HBA_HUMAN, or an accession in it",
                       view->path, l.missing, l.missing == 1 ? "" : "s");
    return status;
}

static sw_status write_change(void *context, sw_id_change change, const char *id, size_t id_length,
                              sw_error *err)
{
    static const char *const labels[] = {[SW_ID_ADDED] = "added\t",
                                         [SW_ID_REMOVED] = "removed\t",
                                         [SW_ID_CHANGED] = "changed\t",
                                         [SW_SECTION_CHANGED] = "section\t"};
    const lister *l = context;
    SW_TRY(add_line(l, labels[change], id, id_length, err));
    return flush(l->view, err);
}

sw_status sw_view_diff(const sw_view *view, const char *older_path, sw_error *err)
{
    sw_db *older;
    SW_TRY(sw_db_open(older_path, &older, err));
    lister l = new_lister(view);
    const sw_status status = sw_db_diff(older, view->db, write_change, &l, err);
    sw_db_close(older);
    return status;
}
