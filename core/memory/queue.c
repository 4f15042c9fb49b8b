#include "memory/memory.h"
#include "platform/rcu.h"

typedef struct lull_queue_stripe {
    lull_lock pop_lock;
    lull_queue_ends ends;
} stripe;

static bool init(lull_queue *queue, lull_heap *heap, unsigned stripes) {
    size_t limit_bytes = lull_max(heap->blocks.capacity / 16, 4 * LULL_MIB);
    *queue = (lull_queue){heap, lull_metadata_new(heap, stripes * sizeof(stripe)), stripes,
                          .limit = limit_bytes / sizeof(lull_packet), .budget = SIZE_MAX};
    for (unsigned i = 0; queue->stripes && i < stripes; i++)
        wait_free_init(&queue->stripes[i].ends);
    return queue->stripes;
}

bool lull_queue_init(lull_queue *queue, lull_heap *heap) { return init(queue, heap, 1); }

bool lull_queue_init_unordered(lull_queue *queue, lull_heap *heap) {
    return init(queue, heap, lull_stripes_for(heap->settings.workers));
}

static stripe *nth_stripe(const lull_queue *queue, unsigned n) {
    return &queue->stripes[queue->stripe_count > 1 ? (lull_stripe() + n) % queue->stripe_count : 0];
}

static void push_regardless(lull_queue *queue, lull_packet *packet) {
    LULL_ADD(queue->length, 1);
    lull_interleave("enqueue");
    wait_free_push(&nth_stripe(queue, 0)->ends, packet);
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
    lull_packet *packet = NULL;
    for (unsigned n = 0; !packet && n < queue->stripe_count && LULL_GET(queue->length); n++) {
        stripe *from = nth_stripe(queue, n);
        if (wait_free_is_empty(&from->ends)) continue;
        lull_lock_take(&from->pop_lock);
        packet = wait_free_pop(&from->ends);
        lull_lock_drop(&from->pop_lock);
    }
    if (packet) LULL_SUB(queue->length, 1);
    return packet;
}

void lull_queue_take_all(lull_queue *queue, lull_pile *piles) {
    for (unsigned i = 0; i < queue->stripe_count; i++)
        piles[i].top = wait_free_take_all(&queue->stripes[i].ends);
    queue->length = 0;
}

void lull_queue_clear(lull_queue *queue) {
    for (lull_packet *packet; (packet = lull_queue_pop(queue));)
        lull_packet_free(queue->heap, packet);
}

void lull_queue_visit(lull_queue *queue, void (*visit)(void *context, uintptr_t item),
                      void *context) {
    for (stripe *each = queue->stripes; each < queue->stripes + queue->stripe_count; each++)
        for (const lull_packet *packet = wait_free_first(&each->ends); packet;
             packet = packet->next)
            for (size_t i = 0; i < packet->count; i++) visit(context, packet->items[i]);
}

void lull_queue_filter(lull_queue *queue, bool (*keeps)(lull_heap *heap, uintptr_t item)) {
    lull_pile piles[LULL_MAX_STRIPES] = {0};
    lull_packet *log = NULL;
    lull_queue_take_all(queue, piles);
    for (lull_packet *old; (old = lull_piles_pop(piles, queue->stripe_count, 0));) {
        for (size_t i = 0; i < old->count; i++)
            if (keeps(queue->heap, old->items[i]))
                lull_log_append(&log, queue, (const void *)old->items[i]);
        lull_packet_free(queue->heap, old);
    }
    lull_log_flush(&log, queue);
}
