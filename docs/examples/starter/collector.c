/* Mark-sweep with the world stopped. Mutators bump through the holes of a free-list space. When it
 * is full, the workers mark what is reachable, and the rest becomes holes again. */
#include <lull/kit/compactor.h>
#include <lull/kit/free_lists.h>

typedef struct collector {
    lull_marker marker;
    lull_free_lists space;
    lull_compactor compactor;
    uint64_t compact_every; /* An option. */
    uint64_t sweeps;        /* A counter. */
} collector;

/* Each row is a flag of `lull run`, and a word of lull_heap_create's option string. */
static const lull_option options[] = {
    {"compact-every", LULL_OPTION_COUNT, offsetof(collector, compact_every), "0", 0, 1000000,
     "Compact instead of sweeping in every Nth collection; 0 for only as the last resort"},
    LULL_MARKER_OPTIONS(collector),
    {0},
};

/* What the parts allocate is freed with the heap. */
static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    collector *gc = heap->state;
    return lull_marker_init(&gc->marker, heap) && lull_free_lists_init(&gc->space, heap) &&
           lull_compactor_init(&gc->compactor, &gc->marker) &&
           lull_counter_publish(heap, "sweeps", &gc->sweeps);
}

/* Any number of mutators call this at once. An empty span asks for a collection. */
static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    collector *gc = heap->state;
    return lull_free_lists_refill(&gc->space, min_bytes, max_bytes);
}

static void mark_and_sweep(collector *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    pause->event.kind = "mark-sweep";
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_marker_finish(&gc->marker);
    lull_pause_phase(pause, "mark");

    lull_free_lists_begin_sweep(&gc->space);
    while (lull_free_lists_sweep_step(&gc->space, 0, true)) {
    }
    lull_pause_phase(pause, "sweep");

    LULL_ADD(gc->sweeps, 1);
    LULL_ADD(heap->stats.collections.full, 1);
    LULL_SET(heap->stats.live_bytes, gc->marker.marked_bytes);
}

/* The world is stopped. If an allocation still fails afterwards, this is called again with
 * LULL_COLLECT_FULL. */
static void collect(lull_pause *pause, lull_collection collection) {
    collector *gc = pause->heap->state;
    uint64_t number = pause->heap->stats.collections.full + 1;
    if (collection == LULL_COLLECT_FULL || (gc->compact_every && number % gc->compact_every == 0)) {
        lull_compact(&gc->compactor, pause);
    } else {
        mark_and_sweep(gc, pause);
    }
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "starter",
    .summary = "Mark-sweep with the world stopped",
    .pause_kinds = "mark-sweep full",
    .phases = "mark sweep compact",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(collector),
    .options = options,
    .start = start,
    .refill = refill,
    .collect = collect,
};
