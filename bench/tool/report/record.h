/* One file of a sweep, read and checked, so that its users can trust every index and length. */
#ifndef LULL_REPORT_RECORD_H
#define LULL_REPORT_RECORD_H

#include "document.h"
#include "tool/tool.h"

enum { MAX_CELLS = 4096 };
enum { CPU_MUTATOR, CPU_BARRIERS, CPU_PAUSES, CPU_CONCURRENT, CPU_PARTS };

/* The columns of the timeline's tables, each with `count` entries. Stalls have only the first
 * three of a pause's, and their thread. */
typedef struct pause_table {
    size_t count;
    int64_t *start_ns, *ns, *kind, *predicted_ns, *used_before, *used_after;
    int64_t *thread;
    int64_t *cpu_ns; /* NULL if it was not recorded */
    size_t phase_count;
    struct phase_column {
        const char *name;
        int64_t *ns;
    } * phases;
} pause_table;

typedef struct occupancy_table {
    size_t count;
    int64_t *at_ns, *used_bytes;
} occupancy_table;

typedef struct latency_table {
    size_t count;
    int64_t *up_to_ns, *steps;
} latency_table;

typedef struct chosen_table {
    size_t count;
    int64_t *pause, *region, *live_bytes, *reclaimable_bytes, *predicted_ns, *real_ns;
} chosen_table;

typedef struct record {
    document json;
    json_t *config, *machine;
    const char *version, *build, *outcome, *message;
    json_int_t repeat, heap_bytes;
    bool simulated;

    /* The rest is there only if the run completed. */
    bool completed, saturated, disturbed;
    const char *barrier_shape; /* Or NULL. */
    double wall_s, cpu_s, latency_max_ms, achieved_rate, steps;
    double cpu_split_s[CPU_PARTS]; /* NaN where it was not measured. */
    json_int_t target_ns, events_dropped;
    json_t *names;
    pause_table pauses, stalls;
    occupancy_table occupancy;
    latency_table latency;
    struct region_map {
        json_int_t regions, cells;
        json_t *changes; /* NULL without a map */
        chosen_table chosen;
    } map;

    struct column *columns;
    lull_error problem;
} record;

typedef enum record_status { RECORD_GOOD, RECORD_BAD, RECORD_TOO_NEW } record_status;

/* Unless the record is good, `problem` says why. Free it either way. */
record_status record_read(record *self, const char *path);
void record_free(record *self);

#endif
