/* For a runtime that has roots, polls and allocation of its own. docs/hosting.md is the guide. */
#ifndef LULL_HOST_H
#define LULL_HOST_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

typedef enum lull_root_strength {
    LULL_STRONG_ROOTS,
    /* A visit that sets one to NULL has found its object unreachable, and has kept it alive for a
     * finalizer: put what the root held in a strong root. */
    LULL_FINALIZABLE_ROOTS,
    /* A visit that sets one to NULL has found its object dead. It can be read until the hook
     * returns. */
    LULL_WEAK_ROOTS,
} lull_root_strength;

/* A root is changed from when it is made or written, until a visit of the changed roots returns
 * false for it. A visit of all roots that returns true makes it changed again. It is always right
 * to count a root as changed, and to show one twice. A root that holds a reference must stay at its
 * address until the safepoint ends, unless a visit sets any root to NULL. */
typedef enum lull_root_scope { LULL_CHANGED_ROOTS, LULL_ALL_ROOTS } lull_root_scope;

typedef struct lull_root_visit {
    lull_root_strength strength;
    lull_root_scope scope;
    bool (*visit)(void *context, lull_slot *root);
    void *context;
} lull_root_visit;

/* Any thread may call these hooks. Either may be NULL. */
typedef struct lull_host {
    /* Shows the mutator's roots to `visit`, while it is at a safepoint. */
    void (*visit_roots)(lull_mutator *m, const lull_root_visit *visit, void *context);
    /* Makes the running mutator call lull_poll soon. Its poll word is set already. */
    void (*request_poll)(lull_mutator *m, void *context);
    void *context;
} lull_host;

/* Before any mutator attaches. */
void lull_heap_set_host(lull_heap *heap, const lull_host *host);

/* Where the heap's objects lie, and the size above which one is large. */
typedef struct lull_heap_geometry {
    char *base;
    size_t bytes, block_bytes, largest_small_object;
    bool has_young_generation;
} lull_heap_geometry;

lull_heap_geometry lull_geometry_of(const lull_heap *heap);

/* Makes the mutator's `cursor` and `limit` a span of at least `bytes`, which is no large size, for
 * compiled code to allocate from. It is not zeroed. The host may use it from either end, and puts
 * what is left back in those two before each possible safepoint, which may take it away. Each
 * object must be whole by then, and its first stores need no barrier.
 * May be a safepoint, and fails as an allocation does. */
bool lull_lend_span(lull_mutator *m, size_t bytes);

/* An object of any size, a multiple of 8, that is zeroed but for its header word. Write its slots
 * with lull_init or lull_store. May be a safepoint, and returns NULL as an allocation does. */
void *lull_alloc_raw(lull_mutator *m, uint64_t header, size_t bytes);

/* The same, but no safepoint: it goes over eden's budget, or grows the heap, and returns NULL if
 * that is not enough. Call lull_catch_up soon after, which is one, to collect and pace for it. */
void *lull_try_alloc_raw(lull_mutator *m, uint64_t header, size_t bytes);
void lull_catch_up(lull_mutator *m);

/* Under a collector that gives each thread a nursery, makes all that is in this one's old. No
 * safepoint. */
void lull_tenure_nursery(lull_mutator *m);

/* For building an image: objects that refer only to each other, and are born old. The first takes
 * one block to fill with small objects, or else room for one large object of `bytes`, which no
 * collection looks at or moves. It may be a safepoint, and returns NULL as an allocation does.
 * With no safepoint between them, either adopt each room, saying how much of it is filled, or
 * abandon each. */
void *lull_room_take(lull_mutator *m, size_t bytes);
void lull_room_adopt(lull_mutator *m, void *room, size_t filled_bytes);
void lull_room_abandon(lull_mutator *m, void *room);

/* How freely a heap that sizes itself trades memory for time: between two markings it may grow by
 * `spare_bytes`, and by up to `most_percent` of what is live. */
void lull_heap_trade_memory(lull_mutator *m, size_t spare_bytes, unsigned most_percent);

/* Says that dead objects may be holding on to much else, and starts a marking of the whole heap.
 * If one is running, it returns false, or waits for that one first if `urgent`. A safepoint. */
bool lull_relieve_pressure(lull_mutator *m, bool urgent);

/* Around fork, on a running mutator that is the heap's only one: the child then keeps the heap.
 * None is a safepoint. If a cycle was running, the child's first poll is a full collection. */
void lull_before_fork(lull_mutator *m);
void lull_after_fork_in_parent(lull_mutator *m);
void lull_after_fork_in_child(lull_mutator *m);

LULL_END_DECLS

#endif
