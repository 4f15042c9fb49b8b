/* A heap grows from its initial size to its maximum, and gives idle memory back. */
#include "control/sizing.h"

/* The heap is kept between these multiples of what the last marking found. */
enum { LEAST_FACTOR = 3, MOST_FACTOR = 6 };

bool lull_sizing_init(lull_heap *heap) {
    lull_sizing *self = heap->parts.sizing = lull_metadata_new(heap, sizeof *self);
    if (self)
        *self = (lull_sizing){.balance = LULL_USUAL_BALANCE,
                              .headroom = LULL_LEAST_HEADROOM,
                              .balanced_ns = lull_now_ns()};
    return self;
}

void lull_heap_resize(lull_heap *heap, size_t bytes) {
    lull_blocks_commit(&heap->blocks, lull_min(lull_max(bytes, heap->settings.initial_bytes),
                                               heap->blocks.capacity));
}

bool lull_heap_grow(lull_heap *heap, size_t bytes) {
    size_t before = LULL_GET(heap->blocks.committed);
    lull_heap_resize(heap, before + lull_max(bytes, before / 4));
    return LULL_GET(heap->blocks.committed) > before;
}

void lull_heap_grow_for_cycle(lull_heap *heap) {
    size_t size = LULL_GET(heap->blocks.committed);
    if (!heap->cycle) return;
    if (heap->sizes_itself)
        lull_self_sizing_make_room(heap);
    else if (lull_cycle_is_running(heap->cycle) && size - lull_used_bytes(heap) < size / 8)
        lull_heap_grow(heap, 0);
}

void lull_heap_shrink(lull_heap *heap, size_t bytes) {
    const lull_blocks *blocks = &heap->blocks;
    size_t before = LULL_GET(blocks->committed), taken = before - lull_free_bytes(blocks);
    bytes = lull_max(bytes, taken + taken / 2);
    if (bytes > before / 4 * 3) return;
    lull_heap_resize(heap, bytes);
    if (LULL_GET(blocks->committed) == before) return;
    LULL_SET(heap->blocks.unreleased, LULL_GET(blocks->extent));
    if (heap->young)
        heap->young->eden_budget = lull_min(heap->young->eden_budget, lull_free_bytes(blocks) / 3);
}

bool lull_heap_may_shrink(const lull_heap *heap) {
    size_t size = LULL_GET(heap->blocks.committed);
    return LULL_GET(heap->blocks.unreleased) ||
           (size / 4 * 3 > heap->settings.initial_bytes &&
            lull_free_bytes(&heap->blocks) > size / 2 &&
            size > MOST_FACTOR * LULL_GET(heap->stats.live_bytes));
}

void lull_heap_fit_to_live(lull_heap *heap) {
    lull_sizing *self = heap->parts.sizing;
    uint64_t markings = lull_markings_ended(heap);
    size_t live = LULL_GET(heap->stats.live_bytes), size = LULL_GET(heap->blocks.committed);
    if (heap->sizes_itself) {
        if (markings != self->markings_at_resize) lull_self_sizing_learn(heap);
    } else if (size < LEAST_FACTOR * live)
        lull_heap_resize(heap, LEAST_FACTOR * live);
    else if (markings != self->markings_at_resize && size > MOST_FACTOR * live)
        lull_heap_shrink(heap, LEAST_FACTOR * live);
    LULL_SET(self->markings_at_resize, markings);
}

bool lull_heap_release_some(lull_thread *thread) {
    lull_blocks *blocks = &thread->heap->blocks;
    uint32_t end = LULL_GET(blocks->unreleased), piece = lull_blocks_for(blocks, HUGE_PAGE);
    if (!end) return false;
    uint32_t first = (end - 1) / piece * piece;
    if (!LULL_CAS(blocks->unreleased, end, first)) return true;
    lull_stall stall = lull_stall_begin(thread);
    lull_blocks_release(blocks, first, end);
    lull_stall_end(thread, stall, "releasing");
    return true;
}
