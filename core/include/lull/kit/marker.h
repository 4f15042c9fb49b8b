/* The marker. It works in short steps, which any number of threads may take at once, beside the
 * mutators or in a pause. An object is black once it is marked; it is grey while a reference to it
 * waits in a worker's stack, in the inbox or in the overflow bitmap. */
#ifndef LULL_KIT_MARKER_H
#define LULL_KIT_MARKER_H

#include <lull/kit/heap.h>
#include <lull/kit/work.h>

/* Reads a slot for the marker, and returns the reference to trace. It may write that back, with a
 * compare-and-swap, since a mutator may be storing there. See <lull/kit/mark_loop.h>. */
typedef lull_ref lull_heal_hook(const lull_heap *heap, lull_slot *slot);

typedef struct lull_marker {
    lull_work work;
    lull_heap *heap;
    uint64_t stack_bytes; /* The option. */
    unsigned workers;     /* For a pause. All of the heap's, unless the collector sets fewer. */
    size_t step_size;     /* The heap's, unless the collector sets less. */
    lull_step *step;      /* lull_marker_step, unless the collector sets its own. */
    unsigned kinds;       /* Of the blocks that this marking traces through. */
    /* Set this if each marking that is taken in steps ends in lull_cycle_remark or
     * lull_marker_finishing_step. Otherwise only lull_marker_finish clears weak references, and a
     * marking begins by reading the parked threads' stacks too. */
    bool lists_references;
    lull_queue inbox; /* References to mark, from barriers and evacuations. */

    /* Grey entries that did not fit in `stack_bytes`, and the blocks that have any. */
    lull_bitmap overflowed;
    lull_lock overflow_lock;
    uint32_t *overflowed_blocks, overflowed_count;
    bool *block_is_listed;

    LULL_CACHE_ALIGNED uint64_t marked_bytes; /* In this marking. */
    uint64_t overflows;
} lull_marker;

/* Rows for the option table of `owner`, a struct whose member `marker` is a lull_marker. */
#define LULL_MARKER_OPTIONS(owner)                                                                 \
    LULL_ROW("mark-stack", LULL_OPTION_SIZE, offsetof(owner, marker.stack_bytes), "auto",          \
             LULL_KIB, 1024 * LULL_MIB,                                                            \
             "Memory for marking work; the rest waits in a bitmap. Auto: 1/32 of the heap")

/* The heap's first marker processes references. A further one traces them like any slot, and may
 * run at the same time if it keeps to other kinds of block. */
bool lull_marker_init(lull_marker *marker, lull_heap *heap);

/* Drops whatever an earlier marking left, and greys every root. In a pause. */
void lull_marker_begin(lull_marker *marker, unsigned kinds);

/* The same but for the stacks, and beside the mutators, while none of them logs for the marker. */
void lull_marker_begin_without_stacks(lull_marker *marker, unsigned kinds);

/* Greys some of a thread's roots. It is a lull_roots_visitor, and `context` is the marker. */
void lull_marker_grey_roots(void *context, lull_thread *thread, lull_root *first, lull_root *end);

/* Greys the strong roots that the host keeps for a thread, in a pause or in its handshake. */
void lull_marker_grey_host_roots(lull_marker *marker, lull_thread *thread);

/* Some tens of microseconds of marking. Returns about the bytes that it covered, and 0 if it found
 * nothing to do. `alone` promises that no other thread marks meanwhile. It is a lull_step, and
 * `context` is the marker. */
size_t lull_marker_step(void *context, unsigned worker, bool alone);

/* The same, for steps that are all taken in pauses: it goes on to process the references. */
size_t lull_marker_finishing_step(void *context, unsigned worker, bool alone);

/* Marks until nothing is grey, and processes the references. In a pause. */
void lull_marker_finish(lull_marker *marker);

/* The same, and it makes the pause a full collection, counts it and records the live size. */
void lull_marker_finish_fully(lull_marker *marker, lull_pause *pause);

/* Tells the verifier what is grey. */
void lull_marker_declare_grey(lull_marker *marker, lull_verifier *verifier);

/* Whether `object` is one that a concurrent marking has yet to reach. */
LULL_INLINE bool lull_is_unmarked_old(const lull_heap *heap, lull_ref object) {
    return (lull_kind_at(&heap->blocks, object) & LULL_BLOCK_OLD) &&
           !lull_bitmap_test(heap->marks, object);
}

#endif
