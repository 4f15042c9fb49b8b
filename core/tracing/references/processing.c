/* The order of steps 2 to 5. */
#include "tracing/references/discovery.h"

/* Until the last phantom reference is cleared, one may lead to an instance of a dying loader. */
static void hand_over_loaders(lull_references *refs) {
    if (!refs->dying_loaders) return;
    lull_loader_record **end = &refs->dying_loaders;
    while (*end) end = &(*end)->next_dead;
    lull_lock_take(&refs->dead_loaders_lock);
    *end = refs->dead_loaders;
    LULL_SET(refs->dead_loaders, refs->dying_loaders);
    lull_lock_drop(&refs->dead_loaders_lock);
    refs->dying_loaders = NULL;
}

static void end_processing(lull_heap *heap) {
    lull_references *refs = heap->references;
    hand_over_loaders(refs);
    if (refs->has_revived)
        lull_table_wipe(lull_bitmap_word(refs->revived, heap->blocks.base),
                        lull_extent_bytes(&heap->blocks) / 64);
    if (refs->has_waiters) lull_table_wipe(refs->waiters, waiter_table_bytes(heap));
    refs->has_revived = refs->has_waiters = false;
    /* Pairs with lull_reference_clear, whose barrier must then find a dead referent gone. */
    LULL_RELEASE(refs->stage, LULL_REFERENCES_STRONG);
}

size_t lull_references_step(void *context, unsigned worker, bool alone) {
    lull_heap *heap = context;
    lull_references *refs = heap->references;
    size_t work = lull_work_of_stage(heap, worker, alone);
    if (work || !alone || refs->stage < LULL_REFERENCES_CLEARING ||
        refs->stage == LULL_REFERENCES_CLEARED)
        return work;
    if (refs->stage == LULL_REFERENCES_CLEARING_PHANTOMS)
        end_processing(heap);
    else /* Pairs with the acquire of a mutator that reads a reference. */
        LULL_RELEASE(refs->stage, refs->stage + 1);
    return 1;
}

void lull_references_after_handshake(lull_heap *heap) {
    lull_references *refs = heap->references;
    if (refs->stage != LULL_REFERENCES_CLEARED) return;
    refs->has_revived = refs->lists[LULL_FINAL_LIST].top;
    LULL_RELEASE(refs->stage, LULL_REFERENCES_REVIVING);
}

bool lull_references_begin_clearing(lull_heap *heap) {
    lull_references *refs = heap->references;
    if (refs->stage != LULL_REFERENCES_DISCOVERING) return false;
    LULL_SET(refs->marking_ns, lull_now_ns() - refs->clock_ns);
    bool any = LULL_GET(refs->late_keys.length);
    for (unsigned list = 0; list < LULL_LISTS; list++) any |= refs->lists[list].top != NULL;
    LULL_RELEASE(refs->stage, any ? LULL_REFERENCES_CLEARING : LULL_REFERENCES_STRONG);
    return any;
}

bool lull_marking_has_ended(const lull_heap *heap) {
    return heap->references->stage >= LULL_REFERENCES_CLEARING ||
           heap->references->host_stage == LULL_HOST_CLEARED;
}

void lull_references_settle(lull_heap *heap) {
    while (heap->references->stage >= LULL_REFERENCES_CLEARING)
        if (!lull_references_step(heap, 0, true)) lull_references_after_handshake(heap);
}
