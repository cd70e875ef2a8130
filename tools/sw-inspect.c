/* sw-inspect: describes, verifies or unpacks a database. */
#include <stdlib.h>
#include <string.h>

#include "format/db.h"
#include "tools/inspect/views.h"

static struct {
    sw_words operands, ids, id_files;
    const char *older, *range;
    bool json, verify, batches, fasta;
} settings;

static const sw_option options[] = {
    {.help = "What to show (one of these; default: a summary and a length histogram)"},
    {"json", .help = "the summary as one JSON object", .flag = &settings.json},
    {"batches", .help = "the batch table as TSV", .flag = &settings.batches},
    {"fasta", .help = "every record, in input order", .flag = &settings.fasta},
    {"get", .value = "ID", .help = "the records with this id or accession, as FASTA; repeatable",
     .list = &settings.ids},
    {"get-file", .value = "FILE", .help = "the same for the ids listed in FILE, one a line",
     .list = &settings.id_files, .file = SW_INPUT_FILE},
    {"range", .value = "A-B", .help = "with those two: only residues A to B, counted from 1",
     .text = &settings.range, .once = true},
    {"diff", .value = "OLD.swdb", .help = "ids added, removed and changed since OLD.swdb",
     .text = &settings.older, .once = true},

    {.help = "Checking (alone, or before any of the above)"},
    {"verify", .help = "check every byte and every structural rule", .flag = &settings.verify},
};

static bool wants_ids(void)
{
    return settings.ids.count + settings.id_files.count > 0;
}

static sw_status check_usage(sw_error *err)
{
    if (settings.operands.count != 1)
        return sw_fail(err, SW_EUSAGE, "name exactly one database");
    const bool diff = settings.older != NULL;
    if (settings.json + settings.batches + settings.fasta + wants_ids() + diff > 1)
        return sw_fail(err, SW_EUSAGE,
                       "choose one of --json, --batches, --fasta, --get and --diff");
    SW_TRY(sw_declare_database(settings.operands.items, SW_ALPHABET_AUTO, err));
    if (diff)
        SW_TRY(sw_declare_database(&settings.older, SW_ALPHABET_AUTO, err));
    return sw_declare_output("-", err);
}

/* Without B, it runs to the end. */
static sw_status read_range(const char *text, sw_view *view, sw_error *err)
{
    if (!wants_ids())
        return sw_fail(err, SW_EUSAGE, "--range cuts the records of --get or --get-file; give one");
    char *end;
    const unsigned long long first = strtoull(text, &end, 10);
    const bool joined = *end == '-' && strspn(text, "0123456789") == (size_t)(end - text) &&
                        end[1 + strspn(end + 1, "0123456789")] == '\0';
    const unsigned long long last = joined && end[1] ? strtoull(end + 1, NULL, 10) : UINT32_MAX;
    if (!joined || first == 0 || first > last || first > UINT32_MAX)
        return sw_fail(err, SW_EUSAGE,
                       "--range takes A-B, such as 101-200, with A from 1 to B, not '%s'", text);
    view->first = (uint32_t)first;
    view->last = (uint32_t)SW_MIN(last, UINT32_MAX);
    return SW_OK;
}

static sw_status inspect(const sw_view *view, unsigned threads, sw_error *err)
{
    if (settings.verify)
        SW_TRY(sw_db_verify(view->db, threads, view->observer, err));
    sw_console_erase_progress();
    if (settings.json)
        return sw_view_json(view, err);
    if (settings.batches)
        return sw_view_batches(view, err);
    if (settings.fasta)
        return sw_view_fasta(view, err);
    if (wants_ids())
        return sw_view_ids(view, settings.ids, settings.id_files, err);
    if (settings.older)
        return sw_view_diff(view, settings.older, err);
    return settings.verify ? sw_view_verified(view, err) : sw_view_summary(view, err);
}

static sw_status run(const sw_common *common, sw_error *err)
{
    SW_TRY(check_usage(err));
    sw_buffer text = {0};
    sw_view view = {
        .path = settings.operands.items[0], .observer = common->observer, .text = &text};
    if (settings.range)
        SW_TRY(read_range(settings.range, &view, err));
    sw_db *db;
    SW_TRY(sw_db_open(settings.operands.items[0], &db, err));
    view.db = db;
    const sw_status status = inspect(&view, common->threads, err);
    sw_buffer_free(&text);
    sw_db_close(db);
    return status;
}

int main(int argc, char **argv)
{
    static const sw_program program = {
        .name = "sw-inspect",
        .usage = "[OPTION...] DB.swdb",
        .about = "Describe, verify or unpack a database made by sw-mkdb.",
        .options = {options, SW_COUNT(options)},
        .operands = &settings.operands,
        .run = run,
    };
    return sw_main(&program, argc, argv);
}
