#include "format/db_kept_taxa.h"

#include <fcntl.h>

#include "format/swdb/reader.h"

enum { IDS_AT_ONCE = 1 << 16 };
enum { OLD, NEW };

typedef struct {
    sw_db *dbs[2];
    sw_db_cursor *cursors[2];
    sw_buffer text; /* of `ids`, each with a NUL */
    SW_ARRAY(sw_id) ids;
    SW_ARRAY(unsigned) with_taxon; /* for each id, a bit for each database */
    const char *lost;
} comparison;

static sw_status note_taxa(void *context, size_t name, size_t db, uint64_t position, sw_error *err)
{
    comparison *self = context;
    sw_taxa taxa = {0};
    if (position != SW_NO_POSITION)
        SW_TRY(sw_db_cursor_taxa(self->cursors[db], position, &taxa.items, &taxa.count, err));
    self->with_taxon.items[name] |= (unsigned)(taxa.count > 0) << db;
    return SW_OK;
}

/* The ids of the next new records that have no taxon. */
static sw_status gather_ids(comparison *self, uint64_t *position, sw_error *err)
{
    self->text.size = self->ids.count = self->with_taxon.count = 0;
    const uint64_t end = sw_db_describe(self->dbs[NEW])->sequences;
    for (; *position < end && self->ids.count < IDS_AT_ONCE; ++*position) {
        sw_taxa taxa;
        SW_TRY(sw_db_cursor_taxa(self->cursors[NEW], *position, &taxa.items, &taxa.count, err));
        if (taxa.count > 0)
            continue;
        sw_record record;
        SW_TRY(sw_db_cursor_read(self->cursors[NEW], *position, SW_READ_HEADER, &record, err));
        SW_TRY(sw_buffer_append(&self->text, record.header, record.id_length, err));
        SW_TRY(sw_buffer_append(&self->text, "", 1, err));
        SW_TRY(sw_array_push(&self->ids, err, (sw_id){.length = record.id_length}));
        SW_TRY(sw_array_push(&self->with_taxon, err, 0));
    }
    for (size_t i = 0, at = 0; i < self->ids.count; at += self->ids.items[i++].length + 1)
        self->ids.items[i].text = (const char *)self->text.data + at;
    return SW_OK;
}

static sw_status find_lost_id(comparison *self, sw_file fresh, sw_error *err)
{
    SW_TRY(swdb_open(fresh.name, &self->dbs[OLD], err));
    fresh.fd = fcntl(fresh.fd, F_DUPFD_CLOEXEC, 0);
    if (fresh.fd < 0)
        return sw_fail_errno(err, fresh.name, "read");
    SW_TRY(swdb_open_file(fresh, &self->dbs[NEW], err));
    for (size_t db = OLD; db <= NEW; db++)
        SW_TRY(sw_db_cursor_new(self->dbs[db], &self->cursors[db], err));
    for (uint64_t position = 0; !self->lost;) {
        SW_TRY(gather_ids(self, &position, err));
        if (self->ids.count == 0)
            break;
        SW_TRY(sw_db_lookup((const sw_db *const *)self->dbs, SW_COUNT(self->dbs), self->ids.items,
                            self->ids.count, note_taxa, self, err));
        for (size_t i = 0; i < self->ids.count && !self->lost; i++)
            if (self->with_taxon.items[i] == 1 << OLD)
                self->lost = self->ids.items[i].text;
    }
    return SW_OK;
}

sw_status sw_check_taxa_are_kept(sw_file fresh, sw_error *err)
{
    comparison self = {0};
    sw_status status = find_lost_id(&self, fresh, err);
    if (status == SW_EINPUT) {
        sw_error_clear(err);
        status = SW_OK;
    }
    if (self.lost)
        status = sw_fail(err, SW_EINPUT,
                         "%s: not replaced, as it would lose its taxa, such as that of '%.200s'; "
                         "give `taxon_map` or `taxon` as when it was built, or remove it first",
                         fresh.name, self.lost);
    for (size_t db = OLD; db <= NEW; db++) {
        sw_db_cursor_free(self.cursors[db]);
        sw_db_close(self.dbs[db]);
    }
    sw_buffer_free(&self.text);
    sw_array_free(&self.ids);
    sw_array_free(&self.with_taxon);
    return status;
}
