/* One GPU: its kernels, its memory and its queues. */
#pragma once

#include "kernels/cuda/trace_abi.h"
#include "search/scan/engine.h"
#include "search/scan/gpu/driver.h"
#include "search/scan/gpu/layout.h"
#include "search/scan/gpu/scan_kernels.h"

enum { SW_GPU_MOST_SLOTS = 16 };

/* The trace kernel has two queues, so that scores never wait for alignments. */
typedef enum { SW_GPU_SCORES, SW_GPU_TRACES, SW_GPU_QUEUES } sw_gpu_queue;

/* A queue's memory, which follows the scan's. The sizes are 0 if there was none to spare. */
typedef struct {
    uint64_t offset, input_size, output_size, scratch_size;
} sw_gpu_queue_room;

typedef struct {
    const char *name; /* "gpu 0 (NVIDIA H100)" */
    sw_gpu_arithmetic arithmetic;
    bool has_watchdog; /* which ends a launch after a few seconds, for a display's sake */
    uint32_t segment_rows, pass_rows; /* the most in one segment of a query, and in one pass */
    sw_gpu_layout layout;
    sw_gpu_queue_room queues[SW_GPU_QUEUES];
    uint32_t trace_blocks, trace_warps; /* that run at once, and in each */
    uint64_t memory_size;               /* of all that */
    double least_rate;                  /* in cells a second, of any card with this form and size */
    unsigned sharers;                   /* how often this card is open: it may be named twice */
} sw_card_summary;

typedef struct sw_card sw_card;

/* Start card `ordinal` and take its memory, which `sharers` open cards divide among them. */
SW_MUST_USE sw_status sw_card_open(const sw_driver *driver, unsigned ordinal, unsigned sharers,
                                   const sw_engine_options *options, sw_card **out, sw_error *err);

/* A card with nothing but its context, which is only to be closed; or NULL. */
sw_card *sw_card_hold(const sw_card *card, const sw_driver *driver);

/* Waits for the card's work. A failure is told as a warning, since no result depends on it. Takes
 * NULL. */
void sw_card_close(sw_card *card);

const sw_card_summary *sw_card_describe(const sw_card *card);

/* A thread calls the functions below between these two, which may nest. Leaving gives the thread
 * back the CUDA context that it had, and returns `status` if that is a failure. Places on the card
 * are layout offsets. */
SW_MUST_USE sw_status sw_card_enter(sw_card *card, sw_error *err);
SW_MUST_USE sw_status sw_card_leave(sw_card *card, sw_status status, sw_error *err);

/* Copies run beside the kernels. These two return when theirs is done. */
SW_MUST_USE sw_status sw_card_write(sw_card *card, uint64_t to, const void *from, size_t size,
                                    sw_error *err);
SW_MUST_USE sw_status sw_card_read(sw_card *card, void *to, uint64_t from, size_t size,
                                   sw_error *err);

/* Make the ring: `slots` pinned buffers of `size` bytes. Each is for one thread at a time, which
 * waits for it to be free, fills it, and starts its copy. */
SW_MUST_USE sw_status sw_card_pin(sw_card *card, unsigned slots, size_t size, sw_error *err);
SW_MUST_USE sw_status sw_card_slot(sw_card *card, unsigned slot, uint8_t **bytes, sw_error *err);
SW_MUST_USE sw_status sw_card_send(sw_card *card, unsigned slot, uint64_t to, size_t size,
                                   sw_error *err);

/* Queue the making of these bundles from the inbox, after all copies so far. The inbox must then
 * be left alone until sw_card_await_inbox() has returned. */
SW_MUST_USE sw_status sw_card_arrange(sw_card *card, const sw_gpu_bundle *bundles, size_t count,
                                      sw_error *err);
SW_MUST_USE sw_status sw_card_await_inbox(sw_card *card, sw_error *err);

/* Queue a scan and its rescoring in one set of launch buffers. This fills in the layout's addresses
 * and sizes in `launch`. */
SW_MUST_USE sw_status sw_card_launch(sw_card *card, int set, const sw_scan_kernel *scan,
                                     sw_gpu_launch launch, sw_error *err);

/* Wait for all the kernels in the queue. */
SW_MUST_USE sw_status sw_card_finish(sw_card *card, sw_error *err);

/* Sleep until that launch has ended, and tell how long it ran. */
SW_MUST_USE sw_status sw_card_wait(sw_card *card, int set, double *seconds, sw_error *err);

/* Send the trace kernel's input, and queue it ahead of the scans that have not started. In
 * `launch`, `pairs` is an offset in the input, and `words` one in the output; this sets all the
 * addresses. */
SW_MUST_USE sw_status sw_card_trace(sw_card *card, sw_gpu_queue queue, const void *input,
                                    size_t size, sw_gpu_trace_launch launch, sw_error *err);

/* Sleep until it has ended, and read a part of its output. */
SW_MUST_USE sw_status sw_card_read_answers(sw_card *card, sw_gpu_queue queue, void *to,
                                           uint64_t from, size_t size, sw_error *err);
