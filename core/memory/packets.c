#include "heap/runtime.h"

/* An evacuation's stack is no larger than the slots that it copies, and a marker's is cut to the
 * heap's size. Queues, remembered sets and each thread's logs fit in the rest. */
bool lull_packets_init(runtime *rt) {
    rt->packets = lull_table_new(&rt->heap, 4 * rt->heap.blocks.reserved_bytes + 256 * LULL_MIB);
    return rt->packets;
}

lull_packet *lull_packet_new(lull_heap *heap) {
    runtime *rt = runtime_of(heap);
    lull_packet *packet = lull_pile_pop(&rt->free_packets);
    if (!packet) packet = &rt->packets[LULL_ADD(rt->packets_carved, 1)];
    packet->next = NULL;
    packet->count = 0;
    return packet;
}

void lull_packet_free(lull_heap *heap, lull_packet *packet) {
    lull_pile_push(&runtime_of(heap)->free_packets, packet);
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
