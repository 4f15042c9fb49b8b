#include "figures.h"
#include "tool/measure/losses.h"
#include <math.h>
#include <string.h>

const metric metrics[ALL_METRICS] = {
    {"lost_share", "time lost", "%", LOST_SHARE},
    {"lost_p99_ms", "loss p99", "ms", LOST_P99},
    {"lost_max_ms", "longest loss", "ms", LONGEST_LOSS},
    {"lost_within_target", "losses in target", "%", LOST_WITHIN_TARGET},
    {"wall_s", "wall time", "s", WALL},
    {"cpu_s", "CPU time", "s", CPU},
    {"pauses", "pauses", "", PAUSES},
    {"paused_s", "time in pauses", "s", PAUSED},
    {"pause_p50_ms", "pause p50", "ms", PAUSE_CURVE + LEVEL_50},
    {"pause_p99_ms", "pause p99", "ms", PAUSE_CURVE + LEVEL_99},
    {"pause_max_ms", "longest pause", "ms", PAUSE_CURVE + LEVEL_MAX},
    {"within_target", "pauses in target", "%", WITHIN_TARGET},
    {"stalled_s", "time in stalls", "s", STALLED},
    {"stall_max_ms", "longest stall", "ms", LONGEST_STALL},
    {"mmu_10ms", "MMU at 10 ms", "%", UTILISATION_CURVE + WINDOW_10MS},
    {"achieved_rate", "rate reached", "steps/s", ACHIEVED_RATE},
    {"latency_p50_ms", "latency p50", "ms", LATENCY_CURVE + LEVEL_50},
    {"latency_p99_ms", "latency p99", "ms", LATENCY_CURVE + LEVEL_99},
    {"latency_p999_ms", "latency p99.9", "ms", LATENCY_CURVE + LEVEL_999},
    {"latency_max_ms", "longest latency", "ms", LATENCY_CURVE + LEVEL_MAX},
    {"steps_per_s", "throughput", "steps/s", THROUGHPUT},
    {"cpu_mutator_s", "mutator", "s", CPU_SPLIT + CPU_MUTATOR},
    {"cpu_barriers_s", "barrier slow paths", "s", CPU_SPLIT + CPU_BARRIERS},
    {"cpu_pauses_s", "pauses", "s", CPU_SPLIT + CPU_PAUSES},
    {"cpu_concurrent_s", "concurrent work", "s", CPU_SPLIT + CPU_CONCURRENT},
    {"bmu_10ms", "BMU at 10 ms", "%", BOUNDED_CURVE + WINDOW_10MS},
    {"memory_mean_mib", "mean heap in use", "MiB", MEAN_MEMORY},
    {"memory_peak_mib", "peak heap in use", "MiB", PEAK_MEMORY},
    {"memory_mib_s", "integral of the heap in use", "MiB s", MEMORY_INTEGRAL},
};

const metric *metric_of(size_t figure) {
    const metric *found = metrics;
    while (found->figure != figure) found++;
    return found;
}

/* A pause that overhangs the timed part is left in: subtracting too little keeps a lower bound. */
static double pause_cpu_s(const record *run) {
    const pause_table *pauses = &run->pauses;
    double ns = 0;
    for (size_t i = 0; pauses->cpu_ns && i < pauses->count; i++)
        if (pauses->start_ns[i] >= 0 &&
            (double)(pauses->start_ns[i] + pauses->ns[i]) <= run->wall_s * 1e9)
            ns += (double)pauses->cpu_ns[i];
    return ns / 1e9;
}

static double percent_within_target(const record *run) {
    size_t within = 0, count = run->pauses.count;
    for (size_t i = 0; i < count; i++) within += run->pauses.ns[i] <= run->target_ns;
    return count ? 100 * (double)within / (double)count : NAN;
}

bool is_percentage(size_t figure) {
    return figure == WITHIN_TARGET || figure == LOST_SHARE || figure == LOST_WITHIN_TARGET ||
           figure >= UTILISATION_CURVE;
}

static void measure_losses(const record *run, double figures[FIGURES]) {
    const pause_table *pauses = &run->pauses, *stalls = &run->stalls;
    losses *lost = losses_new((uint64_t)run->target_ns);
    figures[STALLED] = figures[LONGEST_STALL] = 0;
    for (size_t i = 0; i < pauses->count; i++)
        losses_add_pause(lost, pauses->start_ns[i], pauses->ns[i]);
    for (size_t i = 0; i < stalls->count; i++) {
        losses_add_stall(lost, stalls->thread[i], stalls->start_ns[i], stalls->ns[i]);
        figures[STALLED] += (double)stalls->ns[i] / 1e9;
        figures[LONGEST_STALL] = fmax(figures[LONGEST_STALL], (double)stalls->ns[i] / 1e6);
    }
    losses_settle(lost);
    const histogram *times = &lost->interruptions;
    figures[LOST_SHARE] = 100 * losses_share(lost, run->wall_s * 1e9);
    figures[LOST_P99] = has_enough_samples(LEVEL_99, times->count)
                            ? (double)histogram_quantile(times, P99) / 1e6
                            : NAN;
    figures[LONGEST_LOSS] = (double)times->max / 1e6;
    figures[LOST_WITHIN_TARGET] = 100 * (double)lost->within_target / (double)times->count;
    losses_free(lost);
}

static void measure_memory(const record *run, double figures[FIGURES]) {
    memory_use use = memory_use_of(run);
    figures[MEAN_MEMORY] = use.mean;
    figures[PEAK_MEMORY] = use.peak;
    figures[MEMORY_INTEGRAL] = use.mean * run->wall_s;
    memcpy(figures + MEMORY_CURVE, use.slices, sizeof use.slices);
}

static double distilled_cpu_s(const record *run) {
    double mutator = run->cpu_split_s[CPU_MUTATOR];
    return isnan(mutator) ? run->cpu_s - pause_cpu_s(run) : mutator;
}

void measure(const record *run, double figures[FIGURES]) {
    figures[WALL] = run->wall_s;
    figures[CPU] = run->cpu_s;
    figures[PAUSES] = (double)run->pauses.count;
    figures[PAUSED] = (double)paused_ns(run) / 1e9;
    figures[WITHIN_TARGET] = percent_within_target(run);
    figures[ACHIEVED_RATE] = run->achieved_rate;
    figures[THROUGHPUT] = run->steps > 0 ? run->steps / run->wall_s : NAN;
    memcpy(figures + CPU_SPLIT, run->cpu_split_s, sizeof run->cpu_split_s);
    measure_losses(run, figures);
    measure_memory(run, figures);

    /* An open-loop run takes as long as its rate says, and spins when it is early. */
    bool open_loop = run->latency.count;
    figures[DISTILLED_WALL] = open_loop ? NAN : run->wall_s - figures[PAUSED];
    figures[DISTILLED_CPU] = open_loop ? NAN : distilled_cpu_s(run);

    pause_percentiles(&run->pauses, figures + PAUSE_CURVE);
    latency_percentiles(&run->latency, run->latency_max_ms, figures + LATENCY_CURVE);
    for (size_t i = 0; run->saturated && i < LEVELS; i++) figures[LATENCY_CURVE + i] = NAN;
    utilisation least = utilisation_of(run);
    memcpy(figures + UTILISATION_CURVE, least.minimum, sizeof least.minimum);
    memcpy(figures + BOUNDED_CURVE, least.bounded, sizeof least.bounded);
}
