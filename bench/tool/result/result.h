/* What a run measured, and the two ways to print it. */
#ifndef LULL_TOOL_RESULT_H
#define LULL_TOOL_RESULT_H

#include "tool/measure/timeline.h"
#include "tool/run/runner.h"
#include <jansson.h>
#include <math.h>

/* What only a run of a program has. */
typedef struct program_facts {
    char **words;
    int exit_status;
    uint64_t output_bytes, max_rss_bytes, heaps, unmeasured_heaps;
    bool has_final_totals;
} program_facts;

typedef struct run_result {
    const run_plan *plan;
    lull_heap *heap;              /* NULL for a program. */
    const program_facts *program; /* NULL for a workload. */
    const char *workload, *collector;
    json_t *options; /* All that are in force. */
    bool interrupted;
    stage measured; /* STAGE_TIMED, unless the run was interrupted before it. */
    uint64_t checksum, steps, rate, peak_live_bytes;
    snapshot from, to;
    lull_profile profile;
    node_loads loads;
    timeline *events;
    findings found;
    histogram latencies;
    double planned_s,
        taken_s; /* With a rate: until the last step was due, and until it was done. */
    char **ignored_flags;
} run_result;

/* One that keeps what the result's plan and options ask to be shown. */
timeline *timeline_for(const run_result *result, uint64_t target_ns);

/* The growth of a field of the snapshots over the measured part. */
#define MEASURED(result, field) growth((result)->from.field, (result)->to.field)

/* Allocation is counted by the span, and what a thread leaves of one is taken back. */
LULL_INLINE uint64_t growth(uint64_t from, uint64_t to) { return to > from ? to - from : 0; }

/* The name of the module that was the policy of this kind, or NULL if none was. One that a program
 * chose for itself goes by its path. */
const char *policy_name(const run_result *result, lull_policy_kind kind);

/* Steps a second, in each thread. With a rate. */
double achieved_rate(const run_result *result);
bool ran_saturated(const run_result *result);

double lost_share(const run_result *result);
disturbance disturbance_of(const run_result *result);

/* Of the memory that sweeps into free lists found free. The shares are from 0 to 1. */
typedef struct fragmentation {
    uint64_t freed_bytes, mean_hole_bytes;
    double between_objects, in_small_pieces;
} fragmentation;

fragmentation fragmentation_of(const run_result *result);

/* The process's CPU time, in parts. `barriers_s` is NaN unless it was sampled. */
typedef struct cpu_split {
    double mutator_s, barriers_s, pauses_s, concurrent_s;
} cpu_split;

cpu_split cpu_split_of(const run_result *result);

/* Each is null, or prints nothing, without its option. */
json_t *json_of_contention(const run_result *result);
void print_contention(const run_result *result);
json_t *json_of_perf_counters(const run_result *result);
void print_perf_counters(const run_result *result);

LULL_INLINE double ms(uint64_t ns) { return (double)ns / 1e6; }

/* JSON has no infinity and no NaN. */
LULL_INLINE json_t *of_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

void print_summary(const run_result *result);
json_t *json_of_timeline(const run_result *result);
void print_json(const run_result *result);

#endif
