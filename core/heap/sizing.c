/* A heap grows from its initial size to its maximum, and gives idle memory back. */
#include "heap/runtime.h"
#include <lull/kit/cycle.h>
#include <lull/kit/young.h>

/* The heap is kept between these multiples of what the last marking found. */
enum { LEAST_FACTOR = 3, MOST_FACTOR = 6 };

/* Where nothing is promoted, no other rule would ever find that old objects have died. */
enum { HEAPFULS_PER_MARKING = 32 };

static void resize(lull_heap *heap, size_t bytes) {
    lull_blocks_commit(&heap->blocks, lull_min(lull_max(bytes, heap->settings.initial_bytes),
                                               heap->blocks.capacity));
}

bool lull_heap_grow(lull_heap *heap, size_t bytes) {
    size_t before = LULL_GET(heap->blocks.committed);
    resize(heap, before + lull_max(bytes, before / 4));
    return LULL_GET(heap->blocks.committed) > before;
}

/* Room for all that is young to survive, and for the next eden. */
static void grow_to_spare_a_full_collection(lull_heap *heap) {
    size_t size = heap->blocks.committed, free = lull_free_bytes(&heap->blocks);
    size_t wanted = size / 32;
    if (heap->young) wanted += heap->young->held + 2 * heap->young->wanted_bytes;
    if (free < wanted) resize(heap, size + wanted - free + size / 32);
}

void lull_heap_grow_for_cycle(lull_heap *heap) {
    size_t size = LULL_GET(heap->blocks.committed);
    if (!heap->cycle) return;
    if (runtime_of(heap)->sizes_itself)
        grow_to_spare_a_full_collection(heap);
    else if (lull_cycle_is_running(heap->cycle) && size - lull_used_bytes(heap) < size / 8)
        lull_heap_grow(heap, 0);
}

static void shrink(lull_heap *heap, size_t bytes) {
    const lull_blocks *blocks = &heap->blocks;
    size_t before = LULL_GET(blocks->committed), taken = before - lull_free_bytes(blocks);
    bytes = lull_max(bytes, taken + taken / 2);
    if (bytes > before / 4 * 3) return;
    resize(heap, bytes);
    if (LULL_GET(blocks->committed) == before) return;
    LULL_SET(runtime_of(heap)->unreleased_blocks, LULL_GET(blocks->extent));
    if (heap->young)
        heap->young->eden_budget = lull_min(heap->young->eden_budget, lull_free_bytes(blocks) / 3);
}

static void balance(runtime *rt, size_t live) {
    lull_heap *heap = &rt->heap;
    const lull_young *young = heap->young;
    uint64_t now = lull_now_ns();
    uint64_t grown = young ? young->promoted_bytes + young->pretenured_bytes
                           : LULL_GET(heap->stats.allocated_bytes);
    lull_balance_learn(&rt->balance,
                       (lull_balance){(double)(grown - rt->grown_at_resize),
                                      (double)(now - rt->resized_ns), (double)live,
                                      (double)(now - LULL_GET(heap->references->clock_ns))});
    rt->grown_at_resize = grown;
    rt->allocated_at_resize = LULL_GET(heap->stats.allocated_bytes);
    rt->resized_ns = now;
    size_t wanted = lull_balanced_heap(&rt->balance, live);
    if (wanted > LULL_GET(heap->blocks.committed))
        resize(heap, wanted);
    else
        shrink(heap, wanted);
}

bool lull_marking_is_overdue(const lull_heap *heap) {
    const runtime *rt = runtime_of(heap);
    return rt->sizes_itself && heap->young &&
           !(heap->cycle && lull_cycle_is_running(heap->cycle)) &&
           lull_markings_ended(heap) == rt->markings_at_resize &&
           (LULL_GET(heap->stats.allocated_bytes) - rt->allocated_at_resize) /
                   HEAPFULS_PER_MARKING >
               LULL_GET(heap->blocks.committed);
}

void lull_heap_fit_to_live(lull_heap *heap) {
    runtime *rt = runtime_of(heap);
    uint64_t markings = lull_markings_ended(heap);
    size_t live = LULL_GET(heap->stats.live_bytes), size = LULL_GET(heap->blocks.committed);
    if (rt->sizes_itself) {
        if (markings != rt->markings_at_resize) balance(rt, live);
    } else if (size < LEAST_FACTOR * live)
        resize(heap, LEAST_FACTOR * live);
    else if (markings != rt->markings_at_resize && size > MOST_FACTOR * live)
        shrink(heap, LEAST_FACTOR * live);
    rt->markings_at_resize = markings;
}

bool lull_heap_release_some(lull_thread *thread) {
    runtime *rt = runtime_of(thread->heap);
    lull_blocks *blocks = &rt->heap.blocks;
    uint32_t end = LULL_GET(rt->unreleased_blocks), piece = lull_blocks_for(blocks, HUGE_PAGE);
    if (!end) return false;
    uint32_t first = (end - 1) / piece * piece;
    if (!LULL_CAS(rt->unreleased_blocks, end, first)) return true;
    lull_stall stall = lull_stall_begin(thread);
    lull_blocks_release(blocks, first, end);
    lull_stall_end(thread, stall, "releasing");
    return true;
}
