/* Allocates and never collects: what a workload costs with no barrier and no pause. */
#include <lull/kit/bump.h>

static bool start(lull_heap *heap, lull_error *error) {
    (void)heap, (void)error;
    return true;
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    return lull_bump_refill(heap->state, heap, min_bytes, max_bytes);
}

static void collect(lull_pause *pause, lull_collection collection) {
    (void)collection;
    pause->event.kind = "none";
    pause->did_its_utmost = true;
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "epsilon",
    .summary = "Allocates and never collects",
    .pause_kinds = "none",
    .reclaims_within = LULL_NEVER_RECLAIMS,
    .log_dialect = "serial",
    .state_bytes = sizeof(lull_bump_space),
    .start = start,
    .refill = refill,
    .collect = collect,
    .unused_options = "pause-target workers step-size soft-idle",
};
