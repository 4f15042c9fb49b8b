/* The mutator threads of a run. They go through its stages together. */
#ifndef LULL_TOOL_RUNNER_H
#define LULL_TOOL_RUNNER_H

#include "leaks.h"
#include "tool/measure/disturbance.h"
#include "tool/measure/histogram.h"
#include "tool/measure/remote_loads.h"
#include <pthread.h>

typedef enum stage { STAGE_SET_UP, STAGE_WARM_UP, STAGE_TIMED, STAGE_FINISH, STAGE_DONE } stage;

extern const char *const stage_names[];

/* The clocks and the heap's totals at one moment. */
typedef struct snapshot {
    uint64_t wall_ns, cpu_ns;
    lull_stats stats;
    lull_counter counters[LULL_MAX_COUNTERS];
    size_t counter_count;
    lull_placement placement;
    cpu_totals machine;
} snapshot;

snapshot snapshot_take(const lull_heap *heap);

typedef struct runner {
    const run_plan *plan;
    lull_heap *heap;
    struct driver **drivers;
    void *shared;
    pthread_barrier_t barrier;
    int done_fd; /* Becomes readable at STAGE_DONE. */
    bool stopping, short_of_memory;
    findings found;       /* Valid at STAGE_DONE. */
    lull_profile profile; /* Of the timed part, from STAGE_FINISH on. */
    node_loads loads;     /* Likewise. */
    stage stage;
    snapshot began[STAGE_DONE + 1]; /* Valid up to the current stage. */
} runner;

/* The run goes on in the background. If a thread fails, the process dies. */
runner *runner_start(const run_plan *plan, lull_heap *heap);

stage runner_stage(const runner *run);

/* Steps of the current or the last stage, in all threads. Approximate while they run. */
uint64_t runner_steps(const runner *run);

/* Ends the warm-up or the timed part at each thread's next step. */
void runner_stop(runner *run);

/* From STAGE_FINISH on. */
void runner_add_latencies(const runner *run, histogram *latencies);

/* At STAGE_DONE. Frees the runner and returns the checksum. */
uint64_t runner_join(runner *run);

#endif
