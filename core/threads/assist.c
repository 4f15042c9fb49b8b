/* Mutators help a cycle that has fallen behind. */
#include "threads/phases.h"

/* A longer slice would not notice that it is no longer owed. */
#define LOOSEST_PACED_TARGET (10 * LULL_MILLISECOND)

void lull_nap(lull_thread *thread, uint64_t ns) {
    lull_enter_blocking(&thread->mutator);
    lull_sleep(ns);
    lull_leave_blocking(&thread->mutator);
}

/* A crowd naps for longer, or its waking would take the cores from the cycle that it waits for. */
static void nap_for_the_cycle(lull_thread *thread, uint32_t seen) {
    const lull_heap *heap = thread->heap;
    uint64_t others = LULL_ADD(heap->cycle->nappers, 1);
    lull_enter_blocking(&thread->mutator);
    lull_signal_wait_at_most(&heap->cycle->relief, seen, NAP_NS * (1 + 2 * others / heap->cores));
    lull_leave_blocking(&thread->mutator);
    __atomic_fetch_sub(&heap->cycle->nappers, 1, __ATOMIC_RELAXED);
}

/* Unless memory is about to run out, pauses and help leave a thread over half of its time. */
static uint64_t owed_ns(lull_thread *thread) {
    const lull_heap *heap = thread->heap;
    const lull_cycle *cycle = heap->cycle;
    uint32_t progress = LULL_GET(cycle->progress);
    if (progress == NOT_PACING) return 0;
    uint64_t target = lull_min(heap->settings.pause_target_ns,
                               cycle->slice_ns ? 16 * cycle->slice_ns : LOOSEST_PACED_TARGET);
    size_t headroom = lull_cycle_occupancy(cycle).headroom,
           at_start = LULL_GET(cycle->headroom_at_start);
    double done = (double)progress / MILLION;
    uint64_t slice = lull_pacer_slice_ns(done, headroom, at_start, target);
    if (!slice || lull_pacer_is_critical(headroom, at_start)) return slice;
    double share = lull_pacer_share(done, headroom, at_start);
    uint64_t now, unpaused = lull_unpaused_now(&heap->world, &now), paused = now - unpaused;
    thread->credit_ns = lull_pacer_credit_ns(thread->credit_ns, share, now - thread->credited_at_ns,
                                             paused - thread->paused_ns);
    thread->credited_at_ns = now;
    thread->paused_ns = paused;
    return thread->credit_ns >= (int64_t)slice ? slice : 0;
}

/* With no work to be had, the mutator waits a little instead: its core may be the one that the
 * leader needs. It stops as soon as the cycle has given memory back. */
const char *lull_cycle_help(lull_thread *thread, uint64_t slice_ns) {
    lull_cycle *cycle = thread->heap->cycle;
    uint64_t start = lull_now_ns(), worked_at = start;
    const char *kind = "pacing";
    uint32_t seen = lull_signal_read(&cycle->relief);
    for (uint64_t now = start; now - start < slice_ns && !LULL_GET(thread->mutator.poll) &&
                               lull_signal_read(&cycle->relief) == seen &&
                               lull_cycle_is_running(cycle);) {
        if (!LULL_GET(cycle->crowded)) LULL_SET(cycle->crowded, true);
        bool worked = lull_step_in_company(cycle, thread->number);
        now = lull_now_ns();
        if (worked) {
            worked_at = now;
            kind = "assist";
        } else if (now - worked_at >= lull_min(NAP_NS / 2, slice_ns)) {
            nap_for_the_cycle(thread, seen);
            now = lull_now_ns();
        }
    }
    return kind;
}

void lull_cycle_pace(lull_thread *thread) {
    lull_cycle *cycle = thread->heap->cycle;
    if (cycle->in_flight) {
        LULL_ADD(cycle->claimed_bytes, thread->unpaced_bytes);
        lull_flight_start_if_due(cycle);
    }
    thread->unpaced_bytes = 0;
    uint64_t slice = owed_ns(thread);
    if (!slice) return;
    lull_stall stall = lull_stall_begin(thread);
    /* A pause that comes during a nap is charged with the others. */
    const lull_world *world = &thread->heap->world;
    uint64_t now, start = lull_unpaused_now(world, &now);
    lull_stall_end(thread, stall, lull_cycle_help(thread, slice));
    thread->credit_ns -= (int64_t)lull_minus(lull_unpaused_now(world, &now), start);
    lull_poll(&thread->mutator);
}
