/* What a pause does beside its increments: begin a batch or a trace, or meet a shortage. */
#include "lxr.h"
#include <lull/kit/pinned_holes.h>
#include <lull/kit/slot_scan.h>

/* A batch counts every root, so it waits for this much work for each. Within that, it comes before
 * what stays on a stack is stuck, or when there is enough to wake a thread for. */
enum { BYTES_PER_ROOT = 128, MOST_PAUSES_PER_BATCH = STUCK / 2 };
#define ENOUGH_BYTES (256 * LULL_KIB)

/* A trace is worth its time once this share of the room that the last one left is gone. */
enum { WASTED_SHARE = 4 };

void lull_lxr_resize(lxr *gc) {
    lull_young_resize_over_holes(&gc->young);
    gc->lines.reserve_bytes = lull_young_eden_reserve(&gc->young);
}

LULL_INLINE void count_slot(void *gc, lull_slot *slot) {
    if (lull_is_object(slot->raw)) change_count(gc, lull_object_of(slot->raw), 1, false);
}

static bool grey_root(void *marker, lull_slot *root) {
    lull_marker_grey_roots(marker, ((lull_marker *)marker)->heap->world.first, (lull_root *)root,
                           (lull_root *)root + 1);
    return false;
}

/* This marking only shows where the objects now are, so every reference is strong to it. */
static void recount(lxr *gc, lull_pause *pause) {
    lull_heap *heap = gc->heap;
    size_t range = lull_range_bytes(&heap->blocks);
    lull_table_wipe(count_byte(gc, heap->blocks.base), range / BYTES_PER_COUNT_BYTE);
    lull_table_wipe(lull_bitmap_word(gc->lines.occupancy, heap->blocks.base), range / 64);
    lull_marker_begin(&gc->recounter, LULL_BLOCK_OLD);
    lull_visit_all_host_roots(
        heap, (lull_root_visit){LULL_WEAK_ROOTS, LULL_ALL_ROOTS, grey_root, &gc->recounter});
    lull_marker_finish(&gc->recounter);
    lull_slot_scan scan;
    for (lull_slot_scan_begin(&scan, heap); lull_slot_scan_step(&scan, heap, count_slot, gc);) {
    }
    lull_lxr_begin_sweep(gc);
    lull_pause_share_steps(pause, "recount", lull_lxr_sweep_step, gc);
}

static void compact(lxr *gc, lull_pause *pause) {
    lull_cycle_abort(&gc->cycle);
    lull_cycle_abort(&gc->counting);
    lull_lxr_forget_evacuees(gc);
    lull_barriers_clear(&gc->barriers);
    lull_work_clear(&gc->decrements);
    lull_compact(&gc->compactor, pause);
    lull_pinned_holes_forget(gc->heap); /* Their lines are about to be listed. */
    recount(gc, pause);
    gc->used_after_trace = lull_used_bytes(gc->heap);
}

/* `packets` were waiting as the pause began. What its increments have deferred is for the next. */
static void begin_batch(lxr *gc, size_t packets) {
    gc->batch = (lull_cursor){0, packets};
    gc->root_count = gc->work_since_batch = gc->pauses_since_batch = 0;
    lull_lxr_count_host_roots(gc);
    LULL_ADD(gc->batches, 1);
}

static void take_batch_now(lxr *gc, lull_pause *pause, size_t packets) {
    lull_cycle_abort(&gc->counting);
    begin_batch(gc, packets);
    LULL_EACH_THREAD (thread, gc->heap)
        lull_lxr_count_roots(gc, thread, thread->root_base, thread->mutator.root_top);
    lull_pause_run_steps(pause, "decrement", lull_lxr_decrement_step, gc, UINT64_MAX);
    gc->blocks = (lull_cursor){0, gc->heap->blocks.extent};
    lull_pause_run_steps(pause, "recycle", lull_lxr_recycle_step, gc, UINT64_MAX);
}

static bool is_short_of_room(const lxr *gc) {
    size_t blocks = lull_young_room(&gc->young), least = lull_young_min_room(&gc->young);
    return blocks + gc->lines.recyclable_bytes < least || blocks < least / 2;
}

static void sweep_for_room(lxr *gc, lull_pause *pause) {
    bool swept = false;
    while (!lull_cursor_is_finished(&gc->lines.sweep.blocks) &&
           lull_young_room(&gc->young) + gc->lines.recyclable_bytes < 2 * gc->lines.reserve_bytes &&
           lull_lxr_sift_or_sweep_step(gc, 0, true))
        swept = true;
    if (swept) lull_pause_phase(pause, "sweep");
}

bool lull_lxr_collect_young(lxr *gc, lull_pause *pause, bool promote_all) {
    bool is_tracing = lull_cycle_is_running(&gc->cycle);
    sweep_for_room(gc, pause);
    gc->due_packets = gc->barriers.overwritten.length;
    lull_evacuation_totals totals = lull_lxr_increment(gc, pause, promote_all);
    gc->work_since_batch += totals.promoted + totals.logged_slots * LULL_SLOT_WORK;
    gc->pauses_since_batch++;
    sweep_for_room(gc, pause);
    if (is_short_of_room(gc) && !is_tracing) {
        take_batch_now(gc, pause, gc->due_packets);
        gc->due_packets = 0;
    }
    if (!is_short_of_room(gc)) return true;
    pause->event.cause = is_tracing ? "concurrent-mode-failure" : "heap-full";
    compact(gc, pause);
    return false;
}

static bool trace_is_due(const lxr *gc) {
    const lull_heap *heap = gc->heap;
    size_t used = lull_minus(lull_used_bytes(heap), gc->young.held);
    size_t room = lull_minus(heap->blocks.committed, gc->used_after_trace);
    if (!gc->cycle.predicts) return lull_cycle_is_due(&gc->cycle);
    return lull_young_room(&gc->young) < gc->lines.reserve_bytes ||
           (used > gc->used_after_trace + room / WASTED_SHARE && lull_cycle_is_due(&gc->cycle));
}

static bool batch_is_due(const lxr *gc) {
    return !lull_cycle_is_running(&gc->counting) && gc->due_packets &&
           gc->work_since_batch >= BYTES_PER_ROOT * LULL_GET(gc->root_count) &&
           (gc->work_since_batch >= lull_min(ENOUGH_BYTES, gc->young.eden_budget) ||
            gc->pauses_since_batch >= MOST_PAUSES_PER_BATCH);
}

/* It takes over what is left of a batch. */
static void begin_trace(lxr *gc, lull_pause *pause) {
    pause->event.kind = "initial-mark";
    lull_cycle_abort(&gc->counting);
    lull_lxr_choose_evacuees(gc);
    lull_marker_begin_without_stacks(&gc->marker, LULL_BLOCK_OLD);
    LULL_EACH_THREAD (thread, gc->heap) lull_marker_grey_host_roots(&gc->marker, thread);
    lull_lxr_set_marking(gc, true);
}

static void collect_young(lxr *gc, lull_pause *pause, bool is_requested) {
    bool is_tracing = lull_cycle_is_running(&gc->cycle);
    bool traces = !is_tracing && (is_requested || trace_is_due(gc));
    if (!lull_lxr_collect_young(gc, pause, traces) || is_tracing || !(traces || batch_is_due(gc)))
        return;
    if (traces) begin_trace(gc, pause);
    begin_batch(gc, gc->due_packets);
    lull_visit_roots(gc->heap, lull_lxr_count_roots, gc);
    lull_cycle_start(traces ? &gc->cycle : &gc->counting);
    lull_pause_phase(pause, "roots");
}

void lull_lxr_collect(lull_pause *pause, lull_collection collection) {
    lxr *gc = pause->heap->state;
    if (collection == LULL_COLLECT_FULL)
        compact(gc, pause);
    else
        collect_young(gc, pause, collection == LULL_COLLECT_CONCURRENT);
    lull_lxr_resize(gc);
}
