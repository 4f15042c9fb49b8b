/* The pauses, or the stalls, of all repeats of a configuration: exact totals by kind and phase, and
 * a bounded number of single pauses to draw, among which the longest always are. */
#ifndef LULL_REPORT_PAUSES_H
#define LULL_REPORT_PAUSES_H

#include "record.h"

typedef struct pause_pool {
    json_t *kinds;  /* name: {place, count, ns, max_ns, phases: {name: ns}} */
    json_t *phases; /* name: its place in the order in which they were first seen */
    struct dot *dots;
    size_t dot_count;
} pause_pool;

pause_pool pause_pool_new(void);
void pause_pool_add(pause_pool *self, const record *run, const pause_table *pauses);

/* {kinds, phases, dots}, for the page. It drops the dots that the level of detail leaves out. */
json_t *pause_pool_json(pause_pool *self, size_t detail);

/* About how long those dots would be as text. */
size_t pause_pool_bytes(const pause_pool *self, size_t detail);
void pause_pool_free(pause_pool *self);

#endif
