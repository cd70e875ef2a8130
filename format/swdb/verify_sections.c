/* The checks that need no knowledge of what a section holds. */
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "format/swdb/reader.h"

enum { PIECE = 16 * SWDB_PAGE };

sw_status swdb_check_zeros(const sw_db *db, uint64_t offset, uint64_t end, sw_error *err)
{
    static const uint8_t zeros[SWDB_PAGE];
    uint8_t bytes[sizeof zeros];
    for (; offset < end; offset += sizeof bytes) {
        const size_t size = (size_t)SW_MIN(sizeof bytes, end - offset);
        SW_TRY(sw_read_at(db->file, bytes, size, offset, err));
        if (memcmp(bytes, zeros, size) != 0)
            return swdb_damaged(db, err, "the padding from byte %" PRIu64 " is not zero", offset);
    }
    return SW_OK;
}

static sw_status check_whole_section(const sw_db *db, const swdb_section *section, sw_error *err)
{
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        return sw_out_of_memory(err);
    XXH3_64bits_reset(state);
    sw_status status = SW_OK;
    uint8_t bytes[PIECE];
    for (uint64_t done = 0; status == SW_OK && done < section->size; done += sizeof bytes) {
        const size_t size = (size_t)SW_MIN(sizeof bytes, section->size - done);
        status = sw_read_at(db->file, bytes, size, section->offset + done, err);
        if (status == SW_OK)
            XXH3_64bits_update(state, bytes, size);
    }
    if (status == SW_OK && XXH3_64bits_digest(state) != section->checksum)
        status = swdb_damaged(db, err, "the section '%s' fails its checksum", section->name);
    XXH3_freeState(state);
    return status;
}

sw_status swdb_check_sections(const sw_db *db, sw_error *err)
{
    uint64_t end = sizeof db->header;
    for (uint32_t i = 0; i < db->header.section_count; i++) {
        const swdb_section *section = &db->header.sections[i];
        SW_TRY(swdb_check_zeros(db, end, section->offset, err));
        if (swdb_is_optional(swdb_kind_of(section)))
            SW_TRY(check_whole_section(db, section, err));
        end = swdb_end(section);
    }
    return SW_OK;
}
