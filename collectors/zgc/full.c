/* The last resort: a compaction, whose marking takes the colour off each slot. That leaves the old
 * generation's first colour, which is 0. */
#include "zgc.h"
#include <string.h>

/* Otherwise a stale reference of that colour could not be told from one that is done. */
static void heal_everything(zgc *gc, lull_pause *pause) {
    lull_heap *heap = gc->heap;
    lull_bitmap_clear(heap->marks, heap->blocks.base, lull_extent_bytes(&heap->blocks));
    lull_marker_begin_without_stacks(&gc->young.marker, LULL_BLOCK_YOUNG | LULL_BLOCK_OLD);
    gc->young.is_marking = true;
    LULL_EACH_THREAD (thread, heap) {
        if (!lull_is_mutator(thread)) continue;
        thread->mutator.root_watermark = thread->root_base;
        lull_zgc_grey_roots(thread, gc);
    }
    lull_marker_finish(&gc->young.marker);
    lull_pause_phase(pause, "remap");
}

static void drop_forwardings(zgc *gc, zgc_generation *generation) {
    memset(generation->forwardings, 0, gc->heap->blocks.extent * sizeof(void *));
    generation->page_count = 0;
}

static void end_cycles(zgc *gc, lull_pause *pause) {
    lull_cycle_abort(&gc->old.cycle);
    lull_cycle_abort(&gc->young.cycle);
    if (gc->relocating) lull_pause_share_steps(pause, "relocate", lull_zgc_relocate_step, gc);
    gc->relocating = NULL;
    gc->wants_snapshot = gc->begins_old = false;
    if (gc->old.colour) {
        if (gc->old.page_count) heal_everything(gc, pause);
        drop_forwardings(gc, &gc->old);
    }
    gc->young.is_marking = gc->old.is_marking = false;
}

void lull_zgc_collect(lull_pause *pause, lull_collection collection) {
    (void)collection;
    lull_heap *heap = pause->heap;
    zgc *gc = heap->state;
    end_cycles(gc, pause);
    gc->old.colour = 0;
    lull_set_colours(heap, 0, 0);
    gc->old.marker.step = lull_zgc_heal_and_mark;
    lull_compact(&gc->compactor, pause);
    gc->old.marker.step = lull_zgc_mark_old;

    drop_forwardings(gc, &gc->old);
    drop_forwardings(gc, &gc->young);
    lull_table_wipe(lull_bitmap_word(gc->remembered, heap->blocks.base),
                    lull_extent_bytes(&heap->blocks) / 64);
    lull_zgc_retire_to_space(gc);
    gc->eden = (lull_bump_space){.from_top = true, .kind = gc->eden.kind};
    LULL_SET(gc->young_bytes, 0);
    LULL_SET(gc->reserve_bytes, 0); /* Until a cycle has made room for one. */
    lull_zgc_set_barriers(gc);
}
