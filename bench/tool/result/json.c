/* A result as JSON. docs/running.md describes the format. */
#include "result.h"
#include "tool/numa/numa.h"
#include <glib.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

enum { FORMAT_VERSION = 1 };

#define INTEGER(value) ((json_int_t)(value))

static json_t *of_share(uint64_t part, uint64_t whole) {
    return of_number((double)part / (double)whole);
}

static json_t *of_words(char **words) {
    json_t *array = json_array();
    for (; *words; words++) {
        g_autofree char *valid = g_utf8_make_valid(*words, -1);
        json_array_append_new(array, json_string(valid));
    }
    return array;
}

static json_t *of_times(const histogram *times) {
    return json_pack("{sI sf sf sf sf sf}", "count", INTEGER(times->count), "total",
                     ms(times->total), "p50", ms(histogram_quantile(times, P50)), "p99",
                     ms(histogram_quantile(times, P99)), "p999",
                     ms(histogram_quantile(times, P999)), "max", ms(times->max));
}

static json_t *of_tally(const tally *sum, bool with_target) {
    json_t *object = of_times(&sum->times);
    if (with_target)
        json_object_set_new(object, "within_target",
                            of_share(sum->within_target, sum->times.count));
    return object;
}

static json_t *of_losses(const losses *lost) {
    json_t *object = of_times(&lost->interruptions);
    json_object_set_new(object, "within_target",
                        of_share(lost->within_target, lost->interruptions.count));
    return object;
}

static json_t *of_disturbance(disturbance found) {
    return json_pack("{so so sb}", "others_cpu_s", of_number(found.others_cpu_s), "steal_s",
                     of_number(found.stolen_s), "suspended", found.was_suspended);
}

static json_t *of_cpu_split(cpu_split split) {
    return json_pack("{sf so sf sf}", "mutator", split.mutator_s, "barriers",
                     of_number(split.barriers_s), "pauses", split.pauses_s, "concurrent",
                     split.concurrent_s);
}

static json_t *of_live_bytes(const lull_stats *stats) {
    bool is_known = stats->live_bytes || stats->collections.concurrent || stats->collections.full;
    return is_known ? json_integer(INTEGER(stats->live_bytes)) : json_null();
}

static json_t *of_tallies(const tally *list, bool with_target) {
    json_t *object = json_object();
    for (; list; list = list->next)
        json_object_set_new(object, list->name, of_tally(list, with_target));
    return object;
}

static json_t *of_counters(const run_result *result) {
    json_t *object = json_object();
    for (size_t i = 0; i < result->to.counter_count; i++)
        json_object_set_new(object, result->to.counters[i].name,
                            json_integer(INTEGER(MEASURED(result, counters[i].value))));
    return object;
}

static json_t *of_policies(const run_result *result) {
    json_t *object = json_object();
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++)
        if (policy_name(result, kind))
            json_object_set_new(object, lull_policy_kind_name(kind),
                                json_string(policy_name(result, kind)));
    return object;
}

static double seconds_in(const run_result *result, const lull_event *event) {
    return ((double)event->start_ns - (double)result->from.wall_ns) / 1e9;
}

static json_t *of_worst_pauses(const run_result *result) {
    json_t *array = json_array();
    const lull_event *worst = result->events->worst;
    for (const lull_event *event = worst; event < worst + WORST_PAUSES && event->kind; event++) {
        const lull_pause_details *pause = &event->pause;
        json_t *phases = json_pack("{sf}", "safepoint", ms(pause->safepoint_ns));
        for (uint32_t i = 0; i < pause->phase_count; i++)
            json_object_set_new(phases, pause->phases[i].name, json_real(ms(pause->phases[i].ns)));
        json_array_append_new(
            array, json_pack("{sf ss ss sf sf sf si sI so}", "at_s", seconds_in(result, event),
                             "kind", event->kind, "cause", event->cause, "ms",
                             ms(event->duration_ns), "predicted_ms", ms(pause->predicted_ns),
                             "cpu_ms", ms(pause->cpu_ns), "workers", (int)pause->workers,
                             "last_thread", INTEGER(pause->last_thread), "phases_ms", phases));
    }
    return array;
}

static json_t *of_regions(const run_result *result) {
    json_t *array = json_array();
    for (size_t i = 0; i < result->events->regions.count; i++) {
        const lull_event *event = &result->events->regions.events[i];
        const lull_region_details *region = &event->region;
        json_array_append_new(
            array, json_pack("{sf sI sI sI sI sf sf}", "at_s", seconds_in(result, event), "region",
                             INTEGER(region->index), "live_bytes", INTEGER(region->live_bytes),
                             "reclaimable_bytes", INTEGER(region->reclaimable_bytes),
                             "remembered_slots", INTEGER(region->remembered_slots), "predicted_ms",
                             ms(region->predicted_ns), "real_ms", ms(event->duration_ns)));
    }
    return array;
}

static json_t *of_fragmentation(fragmentation found) {
    if (!found.freed_bytes) return json_null();
    return json_pack("{sI sI sf sf}", "freed_bytes", INTEGER(found.freed_bytes), "mean_hole_bytes",
                     INTEGER(found.mean_hole_bytes), "between_objects", found.between_objects,
                     "in_small_pieces", found.in_small_pieces);
}

static json_t *of_program(const program_facts *program) {
    if (!program) return json_null();
    return json_pack("{so si sI sI sI sI sb}", "command", of_words(program->words), "exit_status",
                     program->exit_status, "output_bytes", INTEGER(program->output_bytes),
                     "max_rss_bytes", INTEGER(program->max_rss_bytes), "heaps",
                     INTEGER(program->heaps), "unmeasured_heaps",
                     INTEGER(program->unmeasured_heaps), "final_totals", program->has_final_totals);
}

void print_json(const run_result *result) {
    const char *collector = result->plan->collector_text;
    const timeline *events = result->events;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"format", json_integer(FORMAT_VERSION)},
        {"version", json_string(LULL_VERSION)},
        {"workload", json_string(result->workload)},
        {"collector", json_string(result->collector)},
        {"plug_in", json_boolean(collector && lull_names_a_module(collector))},
        {"policies", of_policies(result)},
        {"barrier_shape",
         result->program ? json_null() : json_string(result->plan->workload->shape)},
        {"program", of_program(result->program)},
        {"simulated", json_boolean(result->to.placement.topology)},
        {"complete", json_boolean(!result->interrupted)},
        {"stage", json_string(stage_names[result->measured])},
        {"checksum",
         result->interrupted ? json_null() : json_sprintf("%016" PRIx64, result->checksum)},
        {"steps", json_integer(INTEGER(result->steps))},
        {"wall_s", json_real((double)MEASURED(result, wall_ns) / 1e9)},
        {"cpu_s", json_real((double)MEASURED(result, cpu_ns) / 1e9)},
        {"cpu_split_s", of_cpu_split(cpu_split_of(result))},
        {"latency_ms", result->latencies.count ? of_times(&result->latencies) : json_null()},
        {"achieved_rate", of_number(achieved_rate(result))},
        {"saturated", json_boolean(ran_saturated(result))},
        {"disturbed", json_boolean(disturbance_of(result).is_serious)},
        {"machine_load", of_disturbance(disturbance_of(result))},
        {"lost_share", of_number(lost_share(result))},
        {"lost_ms", of_losses(events->lost)},
        {"pause_ms", of_tally(&events->pauses, true)},
        {"pause_kinds", of_tallies(events->pause_kinds, true)},
        {"pause_causes", of_tallies(events->pause_causes, true)},
        {"pause_phases", of_tallies(events->pause_phases, false)},
        {"missed_target_by_phase", of_tallies(events->misses, false)},
        {"worst_misses", of_worst_pauses(result)},
        {"stall_ms", of_tally(&events->stalls, false)},
        {"stall_kinds", of_tallies(events->stall_kinds, false)},
        {"concurrent_phases", of_tallies(events->concurrent_phases, false)},
        {"collections",
         json_pack("{sI sI sI sI}", "young", INTEGER(MEASURED(result, stats.collections.young)),
                   "mixed", INTEGER(MEASURED(result, stats.collections.mixed)), "concurrent",
                   INTEGER(MEASURED(result, stats.collections.concurrent)), "full",
                   INTEGER(MEASURED(result, stats.collections.full)))},
        {"heap_bytes", json_integer(INTEGER(result->to.stats.capacity_bytes))},
        {"committed_bytes", json_integer(INTEGER(result->to.stats.committed_bytes))},
        {"live_bytes", of_live_bytes(&result->to.stats)},
        {"peak_live_bytes",
         result->peak_live_bytes ? json_integer(INTEGER(result->peak_live_bytes)) : json_null()},
        {"allocated_bytes", json_integer(INTEGER(MEASURED(result, stats.allocated_bytes)))},
        {"events_dropped", json_integer(INTEGER(MEASURED(result, stats.events_dropped)))},
        {"counters", of_counters(result)},
        {"perf_counters", json_of_perf_counters(result)},
        {"contention", json_of_contention(result)},
        {"fragmentation", of_fragmentation(fragmentation_of(result))},
        {"numa", placement_json(result)},
        {"leaks", findings_json(&result->found)},
        {"region_choices", of_regions(result)},
        {"options", json_incref(result->options)},
        {"ignored_flags", of_words(result->ignored_flags)},
        {"timeline", result->plan->timeline ? json_of_timeline(result) : json_null()},
    };
    json_t *object = must_have(json_object());
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_object_set_new(object, members[i].key, must_have(members[i].value));
    json_dumpf(object, stdout,
               JSON_REAL_PRECISION(9) | (result->plan->timeline ? JSON_COMPACT : 0));
    putchar('\n');
    json_decref(object);
}
