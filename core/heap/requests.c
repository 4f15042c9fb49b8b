/* The collections that a host asks for. */
#include "heap/heap.h"

static void stall_for_cycle(lull_thread *thread, const char *kind) {
    lull_stall stall = lull_stall_begin(thread);
    lull_await_cycle(&thread->mutator);
    lull_stall_end(thread, stall, kind);
}

/* Another thread may start such a cycle just before a request. It clears no reference, so it cannot
 * stand in for a full collection. */
static uint64_t chain_breakings(const lull_heap *heap) {
    return heap->young ? LULL_GET(heap->young->nepotism.markings) : 0;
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
    uint64_t breakings;
    do {
        breakings = chain_breakings(heap);
        /* An aborted cycle that has yet to unwind must not pass for a running one. */
        if (stands_in || (collection == LULL_COLLECT_CONCURRENT && lull_cycle_was_aborted(heap)))
            stall_for_cycle(thread, "waiting");
        lull_collect_because(thread, collection, "request");
    } while (stands_in && chain_breakings(heap) != breakings);
    if (stands_in) stall_for_cycle(thread, "waiting");
    lull_unload_dead_loaders(thread);
    while (lull_heap_release_some(thread)) lull_poll(m);
}

void lull_await_cycle(lull_mutator *m) {
    lull_heap *heap = lull_heap_of(m);
    if (lull_is_inherited(heap)) return;
    lull_cycles_await_end(lull_thread_of(m));

    /* Other threads may start one cycle after another. */
    for (uint64_t ended = lull_markings_ended(heap); heap->collector->is_in_cycle &&
                                                     heap->collector->is_in_cycle(heap) &&
                                                     lull_markings_ended(heap) <= ended + 1;)
        lull_collect_because(lull_thread_of(m), LULL_COLLECT_YOUNG, "request");
    lull_unload_dead_loaders(lull_thread_of(m));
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
