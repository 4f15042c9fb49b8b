/* The calls of <lull/host.h> that hand out memory. */
#include "heap/heap.h"

void lull_heap_set_host(lull_heap *heap, const lull_host *host) {
    heap->host = *host;
    lull_overdue_note_host_roots(heap, host->visit_roots != NULL);
}

lull_heap_geometry lull_geometry_of(const lull_heap *heap) {
    const lull_blocks *blocks = &heap->blocks;
    return (lull_heap_geometry){blocks->base, lull_range_bytes(blocks), blocks->size,
                                blocks->size / 2, heap->young};
}

static bool allows_bare_stores(lull_thread *thread) {
    return !(thread->mutator.barriers & LULL_BARRIER_COLOURS) ||
           lull_fail(&thread->error, LULL_INVALID,
                     "%s colours each slot, so it hands out no memory to fill without barriers",
                     thread->heap->collector->name);
}

bool lull_lend_span(lull_mutator *m, size_t bytes) {
    lull_thread *thread = lull_thread_of(m);
    if (!allows_bare_stores(thread)) return false;
    if (!LULL_GET(thread->heap->lends_spans)) LULL_SET(thread->heap->lends_spans, true);
    lull_span span = lull_take_memory(thread, bytes);
    if (!span.cursor) return false;
    lull_take_back_span(thread);
    m->cursor = span.cursor;
    m->limit = span.limit;
    return true;
}

void lull_tenure_nursery(lull_mutator *m) { lull_nursery_tenure(lull_thread_of(m)); }

void *lull_room_take(lull_mutator *m, size_t bytes) {
    lull_thread *thread = lull_thread_of(m);
    if (!allows_bare_stores(thread)) return NULL;
    return lull_take_memory(thread, lull_max(bytes, thread->heap->blocks.size)).cursor;
}

void lull_room_adopt(lull_mutator *m, void *room, size_t filled_bytes) {
    lull_heap *heap = lull_heap_of(m);
    lull_blocks *blocks = &heap->blocks;
    uint32_t index = lull_block_index(blocks, room);
    if (heap->young)
        lull_young_count_born_old(heap->young, (size_t)blocks->table[index].run << blocks->shift);
    bool is_large = lull_is_large(blocks, lull_size_at(heap, room));
    if (heap->collector->adopt_room)
        heap->collector->adopt_room(heap, room, is_large ? LULL_MIN_OBJECT_BYTES : filled_bytes);
    if (is_large)
        lull_adopt_large_old(heap, room);
    else
        lull_blocks_adopt_old(heap, room, filled_bytes, 0);
}

void lull_room_abandon(lull_mutator *m, void *room) {
    lull_blocks *blocks = &lull_heap_of(m)->blocks;
    lull_blocks_free(blocks, lull_block_index(blocks, room));
}
