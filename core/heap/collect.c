/* Collections that somebody asks for. */
#include "heap/runtime.h"
#include <lull/kit/cycle.h>

void lull_collect_in(lull_pause *pause, lull_collection collection) {
    if (pause->heap->logs_lost) {
        pause->event.cause = "log-overflow";
        collection = LULL_COLLECT_FULL;
    }
    pause->heap->collector->collect(pause, collection);
}

void lull_collect_because(lull_thread *thread, lull_collection collection, const char *cause) {
    lull_pause pause;
    lull_pause_begin(&pause, thread, cause);
    lull_collect_in(&pause, collection);
    lull_pause_end(&pause);
}

void lull_collect(lull_mutator *m, lull_collection collection) {
    lull_thread *thread = lull_thread_of(m);
    const lull_cycle *cycle = thread->heap->cycle;
    /* An aborted cycle that has yet to unwind must not pass for a running one. */
    if (collection == LULL_COLLECT_CONCURRENT && cycle && LULL_GET(cycle->aborted))
        lull_await_cycle(m);
    lull_collect_because(thread, collection, "request");
}

void lull_request_collection(lull_thread *thread) {
    __atomic_fetch_or(&thread->mutator.poll, POLL_COLLECT, __ATOMIC_RELAXED);
}

void lull_collect_requested(lull_thread *thread) {
    lull_world_lock(thread);
    if (!(__atomic_fetch_and(&thread->mutator.poll, ~(uint32_t)POLL_COLLECT, __ATOMIC_RELAXED) &
          POLL_COLLECT)) {
        lull_lock_drop(&thread->heap->world.lock);
        return;
    }
    lull_pause pause;
    lull_pause_begin_locked(&pause, thread, "remembered-slots");
    lull_collect_in(&pause, LULL_COLLECT_YOUNG);
    lull_pause_end(&pause);
}
