/* The free memory between the objects of pinned blocks, which no moving collector can use. After a
 * full collection mutators allocate old objects there, until the next pause; instead of young ones
 * only if it is most of what is left. Cycles begin in pauses, so none runs meanwhile; a collector
 * whose cycles do not has free lists that take these holes. */
#include "heap/runtime.h"
#include <lull/kit/cycle.h>
#include <lull/kit/free_lists.h>

bool lull_salvage_init(runtime *rt) {
    rt->salvage = lull_metadata_new(&rt->heap, sizeof *rt->salvage);
    return rt->salvage && lull_free_lists_init_apart(rt->salvage, &rt->heap);
}

void lull_salvage_block(lull_heap *heap, uint32_t block) {
    runtime *rt = runtime_of(heap);
    bool own_lists = heap->cycle && heap->cycle->in_flight;
    lull_free_lists_sweep(own_lists ? heap->free_lists : rt->salvage, block);
    rt->salvaging = !own_lists;
}

size_t lull_salvaged_bytes(const lull_heap *heap) {
    return LULL_GET(runtime_of(heap)->salvage->bytes);
}

void lull_salvage_drop(lull_heap *heap) {
    runtime *rt = runtime_of(heap);
    if (rt->salvaging) lull_free_lists_clear(rt->salvage);
    rt->salvaging = false;
}

static bool spans_must_be_young(const lull_heap *heap) {
    return heap->young && lull_lends_spans(heap);
}

void lull_salvage_if_worthwhile(lull_heap *heap) {
    bool is_little = heap->young && lull_salvaged_bytes(heap) <= lull_free_bytes(&heap->blocks);
    if (is_little || spans_must_be_young(heap) || heap->allocate_marked || heap->world.barriers)
        lull_salvage_drop(heap);
}

/* A cycle's own pause may compact, and nobody then asks whether salvaging is worthwhile. */
lull_span lull_salvage_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    if (spans_must_be_young(heap)) return (lull_span){0};
    return lull_free_lists_refill(runtime_of(heap)->salvage, min_bytes, max_bytes);
}
