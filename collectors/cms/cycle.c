/* Steps 2 to 5 of a cycle. */
#include "cms.h"

/* The longer a card waits, the more stores one cleaning serves. But the log must stay short. */
enum { MAX_WAITING_CARD_PACKETS = 256 };

void lull_cms_set_marking(lull_heap *heap, bool marking) {
    ((cms *)heap->state)->marking = heap->allocate_marked = marking;
    lull_set_barriers(heap, 0, LULL_BLOCK_YOUNG | (marking ? LULL_BLOCK_OLD : 0));
}

static size_t mark_step(void *context, unsigned worker, bool alone) {
    cms *gc = context;
    if (LULL_GET(gc->barriers.dirty_cards.length) > MAX_WAITING_CARD_PACKETS)
        lull_cards_clean(&gc->barriers);
    return lull_marker_step(&gc->marker, worker, alone);
}

static size_t preclean_step(void *context, unsigned worker, bool alone) {
    cms *gc = context;
    size_t cleaned = lull_cards_clean(&gc->barriers);
    return cleaned + lull_marker_step(&gc->marker, worker, alone);
}

bool lull_cms_run_cycle(lull_heap *heap) {
    cms *gc = heap->state;
    lull_cycle *cycle = &gc->cycle;
    size_t live = lull_cycle_expected_live(cycle);
    lull_concurrent_phase mark = {"mark", mark_step, gc, live, 95};
    lull_concurrent_phase preclean = {"preclean", preclean_step, gc, live, 95};
    lull_concurrent_phase sweep = {"sweep", lull_free_lists_sweep_step, &gc->old};

    lull_pause remark;
    if (!lull_cycle_phase(cycle, mark) ||
        !lull_cycle_remark(cycle, &remark, preclean, lull_cms_collect_for_remark))
        return false;
    lull_cms_set_marking(heap, false);
    lull_evacuator_retire_spans(&gc->young.evacuator);
    lull_free_lists_begin_sweep(&gc->old);
    gc->took_from_eden = false;
    LULL_SET(gc->held_back, gc->held_back - gc->held_back / 64);
    LULL_SET(heap->stats.live_bytes, gc->marker.marked_bytes);
    lull_cycle_delivered(cycle);
    lull_pause_end(&remark);

    return lull_cycle_phase(cycle, sweep);
}
