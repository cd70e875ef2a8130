/* One GPU: its kernels, its memory and its queues. */
#ifndef SW_SEARCH_GPU_CARD_H
#define SW_SEARCH_GPU_CARD_H

#include "search/engine.h"
#include "search/gpu/driver.h"
#include "search/gpu/layout.h"

enum { SW_GPU_STAGES = 2 };

typedef struct {
    const char *name;      /* "gpu 0 (NVIDIA H100)" */
    const char *form;      /* "dpx" or "half2" */
    int32_t highest_score; /* that the form counts up to exactly */
    sw_gpu_layout layout;
    double launch_cells; /* to aim for */
    unsigned sharers;    /* open cards that are this one, itself included */
    size_t stage_size;   /* of each pinned buffer; any bundle fits in one */
} sw_card_summary;

typedef struct sw_card sw_card;

/* Start card `ordinal` and take its memory, which `sharers` open cards divide among them. */
SW_MUST_USE sw_status sw_card_open(const sw_driver *driver, unsigned ordinal, unsigned sharers,
                                   const sw_engine_options *options, sw_card **out, sw_error *err);

/* Waits for the card's work. A failure is told as a warning, since no result depends on it. Takes
 * NULL. */
void sw_card_close(sw_card *card);

const sw_card_summary *sw_card_describe(const sw_card *card);

/* A thread must call this before the functions below. Places on the card are layout offsets. */
SW_MUST_USE sw_status sw_card_enter(sw_card *card, sw_error *err);

/* Copies run beside the kernels. These two return when theirs is done. */
SW_MUST_USE sw_status sw_card_write(sw_card *card, uint64_t to, const void *from, size_t size,
                                    sw_error *err);
SW_MUST_USE sw_status sw_card_read(sw_card *card, void *to, uint64_t from, size_t size,
                                   sw_error *err);

/* Wait for the next pinned buffer to be free. Fill it, then start its copy with sw_card_send(). */
SW_MUST_USE sw_status sw_card_stage(sw_card *card, uint8_t **stage, sw_error *err);
SW_MUST_USE sw_status sw_card_send(sw_card *card, uint64_t to, size_t size, sw_error *err);

/* Queue a scan and its rescoring, after all copies so far. This fills in the addresses and the
 * sizes of the layout in `launch`. */
SW_MUST_USE sw_status sw_card_launch(sw_card *card, int flight, bool exact, sw_gpu_launch launch,
                                     sw_error *err);
SW_MUST_USE sw_status sw_card_is_done(sw_card *card, int flight, bool *done, sw_error *err);
SW_MUST_USE sw_status sw_card_wait(sw_card *card, int flight, sw_error *err);

#endif
