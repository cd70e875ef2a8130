/* Chooses the jobs and the words of the identity filter's next round, by their estimated cost. */
#pragma once

#include "search/scan/identity/round.h"

/* What the scan would cost, in seconds of one thread. */
typedef struct {
    double cell;
    double card_cell, card_start; /* with a card that is yet to be started; else as without one */
} sw_scan_cost;

/* `round` comes with all jobs that are left. Set its other fields, move its own jobs to the front,
 * and leave `count` at their number: 0 if the scan is cheaper. */
void sw_plan_round(sw_identity_round *round, sw_scan_cost scan);
