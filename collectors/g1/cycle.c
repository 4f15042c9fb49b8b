/* Steps 2 to 7 of a cycle. */
#include "g1.h"

enum { CLEARED_PER_STEP = 64, TRACKED_PER_POLL = 1024 };

void lull_g1_set_marking(lull_heap *heap, bool marking) {
    lull_set_barriers(heap, marking ? LULL_BARRIER_SNAPSHOT : 0,
                      LULL_BLOCK_YOUNG | LULL_BLOCK_TRACKED);
}

static void consider(void *context, uint32_t block, size_t live_bytes) {
    g1 *gc = context;
    const lull_blocks *blocks = &gc->young.heap->blocks;
    if (!(lull_kind_of(blocks, block) & LULL_BLOCK_LARGE) && !blocks->table[block].packed &&
        live_bytes < blocks->size && live_bytes * 100 <= blocks->size * gc->live_threshold)
        gc->candidates[LULL_ADD(gc->candidate_count, 1)] =
            (g1_candidate){.block = block, .live_bytes = (uint32_t)live_bytes};
}

static size_t reclaim_step(void *gc, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    return lull_sweep_step(&((g1 *)gc)->sweep, consider, gc);
}

static bool track_candidates(g1 *gc) {
    if (!lull_g1_rank_candidates(gc)) return false;
    lull_g1_trim_candidates(gc);
    for (uint32_t i = 0; i < gc->candidate_count; i++) {
        lull_remsets_track(&gc->remsets, gc->candidates[i].block);
        if (i % TRACKED_PER_POLL == 0 && !lull_cycle_poll(&gc->cycle)) return false;
    }
    return lull_cycle_handshake(&gc->cycle);
}

static size_t rebuild_step(void *context, unsigned worker, bool alone) {
    (void)worker;
    g1 *gc = context;
    return lull_remsets_scan_step(&gc->remsets, &gc->rebuild, !alone);
}

static bool rebuild_sets(g1 *gc) {
    size_t steps = lull_slot_scan_begin(&gc->rebuild, gc->young.heap);
    return lull_cycle_phase(&gc->cycle,
                            (lull_concurrent_phase){"rebuild", rebuild_step, gc, steps, 85});
}

/* Only old blocks have marks, and no block becomes old with marks any more. */
static size_t clear_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    g1 *gc = context;
    const lull_heap *heap = gc->young.heap;
    size_t first = 0, count = lull_cursor_claim(&gc->cursor, CLEARED_PER_STEP, &first);
    for (uint32_t block = (uint32_t)first; block < first + count; block++)
        if (lull_kind_of(&heap->blocks, block) & LULL_BLOCK_OLD) lull_clear_marks(heap, block);
    return count;
}

static bool mark(g1 *gc) {
    lull_heap *heap = gc->young.heap;
    lull_cycle *cycle = &gc->cycle;
    lull_concurrent_phase phase = {"mark", lull_marker_step, &gc->marker,
                                   lull_cycle_expected_live(cycle), 55};
    lull_pause remark;
    if (!lull_cycle_phase(cycle, phase) || !lull_cycle_remark(cycle, &remark, phase, NULL))
        return false;
    lull_g1_set_marking(heap, false);
    lull_evacuator_retire_spans(&gc->young.evacuator);
    lull_sweep_begin(&gc->sweep, heap);
    LULL_SET(heap->stats.live_bytes, gc->marker.marked_bytes);
    lull_pause_end(&remark);
    return lull_cycle_poll(cycle);
}

bool lull_g1_run_cycle(lull_heap *heap) {
    g1 *gc = heap->state;
    lull_cycle *cycle = &gc->cycle;
    gc->candidate_count = gc->next_candidate = 0;
    lull_concurrent_phase reclaim = {"reclaim", reclaim_step, gc, lull_extent_bytes(&heap->blocks),
                                     58};
    if (!mark(gc) || !lull_cycle_phase(cycle, reclaim) || !track_candidates(gc)) return false;
    if (gc->candidate_count && !rebuild_sets(gc)) return false;

    lull_pause cleanup;
    if (!lull_cycle_pause(cycle, &cleanup, "cleanup")) return false;
    heap->allocate_marked = false;
    if (gc->candidate_count) {
        lull_share_roots(heap, (unsigned)heap->settings.workers, lull_expose_tracked_roots, NULL);
        LULL_EACH_THREAD (thread, heap) lull_expose_tracked_host_roots(thread);
    }
    lull_pause_end(&cleanup);
    if (!lull_cycle_visit_parked(cycle)) return false;
    gc->sets_complete = true;

    gc->cursor = (lull_cursor){0, LULL_GET(heap->blocks.extent)};
    lull_concurrent_phase clear = {"clear", clear_step, gc, gc->cursor.end, 88};
    if (!lull_cycle_phase(cycle, clear) || !lull_g1_rank_candidates(gc)) return false;
    gc->mixing = gc->candidate_count;
    lull_cycle_delivered(cycle);
    return true;
}
