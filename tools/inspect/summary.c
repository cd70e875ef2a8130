/* Views of a database as a whole. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "format/base/text.h"
#include "format/db.h"
#include "tools/inspect/views.h"

enum { BAR_WIDTH = 40 };

sw_status sw_subject_set_flush(const sw_subject_set *view, sw_error *err)
{
    if (view->text->size > 0)
        fwrite(view->text->data, 1, view->text->size, stdout);
    view->text->size = 0;
    return sw_check_stdout(err);
}

static sw_status add_content_hash(const sw_subject_set *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    for (size_t i = 0; i < sizeof db->content_hash; i++)
        SW_TRY(sw_buffer_printf(view->text, err, "%02x", db->content_hash[i]));
    return SW_OK;
}

static sw_status add_histogram(const sw_subject_set *view, sw_error *err)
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

static sw_status add_taxa(const sw_subject_set *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    uint64_t taxa;
    SW_TRY(sw_taxonomy_size(sw_db_taxonomy(view->db), &taxa, err));
    if (db->has_taxa)
        SW_TRY(sw_buffer_printf(view->text, err, "taxa:          %" PRIu64 " links to records\n",
                                db->taxon_links));
    return taxa ? sw_buffer_printf(view->text, err, "taxonomy:      %" PRIu64 " taxa\n", taxa)
                : SW_OK;
}

static sw_status add_optional_json(const sw_subject_set *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    uint64_t taxa;
    SW_TRY(sw_taxonomy_size(sw_db_taxonomy(view->db), &taxa, err));
    SW_TRY(sw_buffer_printf(view->text, err,
                            "  \"extras_hash\": \"%016" PRIx64 "\",\n"
                            "  \"taxon_links\": %" PRIu64 ",\n"
                            "  \"taxonomy_size\": %" PRIu64 ",\n"
                            "  \"optional_sections\": [",
                            db->extras_hash, db->taxon_links, taxa));
    for (size_t i = 0; i < db->optional_count; i++) {
        const char *name = db->optional_sections[i];
        SW_TRY(sw_buffer_printf(view->text, err, "%s", i ? ", " : ""));
        SW_TRY(sw_append_json_string(view->text, name, strlen(name), err));
    }
    return sw_buffer_printf(view->text, err, "]\n");
}

sw_status sw_subject_set_summary(const sw_subject_set *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    const char *title = *db->title ? db->title : "(none)";
    SW_TRY(sw_buffer_printf(view->text, err, "title:         "));
    SW_TRY(sw_append_printable(view->text, title, strlen(title), err));
    SW_TRY(sw_buffer_printf(view->text, err,
                            "\nformat:        version %" PRIu32 ", %s\n"
                            "sequences:     %" PRIu64 "\n"
                            "residues:      %" PRIu64 "\n"
                            "lengths:       %" PRIu32 " to %" PRIu32 ", mean %.1f\n"
                            "batches:       %zu\n"
                            "file size:     %" PRIu64 " bytes\n"
                            "content hash:  ",
                            db->format_version, db->alphabet, db->sequences, db->residues,
                            db->min_length, db->max_length,
                            (double)db->residues / (double)SW_MAX(db->sequences, 1),
                            db->batch_count, db->file_size));
    SW_TRY(add_content_hash(view, err));
    SW_TRY(sw_buffer_printf(view->text, err, "\n"));
    SW_TRY(add_taxa(view, err));
    SW_TRY(add_histogram(view, err));
    return sw_subject_set_flush(view, err);
}

sw_status sw_subject_set_json(const sw_subject_set *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    SW_TRY(sw_buffer_printf(view->text, err,
                            "{\n  \"format_version\": %" PRIu32 ",\n"
                            "  \"alphabet\": \"%s\",\n"
                            "  \"title\": ",
                            db->format_version, db->alphabet));
    SW_TRY(sw_append_json_string(view->text, db->title, strlen(db->title), err));
    SW_TRY(sw_buffer_printf(view->text, err,
                            ",\n  \"sequences\": %" PRIu64 ",\n"
                            "  \"residues\": %" PRIu64 ",\n"
                            "  \"min_length\": %" PRIu32 ",\n"
                            "  \"max_length\": %" PRIu32 ",\n"
                            "  \"batches\": %zu,\n"
                            "  \"batch_size\": %" PRIu32 ",\n"
                            "  \"file_size\": %" PRIu64 ",\n"
                            "  \"content_hash\": \"",
                            db->sequences, db->residues, db->min_length, db->max_length,
                            db->batch_count, db->batch_size, db->file_size));
    SW_TRY(add_content_hash(view, err));
    SW_TRY(sw_buffer_printf(view->text, err, "\",\n"));
    SW_TRY(add_optional_json(view, err));
    SW_TRY(sw_buffer_printf(view->text, err, "}\n"));
    return sw_subject_set_flush(view, err);
}

sw_status sw_subject_set_batches(const sw_subject_set *view, sw_error *err)
{
    const sw_db_summary *db = sw_db_describe(view->db);
    puts("#batch\toffset\tsize\tsequences\tresidues\tmin_length\tmax_length\tchecksum");
    for (size_t i = 0; i < db->batch_count; i++) {
        const sw_batch_info *batch = &db->batches[i];
        printf("%zu\t%" PRIu64 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32
               "\t%016" PRIx64 "\n",
               i, batch->file_offset, batch->size, batch->count, batch->residues, batch->shortest,
               batch->longest, batch->checksum);
    }
    return sw_check_stdout(err);
}

sw_status sw_subject_set_verified(const sw_subject_set *view, sw_error *err)
{
    SW_TRY(sw_append_printable(view->text, view->path, strlen(view->path), err));
    SW_TRY(sw_buffer_printf(view->text, err, ": OK\n"));
    return sw_subject_set_flush(view, err);
}
