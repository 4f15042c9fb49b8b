#include <lull/kit/detail/remset_entries.h>
#include <lull/kit/remsets.h>
#include <lull/kit/verifier.h>

static void forget(void *context) {
    lull_remsets *remsets = context;
    for (uint32_t block = 0; block < remsets->heap->blocks.extent; block++)
        lull_remsets_untrack(remsets, block);
}

static void declare(void *remsets, lull_verifier *verifier) {
    lull_remsets_declare(remsets, verifier);
}

bool lull_remsets_init(lull_remsets *remsets, lull_heap *heap) {
    remsets->heap = heap;
    heap->remsets = remsets;
    remsets->packet_limit = lull_max(heap->blocks.capacity / 16, LULL_MIB) / sizeof(lull_packet);
    remsets->sets = lull_side_table_new(heap, heap->blocks.count * sizeof *remsets->sets,
                                        heap->blocks.capacity);
    return remsets->sets && lull_space_add(heap, (lull_space){remsets, NULL, forget, declare}) &&
           lull_counter_publish(heap, "regions_abandoned", &remsets->abandoned);
}

void lull_remsets_track(lull_remsets *remsets, uint32_t block) {
    LULL_ADD(remsets->tracked, 1);
    lull_set_kind(&remsets->heap->blocks, block, LULL_BLOCK_OLD | LULL_BLOCK_TRACKED);
}

lull_packet *lull_remsets_take(lull_remsets *remsets, uint32_t block) {
    lull_remset *set = &remsets->sets[block];
    lull_packet *packets = set->packets;
    LULL_SUB(remsets->packets, (set->slots + LULL_PACKET_ITEMS - 1) / LULL_PACKET_ITEMS);
    if (lull_kind_of(&remsets->heap->blocks, block) & LULL_BLOCK_TRACKED)
        LULL_SUB(remsets->tracked, 1);
    set->packets = NULL;
    LULL_SET(set->slots, 0);
    lull_set_kind(&remsets->heap->blocks, block, LULL_BLOCK_OLD);
    return packets;
}

void lull_remsets_untrack(lull_remsets *remsets, uint32_t block) {
    if (lull_kind_of(&remsets->heap->blocks, block) & LULL_BLOCK_TRACKED)
        lull_packet_free_chain(remsets->heap, lull_remsets_take(remsets, block));
}

static bool grow(lull_remsets *remsets, uint32_t block) {
    const lull_blocks *blocks = &remsets->heap->blocks;
    lull_remset *set = &remsets->sets[block];
    if (!(lull_kind_of(blocks, block) & LULL_BLOCK_TRACKED)) return false; /* Just given up. */
    bool popular = set->slots > blocks->size / 4;
    if (popular || LULL_GET(remsets->packets) >= remsets->packet_limit) {
        lull_remsets_untrack(remsets, block);
        LULL_ADD(remsets->abandoned, 1);
        return false;
    }
    LULL_ADD(remsets->packets, 1);
    lull_packet *packet = lull_packet_new(remsets->heap);
    packet->next = set->packets;
    set->packets = packet;
    return true;
}

void lull_remsets_add(lull_remsets *remsets, uint32_t block, lull_slot *slot, bool shared) {
    lull_remset *set = &remsets->sets[block];
    uintptr_t tag = lull_entry_tag(&remsets->heap->blocks, slot);
    if (shared) lull_lock_take(&set->lock);
    uint32_t position = set->slots % LULL_PACKET_ITEMS;
    if (position || grow(remsets, block)) {
        set->packets->items[position] = (uintptr_t)slot | tag << LULL_ENTRY_TAG_SHIFT;
        set->packets->count = position + 1;
        LULL_SET(set->slots, set->slots + 1);
    }
    if (shared) lull_lock_drop(&set->lock);
}

typedef struct scan {
    lull_remsets *remsets;
    const lull_blocks *blocks;
    bool shared;
} scan;

LULL_INLINE void scan_slot(void *context, lull_slot *slot) {
    const scan *self = context;
    lull_ref value = lull_slot_read(slot);
    if (lull_is_object(value) && lull_kind_at(self->blocks, value) & LULL_BLOCK_TRACKED)
        lull_remember(self->remsets, slot, value, self->shared);
}

void lull_remsets_scan_slots(lull_remsets *remsets, lull_slots slots, bool shared) {
    lull_visit_range(slots, scan_slot, &(scan){remsets, &remsets->heap->blocks, shared});
}

void lull_remsets_scan_block(lull_remsets *remsets, uint32_t block, bool shared) {
    lull_visit_block_slots(remsets->heap, block, scan_slot,
                           &(scan){remsets, &remsets->heap->blocks, shared});
}

size_t lull_remsets_scan_step(lull_remsets *remsets, lull_slot_scan *pass, bool shared) {
    return lull_slot_scan_step(pass, remsets->heap, scan_slot,
                               &(scan){remsets, &remsets->heap->blocks, shared});
}

void lull_expose_tracked_roots(void *context, lull_thread *thread, lull_root *first,
                               lull_root *end) {
    (void)context;
    lull_mutator *m = &thread->mutator;
    for (lull_root *root = first; root < end; root++)
        if (lull_is_object(root->raw) &&
            lull_kind_at(&thread->heap->blocks, root->raw) & LULL_BLOCK_TRACKED)
            lull_unsettle_root(m, root);
}

static bool is_tracked_root(void *heap, lull_slot *root) {
    return lull_may_move_soon(heap, root->raw);
}

void lull_expose_tracked_host_roots(lull_thread *thread) {
    for (lull_root_strength each = LULL_STRONG_ROOTS; each <= LULL_WEAK_ROOTS; each++)
        lull_visit_host_roots(
            thread, (lull_root_visit){each, LULL_ALL_ROOTS, is_tracked_root, thread->heap});
}

void lull_remsets_declare(const lull_remsets *remsets, lull_verifier *verifier) {
    const lull_blocks *blocks = &remsets->heap->blocks;
    for (uint32_t block = 0; block < blocks->extent; block++) {
        for (const lull_packet *packet = remsets->sets[block].packets; packet;
             packet = packet->next) {
            for (size_t i = 0; i < packet->count; i++) {
                if (lull_entry_is_stale(blocks, packet->items[i])) continue;
                /* An entry in one block's set says nothing of a reference into another. */
                const lull_slot *slot = lull_entry_slot(packet->items[i]);
                if (lull_is_object(slot->raw) && lull_block_index(blocks, slot->raw) == block)
                    lull_declare_remembered(verifier, slot);
            }
        }
    }
}
