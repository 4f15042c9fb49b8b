/* Parallel Scavenge and Parallel Old: the workers share both kinds of collection, and eden's size
 * serves the pause target, then the throughput goal, then footprint. */
#include <lull/kit/barriers.h>
#include <lull/kit/generations.h>
#include <lull/kit/options.h>

typedef struct parallel {
    lull_generations generations;
    lull_barriers barriers;
    uint64_t adapts, time_ratio; /* The options. */
    lull_goals goals;
    uint64_t last_end_ns;
} parallel;

static const lull_option options[] = {
    LULL_GENERATIONS_OPTIONS,
    {"adaptive-size", LULL_OPTION_FLAG, offsetof(parallel, adapts), "on", 0, 1,
     "Size eden for the pause target, the time-ratio and footprint, in that order"},
    {"time-ratio", LULL_OPTION_COUNT, offsetof(parallel, time_ratio), "99", 0, 1000000,
     "The throughput goal: collect for at most 1 / (1 + N) of the time"},
    {0},
};

static bool start(lull_heap *heap, lull_error *error) {
    parallel *gc = heap->state;
    lull_young_settings *young = &gc->generations.young.settings;
    bool has_fixed_eden = gc->generations.young.fixed_eden_bytes != LULL_AUTO;
    if (has_fixed_eden && gc->adapts && lull_option_given(heap, "adaptive-size"))
        return lull_fail_contradiction(heap, "eden", "adaptive-size", "both size eden", error);
    if ((has_fixed_eden || !gc->adapts) && lull_option_given(heap, "time-ratio"))
        return lull_fail_contradiction(heap, "time-ratio",
                                       has_fixed_eden ? "eden" : "adaptive-size",
                                       "only adaptive sizing has a goal", error);
    if (!gc->adapts) {
        if (young->new_ratio == LULL_AUTO && young->bytes == LULL_AUTO) young->new_ratio = 2;
        lull_ignore_pause_target(heap, "is not adapting its sizes");
    }
    gc->last_end_ns = lull_now_ns();
    return lull_card_table_init(&gc->barriers, heap) &&
           lull_generations_init(heap, &gc->barriers.remembered, (unsigned)heap->settings.workers);
}

static void adapt(parallel *gc, const lull_pause *pause) {
    lull_young *young = &gc->generations.young;
    uint64_t now = lull_now_ns();
    size_t work = lull_generations_work_budget(&gc->generations);
    lull_goals_learn(&gc->goals, now - pause->event.start_ns, now - gc->last_end_ns);
    gc->last_end_ns = now;
    young->eden_cap =
        lull_eden_for_goals(&gc->goals, young->wanted_bytes,
                            lull_eden_for_work(&young->predictor, work), gc->time_ratio);
    lull_generations_resize(&gc->generations);
}

static void collect(lull_pause *pause, lull_collection collection) {
    parallel *gc = pause->heap->state;
    lull_generations_collect(pause, collection);
    if (gc->adapts) adapt(gc, pause);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    LULL_GENERATIONS_HOOKS,
    .name = "parallel",
    .summary = "Generational, with both generations in parallel and adaptive sizing",
    .log_dialect = "parallel",
    .state_bytes = sizeof(parallel),
    .options = options,
    .start = start,
    .collect = collect,
    .hotspot_flags = "UseParallelGC UseParallelOldGC",
    .hotspot_defaults = LULL_GENERATIONS_HOTSPOT_DEFAULTS,
};
