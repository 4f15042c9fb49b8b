/* Parallel marking with the world stopped, and lazy sweeping: a mutator that needs memory sweeps a
 * few blocks, and bumps through their holes. Nothing moves, unless an allocation would otherwise
 * fail. */
#include <lull/kit/free_lists.h>
#include <lull/kit/marker.h>
#include <lull/kit/packs.h>

typedef struct marksweep {
    lull_free_lists space;
    lull_marker marker;
    lull_compactor compactor;
} marksweep;

static const lull_option options[] = {LULL_MARKER_OPTIONS(marksweep), {0}};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    marksweep *gc = heap->state;
    return lull_marker_init(&gc->marker, heap) && lull_packs_init(heap) &&
           lull_free_lists_init(&gc->space, heap) &&
           lull_compactor_init(&gc->compactor, &gc->marker);
}

static void collect(lull_pause *pause, lull_collection collection) {
    marksweep *gc = pause->heap->state;
    lull_free_lists_finish_sweep(&gc->space, pause);
    lull_free_lists_collect(&gc->space, &gc->compactor, pause, collection == LULL_COLLECT_YOUNG);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "marksweep",
    .summary = "Parallel marking, segregated free lists and a lazy sweep",
    .pause_kinds = "full",
    .phases = "mark sweep compact",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(marksweep),
    .options = options,
    .start = start,
    .refill_thread = lull_free_lists_refill_thread,
    .admit_large = lull_free_lists_admit_large,
    .collect = collect,
    .unused_options = "pause-target",
};
