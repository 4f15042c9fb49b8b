/* Young collections, the initial mark, the fallback to a compaction, and the sizing after each. */
#include "cms.h"
#include <lull/kit/evacuate_loop.h>
#include <lull/kit/references.h>

/* Before a fresh block, try this many steps of a sweep that the cycle's thread is behind with. */
enum { LAZY_SWEEP_STEPS = 8 };

/* The blocks with the longest holes are filled last, so what is held back is those; and left alone,
 * they become free. */
static void hold_back_unusable_holes(cms *gc) {
    size_t bytes = lull_min(2 * LULL_GET(gc->old.bytes), gc->old.heap->blocks.committed / 4);
    if (bytes > LULL_GET(gc->held_back)) LULL_SET(gc->held_back, bytes);
}

static lull_span refill_without_holes(cms *gc, unsigned worker, size_t bytes) {
    lull_blocks *blocks = &gc->old.heap->blocks;
    for (unsigned steps = 0;; steps++) {
        bool spare_blocks = lull_young_room(&gc->young) > lull_young_eden_reserve(&gc->young);
        if ((spare_blocks && steps >= LAZY_SWEEP_STEPS && lull_free_bytes(blocks)) ||
            !lull_free_lists_sweep_step(&gc->old, worker, false)) {
            if (!spare_blocks) LULL_SET(gc->took_from_eden, true);
            hold_back_unusable_holes(gc);
            return lull_blocks_take_old(blocks);
        }
        lull_span hole = lull_free_lists_take(&gc->old, worker, (lull_span){0}, bytes);
        if (hole.cursor) return hole;
    }
}

LULL_INLINE lull_span refill_old(lull_copier *copier, lull_span rest, size_t bytes) {
    cms *gc = copier->evacuator->heap->state;
    lull_span hole = lull_free_lists_take(&gc->old, copier->worker, rest, bytes);
    return hole.cursor ? hole : refill_without_holes(gc, copier->worker, bytes);
}

LULL_INLINE void grey_old_referent(lull_copier *copier, lull_slot *slot, lull_ref value,
                                   bool parallel) {
    (void)slot, (void)parallel;
    if (!lull_bitmap_test(copier->evacuator->heap->marks, value)) lull_copier_shade(copier, value);
}

void lull_cms_evacuate(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, refill_old, grey_old_referent);
}

static size_t free_bytes(const cms *gc) {
    return lull_young_room(&gc->young) + LULL_GET(gc->old.bytes);
}

lull_occupancy lull_cms_occupancy(const lull_heap *heap) {
    const cms *gc = heap->state;
    size_t blocks = lull_young_room(&gc->young), holes = LULL_GET(gc->old.bytes);
    size_t headroom = lull_minus(blocks, lull_young_eden_reserve(&gc->young)) + holes;
    headroom -= lull_min(LULL_GET(gc->held_back), headroom / 8 * 7);
    return (lull_occupancy){lull_minus(heap->blocks.committed, blocks + holes),
                            lull_minus(headroom, lull_young_pending_bytes(&gc->young)),
                            gc->young.eden_budget};
}

static void compact(cms *gc, lull_pause *pause) {
    lull_cycle_abort(&gc->cycle);
    lull_cms_set_marking(pause->heap, false);
    lull_barriers_clear(&gc->barriers);
    gc->took_from_eden = false;
    lull_compact(&gc->compactor, pause);
}

static bool short_of_room(const cms *gc, size_t wanted) {
    return free_bytes(gc) < wanted ||
           lull_young_room(&gc->young) < lull_young_min_room(&gc->young) / 2;
}

static void grey_if_unmarked(lull_heap *heap, lull_packet **log, lull_ref value) {
    if (!lull_bitmap_test(heap->marks, value)) lull_log_append(log, &heap->marker->inbox, value);
}

/* Returns false if it had to compact. */
static bool collect_young(cms *gc, lull_pause *pause, lull_young_request request) {
    request.watched_kinds = gc->marking ? LULL_BLOCK_OLD : 0;
    /* What is promoted in place is left to the marker, so not once the marking is ending. */
    if (gc->marking && !request.promote_all && !lull_marking_has_ended(pause->heap))
        request.shade_in_place = grey_if_unmarked;
    while (!lull_young_is_guaranteed(&gc->young) && lull_free_lists_sweep_step(&gc->old, 0, true)) {
    }
    bool guaranteed = lull_young_is_guaranteed(&gc->young);
    if (guaranteed && !lull_young_collect(&gc->young, pause, request).failed) return true;
    pause->event.cause = guaranteed    ? "promotion-failure"
                         : gc->marking ? "concurrent-mode-failure"
                                       : "promotion-guarantee";
    LULL_ADD(gc->concurrent_mode_failures, !guaranteed && gc->marking);
    compact(gc, pause);
    return false;
}

void lull_cms_collect_for_remark(lull_pause *pause) {
    cms *gc = pause->heap->state;
    collect_young(gc, pause, (lull_young_request){.promote_all = true});
    lull_young_resize_over_holes(&gc->young);
}

static void initial_mark(cms *gc, lull_pause *pause) {
    pause->event.kind = "initial-mark";
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_cms_set_marking(pause->heap, true);
    lull_cycle_start(&gc->cycle);
    lull_pause_phase(pause, "roots");
}

static void collect_generation(cms *gc, lull_pause *pause, bool cycle_requested) {
    bool running = lull_cycle_is_running(&gc->cycle);
    bool tapped = gc->took_from_eden && gc->cycle.predicts;
    bool starts_cycle = !running && (cycle_requested || tapped || lull_cycle_is_due(&gc->cycle));
    lull_young_request request = {starts_cycle,
                                  .may_break_chains = starts_cycle && !cycle_requested};
    if (!collect_young(gc, pause, request)) return;

    bool swept = false;
    while (short_of_room(gc, 3 * gc->young.wanted_bytes) &&
           lull_free_lists_sweep_step(&gc->old, 0, true))
        swept = true;
    if (swept) lull_pause_phase(pause, "sweep");
    if (short_of_room(gc, lull_young_min_room(&gc->young))) {
        pause->event.cause = gc->marking ? "concurrent-mode-failure" : "heap-full";
        LULL_ADD(gc->concurrent_mode_failures, gc->marking);
        compact(gc, pause);
    } else if (starts_cycle) {
        initial_mark(gc, pause);
    }
}

void lull_cms_collect(lull_pause *pause, lull_collection collection) {
    cms *gc = pause->heap->state;
    if (collection == LULL_COLLECT_FULL)
        compact(gc, pause);
    else
        collect_generation(gc, pause, collection == LULL_COLLECT_CONCURRENT);
    lull_young_resize_over_holes(&gc->young);
}
