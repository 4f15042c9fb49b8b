#include "spaces/spaces.h"
#include <lull/kit/evacuate_loop.h>
#include <lull/kit/generations.h>
#include <lull/kit/verifier.h>

static void evacuate(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, lull_refill_with_block, NULL);
}

size_t lull_generations_work_budget(const lull_generations *gc) {
    const lull_heap *heap = gc->young.heap;
    return gc->has_pause_goal
               ? lull_work_budget(&gc->young.predictor, heap->settings.pause_target_ns, false)
               : heap->blocks.capacity;
}

void lull_generations_resize(lull_generations *gc) {
    const lull_heap *heap = gc->young.heap;
    size_t work = lull_generations_work_budget(gc);
    size_t free = lull_free_bytes(&heap->blocks);
    lull_young_resize(&gc->young, work, lull_young_fixed_bytes(&gc->young) ? free : free / 2);
}

bool lull_generations_init(lull_heap *heap, lull_queue *remembered, unsigned old_workers) {
    lull_generations *gc = heap->state;
    if (!lull_marker_init(&gc->marker, heap) || !lull_packs_init(heap) ||
        !lull_compactor_init(&gc->compactor, &gc->marker) ||
        !lull_young_init(&gc->young, heap, evacuate, remembered, NULL))
        return false;
    gc->marker.workers = old_workers;
    gc->has_pause_goal = lull_option_given(heap, "pause-target");
    lull_generations_resize(gc);
    return true;
}

/* Returns why the whole heap must be collected instead or as well, or NULL. */
static const char *collect_young(lull_young *young, lull_pause *pause) {
    if (!lull_young_is_guaranteed(young)) return "promotion-guarantee";
    size_t room = lull_young_old_room(young);
    lull_evacuation_totals totals = lull_young_collect(young, pause, (lull_young_request){0});
    if (totals.failed ||
        (lull_young_fixed_bytes(young) && totals.promoted > room + young->heap->blocks.size))
        return "promotion-failure";
    return lull_young_room(young) < lull_young_min_room(young) ? "heap-full" : NULL;
}

void lull_generations_collect(lull_pause *pause, lull_collection collection) {
    lull_generations *gc = pause->heap->state;
    bool young = collection == LULL_COLLECT_YOUNG;
    const char *cause = young ? collect_young(&gc->young, pause) : pause->event.cause;
    if (cause) {
        pause->event.cause = cause;
        lull_queue_clear(gc->young.evacuator.remembered);
        lull_compact_loosely(&gc->compactor, pause, young ? (unsigned)gc->dead_wood : 0);
        lull_heap_fit_to_live(pause->heap);
    }
    lull_generations_resize(gc);
}

void lull_generations_declare(lull_verifier *verifier) {
    const lull_generations *gc = verifier->heap->state;
    verifier->remembered_kinds = LULL_BLOCK_YOUNG;
    lull_declare_remembered_queue(verifier, gc->young.evacuator.remembered);
}
