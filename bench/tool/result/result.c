#include "result.h"
#include "tool/measure/saturation.h"
#include <glib.h>
#include <math.h>
#include <string.h>

static bool is_on(const json_t *options, const char *name) {
    const char *value = json_string_value(json_object_get(options, name));
    return value && strcmp(value, "on") == 0;
}

timeline *timeline_for(const run_result *result, uint64_t target_ns) {
    timeline *line = timeline_new(target_ns);
    line->keeps_all = result->plan->timeline;
    line->keeps_regions =
        !is_on(result->options, "map-heap") || is_on(result->options, "log-choices");
    return line;
}

double achieved_rate(const run_result *result) {
    return (double)result->rate * result->planned_s / result->taken_s;
}

bool ran_saturated(const run_result *result) {
    return result->rate && is_saturated(result->planned_s, result->taken_s);
}

double lost_share(const run_result *result) {
    return losses_share(result->events->lost, (double)MEASURED(result, wall_ns));
}

disturbance disturbance_of(const run_result *result) {
    return disturbance_between(result->from.machine, result->to.machine,
                               (double)MEASURED(result, wall_ns) / 1e9,
                               (double)MEASURED(result, cpu_ns) / 1e9);
}

const char *policy_name(const run_result *result, lull_policy_kind kind) {
    const lull_policy *given = result->plan->policies.of[kind];
    const char *text =
        json_string_value(json_object_get(result->options, lull_policy_kind_name(kind)));
    if (!text || !lull_names_a_module(text)) return NULL;
    return given ? given->name : text;
}

/* The collector's threads book their time every few milliseconds, so it can run ahead at an edge.
 */
cpu_split cpu_split_of(const run_result *result) {
    uint64_t all = MEASURED(result, cpu_ns),
             pauses = MIN(MEASURED(result, stats.pause_cpu_ns), all),
             concurrent = MIN(MEASURED(result, stats.concurrent_cpu_ns), all - pauses);
    double rest_s = (double)(all - pauses - concurrent) / 1e9;
    uint64_t samples = MEASURED(result, stats.mutator_samples);
    double barriers_s =
        samples ? rest_s * (double)MEASURED(result, stats.barrier_samples) / (double)samples : NAN;
    return (cpu_split){samples ? fmax(rest_s - barriers_s, 0) : rest_s, barriers_s,
                       (double)pauses / 1e9, (double)concurrent / 1e9};
}
