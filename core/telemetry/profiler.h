/* What a heap's accounts and its threads' meters share. */
#ifndef LULL_CORE_PROFILER_H
#define LULL_CORE_PROFILER_H

#include "platform/lock_tallies.h"
#include "platform/perf_events.h"
#include "telemetry/costs.h"

#pragma GCC visibility push(hidden)

/* One thread's perf events. */
typedef struct lull_meter {
    struct lull_meter *next;
    int thread;
    int files[LULL_MAX_PERF_EVENTS]; /* Each is -1 if the kernel does not count that event. */
    uint64_t booked[LULL_MAX_PERF_EVENTS];
} lull_meter;

typedef struct lull_meters {
    unsigned event_count;
    lull_perf_event events[LULL_MAX_PERF_EVENTS];
    uint32_t missing;
    uint64_t serial; /* No other heap of the process has had it. */
    lull_lock lock;  /* Over the rest. */
    lull_meter *first;
    uint64_t closed[LULL_MAX_PERF_EVENTS]; /* The counts of the threads that have left. */
} lull_meters;

typedef struct lull_profiler {
    lull_lock_tallies locks;
    lull_meters meters;
    uint64_t events_at_restart[LULL_MAX_PERF_EVENTS];
    lull_lock opening_lock;
    uint32_t account_count;
    lull_charge accounts[LULL_MAX_ACCOUNTS];
} lull_profiler;

bool lull_meters_init(lull_heap *heap, lull_meters *meters, lull_error *error);
void lull_meters_read_all(lull_meters *meters, uint64_t *totals);

#pragma GCC visibility pop

#endif
