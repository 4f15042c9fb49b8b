/* Time that a host lends to the collector. The host has lost nothing, so it is no stall. */
#include "control/cycle.h"

static bool take_steps(lull_cycle *cycle, lull_thread *thread, uint64_t deadline) {
    if (!LULL_GET(cycle->state->phase_open)) return false;
    lull_cost begun = lull_cost_begin(thread->heap);
    uint64_t start = lull_now_ns(), now = start;
    bool worked = false;
    for (; now < deadline && lull_cycle_join_in(cycle); now = lull_now_ns()) {
        worked = true;
        lull_poll(&thread->mutator);
    }
    thread->credit_ns -= (int64_t)lull_min(now - start, LULL_MOST_CREDIT_NS);
    lull_charge_concurrent(
        thread->heap, &(lull_charge){"concurrent", "lent", lull_cost_end(thread->heap, &begun)});
    if (now < deadline) lull_signal_raise(&cycle->state->need);
    return worked;
}

/* Another mutator would be stopped too, and it may not be idle. */
static bool young_collection_fits(const lull_heap *heap, uint64_t ns) {
    const lull_young *young = heap->young;
    if (!young || LULL_GET(heap->world.mutators) > 1 || !LULL_GET(heap->stats.collections.young) ||
        LULL_GET(young->eden_used) < LULL_GET(young->eden_budget) / 2)
        return false;
    size_t work = lull_young_predict_work(young);
    return lull_predict_pause_ns(&young->predictor, work, false) <= ns;
}

bool lull_lend_idle_time(lull_mutator *m, uint64_t ns) {
    lull_thread *thread = lull_thread_of(m);
    const lull_heap *heap = thread->heap;
    uint64_t now = lull_now_ns(), deadline = now + lull_min(ns, UINT64_MAX - now);
    lull_poll(m);
    if (lull_is_inherited(heap)) return false;
    bool worked = young_collection_fits(heap, lull_minus(deadline, lull_now_ns()));
    if (worked) lull_collect_because(thread, LULL_COLLECT_YOUNG, "idle");
    for (lull_cycle *cycle = heap->cycle; cycle; cycle = cycle->next)
        worked |= take_steps(cycle, thread, deadline);
    return worked;
}
