/* Each barrier's slow path. */
#ifndef LULL_BARRIERS_LOGS_H
#define LULL_BARRIERS_LOGS_H

#include <lull/kit/barriers.h>
#include <lull/kit/marker.h>

enum { REMEMBERED_LOG, CARD_LOG, SNAPSHOT_LOG };

/* Empties the thread's log of slots into the card table. */
void lull_cards_remember(lull_thread *thread);

/* Returns whether the log is full. */
LULL_INLINE bool append(lull_thread *thread, unsigned log, const void *item) {
    lull_packet *packet = thread->logs[log];
    if (LULL_UNLIKELY(!packet)) packet = thread->logs[log] = lull_packet_new(thread->heap);
    packet->items[packet->count++] = (uintptr_t)item;
    return LULL_UNLIKELY(packet->count == LULL_PACKET_ITEMS);
}

/* `previous` is what the slot held a moment before, or NULL if that is unknown. */
LULL_INLINE void remember(lull_thread *thread, lull_slot *slot, lull_ref previous, lull_ref value,
                          unsigned kind) {
    const lull_blocks *blocks = &thread->heap->blocks;
    if (kind & LULL_BLOCK_YOUNG) {
        /* Whoever put a young reference there logged the slot, and only a pause reads the log. */
        if (lull_is_object(previous) && lull_kind_at(blocks, previous) & LULL_BLOCK_YOUNG) return;
    } else if (!(((uintptr_t)slot ^ (uintptr_t)value) >> blocks->shift)) {
        return;
    }
    if (!append(thread, REMEMBERED_LOG, slot)) return;
    lull_barriers *barriers = thread->heap->barriers;
    lull_queue *queue = barriers->cards_remember ? &barriers->dirty_cards : &barriers->remembered;
    if (barriers->cards_remember)
        lull_cards_remember(thread);
    else
        lull_log_flush(&thread->logs[REMEMBERED_LOG], queue);
    if (LULL_GET(queue->length) > barriers->remembered.budget) lull_request_collection(thread);
}

LULL_INLINE uint8_t *card_of(const lull_barriers *barriers, const void *address) {
    return &barriers->cards[(size_t)((const char *)address - barriers->heap->blocks.base) /
                            LULL_CARD_BYTES];
}

/* The release pairs with the cleaner's exchange. If the card was dirty, the cleaner has yet to
 * clear it, and will then see the store; if it was clean, it is logged again. */
LULL_INLINE void dirty_card(lull_thread *thread, const lull_slot *slot) {
    lull_barriers *barriers = thread->heap->barriers;
    lull_interleave("dirty-card");
    uint8_t bit = (uint8_t)(1U << (uintptr_t)slot % LULL_CARD_BYTES / sizeof *slot);
    if (!__atomic_fetch_or(card_of(barriers, slot), bit, __ATOMIC_RELEASE))
        lull_log_append(&thread->logs[CARD_LOG], &barriers->dirty_cards,
                        (const char *)slot - (uintptr_t)slot % LULL_CARD_BYTES);
}

/* Drops what the marker has no use for: young objects, because marking starts with none and
 * promotion marks them, and marked ones. In a batch, the tests' cache misses overlap. */
void lull_snapshot_filter(lull_thread *thread);

LULL_INLINE void keep_in_snapshot(lull_thread *thread, lull_ref value) {
    if (lull_is_object(value) && append(thread, SNAPSHOT_LOG, value)) lull_snapshot_filter(thread);
}

#endif
