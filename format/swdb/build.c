/* The course of a build, and when it leaves the old database in place. */
#include "format/swdb/build.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "format/base/replace.h"
#include "format/base/temporary.h"
#include "format/swdb/draft.h"
#include "format/swdb/reader.h"
#include "format/swdb/verify.h"
#include "format/taxa/taxonomy.h"

enum { MEMORY_BESIDE_SEARCH = 64 << 20 };

static sw_build_options with_defaults(sw_build_options options, const char *tmpdir)
{
    options.batch_size = options.batch_size ? options.batch_size : SW_DEFAULT_BATCH_SIZE;
    options.memory = options.memory ? options.memory : SW_DEFAULT_BUILD_MEMORY;
    options.tmpdir = options.tmpdir ? options.tmpdir : tmpdir;
    options.threads = SW_MAX(options.threads, 1);
    return options;
}

static sw_status check_options(const sw_build_options *options, sw_error *err)
{
    if (options->batch_size > SW_MAX_BATCH_SIZE)
        return sw_fail(err, SW_EUSAGE, "the batch size can be at most %dG",
                       SW_MAX_BATCH_SIZE >> 30);
    if (options->title && strlen(options->title) > SW_MAX_TITLE_LENGTH)
        return sw_fail(err, SW_EUSAGE, "the title can have at most %d bytes", SW_MAX_TITLE_LENGTH);
    if (options->taxon > SW_MAX_TAXON)
        return sw_fail(err, SW_EUSAGE, "`taxon` can be at most %d", SW_MAX_TAXON);
    bool stdin_taken = false;
    const char *const tables[] = {options->remove_path, options->taxon_map, options->taxon_nodes,
                                  options->taxon_names};
    for (size_t i = 0; i < SW_COUNT(tables); i++)
        SW_TRY(sw_claim_input(tables[i], &stdin_taken, err));
    for (size_t i = 0; i < options->input_count; i++)
        SW_TRY(sw_claim_input(options->inputs[i], &stdin_taken, err));
    /* Find a wrong directory now, not at the first spill, which may be an hour away. */
    int fd = -1;
    if (options->tmpdir)
        SW_TRY(sw_scratch_open(options->tmpdir, &fd, err));
    sw_close_quietly(fd);
    return SW_OK;
}

static sw_status gather(swdb_draft *draft, const sw_build_options *options, sw_build_result *result,
                        sw_error *err)
{
    SW_TRY(swdb_draft_start(draft, options, err));
    SW_TRY(swdb_read_inputs(draft, result, err));
    if (result->sequences > 0 || (options->check && result->faults > 0))
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "no records are left (%" PRIu64 " removed, %" PRIu64
                   " faulty), and a database needs at least one; check the input",
                   result->removed, result->faults);
}

static sw_status check_inputs(swdb_draft *draft, const sw_build_options *options,
                              sw_build_result *result, sw_error *err)
{
    SW_TRY(gather(draft, options, result, err));
    SW_TRY(swdb_write_ids(draft, NULL, result, err));
    if (result->faults == 0)
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "found %" PRIu64 " fault%s in the input", result->faults,
                   result->faults == 1 ? "" : "s");
}

static sw_status check_shrink(const swdb_draft *draft, const sw_db *old, sw_error *err)
{
    const sw_build_options *options = draft->options;
    const uint64_t before = old->header.residues, after = draft->header.residues;
    if (!options->limit_shrink || after >= before)
        return SW_OK;
    const double percent = 100 * (double)(before - after) / (double)before;
    if (percent < options->max_shrink)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%s: not replaced: it would shrink by %.3g%%, from %" PRIu64 " to %" PRIu64
                   " residues; check that the input is complete, or raise `max_shrink`",
                   options->output, percent, before, after);
}

/* Content is compared rather than bytes, which another version of zstd may change. */
static bool would_be_same(const swdb_draft *draft, const sw_db *old)
{
    return memcmp(&old->header.content_hash, &draft->header.content_hash, sizeof(swdb_sum)) == 0 &&
           old->summary.extras_hash == swdb_extras_hash(&draft->header) &&
           (!old->sections[SWDB_ACCESSIONS] ||
            old->header.optional_features == draft->header.optional_features) &&
           old->header.alphabet == draft->header.alphabet &&
           old->header.batch_size == draft->options->batch_size &&
           strcmp(old->summary.title, swdb_title(draft)) == 0;
}

/* A damaged old file is no reason to withhold a good new one. */
static sw_status forgive_damage(const sw_build_options *options, sw_status status, sw_error *err)
{
    if (status != SW_EINPUT)
        return status;
    sw_tell(options->observer, SW_WARNING, "replacing a file that is of no use: %s",
            sw_error_text(err));
    sw_error_clear(err);
    return SW_OK;
}

static sw_status compare_with_old(const swdb_draft *draft, bool *unchanged, sw_error *err)
{
    const sw_build_options *options = draft->options;
    struct stat about;
    if (!(options->if_changed || options->limit_shrink) || stat(options->output, &about) != 0)
        return SW_OK;
    sw_db *old;
    sw_status status = sw_db_open(options->output, &old, err);
    if (status == SW_ENEWER)
        return sw_fail(err, status, "%s, without `max_shrink` and `if_changed`",
                       sw_error_text(err));
    if (status != SW_OK)
        return forgive_damage(options, status, err);
    status = check_shrink(draft, old, err);
    if (status == SW_OK && options->if_changed && would_be_same(draft, old)) {
        status = sw_db_verify(old, options->threads, options->observer, err);
        *unchanged = status == SW_OK;
        status = forgive_damage(options, status, err);
    }
    sw_db_close(old);
    return status;
}

static sw_status build_into(swdb_draft *draft, const sw_build_options *options,
                            sw_replacement *output, sw_build_result *result, sw_error *err)
{
    SW_TRY(gather(draft, options, result, err));
    /* The checksums of the taxa are known only once they are written. */
    if (!draft->labels.wanted)
        SW_TRY(compare_with_old(draft, &result->unchanged, err));
    if (result->unchanged)
        return swdb_write_ids(draft, NULL, result, err);
    SW_TRY(swdb_write(draft, (sw_file){sw_replace_fd(output), options->output}, result, err));
    if (draft->labels.wanted)
        SW_TRY(compare_with_old(draft, &result->unchanged, err));
    if (result->unchanged)
        return SW_OK;
    if (options->unique_ids && result->duplicates > 0)
        return sw_fail(err, SW_EINPUT,
                       "%s: not written, as some ids are repeated; rename those records, or leave "
                       "out `unique_ids`",
                       options->output);
    if (options->before_commit)
        SW_TRY(options->before_commit(result, sw_replace_fd(output), err));
    return sw_replace_commit_if(output, swdb_check_basis, &draft->basis, err);
}

sw_status sw_db_build(const sw_build_options *options, sw_build_result *result, sw_error *err)
{
    *result = (sw_build_result){0};
    SW_TRY(check_options(options, err));
    sw_replacement *output = NULL;
    if (!options->check) {
        SW_TRY(swdb_check_output(options, err));
        SW_TRY(sw_replace_begin(options->output, &output, err));
    }
    const sw_build_options full =
        with_defaults(*options, output ? sw_replace_directory(output) : sw_temporary_directory());
    swdb_draft draft = {0};
    const sw_status status = output ? build_into(&draft, &full, output, result, err)
                                    : check_inputs(&draft, &full, result, err);
    swdb_draft_free(&draft);
    sw_replace_close(output);
    return status;
}

sw_status sw_db_open_any(const char *path, const sw_build_options *reading, sw_db **out,
                         sw_error *err)
{
    *out = NULL;
    bool is_database;
    SW_TRY(sw_identify(path, &is_database, err));
    if (is_database)
        return sw_db_open(path, out, err);
    sw_build_options options = *reading;
    options.inputs = &path;
    options.input_count = 1;
    options.memory = MEMORY_BESIDE_SEARCH;
    options = with_defaults(options, sw_temporary_directory());
    sw_file scratch = {.name = options.tmpdir};
    SW_TRY(sw_scratch_open(options.tmpdir, &scratch.fd, err));
    swdb_draft draft = {0};
    sw_build_result result = {0};
    sw_status status = gather(&draft, &options, &result, err);
    if (status == SW_OK)
        status = swdb_write(&draft, scratch, &result, err);
    swdb_draft_free(&draft);
    if (status == SW_OK)
        return swdb_open_file((sw_file){scratch.fd, sw_input_name(path)}, out, err);
    sw_close_quietly(scratch.fd);
    return status;
}
