#include "memory/memory.h"
#include "platform/rcu.h"

bool lull_queue_init(lull_queue *queue, lull_heap *heap) {
    size_t limit_bytes = lull_max(heap->blocks.capacity / 16, 4 * LULL_MIB);
    *queue = (lull_queue){.heap = heap,
                          .ends = lull_metadata_new(heap, sizeof *queue->ends),
                          .limit = limit_bytes / sizeof(lull_packet),
                          .budget = SIZE_MAX};
    if (queue->ends) wait_free_init(queue->ends);
    return queue->ends;
}

static void push_regardless(lull_queue *queue, lull_packet *packet) {
    LULL_ADD(queue->length, 1);
    lull_interleave("enqueue");
    wait_free_push(queue->ends, packet);
}

void lull_queue_push(lull_queue *queue, lull_packet *packet) {
    /* Every thread may flush a short packet at once, which is no overflow. */
    size_t allowance = packet->count <= LULL_PACKET_ITEMS / 2 ? LULL_MAX_MUTATORS : 0;
    if (queue->bounds_itself || LULL_GET(queue->length) < queue->limit + allowance) {
        push_regardless(queue, packet);
        return;
    }
    if (queue->spill)
        queue->spill(queue, packet);
    else
        LULL_SET(queue->heap->logs_lost, true);
    lull_packet_free(queue->heap, packet);
}

lull_packet *lull_queue_pop(lull_queue *queue) {
    if (!LULL_GET(queue->length)) return NULL;
    lull_lock_take(&queue->pop_lock);
    lull_packet *packet = wait_free_pop(queue->ends);
    lull_lock_drop(&queue->pop_lock);
    if (packet) LULL_SUB(queue->length, 1);
    return packet;
}

lull_packet *lull_queue_take_all(lull_queue *queue) {
    queue->length = 0;
    return wait_free_take_all(queue->ends);
}

void lull_queue_clear(lull_queue *queue) {
    for (lull_packet *packet; (packet = lull_queue_pop(queue));)
        lull_packet_free(queue->heap, packet);
}

void lull_queue_visit(lull_queue *queue, void (*visit)(void *context, uintptr_t item),
                      void *context) {
    for (size_t left = queue->length; left; left--) {
        lull_packet *packet = lull_queue_pop(queue);
        for (size_t i = 0; i < packet->count; i++) visit(context, packet->items[i]);
        push_regardless(queue, packet);
    }
}

void lull_queue_filter(lull_queue *queue, bool (*keeps)(lull_heap *heap, uintptr_t item)) {
    lull_packet *log = NULL;
    for (size_t packets = queue->length; packets; packets--) {
        lull_packet *old = lull_queue_pop(queue);
        for (size_t i = 0; i < old->count; i++)
            if (keeps(queue->heap, old->items[i]))
                lull_log_append(&log, queue, (const void *)old->items[i]);
        lull_packet_free(queue->heap, old);
    }
    lull_log_flush(&log, queue);
}
