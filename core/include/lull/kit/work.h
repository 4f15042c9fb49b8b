/* Parallel workers, and the work stealing between them.
 *
 * A worker pushes and pops on a private stack, with no atomics. What does not fit, or what an idle
 * worker is waiting for, goes in packets to the worker's lane. That is a deque: its worker takes
 * the newest packet, which is in its cache, and a thief the oldest, which leads to the most work.
 */
#ifndef LULL_KIT_WORK_H
#define LULL_KIT_WORK_H

#include <lull/kit/packets.h>

/* Runs `task` on the calling thread as worker 0, and on up to `workers` - 1 helpers. A helper that
 * has not woken when worker 0 returns is not waited for and never runs, so a task claims its work
 * instead of being dealt it. Only the leader of a pause may call this. */
typedef void lull_task(void *context, unsigned worker);
void lull_run_parallel(lull_heap *heap, unsigned workers, lull_task *task, void *context);

/* Shares the numbers below `count` between up to `workers`, in pieces of `grain`, which should be
 * some tens of microseconds of work. A short range stays with the caller, the pause's leader. */
typedef void lull_range_task(void *context, unsigned worker, size_t first, size_t end);
void lull_share_range(lull_heap *heap, unsigned workers, size_t count, size_t grain,
                      lull_range_task *task, void *context);

/* Zeroed is empty. */
typedef struct lull_lane {
    LULL_CACHE_ALIGNED lull_lock lock;
    size_t count;
    lull_packet *newest, *oldest;
} lull_lane;

typedef struct lull_work {
    lull_heap *heap;
    lull_lane *lanes;
    unsigned lane_count;
    unsigned bundle_bits;          /* A lane reports its packets in bundles, each 1 << this. */
    struct lull_node_lanes *nodes; /* NULL on one node. */

    /* With about `limit` packets in the lanes, more go to `overflow` instead. NULL for no limit. */
    void (*overflow)(struct lull_work *work, const uintptr_t *items, size_t count);
    size_t limit;

    /* The bundles in the lanes, plus LULL_BUSY_WORKER for each worker that may yet add one. */
    LULL_CACHE_ALIGNED uint64_t unfinished;
    LULL_CACHE_ALIGNED bool wanted; /* A worker is idle. */
} lull_work;

#define LULL_BUSY_WORKER (UINT64_C(1) << 48)

/* 0 if there are none, and otherwise at least as many as there are. */
LULL_INLINE size_t lull_work_packets(const lull_work *work) {
    return LULL_GET(work->unfinished) % LULL_BUSY_WORKER << work->bundle_bits;
}

bool lull_work_init(lull_work *work, lull_heap *heap);
void lull_work_clear(lull_work *work);

/* A worker joins before it claims any work. When it has none left, it calls lull_work_await, which
 * returns true when there may be something to steal, and false when all workers are done. */
void lull_work_join(lull_work *work);
bool lull_work_await(lull_work *work);

#define LULL_STACK_ITEMS (2 * LULL_PACKET_ITEMS)

typedef struct lull_stack {
    uintptr_t *top;
    lull_work *work;
    unsigned lane;
    unsigned robbed_node; /* On several nodes: where its last packet from another came from. */
    uintptr_t items[LULL_STACK_ITEMS];
} lull_stack;

LULL_INLINE void lull_stack_init(lull_stack *stack, lull_work *work, unsigned worker) {
    stack->top = stack->items;
    stack->work = work;
    stack->lane = worker % work->lane_count;
}

LULL_INLINE size_t lull_stack_count(const lull_stack *stack) {
    return (size_t)(stack->top - stack->items);
}

/* Moves the oldest half of the stack, or all of it, to its lane. */
void lull_stack_share_half(lull_stack *stack);
void lull_stack_flush(lull_stack *stack);

/* Fills an empty stack from its own lane, or else from another's. */
bool lull_stack_refill(lull_stack *stack);

LULL_INLINE void lull_stack_push(lull_stack *stack, uintptr_t item) {
    if (LULL_UNLIKELY(stack->top == stack->items + LULL_STACK_ITEMS)) lull_stack_share_half(stack);
    *stack->top++ = item;
}

LULL_INLINE bool lull_stack_pop(lull_stack *stack, uintptr_t *item) {
    if (LULL_UNLIKELY(stack->top == stack->items) && !lull_stack_refill(stack)) return false;
    *item = *--stack->top;
    return true;
}

/* Along a list, passing one or two items back and forth would cost more than they do. */
#define LULL_LEAST_SHARED 3

LULL_INLINE void lull_stack_share_if_wanted(lull_stack *stack) {
    if (LULL_UNLIKELY(LULL_GET(stack->work->wanted)) && lull_stack_count(stack) > LULL_LEAST_SHARED)
        lull_stack_share_half(stack);
}

/* Items wait their turn in one of these while their objects are fetched. Zeroed is empty. */
#define LULL_PREFETCH_QUEUE(type, length)                                                          \
    struct {                                                                                       \
        size_t in, out;                                                                            \
        type items[length];                                                                        \
    }
#define LULL_PREFETCH_HAS_ROOM(queue) ((queue).in - (queue).out < LULL_COUNT_OF((queue).items))
#define LULL_PREFETCH_IS_EMPTY(queue) ((queue).in == (queue).out)
#define LULL_PREFETCH_PUT(queue, item)                                                             \
    ((queue).items[(queue).in++ % LULL_COUNT_OF((queue).items)] = (item))
#define LULL_PREFETCH_TAKE(queue) (queue).items[(queue).out++ % LULL_COUNT_OF((queue).items)]

#endif
