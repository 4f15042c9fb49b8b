/* The descriptor: options, set-up, allocation and invariants. */
#include "cms.h"
#include <lull/kit/verifier.h>

static const lull_option options[] = {
    LULL_YOUNG_OPTIONS(cms, "6"),
    LULL_CYCLE_OPTIONS(cms),
    LULL_MARKER_OPTIONS(cms),
    {0},
};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    cms *gc = heap->state;
    lull_queue *inbox = &gc->marker.inbox;
    if (!lull_marker_init(&gc->marker, heap) || !lull_barriers_init(&gc->barriers, heap, inbox) ||
        !lull_young_init(&gc->young, heap, cms_evacuate, &gc->barriers.remembered, inbox) ||
        !lull_free_lists_init(&gc->old, heap) ||
        !lull_compactor_init(&gc->compactor, &gc->marker) ||
        !lull_counter_publish(heap, "concurrent_mode_failures", &gc->concurrent_mode_failures))
        return false;
    cms_set_marking(heap, false);
    cms_resize(gc);
    return lull_cycle_init(&gc->cycle, heap, (lull_cycle_hooks){cms_run_cycle, cms_occupancy});
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    return lull_young_refill(&((cms *)heap->state)->young, min_bytes, max_bytes);
}

static bool admit_large(lull_heap *heap, size_t bytes) {
    return lull_young_admit_large(&((cms *)heap->state)->young, bytes);
}

static void adopt_large(lull_heap *heap, lull_ref object) {
    lull_young_adopt_large(&((cms *)heap->state)->young, object);
}

static void declare_invariants(lull_verifier *verifier) {
    cms *gc = verifier->heap->state;
    verifier->remembered_kinds = LULL_BLOCK_YOUNG;
    verifier->black_never_hides_white = gc->marking;
    verifier->marked_until = gc->sweep.horizon; /* Sweeping a block gives it a later birth. */
    lull_barriers_declare(&gc->barriers, verifier);
    lull_marker_declare_grey(&gc->marker, verifier);
    lull_free_lists_declare(&gc->old, verifier);
}

const lull_collector lull_cms = {
    LULL_COLLECTOR_HEADER,
    .name = "cms",
    .summary = "Concurrent mark-sweep: a copying young generation over free lists",
    .state_bytes = sizeof(cms),
    .options = options,
    .start = start,
    .refill = refill,
    .admit_large = admit_large,
    .adopt_large = adopt_large,
    .collect = cms_collect,
    .declare_invariants = declare_invariants,
};
