/* What a heap has done. Any thread may call these, attached or not, and none waits for a pause.
 * Names are string constants. Times are CLOCK_MONOTONIC nanoseconds. */
#ifndef LULL_TELEMETRY_H
#define LULL_TELEMETRY_H

#include <lull/base.h>

LULL_BEGIN_DECLS

typedef enum lull_event_type {
    LULL_EVENT_PAUSE,      /* From the request to stop the mutators until their release. */
    LULL_EVENT_STALL,      /* Other time that one mutator gave to the collector, cut at pauses. */
    LULL_EVENT_CONCURRENT, /* A phase that ran beside the mutators. */
    LULL_EVENT_REGION,     /* An old region was evacuated. The duration is its real cost. */
    LULL_EVENT_MAP,        /* The heap at the end of a pause, with the `map-heap` option. */
    LULL_EVENT_WORKER,     /* A helper's part in a pause. */
    LULL_EVENT_AGES,       /* After a young collection, with the `log-ages` option. */
    LULL_EVENT_TYPES
} lull_event_type;

#define LULL_MAX_PHASES 8

typedef struct lull_phase {
    const char *name;
    uint64_t ns;
} lull_phase;

typedef struct lull_pause_details {
    uint64_t safepoint_ns; /* Until the last thread stopped. With the phases, the whole pause. */
    uint64_t cpu_ns;       /* Of the thread that led the pause. */
    uint64_t predicted_ns; /* 0 if the collector made no prediction. */
    uint64_t used_before, used_after;
    uint64_t young_before, young_after; /* Of that. */
    uint64_t heap_bytes;                /* What the heap has grown to. */
    uint64_t cycle;                     /* How many concurrent ones have begun. */
    bool led_by_mutator;
    uint16_t workers;
    uint32_t last_thread; /* The kernel's id of the last to stop; 0 if none was running. */
    uint32_t phase_count;
    lull_phase phases[LULL_MAX_PHASES];
} lull_pause_details;

typedef struct lull_region_details {
    uint64_t index, live_bytes, reclaimable_bytes, remembered_slots, predicted_ns;
} lull_region_details;

#define LULL_MAX_AGE 15

/* Why an object became old. */
typedef enum lull_promotion {
    LULL_PROMOTED_BY_AGE,         /* It reached `max-age`. */
    LULL_PROMOTED_BY_DYNAMIC_AGE, /* With the younger ones, it crowded the survivor space. */
    LULL_PROMOTED_BY_OVERFLOW,    /* The survivor space was full. */
    LULL_PROMOTED_EARLY,          /* Survivors kept surviving: see `early-tenuring`. */
    LULL_PROMOTED_FOR_MARKING,    /* The pause had to leave nothing young. */
    LULL_PROMOTED_IN_PLACE,       /* It was pinned or found no room, or all of eden was. */
    LULL_PROMOTIONS
} lull_promotion;

/* The name of the counter for that reason. */
const char *lull_promotion_counter(lull_promotion reason);

typedef struct lull_age_details {
    uint64_t desired_survivor_bytes;
    uint32_t threshold, max_age; /* For the next collection. */
    uint64_t bytes_by_age[LULL_MAX_AGE + 1];
    uint64_t promoted_bytes[LULL_PROMOTIONS];
} lull_age_details;

/* Cell c shows block c * regions / cells, so that a map costs the same in any heap. */
#define LULL_MAP_CELLS 512

typedef enum lull_cell {
    LULL_CELL_FREE,
    LULL_CELL_YOUNG,
    LULL_CELL_OLD,
    LULL_CELL_CANDIDATE
} lull_cell;

typedef struct lull_map_details {
    uint32_t regions, cells;
    uint8_t packed[LULL_MAP_CELLS / 4];
} lull_map_details;

/* Unpacks one cell of a map. */
LULL_INLINE lull_cell lull_map_cell(const lull_map_details *map, uint32_t cell) {
    return (lull_cell)(map->packed[cell / 4] >> cell % 4 * 2 & 3);
}

typedef struct lull_concurrent_details {
    uint64_t leader_cpu_ns;
    uint64_t cycle; /* Counts from 1. */
    uint64_t used_before, used_after;
} lull_concurrent_details;

/* A region, a map and an age table have the start of the pause that they belong to. */
typedef struct lull_event {
    lull_event_type type;
    uint32_t thread;   /* The kernel's id of the thread. */
    const char *kind;  /* "young", "remark", "assist", "sweep", ... */
    const char *cause; /* Never NULL for a pause. For a concurrent phase, NULL or "aborted". */
    uint64_t start_ns, duration_ns;
    union {
        lull_pause_details pause;
        lull_region_details region;
        lull_map_details map;
        lull_age_details ages;
        lull_concurrent_details concurrent;
    };
} lull_event;

/* Moves up to `max` of the oldest unread events out of the heap's ring, and returns how many.
 * An event enters the ring when it ends. A full ring drops new events and counts them. */
size_t lull_events_read(lull_heap *heap, lull_event *events, size_t max);

typedef struct lull_collection_counts {
    uint64_t young, mixed;
    uint64_t concurrent; /* Finished cycles. */
    uint64_t full;
} lull_collection_counts;

/* Totals since the heap was created. */
typedef struct lull_stats {
    lull_collection_counts collections;
    uint64_t capacity_bytes;
    uint64_t committed_bytes; /* What the heap has grown to. */
    uint64_t used_bytes;      /* All but free blocks and what is on free lists. */
    uint64_t live_bytes;      /* As the last finished marking found. */
    uint64_t peak_live_bytes; /* With the `census` option; otherwise 0. */
    uint64_t allocated_bytes;
    uint64_t events_dropped;
    uint64_t pause_cpu_ns;      /* On all threads, with the mutators' waiting for pauses. */
    uint64_t concurrent_cpu_ns; /* Of the collector's threads outside pauses, and of stalls. */
    /* With `time-barriers`: looks at running mutators, and those that found one in a slow path. */
    uint64_t mutator_samples, barrier_samples;
} lull_stats;

/* The totals so far. */
lull_stats lull_stats_read(const lull_heap *heap);

/* Running totals that the collector and its parts keep, such as "promoted_bytes". */
typedef struct lull_counter {
    const char *name;
    uint64_t value;
} lull_counter;

#define LULL_MAX_COUNTERS 64

/* Returns how many there are; their order never changes. */
size_t lull_counters_read(const lull_heap *heap, lull_counter counters[LULL_MAX_COUNTERS]);

typedef struct lull_mutator_info {
    uint32_t thread; /* The kernel's id of the thread that attached. */
    bool at_safepoint;
    bool awaited;        /* A pause or a handshake is waiting for it to poll. */
    uint64_t awaited_ns; /* So far. */
} lull_mutator_info;

/* Describes up to `max` mutators, and returns how many are attached. */
size_t lull_mutators_read(lull_heap *heap, lull_mutator_info *infos, size_t max);

/* The clock that events are timed by. */
uint64_t lull_now_ns(void);

LULL_END_DECLS

#endif
