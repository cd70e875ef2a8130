#include "search/cluster/write.h"

#include <inttypes.h>
#include <math.h>

#include "format/base/printer.h"
#include "format/base/sink.h"

enum { WRITE_SIZE = 64 << 10, LINE_WIDTH = 60, BAR_WIDTH = 40 };

typedef struct {
    sw_link_reader *links;
    const sw_cluster_summary *summary;
    const sw_sink *sink;
    sw_text text;
} writer;

/* Write the text so far, if it has `least` bytes. */
static sw_status flush(writer *self, size_t least)
{
    sw_buffer *bytes = self->text.out;
    const size_t size = bytes->size;
    if (self->text.status != SW_OK || size < least)
        return self->text.status;
    bytes->size = 0;
    return sw_sink_write(self->sink->write, self->sink->context, bytes->data, size, "the clusters",
                         self->text.err);
}

static void put_id(writer *self, uint64_t position, char after)
{
    const sw_entry *entry = &self->summary->entries[position];
    sw_put_escaped(&self->text, entry->id, entry->id_length);
    sw_put_char(&self->text, after);
}

static sw_status write_table(writer *self)
{
    const sw_cluster_summary *summary = self->summary;
    for (uint64_t i = 0; i < summary->sequences; i++) {
        put_id(self, summary->parts ? i : summary->representatives[i], '\t');
        if (summary->parts)
            sw_put_format(&self->text, "%" PRIu32 "\n", summary->parts[i]);
        else
            put_id(self, i, '\n');
        SW_TRY(flush(self, WRITE_SIZE));
    }
    return SW_OK;
}

static sw_status write_representatives(writer *self)
{
    sw_text *text = &self->text;
    for (uint64_t i = 0; i < self->summary->sequences; i++) {
        const sw_entry *entry = &self->summary->entries[i];
        if (self->summary->representatives[i] != i)
            continue;
        sw_put_char(text, '>');
        sw_put_bytes(text, entry->header, entry->header_length);
        for (size_t at = 0; at < entry->length; at += LINE_WIDTH) {
            sw_put_char(text, '\n');
            sw_put_bytes(text, entry->letters + at, SW_MIN(entry->length - at, LINE_WIDTH));
        }
        sw_put_char(text, '\n');
        SW_TRY(flush(self, WRITE_SIZE));
    }
    return SW_OK;
}

static sw_status write_pairs(writer *self)
{
    sw_text *text = &self->text;
    for (const sw_link *link;;) {
        SW_TRY(sw_link_reader_next(self->links, &link, text->err));
        if (!link)
            return SW_OK;
        put_id(self, link->first, '\t');
        put_id(self, link->second, '\t');
        const size_t start = text->out->size;
        sw_put_format(text, "%.3f\t%.3f\t%.3f\t", link->identity, link->first_cover,
                      link->second_cover);
        if (isnan(link->evalue))
            sw_put(text, "NA\n");
        else
            sw_put_format(text, "%.3g\n", link->evalue);
        sw_use_decimal_point(text, start);
        SW_TRY(flush(self, WRITE_SIZE));
    }
}

/* Bin 0 has the size 1, bin 1 the size 2, bin 2 the sizes 3 and 4, and so on. */
static void put_histogram(writer *self)
{
    enum { BINS = 65 };
    const sw_cluster_summary *summary = self->summary;
    uint64_t counts[BINS] = {0}, fullest = 1;
    for (uint64_t i = 0; i < summary->sequences; i++) {
        const uint64_t size = summary->cluster_sizes[i];
        const int bin = size > 1 ? BINS - 1 - __builtin_clzll(size - 1) : 0;
        counts[bin] += size > 0;
        fullest = SW_MAX(fullest, counts[bin]);
    }
    sw_put_format(&self->text, "%17s %10s\n", "size", "clusters");
    for (uint64_t bin = 0, least = 1, most = 1; least <= summary->largest;
         bin++, least = most + 1, most *= 2) {
        const int width = (int)((counts[bin] * BAR_WIDTH + fullest - 1) / fullest);
        if (counts[bin] == 0)
            continue;
        if (least < most)
            sw_put_format(&self->text, "%7" PRIu64 " - %7" PRIu64, least, most);
        else
            sw_put_format(&self->text, "%17" PRIu64, most);
        sw_put_format(&self->text, " %10" PRIu64 "  %.*s\n", counts[bin], width,
                      "########################################");
    }
}

static void put_count(sw_text *text, const char *before, uint64_t count, const char *noun)
{
    sw_put(text, before);
    sw_put_grouped(text, count);
    sw_put_format(text, " %s%s", noun, count == 1 ? "" : "s");
}

static sw_status write_overview(writer *self)
{
    const sw_cluster_summary *summary = self->summary;
    sw_text *text = &self->text;
    put_count(text, "", summary->sequences, "sequence");
    put_count(text, " in ", summary->clusters, "cluster");
    put_count(text, ", with ", summary->singletons, "singleton");
    put_count(text, "; the largest has ", summary->largest, "sequence");
    sw_put_char(text, '\n');
    put_histogram(self);
    for (size_t i = 0; i < summary->part_count; i++) {
        sw_put_format(text, "part %zu", i + 1);
        put_count(text, ": ", summary->part_sizes[i], "sequence");
        sw_put_format(text, " (%.1f%%)\n",
                      100 * (double)summary->part_sizes[i] / (double)summary->sequences);
    }
    return SW_OK;
}

sw_status sw_write_cluster_text(const sw_cluster_summary *summary, sw_link_reader *links,
                                sw_cluster_text which, const sw_sink *sink, sw_error *err)
{
    static sw_status (*const writers[])(writer * self) = {
        [SW_CLUSTER_TABLE] = write_table,
        [SW_CLUSTER_REPRESENTATIVES] = write_representatives,
        [SW_CLUSTER_PAIRS] = write_pairs,
        [SW_CLUSTER_OVERVIEW] = write_overview,
    };
    sw_buffer bytes = {0};
    writer self = {links, summary, sink, sw_text_begin(&bytes, err)};
    if (which >= SW_COUNT(writers) || !summary->representatives)
        return sw_fail(err, SW_EUSAGE, "there is no such text, and a `shard` has only a part file");
    sw_status status = writers[which](&self);
    if (status == SW_OK)
        status = flush(&self, 1);
    sw_buffer_free(&bytes);
    return status;
}
