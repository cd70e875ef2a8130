/* Given pairs on the cards. An engine has one of these for scores, and one for alignments. */
#pragma once

#include "search/scan/gpu/pair_launch.h"

/* Start with the fields down to `lock` set. Calls wait for each other. */
typedef struct {
    const sw_engine_options *options;
    sw_gpu_queue queue;
    pthread_mutex_t lock;
    SW_ARRAY(sw_pair_launch) launches; /* one for each card */
    size_t next_card;
} sw_pair_queue;

SW_MUST_USE sw_status sw_pair_queue_add_card(sw_pair_queue *queue, sw_card *card, sw_error *err);

/* As an engine's `score_pairs` and `trace_pairs`. */
SW_MUST_USE sw_status sw_pair_queue_score(sw_pair_queue *queue, sw_given_pair *pairs, size_t count,
                                          sw_error *err);
SW_MUST_USE sw_status sw_pair_queue_trace(sw_pair_queue *queue, const sw_trace_request *request,
                                          sw_error *err);

/* Once the cards are closed. */
void sw_pair_queue_free(sw_pair_queue *queue);
