/* The trace, which finds cycles, stuck counts and what only weak references lead to. */
#include "lxr.h"

/* Of a word of the marks: the last of each granule, which an object that starts there covers. */
#define GRANULE_ENDS UINT64_C(0xaaaaaaaaaaaaaaaa)

void lull_lxr_set_marking(lxr *gc, bool marking) {
    gc->heap->allocate_marked = marking;
    lull_set_barriers(gc->heap, LULL_BARRIER_FIELDS | (marking ? LULL_BARRIER_SNAPSHOT : 0),
                      LULL_BLOCK_YOUNG);
}

/* From here on, survivors go only into blocks that have been swept, or are fresh. */
void lull_lxr_begin_sweep(lxr *gc) {
    lull_lxr_set_marking(gc, false);
    lull_lines_forget(&gc->lines);
    lull_sweep_begin(&gc->lines.sweep, gc->heap);
    LULL_SET(gc->heap->stats.live_bytes, gc->marker.marked_bytes);
}

/* Drops each decrement whose object is about to be swept or moved. A weak root may have counted the
 * first kind, and the second was not yet tracked. */
static size_t sift_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    lxr *gc = context;
    size_t ticket = 0, kept = 0;
    if (!lull_cursor_claim(&gc->batch, 1, &ticket)) return 0;
    lull_packet *packet;
    for (unsigned turns = 0; !(packet = lull_queue_pop(&gc->barriers.overwritten));)
        lull_relax(&turns);
    for (size_t i = 0; i < packet->count; i++) {
        lull_ref reference = (lull_ref)(packet->items[kept] = packet->items[i]);
        kept += lull_bitmap_test(gc->heap->marks, lull_object_of(reference)) &&
                !(lull_kind_at(&gc->heap->blocks, reference) & LULL_BLOCK_TRACKED);
    }
    packet->count = kept;
    lull_queue_push(&gc->barriers.overwritten, packet);
    return 1;
}

static void bury_unmarked(lxr *gc, uint32_t block) {
    lull_span span = lull_block_span(&gc->heap->blocks, block);
    for (char *at = span.cursor; at < span.limit; at += LULL_BITMAP_STRIDE) {
        uint64_t *dead = lull_bitmap_word(gc->lines.occupancy, at);
        uint64_t unmarked = ~LULL_GET(*lull_bitmap_word(gc->heap->marks, at));
        LULL_EACH_BIT (rest, unmarked & ~*dead & GRANULE_ENDS)
            replace_count(gc, at + (size_t)8 * lull_lowest_bit(rest), 0);
        *dead = unmarked;
    }
}

/* A block that is to be evacuated keeps its marks until then, and takes no survivors. */
static void sweep_block(void *context, uint32_t block, size_t live_bytes) {
    (void)live_bytes;
    lxr *gc = context;
    lull_blocks *blocks = &gc->heap->blocks;
    unsigned kind = lull_kind_of(blocks, block);
    bool has_lines = lull_has_lines(gc->heap, block);
    if (has_lines) bury_unmarked(gc, block);
    if (kind & LULL_BLOCK_TRACKED) return;
    lull_block_make_old(blocks, block, kind & LULL_BLOCK_LARGE); /* Past the sweep's horizon. */
    lull_clear_marks(gc->heap, block);
    if (has_lines) lull_lines_recycle(&gc->lines, block);
}

size_t lull_lxr_sweep_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    return lull_sweep_step(&((lxr *)context)->lines.sweep, sweep_block, context);
}

size_t lull_lxr_sift_or_sweep_step(void *context, unsigned worker, bool alone) {
    size_t work = sift_step(context, worker, alone);
    return work ? work : lull_lxr_sweep_step(context, worker, alone);
}

static bool mark(lxr *gc) {
    lull_cycle *cycle = &gc->cycle;
    lull_concurrent_phase phase = {"mark", gc->marker.step, &gc->marker,
                                   lull_cycle_expected_live(cycle), 85};
    lull_pause remark;
    if (!lull_cycle_phase(cycle, phase) || !lull_cycle_remark(cycle, &remark, phase, NULL))
        return false;
    lull_lxr_begin_sweep(gc);
    gc->batch = (lull_cursor){0, gc->barriers.overwritten.length};
    lull_pause_end(&remark);
    return lull_cycle_poll(cycle);
}

static bool evacuate(lxr *gc) {
    lull_pause pause;
    if (!lull_cycle_pause(&gc->cycle, &pause, "evacuate")) return false;
    if (lull_lxr_collect_young(gc, &pause, true)) lull_lxr_evacuate(gc, &pause);
    lull_lxr_resize(gc);
    lull_pause_end(&pause);
    return lull_cycle_poll(&gc->cycle);
}

bool lull_lxr_run_trace(lull_heap *heap) {
    lxr *gc = heap->state;
    lull_cycle *cycle = &gc->cycle;
    if (!lull_lxr_take_batch(gc, cycle, 5) || !mark(gc) ||
        !lull_cycle_phase(cycle,
                          (lull_concurrent_phase){"sift", sift_step, gc, gc->batch.end, 88}) ||
        !lull_cycle_phase(cycle, (lull_concurrent_phase){"sweep", lull_lxr_sweep_step, gc,
                                                         lull_extent_bytes(&heap->blocks), 99}))
        return false;
    lull_cycle_delivered(cycle);
    if (gc->evacuee_count && !evacuate(gc)) return false;
    gc->used_after_trace = lull_minus(lull_used_bytes(heap), LULL_GET(gc->young.held));
    return true;
}
