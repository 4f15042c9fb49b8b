/* The heap of one run from pause to pause: its occupancy, and its regions if they were mapped. */
#ifndef LULL_REPORT_HISTORY_H
#define LULL_REPORT_HISTORY_H

#include "record.h"

/* Of bounded size: a long run is thinned to its longest pauses and an even spread of the others. */
typedef struct history {
    json_int_t repeat, longest_ns;
    size_t pauses, chosen_regions; /* in the whole run */
    json_t *names;
    json_int_t regions, cells; /* 0 without a map */
    struct frame *frames;
    struct choice *choices;
    struct level *levels;
    size_t frame_count, choice_count, level_count;
} history;

history history_of(const record *run, size_t detail);

/* For the page, at a level of detail no higher than the one that it was made with. */
json_t *history_json(const history *self, size_t detail);

/* About how long that would be as text. */
size_t history_bytes(const history *self, size_t detail);
void history_free(history *self);

#endif
