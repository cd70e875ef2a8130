/* Builds a database of sequences in memory, in a file that is itself in memory. */
#include <string.h>
#include <sys/mman.h>

#include "format/db.h"
#include "format/input/fasta.h"
#include "format/swdb/builder.h"
#include "format/swdb/reader.h"

enum { SEQUENCES_PER_REPORT = 1 << 10 };

static const char *const whole_name = "the sequences";

typedef struct {
    swdb_builder builder;
    sw_fasta_options reading;
    sw_buffer name, codes;
    bool may_be_nucleotides;
    uint64_t like_nucleotides; /* residues */
} sequence_reader;

static sw_status add_sequence(sequence_reader *self, const char *header, const char *letters,
                              size_t number, sw_error *err)
{
    header = header ? header + strspn(header, "> \t\001") : "";
    if (!*header) {
        self->name.size = 0;
        SW_TRY(sw_buffer_printf(&self->name, err, "Subject_%zu", number));
        header = (const char *)self->name.data;
    }
    const size_t length = strlen(header);
    if (length > SW_MAX_HEADER_LENGTH || strpbrk(header, "\r\n"))
        return sw_fail(err, SW_EINPUT,
                       "sequence %zu: a header must be one line of at most %d bytes", number,
                       SW_MAX_HEADER_LENGTH);
    sw_buffer *codes = &self->codes;
    SW_TRY(sw_fasta_read_letters(header, letters, strlen(letters), &self->reading, codes, err));
    if (sw_looks_like_nucleotides(codes->data, codes->size))
        self->like_nucleotides += codes->size;
    const sw_record record = {header, (uint32_t)length,
                              sw_header_id_length(header, (uint32_t)length), codes->data,
                              (uint32_t)codes->size};
    return swdb_builder_add(&self->builder, &record, (swdb_origin){0}, (sw_taxa){0}, err);
}

static sw_status write_sequences(sequence_reader *self, const sw_sequences *sequences,
                                 const sw_build_options *options, sw_file file, sw_error *err)
{
    swdb_builder *builder = &self->builder;
    SW_TRY(swdb_builder_start(builder, options, err));
    SW_TRY(swdb_builder_reserve(builder, err));
    for (size_t i = 0; i < sequences->count; i++) {
        SW_TRY(add_sequence(self, sequences->headers ? sequences->headers[i] : NULL,
                            sequences->letters[i], i + 1, err));
        if (i % SEQUENCES_PER_REPORT == 0)
            sw_progress(self->reading.observer, "records", (double)i, (double)sequences->count);
    }
    if (self->may_be_nucleotides &&
        sw_are_mostly_nucleotides(self->like_nucleotides, builder->header.residues))
        return sw_fail(err, SW_EINPUT,
                       "%s look like nucleotides, not proteins; give `alphabet` nucleotide, or "
                       "`alphabet` protein if they are proteins after all",
                       whole_name);
    SW_TRY(swdb_builder_finish(builder, err));
    return swdb_write(builder, file, &(sw_build_result){0}, err);
}

sw_status sw_db_open_sequences(const sw_sequences *sequences, const sw_build_options *reading,
                               sw_db **out, sw_error *err)
{
    *out = NULL;
    if (sequences->count == 0)
        return sw_fail(err, SW_EINPUT, "there are no sequences, and a searcher needs at least one");
    /* As in a file, a few proteins may look like DNA, so only all of them together are judged. */
    const bool nucleotides = reading->alphabet == SW_ALPHABET_NUCLEOTIDE;
    const sw_build_options options = {.inputs = &whole_name,
                                      .input_count = 1,
                                      .batch_size = SW_DEFAULT_BATCH_SIZE,
                                      .memory = SW_DEFAULT_BUILD_MEMORY,
                                      .tmpdir = sw_temporary_directory(),
                                      .threads = SW_MAX(reading->threads, 1),
                                      .alphabet = nucleotides ? SW_ALPHABET_NUCLEOTIDE
                                                              : SW_ALPHABET_PROTEIN};
    sequence_reader self = {.reading = {.alphabet = options.alphabet,
                                        .keep_final_stop = reading->keep_final_stop,
                                        .dot_as_stop = reading->dot_as_stop,
                                        .dash_as_unknown = reading->dash_as_unknown,
                                        .lenient = reading->lenient,
                                        .observer = reading->observer},
                            .may_be_nucleotides = reading->alphabet == SW_ALPHABET_AUTO};
    const sw_file file = {memfd_create("swsearch", MFD_CLOEXEC), whole_name};
    if (file.fd < 0)
        return sw_fail_errno(err, whole_name, "keep them in memory");
    const sw_status status = write_sequences(&self, sequences, &options, file, err);
    swdb_builder_free(&self.builder);
    sw_buffer_free(&self.name);
    sw_buffer_free(&self.codes);
    if (status == SW_OK)
        return swdb_open_file(file, out, err);
    sw_close_quietly(file.fd);
    return status;
}
