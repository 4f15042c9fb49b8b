/* A space that never moves its objects. Sweeping a block turns each run of unmarked memory into one
 * hole, so neighbours coalesce by themselves, and chains its holes in address order.
 *
 * A worker takes a whole block's chain and bumps through hole after hole. What is too small for the
 * object in hand goes to the worker's own size-class bins, which it tries first from then on. */
#ifndef LULL_KIT_FREE_LISTS_H
#define LULL_KIT_FREE_LISTS_H

#include <lull/kit/compactor.h>
#include <lull/kit/sweep.h>

typedef struct lull_hole {
    struct lull_hole *next;
    size_t bytes;
} lull_hole;

#define LULL_HOLE_CLASSES 64

typedef struct lull_hole_cache {
    LULL_CACHE_ALIGNED lull_hole *chain;
    uint64_t occupied; /* Bit n: bins[n] has a hole. */
    lull_span open;    /* What a mutator's spans are being cut from. */
    uint64_t epoch;    /* Of the lists, when a thread's own cache was last emptied. */
    lull_hole *bins[LULL_HOLE_CLASSES];
} lull_hole_cache;

/* Some of the swept blocks of one home. */
typedef struct lull_hole_index {
    LULL_CACHE_ALIGNED lull_lock lock;
    uint64_t occupied;
    lull_block_list by_largest_hole[LULL_HOLE_CLASSES];
} lull_hole_index;

typedef struct lull_free_lists {
    lull_heap *heap;
    lull_hole_cache *caches; /* One for each worker, and one for the mutators, in each home. */
    struct lull_block_holes *holes;
    lull_sweep sweep;

    lull_hole_index *indexes; /* `stripes` for each home, so that many threads seldom meet. */
    unsigned stripes;

    uint64_t epoch;
    bool is_apart;

    LULL_CACHE_ALIGNED lull_lock refill_lock;

    LULL_CACHE_ALIGNED size_t bytes; /* In the holes of blocks that no worker has taken. */
    size_t misfit_bytes; /* Asked for since the last sweep began, that no hole could hold. */
    /* Fragmentation, over all sweeps: what they found between live objects, and in how many pieces.
     */
    uint64_t hole_count, hole_bytes, small_hole_bytes, sliver_bytes;
} lull_free_lists;

bool lull_free_lists_init(lull_free_lists *lists, lull_heap *heap);

/* Forgets every hole, and the sweep if there is one. In a pause; a compaction calls it. */
void lull_free_lists_clear(lull_free_lists *lists);

/* Forgets every hole, for the sweep to find again. In the pause that ends a marking, once nobody
 * holds a span of this space. */
void lull_free_lists_begin_sweep(lull_free_lists *lists);

/* The same, for a sweep that allocation will drive: the garbage counts as free from now on. */
void lull_free_lists_begin_lazy_sweep(lull_free_lists *lists, size_t marked_bytes);

/* lull_free_lists_begin_sweep without a pause, in two halves. Between them comes a handshake, in
 * which each mutator gives up its span. The first ends black allocation. */
void lull_free_lists_retire(lull_free_lists *lists);
void lull_free_lists_open_sweep(lull_free_lists *lists);

/* In a pause. */
void lull_free_lists_finish_sweep(lull_free_lists *lists, lull_pause *pause);

/* A full collection of a heap that is all free lists. It sweeps lazily if `lazily`, and compacts
 * only as the last resort, when the free memory is in the wrong pieces. */
void lull_free_lists_collect(lull_free_lists *lists, lull_compactor *compactor, lull_pause *pause,
                             bool lazily);

/* The share of what sweeps have freed that was not in slivers and small holes. */
double lull_free_lists_usable_share(const lull_free_lists *lists);

/* Sweeps a few blocks, on any thread, and clears their marks. Returns 0 at the end. It is a
 * lull_step, and `context` is the lists. */
size_t lull_free_lists_sweep_step(void *context, unsigned worker, bool alone);

/* Lists the holes of a block with live objects in it, and clears its marks. Any thread. */
void lull_free_lists_sweep(lull_free_lists *lists, uint32_t block);

/* Keeps `rest`, and returns a hole of at least `bytes`, or an empty span. */
lull_span lull_free_lists_take(lull_free_lists *lists, unsigned worker, lull_span rest,
                               size_t bytes);

/* The same, or else from what is yet to be swept, or else a fresh block. */
lull_span lull_free_lists_take_or_grow(lull_free_lists *lists, unsigned worker, lull_span rest,
                                       size_t bytes);

/* For the descriptor's `refill`, in a collector whose mutators allocate here. Any thread. It marks
 * nothing: beside a concurrent marking, mark each span yourself, and never mark `alone`. */
lull_span lull_free_lists_refill(lull_free_lists *lists, size_t min_bytes, size_t max_bytes);

/* The descriptor's hooks of the same names, for such a collector. Each thread has holes of its own,
 * unless there are many. While the heap allocates marked, each span is marked. */
lull_span lull_free_lists_refill_thread(lull_thread *thread, size_t min_bytes, size_t max_bytes);
bool lull_free_lists_admit_large(lull_heap *heap, size_t bytes);

/* Tells the verifier where the holes are, and what the sweep will take for dead. The verifier asks
 * by itself. */
void lull_free_lists_declare(const lull_free_lists *lists, lull_verifier *verifier);

#endif
