/* Packets of words: the one currency of barrier buffers, remembered sets and tracing work.
 *
 * They come from a reservation that covers the worst case of every user, so taking one cannot
 * fail, even in a pause. Each user bounds its own share. */
#ifndef LULL_KIT_PACKETS_H
#define LULL_KIT_PACKETS_H

#include <lull/kit/sync.h>

#define LULL_PACKET_ITEMS 126

typedef struct lull_packet {
    struct lull_packet *next;
    size_t count;
    uintptr_t items[LULL_PACKET_ITEMS];
} lull_packet;

/* Empty. */
lull_packet *lull_packet_new(lull_heap *heap);
void lull_packet_free(lull_heap *heap, lull_packet *packet);
void lull_packet_free_chain(lull_heap *heap, lull_packet *first);

/* Adds an item to a packet that is not full, or to a new one if `*packet` is NULL. Returns whether
 * that has filled it. */
LULL_INLINE bool lull_packet_append(lull_heap *heap, lull_packet **packet, const void *item) {
    if (LULL_UNLIKELY(!*packet)) *packet = lull_packet_new(heap);
    (*packet)->items[(*packet)->count++] = (uintptr_t)item;
    return (*packet)->count == LULL_PACKET_ITEMS;
}

/* Adds an item to one thread's own chain of packets, which starts as NULL. */
LULL_INLINE void lull_chain_append(lull_heap *heap, lull_packet **chain, const void *item) {
    lull_packet *full = *chain && (*chain)->count == LULL_PACKET_ITEMS ? *chain : NULL;
    if (full) *chain = NULL;
    lull_packet_append(heap, chain, item);
    if (full) (*chain)->next = full;
}

/* A stack of packets for any number of threads. Zeroed is empty. */
typedef struct lull_pile {
    LULL_CACHE_ALIGNED lull_lock lock;
    lull_packet *top;
} lull_pile;

void lull_pile_push(lull_pile *pile, lull_packet *packet);
lull_packet *lull_pile_pop(lull_pile *pile);

/* Carries packets from mutators, which never wait to add one, to the collector.
 *
 * A barrier cannot fail or collect. If it outruns the collector until the queue is at its limit,
 * the packet is dropped and the heap's `logs_lost` is set: only a full collection may follow. */
typedef struct lull_queue {
    lull_heap *heap;
    struct lull_queue_stripe *stripes;
    unsigned stripe_count;
    size_t limit; /* Past this many packets, a new one goes to `spill`, or else is lost. */
    void (*spill)(struct lull_queue *queue, const lull_packet *packet);
    bool bounds_itself; /* Its writers see to that, so the limit loses nothing. */
    size_t budget;      /* Past this many packets, the barrier asks for a collection. */
    LULL_CACHE_ALIGNED size_t length;
} lull_queue;

/* The second gives up the order of the packets, so that many threads seldom meet. */
#define LULL_MAX_STRIPES 16
bool lull_queue_init(lull_queue *queue, lull_heap *heap);
bool lull_queue_init_unordered(lull_queue *queue, lull_heap *heap);

void lull_queue_push(lull_queue *queue, lull_packet *packet);

/* NULL if it is empty, or if its last packet is still being added. */
lull_packet *lull_queue_pop(lull_queue *queue);

/* With the world stopped. */
void lull_queue_clear(lull_queue *queue);

/* A log is one thread's unfinished packet for a queue, or NULL. */
LULL_INLINE void lull_log_flush(lull_packet **log, lull_queue *queue) {
    lull_packet *packet = *log;
    *log = NULL;
    if (packet) lull_queue_push(queue, packet);
}

/* Returns whether it filled. */
LULL_INLINE bool lull_log_append(lull_packet **log, lull_queue *queue, const void *item) {
    if (LULL_LIKELY(!lull_packet_append(queue->heap, log, item))) return false;
    lull_log_flush(log, queue);
    return true;
}

#endif
