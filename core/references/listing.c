/* The lists that step 1 makes, whatever the object model. */
#include "references/listing.h"
#include "heap/runtime.h"

/* So many packets of weak slots take a young collection about a tenth of a millisecond. */
enum { WEAK_SLOT_PACKETS = 64 };

bool lull_references_init(lull_heap *heap) {
    lull_references *refs = heap->references = lull_metadata_new(heap, sizeof *refs);
    heap->root_tables[LULL_GLOBALS].used = LULL_OWN_GLOBALS;
    if (!refs || !lull_queue_init(&refs->weak_slots, heap) ||
        !lull_queue_init(&refs->late_keys, heap))
        return false;
    refs->weak_slots.bounds_itself = refs->late_keys.bounds_itself = true;
    refs->weak_slots.budget = WEAK_SLOT_PACKETS;
    return (refs->waiters = lull_table_new(heap, waiter_table_bytes(heap))) &&
           lull_bitmap_init(&refs->revived, heap) &&
           lull_counter_publish(heap, "references_cleared", &refs->cleared) &&
           lull_counter_publish(heap, "finalizers_run", &refs->finalizers_run) &&
           lull_counter_publish(heap, "loaders_unloaded", &refs->loaders_unloaded);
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
    refs->kinds = kinds;
    refs->marking++;
    refs->host_stage = LULL_HOST_MARKING;
    LULL_SET(refs->stage, LULL_REFERENCES_STRONG);
    uint64_t now = lull_now_ns(), since_last = now - refs->clock_ns;
    LULL_SET(refs->clock_ns, now);
    size_t free_mib =
        lull_minus(heap->blocks.capacity, LULL_GET(heap->stats.live_bytes)) / LULL_MIB;
    refs->longest_idle_ns = free_mib * heap->settings.soft_idle_ns;
    /* A read is stamped with the last marking's start, however much later it came. */
    if (refs->longest_idle_ns) refs->longest_idle_ns += since_last;
}

void lull_listing_add(const lull_heap *heap, lull_listing *listing, unsigned which,
                      const void *item) {
    lull_packet **packet = &listing->packets[which];
    if (!*packet) *packet = lull_packet_new((lull_heap *)heap);
    (*packet)->items[(*packet)->count++] = (uintptr_t)item;
    if ((*packet)->count < LULL_PACKET_ITEMS) return;
    lull_pile_push(&heap->references->lists[which], *packet);
    *packet = NULL;
}

void lull_listing_flush(lull_heap *heap, lull_listing *listing) {
    for (unsigned which = 0; which < LULL_LISTS; which++)
        if (listing->packets[which])
            lull_pile_push(&heap->references->lists[which], listing->packets[which]);
}

void lull_touch_loader(const lull_heap *heap, lull_loader_record *loader) {
    lull_references *refs = heap->references;
    uint64_t seen = LULL_GET(loader->touched_in);
    if (seen == refs->marking || !LULL_CAS(loader->touched_in, seen, refs->marking)) return;
    loader->next_touched = LULL_GET(refs->touched_loaders);
    while (!LULL_CAS(refs->touched_loaders, loader->next_touched, loader)) {
    }
}
