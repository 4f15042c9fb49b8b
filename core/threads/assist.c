/* Mutators help a cycle that has fallen behind. */
#include "threads/phases.h"

void lull_nap(lull_thread *thread) {
    lull_enter_blocking(&thread->mutator);
    lull_sleep(NAP_NS);
    lull_leave_blocking(&thread->mutator);
}

static uint64_t owed_ns(const lull_cycle *cycle) {
    uint32_t progress = LULL_GET(cycle->progress);
    if (progress == NOT_PACING) return 0;
    uint64_t longest = cycle->slice_ns ? 16 * cycle->slice_ns : UINT64_MAX;
    return lull_pacer_slice_ns((double)progress / MILLION,
                               cycle->hooks.occupancy(cycle->heap).headroom,
                               LULL_GET(cycle->headroom_at_start),
                               lull_min(cycle->heap->settings.pause_target_ns, longest));
}

/* With no work to be had, the mutator waits a little instead: its core may be the one that the
 * leader needs. */
const char *lull_cycle_help(lull_thread *thread, uint64_t slice_ns) {
    lull_cycle *cycle = thread->heap->cycle;
    uint64_t start = lull_now_ns(), worked_at = start;
    const char *kind = "pacing";
    for (uint64_t now = start; now - start < slice_ns && !LULL_GET(thread->mutator.poll);) {
        if (!LULL_GET(cycle->crowded)) LULL_SET(cycle->crowded, true);
        bool worked = lull_step_in_company(cycle, thread->number);
        now = lull_now_ns();
        if (worked) {
            worked_at = now;
            kind = "assist";
        } else if (now - worked_at >= lull_min(NAP_NS / 2, slice_ns)) {
            lull_nap(thread);
            now = lull_now_ns();
        }
    }
    return kind;
}

void lull_cycle_pace(lull_thread *thread) {
    lull_cycle *cycle = thread->heap->cycle;
    if (cycle->in_flight) lull_flight_start_if_due(cycle);
    uint64_t slice = owed_ns(cycle);
    if (!slice) return;
    lull_stall stall = lull_stall_begin(thread);
    lull_stall_end(thread, stall, lull_cycle_help(thread, slice));
    lull_poll(&thread->mutator);
}
