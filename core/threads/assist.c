/* Mutators help a cycle that has fallen behind. */
#include "threads/phases.h"

static void nap(lull_thread *thread) {
    lull_enter_blocking(&thread->mutator);
    lull_sleep(NAP_NS);
    lull_leave_blocking(&thread->mutator);
}

static uint64_t owed_ns(const lull_cycle *cycle) {
    uint32_t progress = LULL_GET(cycle->progress);
    if (progress == NOT_PACING) return 0;
    return lull_pacer_slice_ns((double)progress / MILLION,
                               cycle->hooks.occupancy(cycle->heap).headroom,
                               cycle->at_start.headroom, cycle->heap->settings.pause_target_ns);
}

/* With no work to be had, the mutator waits a little instead: its core may be the one that the
 * leader needs. */
void lull_cycle_pace(lull_thread *thread) {
    lull_cycle *cycle = thread->heap->cycle;
    uint64_t slice = owed_ns(cycle);
    if (!slice) return;
    lull_stall stall = lull_stall_begin(thread);
    uint64_t start = lull_now_ns(), worked_at = start;
    const char *kind = "pacing";
    for (uint64_t now = start; now - start < slice && owed_ns(cycle);) {
        if (!LULL_GET(cycle->crowded)) LULL_SET(cycle->crowded, true);
        bool worked = lull_step_in_company(cycle, thread->number);
        now = lull_now_ns();
        if (worked) {
            worked_at = now;
            kind = "assist";
        } else if (now - worked_at > NAP_NS / 2) {
            nap(thread);
            now = lull_now_ns();
        }
        if (LULL_GET(thread->mutator.poll)) break;
    }
    lull_stall_end(thread, stall, kind);
    lull_poll(&thread->mutator);
}
