/* Lays the file out and writes its sections. Padding is never written: holes read as zeros. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "format/swdb/builder.h"
#include "format/swdb/reader.h"

sw_status swdb_write_page(swdb_page_writer *pages, const void *page, size_t size, sw_error *err)
{
    if (!pages->whole) {
        pages->whole = XXH3_createState();
        if (!pages->whole)
            return sw_out_of_memory(err);
        XXH3_64bits_reset(pages->whole);
    }
    XXH3_64bits_update(pages->whole, page, size);
    return sw_append(pages->out, page, size, err);
}

static sw_status end_page(swdb_page_writer *self, sw_error *err)
{
    const size_t size = (size_t)swdb_pairs_size(self->count);
    self->page.checksum = swdb_seal(self->header, &self->page, size);
    SW_TRY(swdb_write_page(self, &self->page, size, err));
    self->page.number++;
    self->count = 0;
    return SW_OK;
}

sw_status swdb_write_pair(swdb_page_writer *pages, swdb_pair pair, sw_error *err)
{
    pages->page.pairs[pages->count++] = pair;
    return pages->count == SWDB_PAIRS_PER_PAGE ? end_page(pages, err) : SW_OK;
}

/* Write the last page of pairs, and give the section's checksum. */
static sw_status finish_pages(swdb_page_writer *pages, uint64_t *checksum, sw_error *err)
{
    if (pages->count > 0)
        SW_TRY(end_page(pages, err));
    *checksum = pages->whole ? XXH3_64bits_digest(pages->whole) : swdb_hash("", 0);
    return SW_OK;
}

/* The indexes. Sorting the ids also brings repeated ids together. */

enum { MOST_WARNINGS = 10, MOST_SHOWN = 200 };

typedef struct {
    swdb_id_item first, again;
    char id[MOST_SHOWN + 1]; /* cut for the message */
} repeat;

typedef struct {
    uint64_t hash;
    sw_buffer first; /* the item with which that hash first came */
    uint64_t count;
    repeat earliest[MOST_WARNINGS + 1]; /* in input order; the last is room to insert */
} repeats;

static void note_repeat(repeats *seen, const sw_sort_item *item)
{
    const swdb_id_item *again = item->bytes;
    size_t at = (size_t)SW_MIN(seen->count, MOST_WARNINGS);
    seen->count++;
    for (; at > 0 && seen->earliest[at - 1].again.position > again->position; at--)
        seen->earliest[at] = seen->earliest[at - 1];
    seen->earliest[at] = (repeat){.first = *(swdb_id_item *)seen->first.data, .again = *again};
    memcpy(seen->earliest[at].id, again + 1, SW_MIN(item->size - sizeof *again, MOST_SHOWN));
}

static sw_status look_for_repeat(repeats *seen, const sw_sort_item *item, sw_error *err)
{
    if (seen->first.size == 0 || item->key != seen->hash) {
        seen->hash = item->key;
        seen->first.size = 0;
        return sw_buffer_append(&seen->first, item->bytes, item->size, err);
    }
    const size_t head = sizeof(swdb_id_item);
    if (item->size == seen->first.size &&
        memcmp(seen->first.data + head, (const char *)item->bytes + head, item->size - head) == 0)
        note_repeat(seen, item);
    return SW_OK;
}

typedef struct {
    const char *input;
    char line[24];
} location;

static location location_of(const sw_build_options *options, swdb_origin origin)
{
    location found = {.input = sw_input_name(options->inputs[origin.input])};
    if (origin.line)
        (void)snprintf(found.line, sizeof found.line, ":%" PRIu64, origin.line);
    return found;
}

static void warn_of_repeats(const sw_build_options *options, const repeats *seen)
{
    for (size_t i = 0; i < SW_MIN(seen->count, MOST_WARNINGS); i++) {
        const repeat *one = &seen->earliest[i];
        const location again = location_of(options, one->again.origin);
        const location first = location_of(options, one->first.origin);
        sw_tell(options->observer, SW_WARNING,
                "%s%s: duplicate id '%s', first seen at %s%s; both records are kept%s", again.input,
                again.line, one->id, first.input, first.line,
                options->replace_any || one->first.origin.input == one->again.origin.input
                    ? ""
                    : ", unless `replace` is given");
    }
    if (seen->count > MOST_WARNINGS)
        sw_tell(options->observer, SW_WARNING,
                "%" PRIu64 " records have a duplicate id; only the first %d are listed",
                seen->count, MOST_WARNINGS);
}

static sw_status read_sorted_ids(swdb_builder *builder, swdb_page_writer *out, repeats *seen,
                                 sw_error *err)
{
    for (uint64_t i = 0; i < builder->header.sequences; i++) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(builder->ids, &item, err));
        SW_TRY(look_for_repeat(seen, &item, err));
        const swdb_id_item *id = item.bytes;
        if (out)
            SW_TRY(swdb_write_pair(out, (swdb_pair){item.key, id->position}, err));
    }
    return SW_OK;
}

static sw_status write_accessions(swdb_builder *builder, swdb_page_writer *out, sw_error *err)
{
    for (uint64_t i = 0; i < builder->accession_count; i++) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(builder->accessions, &item, err));
        SW_TRY(swdb_write_pair(out, (swdb_pair){item.key, *(const uint64_t *)item.bytes}, err));
    }
    return SW_OK;
}

sw_status swdb_write_ids(swdb_builder *builder, swdb_page_writer *out, sw_build_result *result,
                         sw_error *err)
{
    repeats seen = {0};
    const sw_status status = read_sorted_ids(builder, out, &seen, err);
    if (status == SW_OK)
        warn_of_repeats(builder->options, &seen);
    result->duplicates = seen.count;
    sw_buffer_free(&seen.first);
    return status;
}

/* The batches. */

typedef struct {
    swdb_sequence_item item;
    uint32_t length;
} member;

/* Smaller batches are not worth a thread, or a trip to the disk, of their own. */
enum { LEAST_THREAD_SIZE = 64 << 10 };

typedef struct {
    SW_ARRAY(member) members;
    sw_buffer bytes; /* only the residues, until it is laid out */
    uint32_t residues;
} open_batch;

/* One batch fills while a thread writes the one before it. */
typedef struct {
    swdb_builder *builder;
    sw_file file;
    sw_buffer *table;
    open_batch filling, full;
    sw_base_runs runs;
    sw_thread thread;
    uint64_t end; /* of the last batch written */
    uint64_t residues_written;
} batch_writer;

/* Bases get two bits each, unless so many are ambiguous that five are shorter. */
static sw_status choose_width(batch_writer *self, swdb_batch_row *row, sw_error *err)
{
    sw_buffer *bytes = &self->full.bytes;
    bool as_bases = false;
    if (self->builder->header.alphabet == SWDB_NUCLEOTIDE)
        SW_TRY(sw_pack_bases(bytes->data, bytes->size, &self->runs, &as_bases, err));
    row->width = as_bases ? SW_BASE_WIDTH : SW_LETTER_WIDTH;
    row->runs = self->runs.count & SW_MOST_RUNS;
    bytes->size = bytes->size / SW_LETTER_WIDTH * row->width;
    return sw_buffer_append(bytes, self->runs.items, self->runs.count * sizeof(sw_base_run), err);
}

/* Put the tables before the residues, and note where each sequence went. */
static sw_status lay_out(batch_writer *self, const swdb_batch_row *batch, sw_error *err)
{
    const size_t count = self->full.members.count;
    uint32_t offset = (uint32_t)(count * SW_BATCH_TABLE_BYTES);
    SW_TRY(sw_buffer_reserve(&self->full.bytes, offset, err));
    memmove(self->full.bytes.data + offset, self->full.bytes.data, self->full.bytes.size);
    self->full.bytes.size += offset;
    uint64_t *positions = (uint64_t *)self->full.bytes.data;
    uint32_t *lengths = (uint32_t *)(positions + count), *offsets = lengths + count;
    for (size_t i = 0; i < count; i++) {
        const member *one = self->full.members.items + i;
        positions[i] = one->item.position;
        lengths[i] = one->length;
        offsets[i] = offset;
        const swdb_record_row row = {.residues_offset = batch->offset + offset,
                                     .residues_checksum = one->item.checksum,
                                     .length = one->length};
        SW_TRY(sw_sorter_add(self->builder->rows, positions[i], &row, sizeof row, NULL, 0, err));
        offset += (uint32_t)sw_packed_size(one->length, batch->width);
    }
    return SW_OK;
}

static sw_status write_batch(void *context, sw_error *err)
{
    batch_writer *self = context;
    const member *members = self->full.members.items;
    swdb_batch_row row = {.offset = swdb_align(self->end, SWDB_PAGE),
                          .count = (uint32_t)self->full.members.count,
                          .residues = self->full.residues,
                          .shortest = members[self->full.members.count - 1].length,
                          .longest = members[0].length};
    SW_TRY(choose_width(self, &row, err));
    SW_TRY(lay_out(self, &row, err));
    row.size = (uint32_t)self->full.bytes.size;
    row.checksum = swdb_hash(self->full.bytes.data, row.size);
    if (self->builder->header.alphabet == SWDB_NUCLEOTIDE)
        SW_TRY(swdb_add_range_checksums(&self->builder->header, self->full.bytes.data, row.size,
                                        &self->builder->range_checksums, err));
    SW_TRY(sw_write_at(self->file, self->full.bytes.data, row.size, row.offset, err));
    /* The disk starts early, so less is left for the final sync, which also reports any failure. */
    if (self->builder->options->output && row.size >= LEAST_THREAD_SIZE)
        (void)sync_file_range(self->file.fd, (off_t)row.offset, row.size, SYNC_FILE_RANGE_WRITE);
    self->end = row.offset + row.size;
    self->full.members.count = self->full.bytes.size = self->full.residues = 0;
    self->residues_written += row.residues;
    sw_progress(self->builder->options->observer, "residues", (double)self->residues_written,
                (double)self->builder->header.residues);
    return sw_buffer_append(self->table, &row, sizeof row, err);
}

static sw_status submit_batch(batch_writer *self, sw_error *err)
{
    SW_TRY(sw_thread_join(&self->thread, err));
    const open_batch emptied = self->full;
    self->full = self->filling;
    self->filling = emptied;
    const size_t size = self->full.bytes.size;
    if (self->builder->options->threads > 1 && size >= LEAST_THREAD_SIZE)
        return sw_thread_start(&self->thread, write_batch, self, err);
    return write_batch(self, err);
}

static sw_status fill_batches(batch_writer *self, sw_error *err)
{
    const swdb_header *header = &self->builder->header;
    for (uint64_t i = 0; i < header->sequences; i++) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(self->builder->sequences, &item, err));
        const swdb_sequence_item *sequence = item.bytes;
        const member added = {*sequence, UINT32_MAX - (uint32_t)item.key};
        const size_t count = self->filling.members.count;
        const size_t size =
            (count + 1) * SW_BATCH_TABLE_BYTES + self->filling.residues + added.length;
        if (count > 0 && size > header->batch_size)
            SW_TRY(submit_batch(self, err));
        SW_TRY(sw_array_push(&self->filling.members, err, added));
        SW_TRY(sw_buffer_append(&self->filling.bytes, sequence + 1, item.size - sizeof *sequence,
                                err));
        self->filling.residues += added.length;
    }
    return submit_batch(self, err);
}

/* Write the batches from their section's offset, set its size, and gather the batch table. */
static sw_status write_batches(swdb_builder *builder, sw_file file, sw_buffer *table, sw_error *err)
{
    swdb_section *section = &builder->header.sections[SWDB_BATCHES];
    batch_writer self = {.builder = builder, .file = file, .table = table, .end = section->offset};
    sw_status status = fill_batches(&self, err);
    const sw_status last = sw_thread_join(&self.thread, err);
    status = last != SW_OK ? last : status;
    section->size = self.end - section->offset;
    sw_array_free(&self.filling.members);
    sw_buffer_free(&self.filling.bytes);
    sw_array_free(&self.full.members);
    sw_buffer_free(&self.full.bytes);
    sw_array_free(&self.runs);
    return status;
}

/* The whole file. */

typedef struct {
    swdb_builder *builder;
    sw_build_result *result;
    sw_appender out[SWDB_KNOWN_SECTIONS];
    sw_buffer batch_table;
    swdb_section_kind order[SWDB_KNOWN_SECTIONS]; /* until the end, the directory is by kind */
    uint32_t count;
} file_writer;

/* Start a section after the one before it. */
static void place_section(file_writer *self, swdb_section_kind kind, uint64_t size)
{
    swdb_section *sections = self->builder->header.sections, *section = &sections[kind];
    const uint64_t end = self->count ? swdb_end(&sections[self->order[self->count - 1]]) : 1;
    self->order[self->count++] = kind;
    memcpy(section->name, swdb_section_names[kind], sizeof section->name);
    section->offset = swdb_align(end, SWDB_PAGE);
    section->size = size;
    self->out[kind].offset = section->offset;
}

static sw_status write_whole(file_writer *self, swdb_section_kind kind, const void *bytes,
                             size_t size, sw_error *err)
{
    place_section(self, kind, size);
    self->builder->header.sections[kind].checksum = swdb_hash(bytes, size);
    return sw_append(&self->out[kind], bytes, size, err);
}

/* Seal and write the next block of headers, and say how many it holds. */
static sw_status write_block(file_writer *self, uint32_t *count, sw_error *err)
{
    sw_sort_item item;
    SW_TRY(sw_sorter_next(self->builder->blocks, &item, err));
    const swdb_block_head *head = item.bytes;
    *count = head->count;
    const uint64_t seal = swdb_seal(&self->builder->header, head, item.size);
    sw_appender *out = &self->out[SWDB_HEADERS];
    SW_TRY(sw_append(out, &seal, sizeof seal, err));
    return sw_append(out, (const uint8_t *)head + sizeof seal, item.size - sizeof seal, err);
}

static sw_status write_headers_and_records(file_writer *self, sw_error *err)
{
    const swdb_header *header = &self->builder->header;
    for (uint64_t position = 0; position < header->sequences;) {
        const uint64_t block_offset = self->out[SWDB_HEADERS].offset;
        uint32_t count;
        SW_TRY(write_block(self, &count, err));
        for (; count > 0; count--, position++) {
            sw_sort_item item;
            SW_TRY(sw_sorter_next(self->builder->rows, &item, err));
            swdb_record_row row = *(const swdb_record_row *)item.bytes;
            row.block_offset = block_offset;
            row.check = swdb_row_check(header, &row, position);
            SW_TRY(sw_append(&self->out[SWDB_RECORDS], &row, sizeof row, err));
        }
    }
    return SW_OK;
}

static sw_status write_pages(file_writer *self, swdb_section_kind kind, sw_error *err)
{
    swdb_builder *builder = self->builder;
    swdb_page_writer pages = {.out = &self->out[kind], .header = &builder->header};
    sw_status status = kind == SWDB_IDS ? swdb_write_ids(builder, &pages, self->result, err)
                       : kind == SWDB_ACCESSIONS ? write_accessions(builder, &pages, err)
                       : kind == SWDB_TAXA       ? swdb_write_taxa(&builder->taxa, &pages, err)
                                           : swdb_write_tree(&builder->taxa.tree, &pages, err);
    uint64_t checksum = 0;
    if (status == SW_OK)
        status = finish_pages(&pages, &checksum, err);
    XXH3_freeState(pages.whole);
    swdb_section *section = &builder->header.sections[kind];
    section->size = pages.out->offset - section->offset;
    section->checksum = swdb_is_checked_whole(kind) ? checksum : 0;
    return status;
}

static sw_status write_indexes(file_writer *self, sw_error *err)
{
    SW_TRY(write_pages(self, SWDB_IDS, err));
    return self->builder->accessions ? write_pages(self, SWDB_ACCESSIONS, err) : SW_OK;
}

static sw_status write_taxa(file_writer *self, sw_error *err)
{
    place_section(self, SWDB_TAXA, 0);
    SW_TRY(write_pages(self, SWDB_TAXA, err));
    if (self->builder->taxa.tree.nodes.count == 0)
        return SW_OK;
    place_section(self, SWDB_TREE, 0);
    return write_pages(self, SWDB_TREE, err);
}

static sw_status write_half(void *context, size_t half, unsigned worker, sw_error *err)
{
    (void)worker;
    file_writer *self = context;
    if (half == 1)
        return write_indexes(self, err);
    SW_TRY(write_batches(self->builder, self->out[SWDB_BATCHES].file, &self->batch_table, err));
    return write_headers_and_records(self, err);
}

static sw_status write_sections(file_writer *self, sw_error *err)
{
    const swdb_builder *builder = self->builder;
    const sw_build_options *options = builder->options;
    SW_TRY(write_whole(self, SWDB_TITLE, swdb_title(builder), strlen(swdb_title(builder)), err));
    place_section(self, SWDB_IDS, swdb_pairs_size(builder->header.sequences));
    if (builder->accessions)
        place_section(self, SWDB_ACCESSIONS, swdb_pairs_size(builder->accession_count));
    place_section(self, SWDB_HEADERS, builder->blocks_size);
    place_section(self, SWDB_RECORDS, builder->header.sequences * sizeof(swdb_record_row));
    place_section(self, SWDB_BATCHES, 0);
    SW_TRY(sw_parallel_for(options->threads, 2, write_half, self, err));
    if (builder->header.alphabet == SWDB_NUCLEOTIDE)
        SW_TRY(write_whole(self, SWDB_RANGE_CHECKSUMS, builder->range_checksums.items,
                           builder->range_checksums.count * sizeof(uint64_t), err));
    if (builder->taxa.wanted)
        SW_TRY(write_taxa(self, err));
    SW_TRY(
        write_whole(self, SWDB_BATCH_TABLE, self->batch_table.data, self->batch_table.size, err));
    for (size_t i = 0; i < SW_COUNT(self->out); i++)
        SW_TRY(sw_append_flush(&self->out[i], err));
    return SW_OK;
}

sw_status swdb_write(swdb_builder *builder, sw_file file, sw_build_result *result, sw_error *err)
{
    swdb_header *header = &builder->header;
    memcpy(header->magic, SW_DB_MAGIC, sizeof header->magic);
    header->version = SWDB_VERSION;
    header->batch_size = (uint32_t)builder->options->batch_size;

    file_writer self = {.builder = builder, .result = result};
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
