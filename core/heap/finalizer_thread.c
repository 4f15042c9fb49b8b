/* lull's own thread for finalizers, and waiting for finalizers when memory has run out. */
#include "heap/finalizers.h"
#include "heap/heap.h"
#include <errno.h>
#include <string.h>

/* An allocation waits for finalizers while one ends every so many ticks. */
#define TICK_NS (25 * LULL_MILLISECOND)
#define NAP_NS (TICK_NS / NAPS_PER_TICK)
enum { MOST_TICKS = 80, TICKS_TO_WAKE = 8, NAPS_PER_TICK = 50 };
enum { TOLERATED_BACKLOG = 1024, RESERVED_BLOCKS = 4 };

uint64_t lull_finalizers_waiting(const lull_heap *heap) {
    uint64_t run = LULL_GET(heap->references->finalizers_run);
    return lull_minus(LULL_GET(heap->references->finalizers_queued), run);
}

/* It is attached only while it has work, so that it does not count among the mutators. */
static void *serve(void *argument) {
    whole_heap *self = argument;
    lull_heap *heap = &self->heap;
    for (uint32_t seen; seen = lull_signal_read(&heap->attention),
                        !LULL_GET(heap->references->stops_finalizing);) {
        if (!lull_finalizers_waiting(heap)) {
            lull_signal_wait(&heap->attention, seen, 0);
            continue;
        }
        lull_mutator *m = lull_attach_own(heap);
        if (m) self->run_finalizers(m);
        if (m) lull_detach(m);
        if (lull_finalizers_waiting(heap)) lull_sleep(NAP_NS);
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
    whole(heap)->run_finalizers = action;
    if (lull_spawn(heap, "lull-finalizer", serve, whole(heap))) return true;
    LULL_SET(*started, false);
    return lull_fail(error, LULL_SYSTEM, "cannot start the finalizers' thread: %s",
                     strerror(errno));
}

/* Returns whether a finalizer could have run meanwhile, which none can in a pause. */
static bool nap(lull_heap *heap, uint32_t seen) {
    uint64_t now, start = lull_unpaused_now(heap, &now);
    lull_signal_wait_at_most(&heap->references->finalized, seen, NAP_NS);
    return lull_unpaused_now(heap, &now) >= start + NAP_NS / 2;
}

/* Returns false if no finalizer ends for so many ticks. */
static bool await_run_count(lull_thread *thread, uint64_t count, unsigned ticks) {
    lull_references *refs = thread->heap->references;
    lull_stall stall = lull_stall_begin(thread);
    lull_enter_blocking(&thread->mutator);
    uint64_t run = 0;
    for (unsigned naps = 0; naps < ticks * NAPS_PER_TICK >> refs->impatience;) {
        uint32_t seen = lull_signal_read(&refs->finalized);
        uint64_t before = run;
        if ((run = LULL_GET(refs->finalizers_run)) >= count) break;
        if (run != before) naps = 0;
        naps += nap(thread->heap, seen);
    }
    lull_leave_blocking(&thread->mutator);
    lull_stall_end(thread, stall, "finalizers");
    return run >= count;
}

bool lull_await_finalizers(lull_thread *thread, uint64_t *stuck_at) {
    const lull_references *refs = thread->heap->references;
    if (*stuck_at == LULL_GET(refs->finalizers_run) + 1) return false;
    bool others_will_run = LULL_GET(refs->finalizing_threads) > thread->runs_finalizers ||
                           (LULL_GET(refs->has_finalizer_thread) && !thread->is_own);
    if (await_run_count(thread, LULL_GET(refs->finalizers_queued),
                        others_will_run ? MOST_TICKS : TICKS_TO_WAKE))
        return true;
    *stuck_at = LULL_GET(refs->finalizers_run) + 1;
    return false;
}

/* While there is a backlog, two finalizers must run for each that is added. One that is stuck, as
 * on a lock that the producer holds, is waited for only once. */
static void slow_producer(lull_thread *thread) {
    lull_references *refs = thread->heap->references;
    uint64_t run = LULL_GET(refs->finalizers_run), owed = LULL_GET(refs->finalizers_owed);
    bool is_behind = lull_finalizers_waiting(thread->heap) > TOLERATED_BACKLOG &&
                     LULL_GET(refs->finalizing_threads) && LULL_GET(refs->stuck_at) != run + 1;
    if (!is_behind || owed < run) {
        LULL_SET(refs->finalizers_owed, run + 2);
        return;
    }
    owed = lull_min(LULL_ADD(refs->finalizers_owed, 2), LULL_GET(refs->finalizers_queued));
    if (owed > run + 2 * LULL_FINALIZERS_PER_SIGNAL &&
        !await_run_count(thread, owed - LULL_FINALIZERS_PER_SIGNAL, 1))
        LULL_SET(refs->stuck_at, LULL_GET(refs->finalizers_run) + 1);
}

static void free_reserve(lull_heap *heap, uint32_t first) {
    LULL_SUB(heap->reserve_bytes, RESERVED_BLOCKS * heap->blocks.size);
    lull_blocks_free(&heap->blocks, first);
}

/* A finalizer may allocate, and nothing that is waiting for one is freed before it has run. */
static void take_reserve(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    uint32_t *reserve = &whole(heap)->finalizers_reserve, none = 0;
    if (LULL_GET(*reserve) || lull_free_bytes(blocks) < 16 * RESERVED_BLOCKS * blocks->size) return;
    uint32_t first = lull_blocks_take_low(blocks, RESERVED_BLOCKS);
    if (first == LULL_NO_BLOCK) return;
    LULL_ADD(heap->reserve_bytes, RESERVED_BLOCKS * blocks->size);
    if (!LULL_CAS(*reserve, none, first + 1)) free_reserve(heap, first);
}

bool lull_release_reserve(lull_heap *heap) {
    uint32_t reserve = __atomic_exchange_n(&whole(heap)->finalizers_reserve, 0, __ATOMIC_SEQ_CST);
    if (reserve) free_reserve(heap, reserve - 1);
    return reserve;
}

void lull_pace_finalizable(lull_thread *thread, size_t bytes) {
    lull_heap *heap = thread->heap;
    lull_references *refs = heap->references;
    if (thread->runs_finalizers || !lull_collector_reclaims(heap->collector)) return;
    slow_producer(thread);
    if (!LULL_GET(refs->has_finalizer_thread) && !LULL_GET(refs->finalizing_threads)) return;
    take_reserve(heap);
    /* Such objects take two markings to free, so one must come well before the heap is full. */
    size_t room = lull_minus(heap->blocks.capacity, LULL_GET(heap->stats.live_bytes));
    size_t added = LULL_ADD(refs->finalizable_bytes, bytes);
    if (added <= lull_max(room / 4, heap->blocks.capacity / 64)) return;
    LULL_SET(refs->finalizable_bytes, 0);
    lull_stall stall = lull_stall_begin(thread);
    lull_await_cycle(&thread->mutator);
    lull_stall_end(thread, stall, "finalizers");
    lull_collect_because(thread, LULL_COLLECT_CONCURRENT, "finalizers");
}
