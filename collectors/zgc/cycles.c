/* The steps of the young and the old cycle. */
#include "zgc.h"
#include <lull/kit/flight.h>
#include <lull/kit/pinned_holes.h>

enum { RESERVED_SHARE = 64, WORTHWHILE_SHARE = 32, CLEANED_PER_STEP = 32 };

void lull_zgc_keep_reserve(zgc *gc) {
    const lull_blocks *blocks = &gc->heap->blocks;
    LULL_SET(gc->reserve_bytes,
             lull_min(LULL_GET(blocks->committed) / RESERVED_SHARE + 2 * blocks->size,
                      lull_free_bytes(blocks) / 2));
}

void lull_zgc_retire_to_space(zgc *gc) {
    gc->to_space = (lull_bump_space){0};
    for (unsigned worker = 0; worker < LULL_MAX_WORKERS; worker++)
        gc->copiers[worker].buffer = (lull_span){0};
}

static void open_cursor(zgc_generation *generation) {
    generation->cursor = (lull_cursor){0, LULL_GET(generation->marker.heap->blocks.extent)};
}

static bool end_pause(lull_cycle *cycle, lull_pause *pause) {
    lull_pause_end(pause);
    return lull_cycle_poll(cycle);
}

static bool end_pause_and_visit(zgc *gc, lull_cycle *cycle, lull_pause *pause,
                                lull_thread_action *visit) {
    lull_zgc_set_barriers(gc);
    lull_visit_on_waking(gc->heap, visit, gc);
    return end_pause(cycle, pause) && lull_cycle_visit_sleepers(cycle);
}

static void begin_young_marking(zgc *gc) {
    lull_marker_begin_without_stacks(&gc->young.marker, gc->eden.kind & EDENS);
    gc->eden = (lull_bump_space){.from_top = true, .kind = gc->eden.kind ^ EDENS};
    gc->young.is_marking = true;
    gc->relocating = NULL;
    lull_zgc_open_remembered(gc);
}

static void begin_old_marking(zgc *gc) {
    lull_marker_begin_without_stacks(&gc->old.marker, LULL_BLOCK_OLD);
    gc->old.is_marking = gc->heap->allocate_marked = true;
    gc->snapshot_clock = gc->heap->blocks.clock;
    gc->to_space = (lull_bump_space){0};
}

static bool finish_marking(zgc *gc, zgc_generation *generation, lull_concurrent_phase mark) {
    lull_pause pause;
    if (!lull_cycle_phase(&generation->cycle, mark) ||
        !lull_cycle_remark(&generation->cycle, &pause, mark, NULL))
        return false;
    generation->is_marking = false;
    generation->page_count = 0;
    generation->garbage_bytes = generation->table_bytes = 0;
    open_cursor(generation);
    lull_zgc_set_barriers(gc);
    if (generation == &gc->old) {
        lull_pinned_holes_forget(gc->heap);
        lull_sweep_begin(&gc->sweep, gc->heap);
    }
    return end_pause(&generation->cycle, &pause);
}

static size_t prepare_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    zgc_generation *generation = context;
    size_t index = 0;
    if (!lull_cursor_claim(&generation->cursor, 1, &index)) return 0;
    if (generation->pages[index].is_sparse)
        lull_zgc_build_forwarding(generation->marker.heap->state, generation,
                                  generation->pages[index].block);
    return 1;
}

/* With an empty set, the colour stays, and so does every reference. */
static bool relocate(zgc *gc, zgc_generation *generation) {
    lull_cycle *cycle = &generation->cycle;
    uint32_t count = generation->page_count;
    lull_concurrent_phase prepare = {"prepare", prepare_step, generation, count, 75};
    lull_concurrent_phase copy = {"relocate", lull_zgc_relocate_step, gc, count, 99};
    lull_pause pause;
    generation->cursor = (lull_cursor){0, count};
    if (!lull_cycle_phase(cycle, prepare) || !lull_cycle_pause(cycle, &pause, "relocate-start"))
        return false;
    if (generation == &gc->old) gc->heap->allocate_marked = false;
    if (!count) return end_pause(cycle, &pause);
    generation->colour ^= LULL_COLOUR_PARITY;
    generation->relocation = (lull_cursor){0, count};
    gc->relocating = generation;
    lull_zgc_retire_to_space(gc);
    return end_pause_and_visit(gc, cycle, &pause, lull_zgc_heal_roots) &&
           lull_cycle_phase(cycle, copy);
}

static void learn_survival(zgc *gc, size_t collected) {
    size_t survived =
        ((size_t)gc->young.page_count << gc->heap->blocks.shift) - gc->young.garbage_bytes;
    if (collected) LULL_SET(gc->survival, (unsigned)(survived * ALL_SURVIVE / collected));
}

bool lull_zgc_run_young(lull_heap *heap) {
    zgc *gc = heap->state;
    lull_cycle *cycle = &gc->young.cycle;
    lull_pause pause;
    if (!lull_cycle_pause(cycle, &pause, gc->wants_snapshot ? "initial-mark" : "young-mark"))
        return false;
    size_t collected = gc->young_bytes;
    begin_young_marking(gc);
    if ((gc->begins_old = gc->wants_snapshot)) begin_old_marking(gc);
    lull_concurrent_phase mark = {"mark-young", lull_zgc_mark_young, gc,
                                  collected / ALL_SURVIVE * gc->survival, 60};
    lull_concurrent_phase select = {"select", lull_zgc_select_young, gc, heap->blocks.extent, 65};
    if (!end_pause_and_visit(gc, cycle, &pause, lull_zgc_grey_roots) ||
        !finish_marking(gc, &gc->young, mark) || !lull_cycle_phase(cycle, select))
        return false;
    learn_survival(gc, collected);
    if (!relocate(gc, &gc->young)) return false;
    lull_zgc_keep_reserve(gc);
    lull_cycle_delivered(cycle);
    LULL_ADD(heap->stats.collections.young, 1);
    return true;
}

/* Only a block that the sweep has judged has marks for all that is live in it. */
static size_t clean_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    zgc *gc = context;
    lull_heap *heap = gc->heap;
    size_t first = 0, count = lull_cursor_claim(&gc->old.cursor, CLEANED_PER_STEP, &first);
    for (uint32_t block = (uint32_t)first; block < first + count; block++) {
        if (!(lull_kind_of(&heap->blocks, block) & LULL_BLOCK_OLD)) continue;
        if (LULL_GET(heap->blocks.table[block].born) > gc->sweep.horizon ||
            !lull_has_pinned_holes(heap, block)) {
            lull_clear_marks(heap, block);
            continue;
        }
        lull_zgc_forget_unmarked(gc, block);
        lull_pinned_holes_sweep(heap, block);
    }
    return count;
}

/* However few blocks move, every reference to an old object has to be healed. */
static bool is_worth_relocating(const zgc *gc) {
    const lull_blocks *blocks = &gc->heap->blocks;
    return gc->old.garbage_bytes >
           lull_min(LULL_GET(blocks->committed) / WORTHWHILE_SHARE, lull_free_bytes(blocks) / 4);
}

static bool mark_old(zgc *gc) {
    lull_cycle *cycle = &gc->old.cycle, *young = &gc->young.cycle;
    if (!lull_cycle_hold(cycle, young)) return false;
    /* What is young at the snapshot survives the cycle, so then all is made old first. */
    if (lull_cycle_is_requested(cycle) && !lull_cycle_run_held(cycle, young)) return false;
    gc->wants_snapshot = true;
    if (!lull_cycle_run_held(cycle, young)) return false;
    gc->wants_snapshot = false;
    size_t promoted = gc->young.marker.marked_bytes;
    lull_cycle_release(young);
    lull_concurrent_phase mark = {"mark", lull_zgc_mark_old, &gc->old.marker,
                                  lull_cycle_expected_live(cycle), 60};
    if (!finish_marking(gc, &gc->old, mark)) return false;
    LULL_SET(gc->heap->stats.live_bytes, gc->old.marker.marked_bytes + promoted);
    return true;
}

bool lull_zgc_run_old(lull_heap *heap) {
    zgc *gc = heap->state;
    lull_cycle *cycle = &gc->old.cycle;
    lull_concurrent_phase select = {"select", lull_zgc_select_old, gc,
                                    LULL_GET(heap->blocks.extent), 65};
    if (!mark_old(gc) || !lull_cycle_hold(cycle, &gc->young.cycle) ||
        !lull_cycle_phase(cycle, select))
        return false;
    if (!is_worth_relocating(gc)) gc->old.page_count = 0;
    LULL_ADD(gc->old_relocations, gc->old.page_count > 0);
    if (!relocate(gc, &gc->old)) return false;
    lull_zgc_keep_reserve(gc);
    lull_cycle_delivered(cycle);
    open_cursor(&gc->old);
    /* Until the handshake, a mutator may be the last to let go of a block, and free it. */
    if (!lull_cycle_handshake(cycle) ||
        !lull_cycle_phase(cycle, (lull_concurrent_phase){"clean", clean_step, gc}))
        return false;
    lull_cycle_release(&gc->young.cycle);
    return true;
}
