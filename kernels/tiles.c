#include "kernels/tiles.h"

#include <string.h>

uint32_t sw_tiles_part_length(const sw_tiles *tiles, uint32_t count, size_t size)
{
    const size_t most = SW_MAX(tiles->level_size / size, 3) - 1;
    const uint32_t least = count / 2 > tiles->part_columns ? tiles->part_columns : 1;
    return (uint32_t)SW_MAX((count + most - 1) / most, least);
}

uint8_t *sw_tiles_state(const sw_tiles *tiles, uint32_t band, uint32_t part)
{
    const size_t index = (size_t)band * (tiles->parts + 1) + part;
    return tiles->states.data + index * tiles->stripes->state_size;
}

sw_edge *sw_tiles_edge(const sw_tiles *tiles, uint32_t band)
{
    if (band == 0 || band == tiles->stripes->bands)
        return NULL;
    return (sw_edge *)tiles->edges.data + (band - 1) * ((size_t)tiles->length + 1);
}

uint32_t sw_tiles_sweep(const sw_tiles *tiles, uint32_t band, sw_pair_task task)
{
    task.subject = tiles->subject;
    task.above = sw_tiles_edge(tiles, band);
    task.bars = sw_bars_from(&tiles->bars[band], task.from, &task.bars_end);
    return sw_stripes_sweep(tiles->stripes, band, task);
}

static uint32_t part_end(const sw_tiles *self, uint32_t part)
{
    return (uint32_t)SW_MIN((part + UINT64_C(1)) * self->every, self->length);
}

/* Compute a band from the start of `part`, and keep the borders. */
static uint32_t compute(const sw_tiles *self, uint32_t band, uint32_t part, uint32_t to,
                        int32_t stop)
{
    return sw_tiles_sweep(self, band,
                          (sw_pair_task){.from = part * self->every,
                                         .to = to,
                                         .states = sw_tiles_state(self, band, part),
                                         .every = self->every,
                                         .stop = stop,
                                         .below = sw_tiles_edge(self, band + 1)});
}

static sw_peak_cell peak_of(const sw_tiles *self, uint32_t band, const uint8_t *state,
                            uint32_t column)
{
    const uint32_t top = band * sw_stripes_band_rows(self->stripes);
    return (sw_peak_cell){sw_stripes_best(self->stripes, state),
                          top + sw_stripes_best_position(self->stripes, state) + 1, column};
}

static sw_status make_room(sw_tiles *self, sw_error *err)
{
    const size_t size = self->stripes->state_size, bands = self->stripes->bands;
    self->every = sw_tiles_part_length(self, self->length, bands * size);
    self->parts = (self->length - 1) / self->every + 1;
    SW_TRY(sw_scratch_reserve(&self->states, bands * (self->parts + 1) * size, err));
    SW_TRY(sw_scratch_reserve(&self->edges,
                              (bands - 1) * ((size_t)self->length + 1) * sizeof(sw_edge), err));
    SW_TRY(sw_scratch_reserve(&self->spare, size + self->every * sizeof(sw_edge), err));
    for (uint32_t band = 0; band < bands; band++) {
        memset(sw_tiles_state(self, band, 0), 0, size);
        self->bars[band].size = 0;
        if (band > 0)
            *sw_tiles_edge(self, band) = (sw_edge){0};
    }
    return SW_OK;
}

sw_status sw_tiles_start(sw_tiles *tiles, const sw_stripes *stripes, const uint8_t *subject,
                         uint32_t length, int32_t score, sw_peak_cell *out, sw_error *err)
{
    tiles->stripes = stripes;
    tiles->subject = subject;
    tiles->length = length;
    SW_TRY(make_room(tiles, err));
    *out = (sw_peak_cell){0};
    const uint32_t at_once =
        stripes->bands > 1 ? 1
                           : SW_CELLS_BETWEEN_STOPS / stripes->profile->length / tiles->every + 1;
    for (uint32_t part = 0; out->score == 0 && part < tiles->parts; part += at_once) {
        uint32_t to = part_end(tiles, part + at_once - 1);
        for (uint32_t band = 0; band < stripes->bands && to > part * tiles->every; band++) {
            SW_TRY(sw_stop_check(tiles->stop, err));
            const uint32_t column = compute(tiles, band, part, to, score);
            tiles->whole_parts = (column - 1) / tiles->every;
            const uint8_t *state = sw_tiles_state(tiles, band, tiles->whole_parts + 1);
            if (sw_stripes_best(stripes, state) >= score) {
                *out = peak_of(tiles, band, state, column);
                to = column - 1;
            }
        }
    }
    return SW_OK;
}

/* Sets of bands, a bit for each. */
typedef struct {
    uint64_t now, next; /* that are out of date in this part, and in the next */
} stale_bands;

/* Compute a tile again, and mark the neighbours that it changes. */
static void renew(const sw_tiles *self, uint32_t band, uint32_t part, stale_bands *stale)
{
    const uint64_t own = UINT64_C(1) << band, lower = own << 1;
    const uint32_t from = part * self->every, count = part_end(self, part) - from;
    const size_t size = self->stripes->state_size - self->stripes->isa->vector_size;
    const uint8_t *state = sw_tiles_state(self, band, part + 1);
    const sw_edge *edge = part < self->whole_parts ? sw_tiles_edge(self, band + 1) : NULL;
    sw_edge *old_edge = (sw_edge *)(self->spare.data + size);
    if (!(stale->next & own))
        memcpy(self->spare.data, state, size);
    if (edge)
        memcpy(old_edge, edge + from + 1, count * sizeof *edge);
    compute(self, band, part, from + count, INT32_MAX);
    if (!(stale->next & own) && memcmp(self->spare.data, state, size) != 0)
        stale->next |= own;
    if (edge && memcmp(old_edge, edge + from + 1, count * sizeof *edge) != 0)
        stale->now |= lower;
    if (edge && old_edge[count - 1].best != edge[from + count].best)
        stale->next |= lower;
}

/* `crossed` are the bands of `path`. */
static uint64_t surely_stale(const sw_tiles *self, const sw_path *path, uint64_t crossed,
                             uint32_t part)
{
    return part >= self->whole_parts                ? UINT64_MAX
           : part * self->every < path->subject_end ? crossed
                                                    : 0;
}

static sw_status renew_all(sw_tiles *self, const sw_path *path, uint64_t crossed, sw_error *err)
{
    uint32_t part = path->subject_start / self->every;
    for (stale_bands stale = {.next = surely_stale(self, path, crossed, part)}; part < self->parts;
         part++) {
        stale = (stale_bands){stale.next, surely_stale(self, path, crossed, part + 1)};
        for (uint32_t band = 0; band < self->stripes->bands && stale.now >> band; band++) {
            SW_TRY(sw_stop_check(self->stop, err));
            if (stale.now >> band & 1)
                renew(self, band, part, &stale);
        }
    }
    self->whole_parts = self->parts;
    return SW_OK;
}

static int32_t best_in(const sw_tiles *self, uint32_t band, uint32_t part)
{
    return sw_stripes_best(self->stripes, sw_tiles_state(self, band, part + 1));
}

static sw_peak_cell find_peak(const sw_tiles *self, int32_t least)
{
    int32_t best = 0;
    uint32_t first = 0;
    for (uint32_t part = 0; part < self->parts; part++) {
        for (uint32_t band = 0; band < self->stripes->bands; band++) {
            first = best_in(self, band, part) > best ? part : first;
            best = SW_MAX(best, best_in(self, band, part));
        }
    }
    sw_peak_cell peak = {0};
    for (uint32_t band = 0; best > 0 && best >= least && band < self->stripes->bands; band++) {
        if (best_in(self, band, first) < best)
            continue;
        uint8_t *state =
            memcpy(self->spare.data, sw_tiles_state(self, band, first), self->stripes->state_size);
        const uint32_t column = sw_tiles_sweep(
            self, band,
            (sw_pair_task){
                .from = first * self->every, .to = self->length, .states = state, .stop = best});
        if (peak.score == 0 || column < peak.column)
            peak = peak_of(self, band, state, column);
    }
    return peak;
}

sw_status sw_tiles_bar(sw_tiles *tiles, const sw_path *path, int32_t least, sw_peak_cell *out,
                       sw_error *err)
{
    const uint32_t rows = sw_stripes_band_rows(tiles->stripes);
    uint64_t crossed = 0;
    for (uint32_t band = path->query_start / rows; band <= (path->query_end - 1) / rows; band++) {
        SW_TRY(sw_bars_add(&tiles->bars[band], path, band * rows, (band + 1) * rows, err));
        crossed |= UINT64_C(1) << band;
    }
    SW_TRY(renew_all(tiles, path, crossed, err));
    *out = find_peak(tiles, least);
    return SW_OK;
}

void sw_tiles_free(sw_tiles *tiles)
{
    sw_scratch_free(&tiles->states);
    sw_scratch_free(&tiles->edges);
    sw_scratch_free(&tiles->spare);
    for (size_t band = 0; band < SW_MOST_BANDS; band++)
        sw_buffer_free(&tiles->bars[band]);
}
