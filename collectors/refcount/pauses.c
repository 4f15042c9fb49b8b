/* The policy: how long an epoch is, how much a pause does, and when it traces. */
#include "refcount.h"

#define LEAST_EPOCH_BYTES (16 * LULL_KIB)
/* For each mutator. Cells that die young are then still in cache when they are used again. */
#define CACHED_EPOCH_BYTES LULL_MIB
/* Until a pause has been measured. */
#define ASSUMED_NS_PER_BYTE 1.0

enum {
    CHANGE_BYTES = 32, /* A logged change costs a pause about as much as allocating this. */
    PACKET_BYTES = CHANGE_BYTES * LULL_PACKET_ITEMS / 2,
    EPOCH_BYTES_PER_ROOT = 64, /* Every pause reads every root, so deep stacks need long epochs. */
    GROWTH_PER_ROOM = 3,       /* Trace when growth has taken three quarters of the room. */
    HOPELESS_SHARE = 32,       /* Of the live data: a trace that leaves less room has failed. */
};

static size_t room(const refcount *gc) {
    return lull_free_bytes(&gc->heap->blocks) + gc->space.spare_bytes;
}

/* A third of the target goes to what cannot wait, and decrements go on until two thirds. */
static uint64_t share_ns(const refcount *gc) { return gc->heap->settings.pause_target_ns / 3; }

void lull_refcount_begin_epoch(refcount *gc) {
    const lull_heap *heap = gc->heap;
    size_t affordable =
        (size_t)((double)share_ns(gc) / lull_series_high(&gc->ns_per_byte, ASSUMED_NS_PER_BYTE));
    size_t cached = CACHED_EPOCH_BYTES * lull_clamp(heap->world.mutators, 1, heap->cores);
    size_t wanted = lull_max(lull_min(affordable, cached), gc->root_count * EPOCH_BYTES_PER_ROOT);
    gc->epoch_bytes = gc->fixed_epoch_bytes != LULL_AUTO
                          ? gc->fixed_epoch_bytes
                          : lull_clamp(wanted, LEAST_EPOCH_BYTES, room(gc) / 2);
    gc->changes.budget = lull_clamp(affordable / PACKET_BYTES, LEAST_EPOCH_BYTES / PACKET_BYTES,
                                    gc->changes.limit / 2);
    gc->space.recycling_limit = 2 * gc->epoch_bytes;
    gc->allocated_bytes = 0;
    gc->epoch_is_over = gc->ran_out = false;
}

static void apply_logs(refcount *gc, lull_pause *pause) {
    size_t work = gc->allocated_bytes + gc->changes.length * PACKET_BYTES;
    lull_refcount_flag_roots(gc);
    lull_pause_phase(pause, "roots");
    lull_refcount_apply_increments(gc);
    uint64_t ns = lull_pause_phase(pause, "increment");
    /* What a whole epoch did not use again is not needed. */
    lull_malloc_trim(&gc->space);
    lull_refcount_free_dead_births(gc);
    ns += lull_pause_phase(pause, "free");
    if (work >= LEAST_EPOCH_BYTES)
        lull_series_add(&gc->ns_per_byte, (double)(ns + 1) / (double)work);
}

/* Whatever has grown since the last trace may be cycles. After a shortage, spare cells of other
 * sizes are no help, and the only room is what this pause has freed. */
static bool has_freed_too_little(const refcount *gc, uint64_t freed) {
    size_t growth = lull_minus(gc->old_bytes, gc->least_old_bytes);
    return growth > GROWTH_PER_ROOM * (gc->ran_out ? freed : room(gc));
}

/* Returns whether it freed enough. Only a routine pause leaves decrements waiting. It makes at
 * least twice as many as it made increments, so that they cannot pile up, and a step more, so that
 * they end however late the pause is. */
static bool count(refcount *gc, lull_pause *pause, bool routine) {
    uint64_t increments = gc->totals.increments, freed = gc->totals.freed_by_counting;
    uint64_t deadline_ns = pause->phase_start_ns + 2 * share_ns(gc);
    apply_logs(gc, pause);
    uint64_t least = 2 * (gc->totals.increments - increments) + gc->heap->settings.step_size;
    if (routine) lull_refcount_apply_decrements(gc, least, deadline_ns);
    if (!routine || has_freed_too_little(gc, 0)) lull_refcount_apply_decrements(gc, UINT64_MAX, 0);
    lull_pause_phase(pause, "decrement");
    gc->least_old_bytes = lull_min(gc->least_old_bytes, gc->old_bytes);
    return !has_freed_too_little(gc, gc->totals.freed_by_counting - freed);
}

/* So that every block without an object in it is in the pool. */
static void release_free_cells(refcount *gc, lull_pause *pause) {
    LULL_EACH_THREAD (thread, gc->heap) {
        refcount_thread *own = thread->own_data;
        if (own) lull_malloc_flush(&gc->space, &own->cache);
    }
    lull_malloc_trim(&gc->space);
    lull_pause_phase(pause, "free");
}

/* A routine pause is one that only ends an epoch: nobody asked for it, and memory is not short. */
static bool is_routine(const refcount *gc, lull_collection collection) {
    return collection == LULL_COLLECT_YOUNG && !gc->ran_out &&
           (gc->epoch_is_over || gc->changes.length > gc->changes.budget);
}

void lull_refcount_collect(lull_pause *pause, lull_collection collection) {
    lull_heap *heap = pause->heap;
    refcount *gc = heap->state;
    LULL_EACH_THREAD (thread, heap) {
        if (thread->own_data) lull_refcount_flush_births(gc, thread->own_data);
    }
    lull_packs_retire(heap);
    bool routine = is_routine(gc, collection);
    bool freed_enough = count(gc, pause, routine);
    bool traces = gc->cycle_collector && (!freed_enough || collection != LULL_COLLECT_YOUNG);
    if (traces) lull_refcount_trace(gc, pause);
    if (traces || !routine) release_free_cells(gc, pause);
    lull_refcount_begin_epoch(gc);

    pause->event.kind = traces ? "trace" : "count";
    /* The overhead limit sees only free blocks, so a trace that found room is kept from it. */
    pause->did_its_utmost =
        collection == LULL_COLLECT_FULL || (traces && room(gc) < gc->old_bytes / HOPELESS_SHARE);
    LULL_ADD(*(traces ? &heap->stats.collections.full : &heap->stats.collections.young), 1);
    LULL_SET(heap->stats.live_bytes, gc->old_bytes);
}
