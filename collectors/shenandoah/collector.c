/* The descriptor: options, set-up, allocation and invariants. */
#include "shenandoah.h"
#include <lull/kit/packs.h>
#include <lull/kit/verifier.h>

/* A mutator's share of the marking comes in pieces of about ten microseconds. */
enum { MOST_OBJECTS_PER_STEP = 384 };

static const lull_option options[] = {
    LULL_CYCLE_OPTIONS(shenandoah),
    LULL_MARKER_OPTIONS(shenandoah),
    {"garbage-threshold", LULL_OPTION_PERCENT, offsetof(shenandoah, garbage_threshold), "25", 0, 99,
     "A region with no more garbage than this is never evacuated"},
    {"immediate-threshold", LULL_OPTION_PERCENT, offsetof(shenandoah, immediate_threshold), "70", 0,
     100, "A cycle evacuates nothing if more than this share of the garbage was in empty regions"},
    {"evacuation-reserve", LULL_OPTION_PERCENT, offsetof(shenandoah, reserve_percent), "5", 1, 50,
     "The share of the heap that mutators leave for copies"},
    {"stress-evacuation", LULL_OPTION_COUNT, offsetof(shenandoah, fails_every), "0", 0, 1000000000,
     "Refuse every Nth request for memory to copy into; 0 for never"},
    {0},
};

static bool has_room(lull_heap *heap, size_t bytes) {
    const shenandoah *gc = heap->state;
    size_t reserve = LULL_GET(gc->reserve_bytes);
    return !reserve || lull_free_bytes(&heap->blocks) >= reserve + bytes;
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    shenandoah *gc = heap->state;
    if (!has_room(heap, 0)) return (lull_span){0};
    lull_span span = lull_bump_refill(&gc->space, heap, min_bytes, max_bytes);
    lull_blacken_span(heap, span);
    return span;
}

static lull_occupancy occupancy(const lull_heap *heap) {
    const shenandoah *gc = heap->state;
    size_t size = LULL_GET(heap->blocks.committed), free = lull_free_bytes(&heap->blocks);
    size_t headroom = lull_minus(free, LULL_GET(gc->reserve_bytes));
    return (lull_occupancy){lull_minus(size, free), lull_headroom_with_pinned_holes(heap, headroom),
                            size / 32};
}

/* `expected` is in to-space, so the slot must be too before they are compared. */
static bool compare_and_swap(lull_thread *thread, lull_ref holder, lull_slot *slot,
                             lull_ref *expected, lull_ref desired) {
    (void)holder;
    lull_shenandoah_load(thread, slot);
    return LULL_CAS(slot->raw, *expected, desired);
}

static void flush(lull_thread *thread, lull_flush_reason reason) {
    if (!thread->own_data) return;
    lull_shenandoah_mark_copies(thread->heap, thread->own_data);
    if (reason == LULL_FLUSH_FOR_DETACH) lull_metadata_free(thread->own_data);
}

static void declare_invariants(lull_verifier *verifier) {
    const shenandoah *gc = verifier->heap->state;
    verifier->follows_forwarding = gc->phase == EVACUATING || gc->phase == UPDATING;
    if (gc->phase == RECLAIMING) verifier->marked_until = UINT64_MAX;
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    shenandoah *gc = heap->state;
    gc->heap = heap;
    if (!(gc->regions = lull_table_new(heap, heap->blocks.count * sizeof *gc->regions)) ||
        !(gc->gclabs = lull_metadata_new(heap, LULL_MAX_WORKERS * sizeof *gc->gclabs)) ||
        !lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap) ||
        !lull_barriers_init(&gc->barriers, heap, &gc->marker.inbox) ||
        !lull_compactor_init(&gc->compactor, &gc->marker) ||
        !lull_counter_publish(heap, "copied_bytes", &gc->copied_bytes) ||
        !lull_counter_publish(heap, "evacuation_failures", &gc->failures) ||
        !lull_counter_publish(heap, "degenerate_cycles", &gc->degenerate_cycles) ||
        !lull_counter_publish(heap, "empty_region_bytes", &gc->sweep.freed_bytes))
        return false;
    gc->marker.lists_references = true;
    gc->marker.step_size = lull_min(gc->marker.step_size, MOST_OBJECTS_PER_STEP);
    gc->marker.inbox.budget = gc->marker.inbox.limit / 4;
    lull_shenandoah_keep_reserve(gc);
    lull_pinned_holes_keep(heap);
    return lull_cycle_init_degenerating(&gc->cycle, heap,
                                        (lull_cycle_hooks){lull_shenandoah_run_cycle, occupancy});
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "shenandoah",
    .summary = "Marks, evacuates and updates references beside the mutators, behind a load barrier",
    .pause_kinds = "initial-mark remark initial-evacuation final-update degenerate full",
    .phases = "roots mark references finalization reclaim evacuate update clean compact",
    .reclaims_within = 1,
    .log_dialect = "shenandoah",
    .state_bytes = sizeof(shenandoah),
    .options = options,
    .start = start,
    .refill = refill,
    .admit_large = has_room,
    .collect = lull_shenandoah_collect,
    .flush = flush,
    .declare_invariants = declare_invariants,
    .access = {.load = lull_shenandoah_load, .compare_and_swap = compare_and_swap},
    .remaps_pages = true,
    .hotspot_flags = "UseShenandoahGC",
};
