/* A heap's placement, and the calls between the files that carry it out. Nodes go by their index in
 * the map, and sets of them are masks. Only the figures, the seats, the ranges and `awaited_run`
 * change once the heap has been created. */
#ifndef LULL_CORE_NUMA_H
#define LULL_CORE_NUMA_H

#include "memory/memory.h"
#include "platform/machine/machine.h"
#include <limits.h>
#include <pthread.h>

#pragma GCC visibility push(hidden)

#define NODE_BIT(node) (UINT64_C(1) << (node))
#define ANY_NODE UINT_MAX

typedef enum numa_policy {
    NUMA_LOCAL,
    NUMA_INTERLEAVE,
    NUMA_FIRST_TOUCH,
    NUMA_BIND,
    NUMA_REMOTE,
} numa_policy;

enum { SURVIVORS_STAY, SURVIVORS_FOLLOW };

enum { COPY_STRIPES = 64 };

typedef struct block_range {
    uint32_t first, end;
} block_range;

/* A CPU that mutators may be given. */
typedef struct cpu_seat {
    unsigned cpu, node, sitters;
    uint64_t rank;
} cpu_seat;

typedef struct lull_numa {
    lull_heap *heap;
    lull_node_map map;
    uint8_t node_of_cpu[LULL_MAX_CPUS];

    numa_policy policy;
    const char *policy_name;
    bool binds_memory;
    bool routes; /* Workers belong to nodes, and copy their own node's objects. */
    uint64_t memory_nodes;
    unsigned memory_node_count;
    uint8_t home[LULL_MAX_NODES];                    /* Of a thread on each node. */
    uint8_t nearest[LULL_MAX_NODES][LULL_MAX_NODES]; /* The memory nodes, from each node. */
    block_range ranges[LULL_MAX_NODES]; /* They change under all pools' locks, and this one. */
    lull_lock borders_lock;
    unsigned residents[LULL_MAX_NODES]; /* The mutators that last allocated on each node. */
    uint32_t grain;                     /* The blocks by which a border moves. */
    unsigned price[LULL_MAX_NODES];     /* Of work on each node's blocks, in percent. */
    uint32_t awaited_run;               /* Blocks for a large object that found no room. */

    struct hwloc_bitmap_s *mutator_cpus, *collector_cpus;
    uint64_t mutator_nodes, collector_nodes;
    bool binds_threads, pins_mutators, has_key;
    pthread_key_t pretended_node; /* Of each thread on a simulated machine, plus 1. */
    lull_lock seats_lock;
    cpu_seat *seats;
    unsigned seat_count;

    struct {
        LULL_CACHE_ALIGNED lull_node_figures of;
    } figures[LULL_MAX_NODES];
    bool counts_copies;
    struct { /* Across nodes and within one, of the copies that are counted one by one. */
        LULL_CACHE_ALIGNED uint64_t bytes[LULL_MAX_NODES][2];
    } copies[COPY_STRIPES];
} lull_numa;

/* homes.c. The heap is left without a lull_numa if it has one node and is asked for nothing. */
bool lull_numa_init(lull_heap *heap, lull_error *warning, lull_error *error);
void lull_numa_price_nodes(lull_numa *numa);
void lull_numa_sort_by_distance(const lull_numa *numa, unsigned from, uint64_t nodes,
                                uint8_t *order);

/* cpus.c */
bool lull_numa_choose_cpus(lull_numa *numa, lull_error *error);

/* whereabouts.c. While a thread evacuates, it stays on one node, and says where its copies belong.
 */
typedef struct numa_errand {
    bool has_node, has_destination;
    unsigned node, destination;
} numa_errand;

extern __thread numa_errand lull_errand;

unsigned lull_numa_helper_node(const lull_numa *numa, unsigned helper);
bool lull_numa_bind_self(const lull_numa *numa, const struct hwloc_bitmap_s *cpus);
void lull_numa_pretend(const lull_numa *numa, unsigned node);

/* binding.c. Those that fail set errno. */
bool lull_numa_may_bind_memory(const lull_numa *numa);
bool lull_numa_divide_heap(lull_numa *numa);
bool lull_numa_bind_to(const lull_numa *numa, void *start, size_t bytes, unsigned node);
bool lull_numa_place(const lull_heap *heap, void *table, size_t bytes, size_t described_bytes);
bool lull_numa_locate(const lull_numa *numa, const void *page, unsigned *node);

/* Moves a mutator to the calling thread's node. */
LULL_INLINE void lull_numa_resettle(lull_numa *numa, lull_thread *thread) {
    unsigned node = lull_current_node(thread->heap);
    if (node == thread->node) return;
    if (thread->seating) {
        LULL_ADD(numa->residents[node], 1);
        LULL_SUB(numa->residents[thread->node], 1);
    }
    thread->node = (uint8_t)node;
}

/* borders.c. Returns whether the node's range has grown. */
bool lull_numa_widen(lull_numa *numa, unsigned node);

/* pools.c. A run of 0 is one block from the top. */
uint32_t lull_numa_take_blocks(lull_numa *numa, uint32_t run);
bool lull_numa_has_run_across(lull_numa *numa, uint32_t run);
void lull_numa_touch_blocks(lull_numa *numa, uint32_t first, uint32_t run);
void lull_numa_forget_blocks(lull_numa *numa, uint32_t first, uint32_t end);
void lull_numa_count_spill(lull_numa *numa, unsigned home, size_t bytes);
size_t lull_numa_free_blocks(lull_numa *numa, unsigned node, size_t wanted); /* It may widen. */
bool lull_numa_has_crowded_node(const lull_numa *numa); /* Over half full. In a pause. */
void lull_numa_await_run(lull_numa *numa, size_t bytes);
unsigned lull_numa_spill_to(lull_numa *numa, unsigned home, uint64_t offering);
bool lull_numa_compacts_each_node(const lull_numa *numa, const size_t *live_by_node);

#pragma GCC visibility pop

#endif
