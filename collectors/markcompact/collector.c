/* Sliding compaction. Mutators fill the heap from the bottom, and each collection closes the gaps,
 * so small objects stay in the order in which they were allocated. */
#include <lull/kit/bump.h>
#include <lull/kit/compactor.h>
#include <lull/kit/packs.h>

typedef struct markcompact {
    lull_bump_space space;
    lull_marker marker;
    lull_compactor compactor;
} markcompact;

static const lull_option options[] = {LULL_MARKER_OPTIONS(markcompact), {0}};

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    markcompact *gc = heap->state;
    return lull_marker_init(&gc->marker, heap) && lull_packs_init(heap) &&
           lull_compactor_init(&gc->compactor, &gc->marker);
}

static lull_span refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    markcompact *gc = heap->state;
    return lull_bump_refill(&gc->space, heap, min_bytes, max_bytes);
}

static void collect(lull_pause *pause, lull_collection collection) {
    (void)collection;
    markcompact *gc = pause->heap->state;
    gc->space.open = (lull_span){0};
    lull_compact(&gc->compactor, pause);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "markcompact",
    .summary = "Sliding compaction that keeps allocation order",
    .pause_kinds = "full",
    .phases = "mark compact",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(markcompact),
    .options = options,
    .start = start,
    .refill = refill,
    .collect = collect,
    .unused_options = "pause-target",
};
