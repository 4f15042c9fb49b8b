/* LXR: reference counting on Immix's lines, with a snapshot trace for what counts cannot find.
 *
 * 1. Mutators log each slot of an old object, and what it held, at its first change since the last
 *    pause. Young objects have no counts, and their slots no barrier.
 * 2. Increments (pause, parallel). Each logged slot's referent gains one. A young object that gains
 *    one is copied into free lines, and its own referents gain one; the rest are dead. A root's
 *    referent gains one too, which it loses again in a later batch.
 * 3. Decrements (concurrent), in batches. A batch begins in a pause that counts every root. Each
 *    logged old value loses one. An object at zero dies, and its referents lose one.
 * 4. Recycling (concurrent). Blocks in which lines have died are listed, or freed.
 * 5. A trace, when garbage builds up all the same. It takes a batch, marks under the snapshot that
 *    the log of step 1 keeps, and sweeps. Steps 1 and 2 go on meanwhile, and batches wait.
 * 6. Evacuation (pause) of a few sparse blocks, whose referrers the trace has noted.
 *
 * A count that is too high is always safe: the trace does not look at it. So a decrement may be
 * dropped, and an increment made twice. docs/collectors/lxr.md has the argument. */
#ifndef LULL_LXR_H
#define LULL_LXR_H

#include <lull/kit/barriers.h>
#include <lull/kit/compactor.h>
#include <lull/kit/cycle.h>
#include <lull/kit/lines.h>
#include <lull/kit/young.h>

#pragma GCC visibility push(hidden)

/* No two objects start in one granule. A count that reaches STUCK stays there. */
enum { GRANULE_BYTES = LULL_MIN_OBJECT_BYTES, COUNT_BITS = 4, STUCK = (1 << COUNT_BITS) - 1 };
enum { BYTES_PER_COUNT_BYTE = GRANULE_BYTES * 8 / COUNT_BITS };

typedef struct lxr_worker {
    LULL_CACHE_ALIGNED lull_packet *deferred;
    lull_packet *referrers;
    lull_line_allocator *allocators; /* One for each home. */
} lxr_worker;

typedef struct lxr {
    lull_young young;
    lull_lines lines;
    lull_marker marker, recounter; /* The second is for after a compaction. */
    lull_cycle cycle, counting;    /* The first is the trace's. */
    lull_barriers barriers;        /* Its `overwritten` has every decrement that waits. */
    lull_compactor compactor;
    lull_heap *heap;
    uint64_t defragments; /* The option. */
    uint8_t *counts;      /* Biased: indexed by address / BYTES_PER_COUNT_BYTE. */
    lxr_worker *workers;

    lull_work decrements;
    lull_cursor batch;   /* Through the packets of `overwritten` that are due. */
    lull_cursor blocks;  /* Of the recycling. */
    bool *has_new_lines; /* By block. */
    size_t due_packets;  /* Of `overwritten`, as this pause began. */
    size_t root_count;   /* At the last batch. */
    size_t work_since_batch;
    unsigned pauses_since_batch;

    size_t used_after_trace;
    uint32_t *evacuees, evacuee_count; /* Those that are still tracked are to be evacuated. */
    lull_queue referrers;              /* The slots that may refer to them. */
    bool has_too_many_referrers;

    uint64_t batches, freed_by_counting, evacuated_blocks;
} lxr;

LULL_INLINE uint8_t *count_byte(const lxr *gc, const void *object) {
    return &gc->counts[(uintptr_t)object / BYTES_PER_COUNT_BYTE];
}

LULL_INLINE unsigned count_shift(const void *object) {
    return (unsigned)((uintptr_t)object % BYTES_PER_COUNT_BYTE) / GRANULE_BYTES * COUNT_BITS;
}

/* Adds 1 or -1 unless it is stuck, and returns the count as it was. */
LULL_INLINE unsigned change_count(const lxr *gc, lull_ref object, int change, bool shared) {
    uint8_t *cell = count_byte(gc, object), both = LULL_GET(*cell);
    for (unsigned shift = count_shift(object);;) {
        unsigned count = both >> shift & STUCK;
        uint8_t changed = (uint8_t)(both + ((unsigned)change << shift));
        if (count != STUCK && !shared) LULL_SET(*cell, changed);
        if (count == STUCK || !shared || LULL_CAS(*cell, both, changed)) return count;
    }
}

/* While nobody else changes counts in its block. Returns the count as it was. */
LULL_INLINE unsigned replace_count(const lxr *gc, const void *object, unsigned count) {
    uint8_t *cell = count_byte(gc, object);
    unsigned shift = count_shift(object), before = *cell >> shift & STUCK;
    *cell ^= (uint8_t)((before ^ count) << shift);
    return before;
}

/* What is to be evacuated loses nothing, since the log would keep its old address. */
LULL_INLINE void count_for_a_while(lxr *gc, lull_packet **log, lull_ref reference, bool shared) {
    change_count(gc, lull_object_of(reference), 1, shared);
    if (!(lull_kind_at(&gc->heap->blocks, reference) & LULL_BLOCK_TRACKED))
        lull_log_append(log, &gc->barriers.overwritten, reference);
}

/* increments.c: step 2, and the counts that are made another way. */
void lull_lxr_evacuate_young(void *evacuator, unsigned worker);
lull_evacuation_totals lull_lxr_increment(lxr *gc, lull_pause *pause, bool promote_all);
lull_span lull_lxr_refill(lull_copier *copier, lull_span rest, size_t bytes);
void lull_lxr_end_copying(lxr *gc);
void lull_lxr_count_roots(void *context, lull_thread *thread, lull_root *first, lull_root *end);
void lull_lxr_count_host_roots(lxr *gc);
void lull_lxr_adopt_room(lull_heap *heap, void *start, size_t bytes);
void lull_lxr_before_queueing(const lull_heap *heap, lull_ref reference);

/* decrements.c: steps 3 and 4. */
size_t lull_lxr_decrement_step(void *context, unsigned worker, bool alone);
size_t lull_lxr_recycle_step(void *context, unsigned worker, bool alone);
bool lull_lxr_take_batch(lxr *gc, lull_cycle *cycle, unsigned progress_after);
bool lull_lxr_run_counting(lull_heap *heap);
void lull_lxr_clear_block(lull_heap *heap, uint32_t block); /* Before it is freed. */

/* trace.c: step 5. */
void lull_lxr_set_marking(lxr *gc, bool marking);
bool lull_lxr_run_trace(lull_heap *heap);
void lull_lxr_begin_sweep(lxr *gc);
size_t lull_lxr_sweep_step(void *context, unsigned worker, bool alone);
size_t lull_lxr_sift_or_sweep_step(void *context, unsigned worker, bool alone); /* In a pause. */

/* evacuation.c: step 6. */
void lull_lxr_choose_evacuees(lxr *gc);
size_t lull_lxr_mark_and_note(void *marker, unsigned worker, bool alone);
void lull_lxr_evacuate(lxr *gc, lull_pause *pause);
void lull_lxr_forget_evacuees(lxr *gc);

/* pauses.c. The second returns false if it had to compact. */
void lull_lxr_collect(lull_pause *pause, lull_collection collection);
bool lull_lxr_collect_young(lxr *gc, lull_pause *pause, bool promote_all);
void lull_lxr_resize(lxr *gc);

#pragma GCC visibility pop

#endif
