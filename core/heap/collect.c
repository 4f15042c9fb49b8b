/* Collections that somebody asks for. */
#include "heap/sizing.h"
#include <lull/kit/young.h>

/* With such a target, touching pages early would only take memory. */
#define TARGET_THAT_FITS_A_FAULT (5 * LULL_MILLISECOND)

/* A NUMA node's pages are placed as its blocks are taken. */
static void prepare_for_promotion(lull_heap *heap) {
    const lull_young *young = heap->young;
    bool is_touched =
        heap->settings.pretouch && heap->settings.initial_bytes >= heap->blocks.capacity;
    if (heap->cycle && young && heap->settings.pause_target_ns < TARGET_THAT_FITS_A_FAULT &&
        !is_touched && !heap->blocks.numa &&
        lull_blocks_plan_population(&heap->blocks,
                                    lull_min(lull_padded(&young->promotions), young->eden_budget)))
        lull_signal_raise(&heap->attention);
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
    lull_cycle *cycle = thread->heap->cycle;
    if (lull_is_inherited(thread->heap)) {
        lull_fail_forked(&thread->error);
        return;
    }
    if (LULL_GET(thread->mutator.poll) & POLL_FORKED) lull_restart_after_fork(thread);
    if (cycle && cycle->in_flight && collection != LULL_COLLECT_FULL) {
        lull_flight_start(cycle);
        return;
    }
    lull_pause pause;
    lull_pause_begin(&pause, thread, cause);
    lull_collect_in(&pause, collection);
    lull_pause_end(&pause);
}

static void stall_for_cycle(lull_thread *thread, const char *kind) {
    lull_stall stall = lull_stall_begin(thread);
    lull_await_cycle(&thread->mutator);
    lull_stall_end(thread, stall, kind);
}

void lull_collect(lull_mutator *m, lull_collection collection) {
    lull_thread *thread = lull_thread_of(m);
    const lull_heap *heap = thread->heap;
    if (heap->settings.ignore_requests) {
        lull_poll(m);
        return;
    }
    /* A cycle that is under way may keep what has died since it began. */
    bool stands_in = collection == LULL_COLLECT_FULL && heap->settings.concurrent_requests;
    if (stands_in) collection = LULL_COLLECT_CONCURRENT;
    /* An aborted cycle that has yet to unwind must not pass for a running one. */
    if (stands_in ||
        (collection == LULL_COLLECT_CONCURRENT && heap->cycle && LULL_GET(heap->cycle->aborted)))
        stall_for_cycle(thread, "waiting");
    lull_collect_because(thread, collection, "request");
    if (stands_in) stall_for_cycle(thread, "waiting");
    lull_unload_dead_loaders(thread);
    while (lull_heap_release_some(thread)) lull_poll(m);
}

uint64_t lull_markings_ended(const lull_heap *heap) {
    const lull_collection_counts *counts = &heap->stats.collections;
    return LULL_GET(counts->concurrent) + LULL_GET(counts->full);
}

void lull_await_cycle(lull_mutator *m) {
    lull_heap *heap = lull_heap_of(m);
    if (lull_is_inherited(heap)) return;
    if (heap->cycle) lull_cycle_await_end(lull_thread_of(m));

    /* Other threads may start one cycle after another. */
    for (uint64_t ended = lull_markings_ended(heap); heap->collector->is_in_cycle &&
                                                     heap->collector->is_in_cycle(heap) &&
                                                     lull_markings_ended(heap) <= ended + 1;)
        lull_collect_because(lull_thread_of(m), LULL_COLLECT_YOUNG, "request");
    lull_unload_dead_loaders(lull_thread_of(m));
}

void lull_request_collection(lull_thread *thread) {
    __atomic_fetch_or(&thread->mutator.poll, POLL_COLLECT, __ATOMIC_RELAXED);
    lull_pass_on_poll(thread);
}

bool lull_relieve_pressure(lull_mutator *m, bool urgent) {
    lull_thread *thread = lull_thread_of(m);
    const lull_heap *heap = thread->heap;
    lull_poll(m);
    bool running = heap->cycle ? lull_cycle_is_running(heap->cycle)
                               : heap->collector->is_in_cycle && heap->collector->is_in_cycle(heap);
    if (running && !urgent) return false;
    if (running) stall_for_cycle(thread, "pressure");
    lull_collect_because(thread, LULL_COLLECT_CONCURRENT, "pressure");
    return true;
}

static bool take_request(lull_thread *thread) {
    return __atomic_fetch_and(&thread->mutator.poll, ~(uint32_t)POLL_COLLECT, __ATOMIC_RELAXED) &
           POLL_COLLECT;
}

void lull_collect_requested(lull_thread *thread) {
    const lull_cycle *cycle = thread->heap->cycle;
    if (cycle && cycle->in_flight) {
        take_request(thread);
        lull_stall stall = lull_stall_begin(thread);
        lull_stall_end(thread, stall, lull_cycle_help(thread, cycle->slice_ns));
        return;
    }
    lull_world_lock(thread);
    if (!take_request(thread)) {
        lull_lock_drop(&thread->heap->world.lock);
        return;
    }
    lull_pause pause;
    lull_pause_begin_locked(&pause, thread, "remembered-slots");
    lull_collect_in(&pause, LULL_COLLECT_YOUNG);
    lull_pause_end(&pause);
}
