/* Young and mixed collections, the initial mark, the last resort, and the sizing after each. */
#include "g1.h"
#include <lull/kit/evacuate_loop.h>

LULL_INLINE void remember(lull_copier *copier, lull_slot *slot, lull_ref value, bool parallel) {
    g1 *gc = copier->evacuator->heap->state;
    if (slot) lull_remember(&gc->remsets, slot, value, parallel);
}

void lull_g1_evacuate(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, lull_refill_with_block, remember);
}

/* What is held back lets the first mixed collections copy. */
lull_occupancy lull_g1_occupancy(const lull_heap *heap) {
    const g1 *gc = heap->state;
    size_t room = lull_young_room(&gc->young);
    size_t held_back = 3 * lull_young_min_room(&gc->young) + lull_young_pending_bytes(&gc->young);
    return (lull_occupancy){heap->blocks.committed - room, lull_minus(room, held_back),
                            gc->young.eden_budget};
}

void lull_g1_resize(g1 *gc) {
    const lull_heap *heap = gc->young.heap;
    size_t work =
        lull_work_budget(&gc->young.predictor, heap->settings.pause_target_ns, gc->mixing);
    if (gc->mixing) work = (size_t)((double)work * lull_g1_eden_share(gc));
    /* A third for eden, a third for it to survive into, and a third for old regions' objects. */
    lull_young_resize(&gc->young, work, lull_free_bytes(&heap->blocks) / 3);
}

static void compact(g1 *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    lull_cycle_abort(&gc->cycle);
    lull_g1_set_marking(heap, false);
    lull_barriers_clear(&gc->barriers);
    gc->mixing = gc->sets_complete = false;
    lull_compact(&gc->compactor, pause);
}

static void initial_mark(g1 *gc, lull_pause *pause) {
    pause->event.kind = "initial-mark";
    lull_g1_drop_candidates(gc);
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_g1_set_marking(pause->heap, true);
    pause->heap->allocate_marked = true;
    lull_cycle_start(&gc->cycle);
    lull_pause_phase(pause, "roots");
}

/* Whether memory is running out although old regions are being collected. */
static bool mixes_in_vain(const g1 *gc) {
    return lull_young_room(&gc->young) < gc->room_before_mixing / 2;
}

static void evacuate(g1 *gc, lull_pause *pause, bool cycle_requested) {
    bool starts_cycle = cycle_requested
                            ? !lull_cycle_is_running(&gc->cycle)
                            : lull_cycle_is_due(&gc->cycle) && (!gc->mixing || mixes_in_vain(gc));
    if (!gc->mixing) gc->room_before_mixing = lull_young_room(&gc->young);
    lull_young_request request = {starts_cycle, LULL_BLOCK_TRACKED,
                                  .may_break_chains = starts_cycle && !cycle_requested};
    if (gc->mixing && !starts_cycle) lull_g1_choose_regions(gc, &request);
    lull_evacuation_totals totals = lull_young_collect(&gc->young, pause, request);
    lull_g1_log_choices(gc, pause, request.region_count);
    LULL_ADD(gc->old_copied_bytes, totals.from_old);
    LULL_ADD(gc->old_reclaimed_bytes, lull_minus(totals.old_freed, totals.from_old));
    if (gc->mixing && gc->next_candidate == gc->candidate_count) lull_g1_drop_candidates(gc);

    if (totals.failed) pause->event.cause = "evacuation-failure";
    if (lull_young_room(&gc->young) < lull_young_min_room(&gc->young)) {
        if (!totals.failed) pause->event.cause = "heap-full";
        compact(gc, pause);
    } else if (starts_cycle) {
        initial_mark(gc, pause);
    }
}

void lull_g1_collect(lull_pause *pause, lull_collection collection) {
    g1 *gc = pause->heap->state;
    if (collection == LULL_COLLECT_FULL)
        compact(gc, pause);
    else
        evacuate(gc, pause, collection == LULL_COLLECT_CONCURRENT);
    lull_g1_resize(gc);
}
