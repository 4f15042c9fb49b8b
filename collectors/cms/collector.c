/* The descriptor: options, set-up, allocation and invariants. */
#include "cms.h"
#include <lull/kit/verifier.h>

static const lull_option options[] = {
    LULL_YOUNG_OPTIONS(cms, "6"),
    LULL_GUARANTEE_OPTION(cms),
    LULL_IN_PLACE_OPTIONS(cms),
    LULL_CYCLE_OPTIONS(cms),
    LULL_MARKER_OPTIONS(cms),
    LULL_CHAIN_OPTION(cms),
    {0},
};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    cms *gc = heap->state;
    lull_queue *inbox = &gc->marker.inbox;
    if (!lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap) ||
        !lull_barriers_init(&gc->barriers, heap, inbox) ||
        !lull_young_init(&gc->young, heap, lull_cms_evacuate, &gc->barriers.remembered, inbox) ||
        !lull_free_lists_init(&gc->old, heap) ||
        !lull_compactor_init(&gc->compactor, &gc->marker) ||
        !lull_counter_publish(heap, "chain_breaking_cycles", &gc->young.nepotism.markings) ||
        !lull_counter_publish(heap, "concurrent_mode_failures", &gc->concurrent_mode_failures))
        return false;
    gc->marker.lists_references = true;
    lull_cms_set_marking(heap, false);
    lull_young_resize_over_holes(&gc->young);
    return lull_cycle_init(&gc->cycle, heap,
                           (lull_cycle_hooks){lull_cms_run_cycle, lull_cms_occupancy});
}

static void declare_invariants(lull_verifier *verifier) {
    cms *gc = verifier->heap->state;
    verifier->remembered_kinds = LULL_BLOCK_YOUNG;
    verifier->black_never_hides_white = gc->marking;
    lull_barriers_declare(&gc->barriers, verifier);
    lull_marker_declare_grey(&gc->marker, verifier);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "cms",
    .summary = "Concurrent mark-sweep: a copying young generation over free lists",
    .pause_kinds = "young initial-mark remark full",
    .phases = "prepare copy release roots mark preclean references finalization sweep compact",
    .reclaims_within = 1,
    .log_dialect = "cms",
    .state_bytes = sizeof(cms),
    .options = options,
    .start = start,
    .refill_thread = lull_young_refill_thread,
    .admit_large = lull_young_admit_large,
    .adopt_large = lull_young_adopt_large,
    .collect = lull_cms_collect,
    .declare_invariants = declare_invariants,
    .hotspot_flags = "UseConcMarkSweepGC UseParNewGC",
    .hotspot_defaults =
        LULL_YOUNG_HOTSPOT_DEFAULTS " new-ratio=2 pacing=off promote-in-place=off break-chains=off",
};
