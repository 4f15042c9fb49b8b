/* The `time-barriers` option. A slow path is too short to time, so a thread looks at the mutators
 * now and then. */
#include "threads/safepoints.h"

static void sample(lull_heap *heap) {
    uint64_t running = 0, in_barriers = 0;
    lull_lock_take(&safepoints_of(heap)->list_lock);
    LULL_EACH_THREAD (thread, heap) {
        uint32_t word = LULL_GET(thread->mutator.poll);
        if (!lull_is_mutator(thread) || word & POLL_AT_SAFEPOINT || LULL_GET(thread->stalled))
            continue;
        running++;
        in_barriers += LULL_GET(thread->barrier_depth) > 0;
    }
    lull_lock_drop(&safepoints_of(heap)->list_lock);
    LULL_ADD(heap->stats.mutator_samples, running);
    LULL_ADD(heap->stats.barrier_samples, in_barriers);
}

/* At random times, so that it keeps step with no workload. */
static void *sampler_main(void *argument) {
    lull_heap *heap = argument;
    for (uint64_t random = 0; !LULL_GET(heap->closing);) {
        lull_sleep(lull_random(&random) % (2 * LULL_MILLISECOND));
        if (!(LULL_GET(safepoints_of(heap)->pause_clock) & 1)) sample(heap);
    }
    return NULL;
}

bool lull_start_barrier_sampler(lull_heap *heap) {
    return lull_spawn(heap, "lull-sampler", sampler_main, heap);
}
