/* Where a heap's CPU time goes, with the `contention` and `counters` options. docs/scaling.md is
 * the guide. Any thread may call these. */
#ifndef LULL_PROFILE_H
#define LULL_PROFILE_H

#include <lull/base.h>

LULL_BEGIN_DECLS

#define LULL_MAX_PERF_EVENTS 8
#define LULL_MAX_ACCOUNTS 128
#define LULL_MAX_LOCK_NAMES 64

/* CPU time, and the count of each event in `counters`. */
typedef struct lull_cost {
    uint64_t cpu_ns, events[LULL_MAX_PERF_EVENTS];
} lull_cost;

typedef struct lull_account {
    char kind[32];        /* That of a pause, or else "concurrent", "stall" or "idle". */
    char phase[32];       /* For a stall, its kind. */
    lull_cost work;       /* On all threads. */
    uint64_t serial_ns;   /* Of that, what no other worker shared. */
    uint64_t critical_ns; /* What its leader did alone, and its busiest worker in company. */
} lull_account;

/* The name of the lock that is held for the whole of a pause or a handshake. */
#define LULL_WORLD_LOCK "world"

/* Of all the locks with one name. */
typedef struct lull_lock_account {
    char name[64];
    uint64_t locks, acquisitions, waits;
    uint64_t held_ns, busiest_held_ns; /* In CPU time. */
} lull_lock_account;

typedef struct lull_profile {
    uint32_t account_count, lock_count, event_count;
    uint32_t missing_events; /* A bit for each that the kernel does not count. */
    char event_names[LULL_MAX_PERF_EVENTS][64];
    uint64_t event_totals[LULL_MAX_PERF_EVENTS]; /* On the mutators and the heap's own threads. */
    lull_account accounts[LULL_MAX_ACCOUNTS];
    lull_lock_account locks[LULL_MAX_LOCK_NAMES];
} lull_profile;

/* What has been counted since the heap's creation, or since the second call. It is empty without
 * those options. */
void lull_profile_read(lull_heap *heap, lull_profile *profile);
void lull_profile_restart(lull_heap *heap);

LULL_END_DECLS

#endif
