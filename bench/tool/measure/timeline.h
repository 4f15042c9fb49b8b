/* A heap's events, summed up. */
#ifndef LULL_TOOL_TIMELINE_H
#define LULL_TOOL_TIMELINE_H

#include "event_list.h"
#include "losses.h"

/* Events, or parts of pauses, of one name. */
typedef struct tally {
    struct tally *next;
    const char *name;
    uint64_t within_target;
    histogram times;
} tally;

enum { WORST_PAUSES = 3 };

/* The pauses' own histogram has a row for each of these shares of the target, and one for the rest.
 */
enum { TARGET_SHARES = 8 };
extern const double target_shares[TARGET_SHARES];

typedef struct heap_sample {
    uint64_t at_ns, used_bytes;
} heap_sample;

typedef struct timeline {
    uint64_t target_ns;
    tally pauses, stalls;
    losses *lost;
    tally *pause_kinds, *pause_causes, *pause_phases, *stall_kinds, *concurrent_phases;
    uint64_t pauses_by_share[TARGET_SHARES + 1];

    tally *misses;                  /* Pauses over the target, by their longest part. */
    lull_event worst[WORST_PAUSES]; /* Of those, longest first; unused ones have no kind. */

    bool keeps_all, keeps_regions;
    event_list kept, regions;
    GArray *occupancy; /* Of heap_sample, if it keeps all. */
} timeline;

timeline *timeline_new(uint64_t target_ns);
void timeline_add(timeline *line, const lull_event *event);
void timeline_sample_heap(timeline *line, uint64_t at_ns, uint64_t used_bytes);
void timeline_free(timeline *line);

/* The time to safepoint counts as a part. */
lull_phase longest_part(const lull_event *pause);

#endif
