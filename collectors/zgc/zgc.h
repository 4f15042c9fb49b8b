/* ZGC: two generations that are marked and relocated beside the mutators. The heap's blocks are its
 * pages. Each slot has a colour: see <lull/colours.h>. A relocation begins by changing its
 * generation's good colour, so that every reference into that generation is stale at once. Whoever
 * next reads one looks it up in the forwarding tables, and heals the slot.
 *
 * A young cycle:
 * 1. Mark start (pause). Eden is closed, and stores log what they overwrite.
 * 2. Mark, from the stacks and the remembered slots; and remark (pause). This heals all that the
 *    last young relocation left stale, so its tables go.
 * 3. Select. Empty blocks are freed, and sparse ones get forwarding tables.
 * 4. Relocate start (pause). The young colour changes.
 * 5. Relocate. Every survivor becomes old, in a copy or with its block. A block is free again as
 *    soon as its last object has left.
 *
 * An old cycle begins with a young one, whose step 1 is its snapshot too, and whose marking greys
 * what young objects refer to. Then it takes steps 2 to 5 for the old generation. Young cycles go
 * on during its marking, and what they promote is black; they wait during the rest.
 *
 * A slot in an old object that has a young colour, good or stale, is always remembered or about to
 * be: by whoever writes that colour, or makes the object old. No pause reads a stack: each thread
 * deals with its own as it wakes. docs/collectors/zgc.md has the argument. */
#ifndef LULL_ZGC_H
#define LULL_ZGC_H

#include <lull/kit/bump.h>
#include <lull/kit/compactor.h>
#include <lull/kit/cycle.h>
#include <lull/kit/sweep.h>

#pragma GCC visibility push(hidden)

/* Eden's blocks have these kinds by turns, so a marking can leave out those that follow its start.
 */
#define EDENS (LULL_BLOCK_OWN(0) | LULL_BLOCK_OWN(1))

enum { ALL_SURVIVE = 1024 };

typedef struct zgc_page {
    uint32_t block;
    bool is_sparse; /* Otherwise it is promoted where it is. */
} zgc_page;

typedef struct zgc_generation {
    lull_marker marker;
    lull_cycle cycle;
    uint8_t colour; /* The good one. These two change only in pauses. */
    bool is_marking;
    struct zgc_forwarding **forwardings; /* By block. */
    char *tables;                        /* Their memory, which is filled afresh in each cycle. */
    size_t table_bytes;
    zgc_page *pages; /* The relocation set. */
    uint32_t page_count;
    size_t garbage_bytes;           /* What relocating them frees. */
    lull_cursor cursor, relocation; /* Through the blocks or the set, and through the set. */
} zgc_generation;

typedef struct zgc_copier {
    LULL_CACHE_ALIGNED lull_span buffer;
} zgc_copier;

typedef struct zgc {
    zgc_generation old, young;
    lull_heap *heap;
    uint64_t fragmentation_limit, fails_every; /* The options. */
    lull_bump_space eden, to_space;
    lull_compactor compactor;
    lull_sweep sweep;
    zgc_copier *copiers; /* One for each worker. */

    lull_bitmap remembered;
    bool *has_remembered; /* By page. */

    bool wants_snapshot; /* The old cycle's leader, of the young cycle that it waits for. */
    /* These change only in pauses. */
    bool begins_old;            /* The young cycle has taken that snapshot. */
    zgc_generation *relocating; /* The last to begin, until the next marking does. */
    uint64_t snapshot_clock;    /* The pool's, as the old marking began. */

    LULL_CACHE_ALIGNED size_t young_bytes;
    size_t reserve_bytes;     /* Of free blocks, which mutators leave for copies. */
    unsigned survival;        /* In the last young cycle, of ALL_SURVIVE. */
    uint64_t expected_deaths; /* Bytes, of all of eden's blocks so far. */
    uint64_t refills;         /* Counted if some are to fail. */
    uint64_t copied_bytes, promoted_in_place_bytes, failures, old_relocations;
} zgc;

/* barriers.c */
lull_ref lull_zgc_heal(zgc *gc, lull_slot *slot, lull_ref stale, lull_span *buffer);
lull_ref lull_zgc_follow(const lull_heap *heap, lull_slot *slot);
lull_ref lull_zgc_load(lull_thread *thread, lull_slot *slot);
lull_ref lull_zgc_load_weak(lull_thread *thread, lull_slot *slot);
void lull_zgc_store(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                    bool initialising);
bool lull_zgc_compare_and_swap(lull_thread *thread, lull_ref holder, lull_slot *slot,
                               lull_ref *expected, lull_ref desired);
void lull_zgc_flush(lull_thread *thread, lull_flush_reason reason);
void lull_zgc_set_barriers(zgc *gc); /* From the generations' state. In a pause. */

/* The load barrier. What it has to copy goes into `buffer`, which may be NULL. */
LULL_INLINE lull_ref lull_zgc_read(zgc *gc, lull_slot *slot, lull_span *buffer) {
    lull_ref seen = lull_slot_read(slot);
    return lull_is_stale(&gc->heap->world.colours, seen) ? lull_zgc_heal(gc, slot, seen, buffer)
                                                         : lull_uncoloured(seen);
}

LULL_INLINE bool is_young(const lull_heap *heap, const void *address) {
    return lull_kind_at(&heap->blocks, address) & LULL_BLOCK_YOUNG;
}

/* Adds an object to a log for the generation's marking, if that has yet to reach it. */
LULL_INLINE void lull_zgc_shade(zgc_generation *generation, lull_packet **log, lull_ref value) {
    const lull_heap *heap = generation->marker.heap;
    if (generation->is_marking && lull_is_object(value) &&
        lull_kind_at(&heap->blocks, value) & generation->marker.kinds &&
        !lull_bitmap_test(heap->marks, value))
        lull_log_append(log, &generation->marker.inbox, value);
}

/* remembered.c */
bool lull_zgc_init_remembered(zgc *gc);
void lull_zgc_open_remembered(zgc *gc); /* For a young marking to scan. */
void lull_zgc_remember(zgc *gc, const lull_slot *slot);
void lull_zgc_forget_unmarked(zgc *gc, uint32_t block);
size_t lull_zgc_scan_remembered(zgc *gc);
void lull_zgc_declare_remembered(const zgc *gc, lull_verifier *verifier);

/* forwarding.c. The first two say where an object is that was at that address as the generation's
 * last relocation began, or where a coloured reference leads. They relocate it if nobody has. */
lull_ref lull_zgc_forward(zgc *gc, const zgc_generation *generation, lull_ref object,
                          lull_span *buffer);
lull_ref lull_zgc_remap(zgc *gc, lull_ref coloured, lull_span *buffer);
lull_ref lull_zgc_peek(const lull_heap *heap, lull_ref coloured);
void lull_zgc_build_forwarding(zgc *gc, zgc_generation *generation, uint32_t block);
bool lull_zgc_reserve_tables(zgc_generation *generation, lull_heap *heap);
size_t lull_zgc_relocate_step(void *context, unsigned worker, bool alone);

/* stacks.c: what each thread does as it wakes from steps 1 and 4. */
void lull_zgc_grey_roots(lull_thread *thread, void *context);
void lull_zgc_heal_roots(lull_thread *thread, void *context);

/* marking.c. The first is for any marker, and the second's context is the collector. */
size_t lull_zgc_heal_and_mark(void *marker, unsigned worker, bool alone);
size_t lull_zgc_mark_young(void *context, unsigned worker, bool alone);
size_t lull_zgc_mark_old(void *marker, unsigned worker, bool alone);

/* cycles.c */
bool lull_zgc_run_young(lull_heap *heap);
bool lull_zgc_run_old(lull_heap *heap);
void lull_zgc_keep_reserve(zgc *gc);
void lull_zgc_retire_to_space(zgc *gc);

/* selection.c: step 3, as lull_steps whose context is the collector. */
size_t lull_zgc_select_young(void *context, unsigned worker, bool alone);
size_t lull_zgc_select_old(void *context, unsigned worker, bool alone);

/* full.c */
void lull_zgc_collect(lull_pause *pause, lull_collection collection);

#pragma GCC visibility pop

#endif
