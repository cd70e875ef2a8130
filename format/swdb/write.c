/* Lays the file out and writes its sections. Padding is never written: holes read as zeros. */
#include <string.h>

#include "format/swdb/draft.h"

typedef struct {
    swdb_draft *draft;
    sw_build_result *result;
    sw_appender out[SWDB_KNOWN_SECTIONS];
    sw_buffer batch_table;
    swdb_section_kind order[SWDB_KNOWN_SECTIONS]; /* until the end, the directory is by kind */
    uint32_t count;
} writer;

/* Start a section after the one before it. */
static void place_section(writer *self, swdb_section_kind kind, uint64_t size)
{
    swdb_section *sections = self->draft->header.sections, *section = &sections[kind];
    const uint64_t end = self->count ? swdb_end(&sections[self->order[self->count - 1]]) : 1;
    self->order[self->count++] = kind;
    memcpy(section->name, swdb_section_names[kind], sizeof section->name);
    section->offset = swdb_align(end, SWDB_PAGE);
    section->size = size;
    self->out[kind].offset = section->offset;
}

static sw_status write_whole(writer *self, swdb_section_kind kind, const void *bytes, size_t size,
                             sw_error *err)
{
    place_section(self, kind, size);
    self->draft->header.sections[kind].checksum = swdb_hash(bytes, size);
    return sw_append(&self->out[kind], bytes, size, err);
}

/* Seal and write the next block of headers, and say how many it holds. */
static sw_status write_block(writer *self, uint32_t *count, sw_error *err)
{
    sw_sort_item item;
    SW_TRY(sw_sorter_next(self->draft->blocks, &item, err));
    const swdb_block_head *head = item.bytes;
    *count = head->count;
    const uint64_t seal = swdb_seal(&self->draft->header, head, item.size);
    sw_appender *out = &self->out[SWDB_HEADERS];
    SW_TRY(sw_append(out, &seal, sizeof seal, err));
    return sw_append(out, (const uint8_t *)head + sizeof seal, item.size - sizeof seal, err);
}

static sw_status write_headers_and_records(writer *self, sw_error *err)
{
    const swdb_header *header = &self->draft->header;
    for (uint64_t position = 0; position < header->sequences;) {
        const uint64_t block_offset = self->out[SWDB_HEADERS].offset;
        uint32_t count;
        SW_TRY(write_block(self, &count, err));
        for (; count > 0; count--, position++) {
            sw_sort_item item;
            SW_TRY(sw_sorter_next(self->draft->rows, &item, err));
            swdb_record_row row = *(const swdb_record_row *)item.bytes;
            row.block_offset = block_offset;
            row.check = swdb_row_check(header, &row, position);
            SW_TRY(sw_append(&self->out[SWDB_RECORDS], &row, sizeof row, err));
        }
    }
    return SW_OK;
}

static sw_status write_pages(writer *self, swdb_section_kind kind, sw_error *err)
{
    swdb_draft *draft = self->draft;
    swdb_pager pager = {.out = &self->out[kind], .header = &draft->header};
    sw_status status = kind == SWDB_IDS          ? swdb_write_ids(draft, &pager, self->result, err)
                       : kind == SWDB_ACCESSIONS ? swdb_write_accessions(draft, &pager, err)
                       : kind == SWDB_TAXA       ? sw_labels_write(&draft->labels, &pager, err)
                                                 : sw_tree_write(&draft->labels.tree, &pager, err);
    uint64_t checksum = 0;
    if (status == SW_OK)
        status = swdb_pager_finish(&pager, &checksum, err);
    swdb_pager_free(&pager);
    swdb_section *section = &draft->header.sections[kind];
    section->size = pager.out->offset - section->offset;
    section->checksum = swdb_is_checked_whole(kind) ? checksum : 0;
    return status;
}

static sw_status write_indexes(writer *self, sw_error *err)
{
    SW_TRY(write_pages(self, SWDB_IDS, err));
    return self->draft->accessions ? write_pages(self, SWDB_ACCESSIONS, err) : SW_OK;
}

static sw_status write_taxa(writer *self, sw_error *err)
{
    place_section(self, SWDB_TAXA, 0);
    SW_TRY(write_pages(self, SWDB_TAXA, err));
    if (sw_tree_size(&self->draft->labels.tree) == 0)
        return SW_OK;
    place_section(self, SWDB_TREE, 0);
    return write_pages(self, SWDB_TREE, err);
}

static sw_status write_half(void *context, size_t half, unsigned worker, sw_error *err)
{
    (void)worker;
    writer *self = context;
    if (half == 1)
        return write_indexes(self, err);
    SW_TRY(swdb_write_batches(self->draft, self->out[SWDB_BATCHES].file, &self->batch_table, err));
    return write_headers_and_records(self, err);
}

static sw_status write_sections(writer *self, sw_error *err)
{
    const swdb_draft *draft = self->draft;
    const sw_build_options *options = draft->options;
    SW_TRY(write_whole(self, SWDB_TITLE, swdb_title(draft), strlen(swdb_title(draft)), err));
    place_section(self, SWDB_IDS, swdb_pairs_size(draft->header.sequences));
    if (draft->accessions)
        place_section(self, SWDB_ACCESSIONS, swdb_pairs_size(draft->accession_count));
    place_section(self, SWDB_HEADERS, draft->blocks_size);
    place_section(self, SWDB_RECORDS, draft->header.sequences * sizeof(swdb_record_row));
    place_section(self, SWDB_BATCHES, 0);
    SW_TRY(sw_parallel_for(options->threads, 2, write_half, self, err));
    if (draft->header.alphabet == SWDB_NUCLEOTIDE)
        SW_TRY(
            write_whole(self, SWDB_STRETCHES, draft->stretches.data, draft->stretches.size, err));
    if (draft->labels.wanted)
        SW_TRY(write_taxa(self, err));
    SW_TRY(
        write_whole(self, SWDB_BATCH_TABLE, self->batch_table.data, self->batch_table.size, err));
    for (size_t i = 0; i < SW_COUNT(self->out); i++)
        SW_TRY(sw_append_flush(&self->out[i], err));
    return SW_OK;
}

sw_status swdb_write(swdb_draft *draft, sw_file file, sw_build_result *result, sw_error *err)
{
    swdb_header *header = &draft->header;
    memcpy(header->magic, SW_DB_MAGIC, sizeof header->magic);
    header->version = SWDB_VERSION;
    header->batch_size = (uint32_t)draft->options->batch_size;

    writer self = {.draft = draft, .result = result};
    for (size_t i = 0; i < SW_COUNT(self.out); i++)
        self.out[i].file = file;
    const sw_status status = write_sections(&self, err);
    for (size_t i = 0; i < SW_COUNT(self.out); i++)
        sw_buffer_free(&self.out[i].pending);
    sw_buffer_free(&self.batch_table);
    SW_TRY(status);

    swdb_section in_order[SWDB_KNOWN_SECTIONS] = {0};
    for (uint32_t i = 0; i < self.count; i++)
        in_order[i] = header->sections[self.order[i]];
    header->file_size = swdb_end(&header->sections[SWDB_BATCH_TABLE]);
    header->section_count = self.count;
    memcpy(header->sections, in_order, sizeof in_order);
    header->checksum = swdb_header_checksum(header);
    return sw_write_at(file, header, sizeof *header, 0, err);
}
