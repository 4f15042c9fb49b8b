/* lull's own thread for finalizers, and waiting for finalizers when memory has run out. */
#include "heap/runtime.h"
#include <errno.h>
#include <lull/kit/references.h>
#include <string.h>

/* An allocation waits only for finalizers that will all have run within so many ticks. */
#define TICK_NS (25 * LULL_MILLISECOND)
enum { MOST_TICKS = 80, NAPS_PER_TICK = 50 };

uint64_t lull_finalizers_waiting(const lull_heap *heap) {
    uint64_t run = LULL_GET(heap->references->finalizers_run);
    return lull_minus(LULL_GET(heap->references->finalizers_queued), run);
}

/* It is attached only while it has work, so that it does not count among the mutators. */
static void *serve(void *argument) {
    runtime *rt = argument;
    lull_heap *heap = &rt->heap;
    for (uint32_t seen; seen = lull_signal_read(&heap->attention),
                        !LULL_GET(heap->references->stops_finalizing);) {
        if (!lull_finalizers_waiting(heap)) {
            lull_signal_wait(&heap->attention, seen, 0);
            continue;
        }
        lull_mutator *m = lull_attach_own(heap);
        if (m) rt->run_finalizers(m);
        if (m) lull_detach(m);
        if (lull_finalizers_waiting(heap)) lull_sleep(TICK_NS / NAPS_PER_TICK);
    }
    LULL_SET(heap->references->has_finalizer_thread, false);
    lull_signal_raise(&heap->attention);
    return NULL;
}

/* The signal orders both flags. */
void lull_stop_finalizer_thread(lull_heap *heap) {
    LULL_SET(heap->references->stops_finalizing, true);
    lull_signal_raise(&heap->attention);
    for (uint32_t seen; seen = lull_signal_read(&heap->attention),
                        LULL_GET(heap->references->has_finalizer_thread);)
        lull_signal_wait(&heap->attention, seen, 0);
}

bool lull_serve_finalizers(lull_heap *heap, void (*action)(lull_mutator *m), lull_error *error) {
    if (lull_is_inherited(heap)) return lull_fail_forked(error);
    bool *started = &heap->references->has_finalizer_thread;
    if (__atomic_exchange_n(started, true, __ATOMIC_SEQ_CST)) return true;
    runtime_of(heap)->run_finalizers = action;
    if (lull_spawn(heap, "lull-finalizer", serve, runtime_of(heap))) return true;
    LULL_SET(*started, false);
    return lull_fail(error, LULL_SYSTEM, "cannot start the finalizers' thread: %s",
                     strerror(errno));
}

bool lull_await_finalizers(lull_thread *thread) {
    const lull_references *refs = thread->heap->references;
    uint64_t first = LULL_GET(refs->finalizers_run),
             backlog = lull_finalizers_waiting(thread->heap), done = 0;
    if (!backlog) return true;
    lull_stall stall = lull_stall_begin(thread);
    lull_enter_blocking(&thread->mutator);
    /* The first ticks are free: a thread may be slow to wake. */
    for (uint64_t naps = 0;
         done < backlog && done * MOST_TICKS >= backlog * lull_minus(naps / NAPS_PER_TICK, 8);
         naps++) {
        lull_sleep(TICK_NS / NAPS_PER_TICK);
        done = LULL_GET(refs->finalizers_run) - first;
    }
    lull_leave_blocking(&thread->mutator);
    lull_stall_end(thread, stall, "finalizers");
    return done >= backlog;
}
