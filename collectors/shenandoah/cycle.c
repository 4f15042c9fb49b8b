/* The steps of a cycle, beside the mutators and degenerate. */
#include "shenandoah.h"

enum { CLEANED_PER_STEP = 32 };

static void retire_spaces(shenandoah *gc) { gc->space = gc->to_space = (lull_bump_space){0}; }

void lull_shenandoah_keep_reserve(shenandoah *gc) {
    const lull_blocks *blocks = &gc->heap->blocks;
    LULL_SET(gc->reserve_bytes, lull_min(LULL_GET(blocks->committed) / 100 * gc->reserve_percent,
                                         lull_free_bytes(blocks) / 2));
}

static void begin_marking(shenandoah *gc, lull_pause *pause) {
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_set_barriers(gc->heap, LULL_BARRIER_SNAPSHOT, 0);
    gc->heap->allocate_marked = true;
    gc->phase = MARKING;
    lull_pause_phase(pause, "roots");
}

/* Mutators mark their spans meanwhile, so no step is ever alone. */
static size_t mark_step(void *marker, unsigned worker, bool alone) {
    (void)alone;
    return lull_marker_step(marker, worker, false);
}

/* Allocation stays black, since what is made until step 4 has to be updated too. */
static void end_marking(shenandoah *gc) {
    lull_set_barriers(gc->heap, 0, 0);
    retire_spaces(gc);
    lull_pinned_holes_forget(gc->heap);
    lull_sweep_begin(&gc->sweep, gc->heap);
    LULL_SET(gc->heap->stats.live_bytes, gc->marker.marked_bytes);
    gc->freed_before = gc->sweep.freed_bytes;
    gc->region_count = 0;
    gc->phase = RECLAIMING;
}

static void consider(void *context, uint32_t block, size_t live_bytes) {
    shenandoah *gc = context;
    const lull_blocks *blocks = &gc->heap->blocks;
    if (!(lull_kind_of(blocks, block) & LULL_BLOCK_LARGE) && !blocks->table[block].packed &&
        (blocks->size - live_bytes) * 100 > blocks->size * gc->garbage_threshold)
        gc->regions[LULL_ADD(gc->region_count, 1)] =
            (shenandoah_region){block, (uint32_t)live_bytes};
}

static size_t reclaim_step(void *gc, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    return lull_sweep_step(&((shenandoah *)gc)->sweep, consider, gc);
}

static void begin_evacuation(shenandoah *gc, lull_pause *pause) {
    gc->heap->allocate_marked = false;
    lull_shenandoah_condemn(gc);
    if (gc->region_count)
        lull_set_barriers(gc->heap, LULL_BARRIER_HOOK_LOAD | LULL_BARRIER_IF_CONDEMNED, 0);
    gc->phase = EVACUATING;
    lull_pause_phase(pause, "roots");
}

/* The mutators have marked their own copies. */
static size_t begin_updating(shenandoah *gc) {
    for (gclab *lab = gc->gclabs; lab < gc->gclabs + LULL_MAX_WORKERS; lab++) {
        if (!lab->room.cursor) continue;
        lull_shenandoah_mark_copies(gc->heap, lab);
        *lab = (gclab){0};
    }
    gc->phase = UPDATING;
    gc->update = (lull_slot_scan){0};
    return gc->region_count ? lull_slot_scan_begin(&gc->update, gc->heap) : 0;
}

static void begin_cleaning(shenandoah *gc) {
    lull_shenandoah_keep_failed(gc);
    lull_set_barriers(gc->heap, 0, 0);
    LULL_EACH_THREAD (thread, gc->heap)
        if (thread->own_data) *(gclab *)thread->own_data = (gclab){0};
    gc->cursor = (lull_cursor){0, gc->heap->blocks.extent};
    gc->phase = CLEANING;
}

static size_t clean_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    shenandoah *gc = context;
    size_t first = 0, count = lull_cursor_claim(&gc->cursor, CLEANED_PER_STEP, &first);
    for (uint32_t block = (uint32_t)first; block < first + count; block++) {
        unsigned kind = lull_kind_of(&gc->heap->blocks, block);
        if (!(kind & LULL_BLOCK_OLD)) continue;
        /* What is allocated after step 4 has no marks. */
        if (LULL_GET(gc->heap->blocks.table[block].born) <= gc->sweep.horizon)
            lull_pinned_holes_sweep(gc->heap, block);
        else
            lull_clear_marks(gc->heap, block);
        if (kind & LULL_BLOCK_CONDEMNED) lull_blocks_free(&gc->heap->blocks, block);
    }
    return count;
}

static void end_cycle(shenandoah *gc) {
    lull_shenandoah_keep_reserve(gc);
    gc->phase = IDLE;
}

static bool end_pause(lull_cycle *cycle, lull_pause *pause) {
    lull_pause_end(pause);
    return lull_cycle_poll(cycle);
}

static bool mark_and_choose(shenandoah *gc) {
    lull_cycle *cycle = &gc->cycle;
    lull_concurrent_phase mark = {"mark", mark_step, &gc->marker, lull_cycle_expected_live(cycle),
                                  55};
    lull_concurrent_phase reclaim = {"reclaim", reclaim_step, gc,
                                     lull_extent_bytes(&gc->heap->blocks), 57};
    lull_pause pause;
    if (!lull_cycle_pause(cycle, &pause, "initial-mark")) return false;
    begin_marking(gc, &pause);
    if (!end_pause(cycle, &pause) || !lull_cycle_phase(cycle, mark) ||
        !lull_cycle_remark(cycle, &pause, mark, NULL))
        return false;
    end_marking(gc);
    if (!end_pause(cycle, &pause) || !lull_cycle_phase(cycle, reclaim)) return false;
    if (!lull_shenandoah_is_worth_evacuating(gc)) gc->region_count = 0;
    lull_shenandoah_choose_regions(gc);
    return true;
}

bool lull_shenandoah_run_cycle(lull_heap *heap) {
    shenandoah *gc = heap->state;
    lull_cycle *cycle = &gc->cycle;
    lull_pause pause;
    if (!mark_and_choose(gc) || !lull_cycle_pause(cycle, &pause, "initial-evacuation"))
        return false;
    begin_evacuation(gc, &pause);
    lull_concurrent_phase evacuate = {"evacuate", lull_shenandoah_evacuate_step, gc,
                                      gc->region_count, 75};
    if (!end_pause(cycle, &pause) || !lull_cycle_phase(cycle, evacuate) ||
        !lull_cycle_handshake(cycle))
        return false;

    lull_concurrent_phase update = {"update", lull_shenandoah_update_step, gc, begin_updating(gc),
                                    95};
    if (!lull_cycle_phase(cycle, update) || !lull_cycle_pause(cycle, &pause, "final-update"))
        return false;
    begin_cleaning(gc);
    lull_concurrent_phase clean = {"clean", clean_step, gc, gc->cursor.end, 99};
    if (!end_pause(cycle, &pause) || !lull_cycle_phase(cycle, clean)) return false;
    end_cycle(gc);
    lull_cycle_delivered(cycle);
    return true;
}

/* What is left of a cycle, or all of one. */
static void degenerate(shenandoah *gc, lull_pause *pause) {
    if (gc->phase == IDLE) begin_marking(gc, pause);
    if (gc->phase == MARKING) {
        lull_marker_finish(&gc->marker);
        lull_pause_phase(pause, "mark");
        end_marking(gc);
    }
    if (gc->phase == RECLAIMING) {
        lull_pause_share_steps(pause, "reclaim", reclaim_step, gc);
        lull_shenandoah_choose_regions(gc);
        begin_evacuation(gc, pause);
    }
    if (gc->phase == EVACUATING) {
        lull_pause_share_steps(pause, "evacuate", lull_shenandoah_evacuate_step, gc);
        begin_updating(gc);
    }
    if (gc->phase == UPDATING) {
        lull_pause_share_steps(pause, "update", lull_shenandoah_update_step, gc);
        begin_cleaning(gc);
    }
    lull_pause_share_steps(pause, "clean", clean_step, gc);
    end_cycle(gc);
}

/* A compaction cannot follow forwarding headers. */
static void compact(shenandoah *gc, lull_pause *pause) {
    if (gc->phase > RECLAIMING) degenerate(gc, pause);
    lull_set_barriers(gc->heap, 0, 0);
    retire_spaces(gc);
    lull_compact(&gc->compactor, pause);
    end_cycle(gc);
    if (pause->is_last_resort) LULL_SET(gc->reserve_bytes, 0);
}

void lull_shenandoah_collect(lull_pause *pause, lull_collection collection) {
    shenandoah *gc = pause->heap->state;
    lull_cycle_abort(&gc->cycle);
    if (collection == LULL_COLLECT_FULL) {
        compact(gc, pause);
        return;
    }
    degenerate(gc, pause);
    pause->event.kind = "degenerate";
    LULL_ADD(gc->degenerate_cycles, 1);
    LULL_ADD(pause->heap->stats.collections.full, 1);
}
