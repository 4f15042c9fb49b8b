/* The descriptor: options, set-up, allocation and invariants. */
#include "g1.h"
#include <lull/kit/verifier.h>

static const lull_option options[] = {
    LULL_YOUNG_OPTIONS(g1, "15"),
    LULL_IN_PLACE_OPTIONS(g1),
    LULL_CHAIN_OPTION(g1),
    LULL_CYCLE_OPTIONS(g1),
    LULL_MARKER_OPTIONS(g1),
    LULL_REGION_CHOICE_OPTION(offsetof(g1, choice)),
    {"live-threshold", LULL_OPTION_PERCENT, offsetof(g1, live_threshold), "85", 1, 100,
     "An old region that is fuller than this is never evacuated"},
    {"waste", LULL_OPTION_PERCENT, offsetof(g1, waste), "25", 0, 99,
     "The share of the candidates' garbage that a cycle leaves for a later one"},
    {"log-choices", LULL_OPTION_FLAG, offsetof(g1, log_choices), "off", 0, 1,
     "Record an event, with its predicted and its real cost, for each old region evacuated"},
    {0},
};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    g1 *gc = heap->state;
    lull_queue *inbox = &gc->marker.inbox;
    size_t regions = heap->blocks.count;
    if (!(gc->candidates = lull_table_new(heap, regions * sizeof *gc->candidates)) ||
        !(gc->jobs = lull_table_new(heap, regions * sizeof *gc->jobs)) ||
        !(gc->predictions = lull_table_new(heap, regions * sizeof *gc->predictions)) ||
        !lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap) ||
        !lull_barriers_init(&gc->barriers, heap, inbox) ||
        !lull_young_init(&gc->young, heap, lull_g1_evacuate, &gc->barriers.remembered, inbox) ||
        !lull_remsets_init(&gc->remsets, heap) ||
        !lull_compactor_init(&gc->compactor, &gc->marker) ||
        !lull_counter_publish(heap, "chain_breaking_cycles", &gc->young.nepotism.markings) ||
        !lull_counter_publish(heap, "old_copied_bytes", &gc->old_copied_bytes) ||
        !lull_counter_publish(heap, "old_reclaimed_bytes", &gc->old_reclaimed_bytes) ||
        !lull_counter_publish(heap, "empty_region_bytes", &gc->sweep.freed_bytes))
        return false;
    gc->marker.lists_references = true;
    lull_g1_set_marking(heap, false);
    lull_g1_resize(gc);
    return lull_cycle_init(&gc->cycle, heap,
                           (lull_cycle_hooks){lull_g1_run_cycle, lull_g1_occupancy});
}

static void declare_invariants(lull_verifier *verifier) {
    const lull_heap *heap = verifier->heap;
    g1 *gc = heap->state;
    verifier->remembered_kinds = LULL_BLOCK_YOUNG | (gc->sets_complete ? LULL_BLOCK_TRACKED : 0);
    if (heap->allocate_marked && !(heap->world.barriers & LULL_BARRIER_SNAPSHOT))
        verifier->marked_until = UINT64_MAX;
    lull_barriers_declare(&gc->barriers, verifier);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "g1",
    .summary = "Garbage-first: regions, concurrent marking, and evacuation within a pause target",
    .pause_kinds = "young mixed initial-mark remark cleanup full",
    .phases =
        "prepare copy release roots mark references finalization reclaim rebuild clear compact",
    .reclaims_within = 1,
    .log_dialect = "g1",
    .state_bytes = sizeof(g1),
    .options = options,
    .start = start,
    .refill_thread = lull_young_refill_thread,
    .admit_large = lull_young_admit_large,
    .adopt_large = lull_young_adopt_large,
    .collect = lull_g1_collect,
    .declare_invariants = declare_invariants,
    .hotspot_flags = "UseG1GC",
    .hotspot_defaults =
        LULL_YOUNG_HOTSPOT_DEFAULTS " min-young-share=5 pause-target=200ms waste=5 pacing=off "
                                    "promote-in-place=off break-chains=off",
};
