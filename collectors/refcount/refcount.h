/* Deferred, coalescing reference counting. An epoch is the time between two pauses, and an object
 * is new until the first pause after its birth. A count is the number of slots, outside new
 * objects, that referred to the object when the epoch began, plus its decrements still waiting.
 *
 * 1. Mutators log each birth, and each slot's old value before its first change in the epoch.
 *    Slots of new objects and the stacks have no barrier.
 * 2. Roots (pause). What the stacks refer to is flagged, and what they no longer do is not.
 * 3. Increments. Each logged slot's present referent gains one. A new object that gains one, or is
 *    flagged, is old from then on, and its own referents gain one.
 * 4. Births. An object that is still new is dead, and nothing has counted its slots.
 * 5. Decrements. Each logged old value loses one. An unflagged object at zero is freed, and its
 *    referents lose one. A count that is too high is safe, so this may go on in later pauses.
 * 6. Trace, if too little is free. What is unmarked is freed, and all counts are made afresh.
 *
 * Only a pause's leader changes counts. logging.c has the argument for racing stores. */
#ifndef REFCOUNT_H
#define REFCOUNT_H

#include <lull/kit/malloc_space.h>
#include <lull/kit/marker.h>
#include <lull/kit/packs.h>
#include <lull/kit/policy.h>

/* An object's byte in the table of counts. Between ZERO and STUCK, it is ZERO plus the count. */
enum {
    COUNT_NEW = 0, /* Or no object starts here. */
    COUNT_ZERO = 1,
    COUNT_STUCK = 0x7f, /* It overflowed, and stays so until a trace. */
    COUNT_ROOTED = 0x80 /* A flag: a stack referred to it at the last pause. */
};

/* A mutator's `own_data`. Its `own_log` has pairs of a slot and its old value. */
typedef struct refcount_thread {
    lull_packet *births;
    lull_malloc_cache cache;
} refcount_thread;

typedef struct refcount {
    lull_heap *heap;
    uint64_t cycle_collector, fixed_epoch_bytes; /* The options. */
    uint8_t *counts; /* Biased: indexed by address / LULL_CELL_ALIGNMENT. */
    lull_bitmap logged;
    size_t epoch_bytes; /* A pause is due when this much has been allocated. */

    lull_malloc_space space;
    lull_marker marker;
    lull_queue changes;
    lull_pile births;

    LULL_CACHE_ALIGNED size_t allocated_bytes; /* In this epoch. */
    bool epoch_is_over;                        /* An allocation was refused for that reason. */
    bool ran_out;                              /* In this epoch, the space had no room. */

    /* The rest are for pauses. */
    lull_work increments, decrements; /* Of references. */
    lull_packet *rooted;              /* A chain with each flagged object once. */
    size_t root_count;
    size_t old_bytes;       /* Garbage that counting has not found is part of it. */
    size_t least_old_bytes; /* Since the last trace. */
    lull_series ns_per_byte;
    struct {
        uint64_t increments, decrements, freed_by_counting, freed_by_tracing;
    } totals;
} refcount;

LULL_INLINE uint8_t *count_of(const refcount *gc, const void *object) {
    return &gc->counts[(uintptr_t)object / LULL_CELL_ALIGNMENT];
}

LULL_INLINE bool is_stuck(uint8_t count) { return (count & COUNT_STUCK) == COUNT_STUCK; }

LULL_INLINE void add_reference(uint8_t *count) {
    if (LULL_LIKELY(!is_stuck(*count))) ++*count;
}

/* Returns its size. */
LULL_INLINE size_t free_object(refcount *gc, lull_ref object) {
    lull_blocks *blocks = &gc->heap->blocks;
    size_t bytes = lull_size_at(gc->heap, object);
    *count_of(gc, object) = COUNT_NEW;
    if (LULL_LIKELY(!lull_is_large(blocks, bytes)))
        lull_malloc_free(&gc->space, object, bytes);
    else if (lull_block_at(blocks, object)->packed)
        lull_pack_free(gc->heap, object, bytes);
    else
        lull_blocks_free(blocks, lull_block_index(blocks, object));
    return bytes;
}

/* logging.c: the mutators' side. */
lull_span lull_refcount_allocate(lull_thread *thread, size_t bytes, size_t max_bytes);
bool lull_refcount_admit_large(lull_heap *heap, size_t bytes);
void lull_refcount_log_large(lull_heap *heap, lull_ref object);
void lull_refcount_adopt_large(lull_heap *heap, lull_ref object);
void lull_refcount_store(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                         bool initialising);
bool lull_refcount_compare_and_swap(lull_thread *thread, lull_ref holder, lull_slot *slot,
                                    lull_ref *expected, lull_ref desired);
void lull_refcount_copy(lull_thread *thread, lull_ref holder, lull_slot *to, lull_slot *from,
                        size_t count);
void lull_refcount_flush(lull_thread *thread, lull_flush_reason reason);

/* Hands over the thread's unfinished log of births. */
void lull_refcount_flush_births(refcount *gc, refcount_thread *own);

/* counting.c: steps 2 to 5. The last makes `least` decrements, if there are so many, and then goes
 * on until the deadline. */
void lull_refcount_flag_roots(refcount *gc);
void lull_refcount_apply_increments(refcount *gc);
void lull_refcount_free_dead_births(refcount *gc);
void lull_refcount_apply_decrements(refcount *gc, uint64_t least, uint64_t deadline_ns);

/* trace.c: step 6. It needs steps 2 to 4 first. */
void lull_refcount_trace(refcount *gc, lull_pause *pause);

/* pauses.c */
void lull_refcount_begin_epoch(refcount *gc);
void lull_refcount_collect(lull_pause *pause, lull_collection collection);

#endif
