/* A copying young generation in front of mark-sweep. The remembering barrier logs old slots that
 * refer to young objects, so most pauses trace nothing old. */
#include <lull/kit/barriers.h>
#include <lull/kit/compactor.h>
#include <lull/kit/evacuate_loop.h>
#include <lull/kit/free_lists.h>
#include <lull/kit/verifier.h>
#include <lull/kit/young.h>

typedef struct collector {
    lull_young young;
    lull_free_lists old;
    lull_barriers barriers;
    lull_marker marker;
    lull_compactor compactor;
} collector;

static const lull_option options[] = {
    LULL_YOUNG_OPTIONS(collector, "3"),
    LULL_MARKER_OPTIONS(collector),
    {0},
};

/* The evacuator asks for this whenever the span that it promotes into is used up. */
LULL_INLINE lull_span refill_old(lull_copier *copier, lull_span rest, size_t bytes) {
    collector *gc = copier->evacuator->heap->state;
    return lull_free_lists_take_or_grow(&gc->old, copier->worker, rest, bytes);
}

static void evacuate(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, refill_old, NULL);
}

/* As much eden as the pause target allows, and as can survive. */
static void resize(collector *gc) {
    const lull_heap *heap = gc->young.heap;
    size_t work = lull_work_budget(&gc->young.predictor, heap->settings.pause_target_ns, false);
    lull_young_resize(&gc->young, work, lull_free_bytes(&heap->blocks) / 2);
}

static bool start(lull_heap *heap, lull_error *error) {
    (void)error;
    collector *gc = heap->state;
    lull_queue *inbox = &gc->marker.inbox;
    if (!lull_marker_init(&gc->marker, heap) || !lull_barriers_init(&gc->barriers, heap, inbox) ||
        !lull_young_init(&gc->young, heap, evacuate, &gc->barriers.remembered, inbox) ||
        !lull_free_lists_init(&gc->old, heap) || !lull_compactor_init(&gc->compactor, &gc->marker))
        return false;
    lull_set_barriers(heap, 0, LULL_BLOCK_YOUNG);
    resize(gc);
    return true;
}

/* The spaces forget where objects were by themselves, but the barrier's log must be dropped. */
static void compact(collector *gc, lull_pause *pause) {
    lull_barriers_clear(&gc->barriers);
    lull_compact(&gc->compactor, pause);
}

/* Returns false if it ran out of room. */
static bool collect_young(collector *gc, lull_pause *pause, bool promote_all) {
    return !lull_young_collect(&gc->young, pause, (lull_young_request){promote_all}).failed &&
           lull_young_room(&gc->young) >= lull_young_min_room(&gc->young);
}

/* Nothing is young now, so no remembered slot can be left in an object that this frees. */
static void mark_and_sweep(collector *gc, lull_pause *pause) {
    lull_heap *heap = pause->heap;
    pause->event.kind = "mark-sweep";
    lull_marker_begin(&gc->marker, LULL_BLOCK_OLD);
    lull_marker_finish(&gc->marker);
    lull_pause_phase(pause, "mark");

    lull_evacuator_retire_spans(&gc->young.evacuator);
    lull_free_lists_begin_sweep(&gc->old);
    while (lull_free_lists_sweep_step(&gc->old, 0, true)) {
    }
    lull_pause_phase(pause, "sweep");

    LULL_ADD(heap->stats.collections.full, 1);
    LULL_SET(heap->stats.live_bytes, gc->marker.marked_bytes);
}

static void collect(lull_pause *pause, lull_collection collection) {
    collector *gc = pause->heap->state;
    bool filling = lull_young_room(&gc->young) + gc->old.bytes < pause->heap->blocks.committed / 6;
    bool major = filling || collection == LULL_COLLECT_CONCURRENT;
    if (collection == LULL_COLLECT_FULL || !collect_young(gc, pause, major))
        compact(gc, pause);
    else if (major)
        mark_and_sweep(gc, pause);
    resize(gc);
}

static void declare_invariants(lull_verifier *verifier) {
    collector *gc = verifier->heap->state;
    verifier->remembered_kinds = LULL_BLOCK_YOUNG;
    lull_barriers_declare(&gc->barriers, verifier);
}

LULL_COLLECTOR = {
    LULL_THIS_VERSION,
    .name = "generational",
    .summary = "A copying young generation in front of mark-sweep",
    .pause_kinds = "young mark-sweep full",
    .phases = "prepare copy release mark sweep compact",
    .reclaims_within = 1,
    .log_dialect = "serial",
    .state_bytes = sizeof(collector),
    .options = options,
    .start = start,
    .refill = lull_young_refill,
    .admit_large = lull_young_admit_large,
    .adopt_large = lull_young_adopt_large,
    .collect = collect,
    .declare_invariants = declare_invariants,
};
