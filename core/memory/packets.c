#include "memory/memory.h"

typedef struct lull_packet_pool {
    lull_pile free;
    lull_packet *all;
    size_t carved;
} lull_packet_pool;

/* An evacuation's stack is no larger than the slots that it copies, and a marker's is cut to the
 * heap's size. Queues, remembered sets and each thread's logs fit in the rest. */
bool lull_packets_init(lull_heap *heap) {
    lull_packet_pool *pool = heap->parts.packets = lull_metadata_new(heap, sizeof *pool);
    return pool &&
           (pool->all = lull_table_new(heap, 4 * heap->blocks.reserved_bytes + 256 * LULL_MIB));
}

lull_packet *lull_packet_new(lull_heap *heap) {
    lull_packet_pool *pool = heap->parts.packets;
    lull_packet *packet = lull_pile_pop(&pool->free);
    if (!packet) packet = &pool->all[LULL_ADD(pool->carved, 1)];
    packet->next = NULL;
    packet->count = 0;
    return packet;
}

void lull_packet_free(lull_heap *heap, lull_packet *packet) {
    lull_pile_push(&heap->parts.packets->free, packet);
}

void lull_packet_free_chain(lull_heap *heap, lull_packet *first) {
    for (lull_packet *next; first; first = next) {
        next = first->next;
        lull_packet_free(heap, first);
    }
}

void lull_pile_push(lull_pile *pile, lull_packet *packet) {
    lull_lock_take(&pile->lock);
    packet->next = pile->top;
    LULL_SET(pile->top, packet);
    lull_lock_drop(&pile->lock);
}

lull_packet *lull_pile_pop(lull_pile *pile) {
    if (!LULL_GET(pile->top)) return NULL;
    lull_lock_take(&pile->lock);
    lull_packet *packet = pile->top;
    if (packet) LULL_SET(pile->top, packet->next);
    lull_lock_drop(&pile->lock);
    return packet;
}
