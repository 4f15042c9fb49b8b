/* The lists that step 1 makes, whatever the object model. */
#include "tracing/references/discovery.h"

/* So many packets of weak slots take a young collection about a tenth of a millisecond. */
enum { WEAK_SLOT_PACKETS = 64 };

/* Shares of the heap that are live. */
#define ROOMY 0.45
#define CROWDED 0.75

bool lull_references_init(lull_heap *heap) {
    lull_references *refs = heap->references = lull_metadata_new(heap, sizeof *refs);
    heap->root_tables[LULL_GLOBALS].used = LULL_OWN_GLOBALS;
    if (!refs || !lull_queue_init(&refs->weak_slots, heap) ||
        !lull_queue_init(&refs->late_keys, heap))
        return false;
    refs->weak_slots.bounds_itself = refs->late_keys.bounds_itself = true;
    refs->oldest_kept_ns = UINT64_MAX;
    refs->weak_slots.budget = WEAK_SLOT_PACKETS;
    return (refs->waiters = lull_table_new(heap, waiter_table_bytes(heap))) &&
           lull_bitmap_init(&refs->revived, heap) &&
           lull_counter_publish(heap, "references_cleared", &refs->cleared) &&
           lull_counter_publish(heap, "finalizers_run", &refs->finalizers_run) &&
           lull_counter_publish(heap, "loaders_unloaded", &refs->loaders_unloaded);
}

/* HotSpot's rule alone lets a cache that fills quickly take the whole heap. So from ROOMY to
 * CROWDED, ever less of the span of ages that the last marking kept is kept again. */
static uint64_t longest_idle_ns(const lull_heap *heap) {
    const lull_references *refs = heap->references;
    size_t live = LULL_GET(heap->stats.live_bytes), capacity = heap->blocks.capacity;
    uint64_t usual = lull_minus(capacity, live) / LULL_MIB * heap->settings.soft_idle_ns;
    double kept = (CROWDED - (double)live / (double)capacity) / (CROWDED - ROOMY);
    if (kept >= 1 || refs->oldest_kept_ns == UINT64_MAX ||
        heap->settings.policy != LULL_POLICY_LULL)
        return usual;
    double span = (double)lull_minus(refs->clock_ns, refs->oldest_kept_ns);
    return lull_min(usual, 1 + (kept > 0 ? (uint64_t)(kept * span) : 0));
}

void lull_references_begin_marking(lull_heap *heap, unsigned kinds) {
    lull_references *refs = heap->references;
    for (lull_pile *list = refs->lists; list < refs->lists + LULL_LISTS; list++) {
        lull_packet_free_chain(heap, list->top);
        list->top = NULL;
    }
    lull_queue_clear(&refs->late_keys);
    if (refs->has_waiters) lull_table_wipe(refs->waiters, waiter_table_bytes(heap));
    refs->has_waiters = refs->kept_soft = false;
    refs->touched_loaders = NULL;
    LULL_SET(refs->finalizable_bytes, 0);
    refs->kinds = kinds;
    refs->marking++;
    heap->up.marking_begun(heap);
    refs->host_stage = LULL_HOST_MARKING;
    LULL_SET(refs->stage, LULL_REFERENCES_STRONG);
    uint64_t now = lull_now_ns();
    refs->longest_idle_ns = longest_idle_ns(heap);
    /* A read is stamped with the last marking's start, however much later it came. */
    if (refs->longest_idle_ns) refs->longest_idle_ns += now - refs->clock_ns;
    refs->oldest_kept_before_ns = refs->oldest_kept_ns;
    refs->oldest_kept_ns = UINT64_MAX;
    LULL_SET(refs->clock_ns, now);
}

void lull_references_trace_strongly(lull_references *refs) {
    refs->oldest_kept_ns = refs->oldest_kept_before_ns;
    LULL_SET(refs->stage, LULL_REFERENCES_STRONG);
}

void lull_discovered_add(const lull_heap *heap, lull_discovered *discovered, unsigned which,
                         const void *item) {
    lull_packet **packet = &discovered->packets[which];
    if (!lull_packet_append((lull_heap *)heap, packet, item)) return;
    lull_pile_push(&heap->references->lists[which], *packet);
    *packet = NULL;
}

void lull_discovered_flush(lull_heap *heap, lull_discovered *discovered) {
    for (unsigned which = 0; which < LULL_LISTS; which++)
        if (discovered->packets[which])
            lull_pile_push(&heap->references->lists[which], discovered->packets[which]);
}

void lull_touch_loader(const lull_heap *heap, lull_loader_record *loader) {
    lull_references *refs = heap->references;
    uint64_t seen = LULL_GET(loader->touched_in);
    if (seen == refs->marking || !LULL_CAS(loader->touched_in, seen, refs->marking)) return;
    loader->next_touched = LULL_GET(refs->touched_loaders);
    while (!LULL_CAS(refs->touched_loaders, loader->next_touched, loader)) {
    }
}
