/* What goes before and after every collection. */
#include "control/sizing.h"

/* With such a target, touching pages early would only take memory. */
#define TARGET_THAT_FITS_A_FAULT (5 * LULL_MILLISECOND)

/* A NUMA node's pages are placed as its blocks are taken. */
void lull_touch_ahead(lull_heap *heap, size_t bytes) {
    bool is_touched =
        heap->settings.pretouch && heap->settings.initial_bytes >= heap->blocks.capacity;
    if (!is_touched && !heap->blocks.numa && lull_blocks_plan_population(&heap->blocks, bytes))
        lull_signal_raise(&heap->attention);
}

static void prepare_for_promotion(lull_heap *heap) {
    const lull_young *young = heap->young;
    if (heap->cycle && young && heap->settings.pause_target_ns < TARGET_THAT_FITS_A_FAULT)
        lull_touch_ahead(heap, lull_min(lull_padded(&young->promotions), young->eden_budget));
}

void lull_collect_in(lull_pause *pause, lull_collection collection) {
    if (pause->heap->logs_lost) {
        pause->event.cause = "log-overflow";
        collection = LULL_COLLECT_FULL;
    }
    if (collection == LULL_COLLECT_YOUNG && pause->heap->young &&
        !lull_ns_until_overdue(pause->heap)) {
        pause->event.cause = "overdue";
        collection = LULL_COLLECT_CONCURRENT;
    }
    lull_salvage_drop(pause->heap);
    lull_heap_grow_for_cycle(pause->heap);
    pause->heap->collector->collect(pause, collection);
    lull_heap_fit_to_live(pause->heap);
    lull_salvage_if_worthwhile(pause->heap);
    prepare_for_promotion(pause->heap);
}

void lull_collect_because(lull_thread *thread, lull_collection collection, const char *cause) {
    if (lull_is_inherited(thread->heap)) {
        lull_fail_forked(&thread->error);
        return;
    }
    lull_restart_if_forked(thread);
    thread->heap->parts.driver->collect(thread, collection, cause);
}

static void relieve_logs(lull_thread *thread) { thread->heap->parts.driver->relieve_logs(thread); }

bool lull_control_init(lull_heap *heap) {
    heap->parts.driver = &lull_pause_driver;
    heap->up.collection_requested = relieve_logs;
    return lull_sizing_init(heap) && lull_overdue_init(heap);
}
