/* What `lull run` was asked to do. */
#ifndef LULL_TOOL_PLAN_H
#define LULL_TOOL_PLAN_H

#include "tool/arguments/arguments.h"
#include <jansson.h>

typedef struct run_plan {
    const lull_workload *workload;
    const lull_collector *collector;
    const char *collector_text; /* A name or a path. */
    policy_modules policies;
    uint64_t size, warmup, ops, rate, seed, threads, inline_barrier, json, timeline, histogram,
        lends_idle;
    const char *gc_log_path, *trace_path, *path_to; /* Or NULL. */
    void *settings;                                 /* The workload's. The caller frees it. */
    char *heap_options;                             /* For lull_heap_create. The caller frees it. */
    bool script;                                    /* See lull_workload's is_script. */
    const char *workload_text;                      /* A name or a path. */
} run_plan;

/* The options of a run, other than the heap's and the collector's. */
extern const lull_option plan_options[];

/* The heap's options, with the tool's own defaults. */
const lull_option *plan_heap_options(void);

/* Dies on bad usage. */
run_plan plan_from_arguments(int argc, char **argv);

/* Whether the live data depends on this one of plan_options. */
bool plan_shapes_live_data(const char *name);

/* The workload, and each option on which its live data depends, as text. */
json_t *plan_live_settings(const run_plan *plan);

void plan_refuse_lone_timeline(const run_plan *plan);

/* Every option of the plan and of its heap. As text, in the form that the command line takes: a
 * seed does not fit a JSON number. */
json_t *plan_in_force(const run_plan *plan, const lull_heap *heap);

#endif
