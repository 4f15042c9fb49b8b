/* A result for people. */
#include "result.h"
#include "tool/numa/numa.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define TIME(ns) lull_format_time(ns).text
#define SIZE(bytes) lull_format_size(bytes).text

enum { BAR_WIDTH = 40, HISTOGRAM_ROWS = 20 };

static void print_workload(const run_result *result) {
    const run_plan *plan = result->plan;
    printf("%s on %s: %" PRIu64 " thread%s, heap %s, pause target %s, %s barriers\n",
           result->workload, result->collector, plan->threads, plan->threads == 1 ? "" : "s",
           SIZE(result->to.stats.capacity_bytes), TIME(result->events->target_ns),
           plan->workload->shape);
    printf("  %" PRIu64 " step%s", result->steps, result->steps == 1 ? "" : "s");
}

static void print_program(const run_result *result) {
    const program_facts *program = result->program;
    printf("%s on %s: ", result->workload, result->collector);
    if (program->heaps > 1) printf("%" PRIu64 " heaps, the last ", program->heaps);
    printf("heap %s, peak resident memory %s, pause target %s\n  exit status %d",
           SIZE(result->to.stats.committed_bytes), SIZE(program->max_rss_bytes),
           TIME(result->events->target_ns), program->exit_status);
}

static void print_policy(const run_result *result, lull_policy_kind kind) {
    const lull_policy *policy = result->plan->policies.of[kind];
    if (!policy_name(result, kind)) return;
    printf("  %s: ", lull_policy_kind_name(kind));
    print_plain(policy_name(result, kind), stdout);
    for (const lull_option *row = policy ? policy->options : NULL; row && row->name; row++) {
        const char *value = json_string_value(json_object_get(result->options, row->name));
        if (value) printf(" %s=%s", row->name, value);
    }
    putchar('\n');
}

static void print_heading(const run_result *result) {
    if (result->interrupted)
        printf("INCOMPLETE: interrupted in the %s part%s\n\n", stage_names[result->measured],
               result->measured == STAGE_TIMED ? ""
                                               : "; nothing was timed, and this is all so far");
    if (result->to.placement.topology)
        printf("A simulated machine, %s: the times say nothing of placement\n\n",
               result->to.placement.topology);
    (result->program ? print_program : print_workload)(result);
    printf(" in %s (CPU %s), allocating %s", TIME(MEASURED(result, wall_ns)),
           TIME(MEASURED(result, cpu_ns)), SIZE(MEASURED(result, stats.allocated_bytes)));
    if (!result->interrupted) printf("; checksum %016" PRIx64, result->checksum);
    printf("\n  collections: %" PRIu64 " young, %" PRIu64 " mixed, %" PRIu64 " concurrent, %" PRIu64
           " full\n",
           MEASURED(result, stats.collections.young), MEASURED(result, stats.collections.mixed),
           MEASURED(result, stats.collections.concurrent),
           MEASURED(result, stats.collections.full));
    for (lull_policy_kind kind = 0; kind < LULL_POLICY_KINDS; kind++) print_policy(result, kind);
    if (result->peak_live_bytes) printf("  peak live data: %s\n", SIZE(result->peak_live_bytes));
    if (MEASURED(result, stats.events_dropped))
        printf("  WARNING: the tables lack %" PRIu64 " events; raise --event-buffer\n",
               MEASURED(result, stats.events_dropped));
}

/* Rounded down, so that 100% means all. */
static double percent_down(uint64_t part, uint64_t whole) {
    uint64_t per_mille = part * 1000 / whole;
    return (double)per_mille / 10;
}

static void print_losses(const run_result *result) {
    const losses *lost = result->events->lost;
    const histogram *times = &lost->interruptions;
    if (times->count)
        printf("  lost to pauses and stalls: %.1f%% of the time; p99 %s, longest %s, %.1f%% within "
               "the target\n",
               100 * lost_share(result), TIME(histogram_quantile(times, P99)), TIME(times->max),
               percent_down(lost->within_target, times->count));
}

static void print_latency(const run_result *result) {
    const histogram *latencies = &result->latencies;
    if (ran_saturated(result))
        printf("  SATURATED: it reached %.0f of the %" PRIu64
               " steps/s that were due, so its latency is only a "
               "growing queue's\n",
               achieved_rate(result), result->rate);
    else if (latencies->count)
        printf("  latency at %" PRIu64 " steps/s: p50 %s, p99 %s, p99.9 %s, max %s\n", result->rate,
               TIME(histogram_quantile(latencies, P50)), TIME(histogram_quantile(latencies, P99)),
               TIME(histogram_quantile(latencies, P999)), TIME(latencies->max));
}

static void print_disturbance(disturbance found) {
    if (found.was_suspended)
        puts("  DISTURBED: the run was suspended");
    else if (found.is_serious)
        printf("  DISTURBED: other processes had %.2f s of these CPUs, and the hypervisor %.2f s\n",
               found.others_cpu_s, found.stolen_s);
}

static void print_columns(const char *title, const char *last) {
    printf("\n%-16s%9s%10s%10s%10s%10s%10s%s\n", title, "count", "total", "p50", "p99", "p99.9",
           "max", last);
}

static void print_times(const char *name, const histogram *times) {
    printf("  %-14s%9" PRIu64 "%10s%10s%10s%10s%10s", name, times->count, TIME(times->total),
           TIME(histogram_quantile(times, P50)), TIME(histogram_quantile(times, P99)),
           TIME(histogram_quantile(times, P999)), TIME(times->max));
}

static void print_pauses(const char *name, const tally *sum) {
    print_times(name, &sum->times);
    printf("%10.1f%%\n", percent_down(sum->within_target, sum->times.count));
}

static void print_tallies(const char *title, const tally *list) {
    if (list) print_columns(title, "");
    for (; list; list = list->next) {
        print_times(list->name, &list->times);
        putchar('\n');
    }
}

static void print_histogram(const timeline *events) {
    const uint64_t *counts = events->pauses_by_share;
    size_t first = 0, last = TARGET_SHARES;
    while (!counts[first]) first++;
    while (!counts[last]) last--;
    puts("\nPause lengths");
    for (size_t row = first; row <= last; row++) {
        double edge =
            target_shares[row < TARGET_SHARES ? row : row - 1] * (double)events->target_ns;
        uint64_t total = events->pauses.times.count,
                 bar = (counts[row] * BAR_WIDTH + total - 1) / total;
        printf("  %-5s%9s%9" PRIu64 "  ", row < TARGET_SHARES ? "up to" : "over",
               TIME((uint64_t)edge), counts[row]);
        while (bar--) putchar('#');
        putchar('\n');
    }
}

static void print_miss(const lull_event *event) {
    lull_phase part = longest_part(event);
    printf("  %s %s (%s): %s in %s", TIME(event->duration_ns), event->kind, event->cause,
           TIME(part.ns), part.name);
    if (part.ns == event->pause.safepoint_ns && event->pause.last_thread)
        printf(", waiting for thread %" PRIu32, event->pause.last_thread);
    if (event->pause.predicted_ns) printf("; predicted %s", TIME(event->pause.predicted_ns));
    printf("; its thread ran for %s\n", TIME(event->pause.cpu_ns));
}

static void print_misses(const timeline *events) {
    uint64_t missed = events->pauses.times.count - events->pauses.within_target;
    if (!missed) {
        puts("\nNo pause missed the target.");
        return;
    }
    printf("\n%" PRIu64 " of the pauses missed the target. Their longest part was:", missed);
    for (const tally *part = events->misses; part; part = part->next)
        printf(" %s in %" PRIu64 "%s", part->name, part->times.count, part->next ? "," : ".\n");
    for (size_t i = 0; i < WORST_PAUSES && events->worst[i].kind; i++)
        print_miss(&events->worst[i]);
}

static void print_counters(const run_result *result) {
    const char *heading = "\nCounters\n";
    for (size_t i = 0; i < result->to.counter_count; i++) {
        const char *name = result->to.counters[i].name;
        uint64_t value = MEASURED(result, counters[i].value);
        if (!value) continue;
        printf("%s  %-26s", heading, name);
        if (strstr(name, "_bytes"))
            printf("%10s\n", SIZE(value));
        else
            printf("%10" PRIu64 "\n", value);
        heading = "";
    }
}

static void print_fragmentation(const run_result *result) {
    fragmentation found = fragmentation_of(result);
    if (found.freed_bytes)
        printf("\nFragmentation: %.1f%% of what was swept lay between live objects, in holes of %s "
               "on average; %.1f%% was in pieces under 128 B.\n",
               100 * found.between_objects, SIZE(found.mean_hole_bytes),
               100 * found.in_small_pieces);
}

static void print_regions(const timeline *events) {
    if (events->regions.count)
        printf("\n%-16s%10s%13s%8s%11s%10s\n", "Region chosen", "live", "reclaimable", "slots",
               "predicted", "real");
    for (size_t i = 0; i < events->regions.count; i++) {
        const lull_region_details *region = &events->regions.events[i].region;
        printf("  %-14" PRIu64 "%10s%13s%8" PRIu64 "%11s%10s\n", region->index,
               SIZE(region->live_bytes), SIZE(region->reclaimable_bytes), region->remembered_slots,
               TIME(region->predicted_ns), TIME(events->regions.events[i].duration_ns));
    }
}

static void print_cpu_split(cpu_split split) {
    printf("  CPU time: %.2f s in the mutators, ", split.mutator_s);
    if (!isnan(split.barriers_s)) printf("%.2f s in barriers' slow paths, ", split.barriers_s);
    printf("%.2f s in pauses, %.2f s in concurrent work and assists\n", split.pauses_s,
           split.concurrent_s);
}

void print_summary(const run_result *result) {
    const timeline *events = result->events;
    print_heading(result);
    print_disturbance(disturbance_of(result));
    print_cpu_split(cpu_split_of(result));
    print_losses(result);
    print_latency(result);
    if (events->pauses.times.count) {
        print_columns("Pauses", "  in target");
        for (const tally *kind = events->pause_kinds; kind; kind = kind->next)
            print_pauses(kind->name, kind);
        print_pauses("all", &events->pauses);
        print_histogram(events);
        print_misses(events);
    } else {
        puts("\nThere was no pause.");
    }
    print_tallies("Stalls", events->stall_kinds);
    print_tallies("Concurrent", events->concurrent_phases);
    print_counters(result);
    print_perf_counters(result);
    print_contention(result);
    print_placement(result);
    print_fragmentation(result);
    print_regions(events);
    findings_print(&result->found, stdout, HISTOGRAM_ROWS);
}
