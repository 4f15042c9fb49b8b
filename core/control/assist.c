/* Mutators help a cycle that has fallen behind. */
#include "control/cycle.h"
#include <math.h>

/* A crowd naps for longer, or its waking would take the cores from the cycle that it waits for. */
static void nap_for_the_cycle(lull_cycle *cycle, lull_thread *thread, uint32_t seen) {
    const lull_heap *heap = thread->heap;
    uint64_t others = LULL_ADD(cycle->state->nappers, 1);
    LULL_SET(thread->waits_briefly, true);
    lull_enter_blocking(&thread->mutator);
    for (const lull_cycle *each = heap->cycle; each; each = each->next)
        lull_signal_raise(&each->state->need);
    lull_signal_wait_at_most(&cycle->state->relief, seen, NAP_NS * (1 + 2 * others / heap->cores));
    lull_leave_blocking(&thread->mutator);
    LULL_SET(thread->waits_briefly, false);
    __atomic_fetch_sub(&cycle->state->nappers, 1, __ATOMIC_RELAXED);
}

static lull_pace pace_now(const lull_cycle *cycle) {
    const lull_heap *heap = cycle->heap;
    lull_pace least = lull_cycle_least_pace(cycle);
    uint32_t progress = LULL_GET(cycle->state->progress);
    if (progress == NOT_PACING) return least;
    lull_pace pace = lull_ask_pacer(
        heap, &(lull_pacer_input){
                  (double)progress / MILLION, lull_cycle_occupancy(cycle).headroom,
                  LULL_GET(cycle->state->headroom_at_start),
                  lull_min(heap->settings.pause_target_ns, heap->parts.driver->longest_target_ns)});
    if (!least.slice_ns) return pace;
    if (!pace.slice_ns) return least;
    return (lull_pace){lull_max(pace.slice_ns, least.slice_ns), fmax(pace.share, least.share)};
}

/* The pacer's slice, if the thread has the credit for it. */
static uint64_t owed_ns(const lull_cycle *cycle, lull_thread *thread) {
    const lull_heap *heap = thread->heap;
    lull_pace pace = pace_now(cycle);
    if (!pace.slice_ns || pace.share >= 1) return pace.slice_ns;
    uint64_t now, unpaused = lull_unpaused_now(heap, &now), paused = now - unpaused;
    thread->credit_ns = lull_pacer_credit_ns(
        thread->credit_ns, pace.share, now - thread->credited_at_ns, paused - thread->paused_ns);
    thread->credited_at_ns = now;
    thread->paused_ns = paused;
    return thread->credit_ns >= (int64_t)lull_min(pace.slice_ns, LULL_MOST_CREDIT_NS)
               ? pace.slice_ns
               : 0;
}

bool lull_cycle_join_in(lull_cycle *cycle) {
    if (!LULL_GET(cycle->state->crowded)) LULL_SET(cycle->state->crowded, true);
    return lull_step_in_company(cycle);
}

/* A cycle that has no phase open may be waiting for another. */
static bool join_another(const lull_cycle *cycle) {
    if (LULL_GET(cycle->state->phase_open)) return false;
    for (lull_cycle *other = cycle->heap->cycle; other; other = other->next)
        if (LULL_GET(other->state->phase_open) && lull_cycle_join_in(other)) return true;
    return false;
}

/* With no work to be had, the mutator waits a little instead: its core may be the one that the
 * leader needs. It stops as soon as the cycle has given memory back. */
const char *lull_cycle_help(lull_cycle *cycle, lull_thread *thread, uint64_t slice_ns) {
    uint64_t start = lull_now_ns(), worked_at = start;
    const char *kind = "pacing";
    uint32_t seen = lull_signal_read(&cycle->state->relief);
    for (uint64_t now = start; now - start < slice_ns && !LULL_GET(thread->mutator.poll) &&
                               lull_signal_read(&cycle->state->relief) == seen &&
                               lull_cycle_is_running(cycle);) {
        bool worked = lull_cycle_join_in(cycle) || join_another(cycle);
        now = lull_now_ns();
        if (worked) {
            worked_at = now;
            kind = "assist";
        } else if (LULL_GET(cycle->state->is_sliced) ||
                   now - worked_at >= lull_min(NAP_NS / 2, slice_ns)) {
            nap_for_the_cycle(cycle, thread, seen);
            now = lull_now_ns();
        }
    }
    return kind;
}

static void pace(lull_cycle *cycle, lull_thread *thread) {
    uint64_t slice = owed_ns(cycle, thread);
    if (!slice) return;
    lull_stall stall = lull_stall_begin(thread);
    /* A pause that comes during a nap is charged with the others. */
    uint64_t now, start = lull_unpaused_now(thread->heap, &now);
    lull_stall_end(thread, stall, lull_cycle_help(cycle, thread, slice));
    thread->credit_ns -= (int64_t)lull_minus(lull_unpaused_now(thread->heap, &now), start);
    lull_poll(&thread->mutator);
}

void lull_cycles_pace(lull_thread *thread) {
    const lull_heap *heap = thread->heap;
    const lull_driver *driver = heap->parts.driver;
    thread->unnoted_bytes += thread->unpaced_bytes;
    if (driver->note_allocation && thread->unnoted_bytes >= lull_reporting_bytes(heap)) {
        driver->note_allocation(heap->cycle, thread->unnoted_bytes);
        thread->unnoted_bytes = 0;
    }
    thread->unpaced_bytes = 0;
    for (lull_cycle *cycle = heap->cycle; cycle; cycle = cycle->next) pace(cycle, thread);
}
