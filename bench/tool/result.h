/* What a run measured, and the two ways to print it. */
#ifndef LULL_TOOL_RESULT_H
#define LULL_TOOL_RESULT_H

#include "runner.h"
#include "timeline.h"
#include <jansson.h>

typedef struct run_result {
    const run_plan *plan;
    const lull_heap *heap;
    bool interrupted;
    stage measured; /* STAGE_TIMED, unless the run was interrupted before it. */
    uint64_t checksum, steps, peak_live_bytes;
    snapshot from, to;
    timeline *events;
    histogram latencies;
} run_result;

/* The growth of a field of the snapshots over the measured part. */
#define MEASURED(result, field) ((result)->to.field - (result)->from.field)

void print_summary(const run_result *result);
json_t *json_of_timeline(const run_result *result);
void print_json(const run_result *result);

#endif
