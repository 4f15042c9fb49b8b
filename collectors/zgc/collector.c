/* The descriptor: options, set-up, allocation and invariants. */
#include "zgc.h"
#include <lull/kit/flight.h>
#include <lull/kit/packs.h>
#include <lull/kit/pinned_holes.h>
#include <lull/kit/verifier.h>

/* A mutator's share of the marking comes in pieces of about ten microseconds. */
enum { MOST_OBJECTS_PER_STEP = 384 };

/* An old cycle is to end while the young generation still has this share of the heap. */
enum { YOUNG_SHARE = 8, SAMPLED_SHARE = 64 };

/* The old generation comes first, so its offsets are the collector's. */
static const lull_option options[] = {
    LULL_CYCLE_OPTIONS(zgc_generation),
    LULL_MARKER_OPTIONS(zgc_generation),
    {"fragmentation-limit", LULL_OPTION_PERCENT, offsetof(zgc, fragmentation_limit), "25", 0, 99,
     "A block with no more garbage than this is relocated only when memory is short"},
    {"stress-evacuation", LULL_OPTION_COUNT, offsetof(zgc, fails_every), "0", 0, 1000000000,
     "Refuse every Nth request for memory to copy into; 0 for never"},
    {0},
};

static bool has_room(lull_heap *heap, size_t bytes) {
    size_t reserve = LULL_GET(((zgc *)heap->state)->reserve_bytes);
    return !reserve || lull_free_bytes(&heap->blocks) >= reserve + bytes;
}

static size_t likely_survivors(const zgc *gc, size_t bytes) {
    return bytes / ALL_SURVIVE * LULL_GET(gc->survival);
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    zgc *gc = heap->state;
    size_t size = heap->blocks.size;
    lull_span span = has_room(heap, 0) ? lull_bump_refill(&gc->eden, heap, min_bytes, max_bytes)
                                       : (lull_span){0};
    if (span.cursor && !((uintptr_t)span.cursor & (size - 1))) {
        LULL_ADD(gc->young_bytes, size);
        LULL_ADD(gc->expected_deaths, size - likely_survivors(gc, size));
    }
    return span;
}

static lull_occupancy young_occupancy(const lull_heap *heap) {
    const zgc *gc = heap->state;
    size_t used = LULL_GET(gc->young_bytes);
    return (lull_occupancy){used,
                            lull_minus(lull_free_bytes(&heap->blocks), LULL_GET(gc->reserve_bytes)),
                            lull_min(LULL_GET(heap->blocks.committed) / SAMPLED_SHARE, used / 2)};
}

static uint64_t young_growth(const lull_heap *heap) {
    return LULL_GET(heap->stats.allocated_bytes);
}

/* What is likely to survive counts as old already. */
static lull_occupancy old_occupancy(const lull_heap *heap) {
    const zgc *gc = heap->state;
    size_t size = LULL_GET(heap->blocks.committed), young = LULL_GET(gc->young_bytes);
    size_t room = lull_free_bytes(&heap->blocks) + young - likely_survivors(gc, young);
    return (lull_occupancy){
        lull_minus(size, room),
        lull_headroom_with_pinned_holes(heap, lull_minus(room, size / YOUNG_SHARE)),
        size / SAMPLED_SHARE};
}

static uint64_t old_growth(const lull_heap *heap) {
    return lull_minus(young_growth(heap), LULL_GET(((zgc *)heap->state)->expected_deaths));
}

static void forget_run(lull_heap *heap, uint32_t first) {
    for (uint32_t block = first; block < first + heap->blocks.table[first].run; block++)
        lull_zgc_forget_unmarked(heap->state, block);
}

/* A block that is promoted in place has its slots remembered only when a worker comes to it. */
static void declare_invariants(lull_verifier *verifier) {
    const zgc *gc = verifier->heap->state;
    verifier->decode = lull_zgc_peek;
    lull_zgc_declare_remembered(gc, verifier);
    if (lull_cursor_is_finished(&gc->young.relocation))
        verifier->remembered_kinds = LULL_BLOCK_YOUNG;
    if (verifier->heap->allocate_marked && !gc->old.is_marking) verifier->marked_until = UINT64_MAX;
}

static bool init_generation(zgc_generation *generation, lull_heap *heap, lull_step *mark) {
    generation->pages = lull_table_new(heap, heap->blocks.count * sizeof *generation->pages);
    if (!generation->pages || !lull_zgc_reserve_tables(generation, heap) ||
        !lull_marker_init(&generation->marker, heap))
        return false;
    generation->marker.step = mark;
    generation->marker.step_size = lull_min(generation->marker.step_size, MOST_OBJECTS_PER_STEP);
    return true;
}

static bool publish_counters(zgc *gc, lull_heap *heap) {
    return lull_counter_publish(heap, "copied_bytes", &gc->copied_bytes) &&
           lull_counter_publish(heap, "promoted_in_place_bytes", &gc->promoted_in_place_bytes) &&
           lull_counter_publish(heap, "evacuation_failures", &gc->failures) &&
           lull_counter_publish(heap, "old_relocations", &gc->old_relocations);
}

static bool start(lull_heap *heap, lull_error *error) {
    if (LULL_HOSTED_MODEL)
        return lull_fail(error, LULL_INVALID,
                         "zgc keeps colours in references, which only the default model allows");
    zgc *gc = heap->state;
    gc->heap = heap;
    gc->young.marker.stack_bytes = gc->old.marker.stack_bytes;
    if (!init_generation(&gc->old, heap, lull_zgc_mark_old) ||
        !init_generation(&gc->young, heap, lull_zgc_heal_and_mark) ||
        !(gc->copiers = lull_metadata_new(heap, LULL_MAX_WORKERS * sizeof *gc->copiers)) ||
        !lull_zgc_init_remembered(gc) || !lull_packs_init(heap) ||
        !lull_compactor_init(&gc->compactor, &gc->old.marker) || !publish_counters(gc, heap))
        return false;
    gc->old.marker.lists_references = true;
    gc->young.colour = LULL_COLOUR_YOUNG;
    gc->eden = (lull_bump_space){.from_top = true, .kind = LULL_BLOCK_YOUNG | LULL_BLOCK_OWN(0)};
    gc->sweep.before_freeing = forget_run;
    gc->survival = ALL_SURVIVE / 2;
    lull_zgc_keep_reserve(gc);
    lull_zgc_set_barriers(gc);
    lull_pinned_holes_keep(heap);
    return lull_flight_init(&gc->old.cycle, heap,
                            (lull_cycle_hooks){lull_zgc_run_old, old_occupancy, old_growth}) &&
           lull_flight_init_young(
               &gc->young.cycle, &gc->old.cycle,
               (lull_cycle_hooks){lull_zgc_run_young, young_occupancy, young_growth});
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "zgc",
    .summary = "Marks and relocates two generations beside the mutators, with colours in the slots",
    .pause_kinds = "young-mark initial-mark remark relocate-start full",
    .phases = "mark-young mark references finalization select prepare relocate clean remap compact",
    .needs = LULL_EVERY_STORE,
    .reclaims_within = 1,
    .log_dialect = "shenandoah",
    .state_bytes = sizeof(zgc),
    .options = options,
    .start = start,
    .refill = refill,
    .admit_large = has_room,
    .collect = lull_zgc_collect,
    .flush = lull_zgc_flush,
    .declare_invariants = declare_invariants,
    .access = {.load = lull_zgc_load,
               .store = lull_zgc_store,
               .compare_and_swap = lull_zgc_compare_and_swap,
               .load_weak = lull_zgc_load_weak,
               .follow = lull_zgc_follow},
    .remaps_pages = true,
    .hotspot_flags = "UseZGC",
};
