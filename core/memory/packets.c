/* Free packets. Each thread keeps to one shelf, and shelves trade whole batches with the depot, so
 * that a thread that only logs or only marks seldom meets another. */
#include "memory/memory.h"

enum { SHELVES = 256, BATCH = 32 };

struct shelf {
    LULL_CACHE_ALIGNED lull_lock lock;
    unsigned count;     /* In `loose`. */
    lull_packet *loose; /* Up to a batch. */
    lull_packet *batch; /* Or NULL. */
};

typedef struct lull_packet_pool {
    lull_packet *all;
    LULL_CACHE_ALIGNED lull_lock depot_lock;
    lull_packet *depot; /* The first item of a batch's first packet leads to the next batch. */
    size_t carved;
    struct shelf shelves[SHELVES];
} lull_packet_pool;

/* An evacuation's stack is no larger than the slots that it copies, and a marker's is cut to the
 * heap's size. Queues, remembered sets, shelves and each thread's logs fit in the rest. */
bool lull_packets_init(lull_heap *heap) {
    lull_packet_pool *pool = heap->parts.packets = lull_metadata_new(heap, sizeof *pool);
    return pool &&
           (pool->all = lull_table_new(heap, 4 * heap->blocks.reserved_bytes + 272 * LULL_MIB));
}

static struct shelf *own_shelf(lull_packet_pool *pool) {
    return &pool->shelves[lull_stripe() % SHELVES];
}

static lull_packet *fetch_batch(lull_packet_pool *pool) {
    if (!LULL_GET(pool->depot)) return NULL;
    lull_lock_take(&pool->depot_lock);
    lull_packet *batch = pool->depot;
    if (batch) LULL_SET(pool->depot, (lull_packet *)batch->items[0]);
    lull_lock_drop(&pool->depot_lock);
    return batch;
}

static void return_batch(lull_packet_pool *pool, lull_packet *batch) {
    lull_lock_take(&pool->depot_lock);
    batch->items[0] = (uintptr_t)pool->depot;
    LULL_SET(pool->depot, batch);
    lull_lock_drop(&pool->depot_lock);
}

lull_packet *lull_packet_new(lull_heap *heap) {
    lull_packet_pool *pool = heap->parts.packets;
    struct shelf *shelf = own_shelf(pool);
    lull_lock_take(&shelf->lock);
    if (!shelf->loose) {
        shelf->loose = shelf->batch ? shelf->batch : fetch_batch(pool);
        shelf->batch = NULL;
        shelf->count = shelf->loose ? BATCH : 0;
    }
    lull_packet *packet = shelf->loose;
    if (packet) {
        shelf->loose = packet->next;
        shelf->count--;
    }
    lull_lock_drop(&shelf->lock);
    if (!packet) packet = &pool->all[LULL_ADD(pool->carved, 1)];
    packet->next = NULL;
    packet->count = 0;
    return packet;
}

void lull_packet_free(lull_heap *heap, lull_packet *packet) {
    struct shelf *shelf = own_shelf(heap->parts.packets);
    lull_packet *surplus = NULL;
    lull_lock_take(&shelf->lock);
    if (shelf->count == BATCH) {
        surplus = shelf->batch;
        shelf->batch = shelf->loose;
        shelf->loose = NULL;
        shelf->count = 0;
    }
    packet->next = shelf->loose;
    shelf->loose = packet;
    shelf->count++;
    lull_lock_drop(&shelf->lock);
    if (surplus) return_batch(heap->parts.packets, surplus);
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
    if (packet) __builtin_prefetch(packet->next); /* The next pop would miss, under the lock. */
    return packet;
}

lull_packet *lull_piles_pop(lull_pile *piles, unsigned count, unsigned first) {
    lull_packet *packet = NULL;
    for (unsigned i = 0; !packet && i < count; i++)
        packet = lull_pile_pop(&piles[(first + i) % count]);
    return packet;
}
