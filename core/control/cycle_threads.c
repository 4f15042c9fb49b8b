/* The threads that run a cycle: its leader, and helpers. */
#include "control/cycle.h"
#include "control/sizing.h"

/* Waits, at a safepoint, and returns false if the heap is closing instead. */
static bool await(lull_cycle *cycle, bool (*condition)(const lull_cycle *), bool keeps_time) {
    lull_heap *heap = cycle->heap;
    for (;;) {
        uint32_t seen = lull_signal_read(&heap->attention);
        if (LULL_GET(heap->closing)) return false;
        if (condition(cycle)) return true;
        if (keeps_time && !lull_thread_scheduler)
            lull_signal_wait_at_most(&heap->attention, seen, lull_ns_until_overdue(heap));
        else
            lull_signal_wait(&heap->attention, seen, 0);
    }
}

static bool has_work(const lull_cycle *cycle) {
    const lull_heap *heap = cycle->heap;
    return lull_cycle_is_running(cycle) || LULL_GET(heap->blocks.unpopulated) ||
           !lull_ns_until_overdue(heap) ||
           (heap->settings.stress_cycles && LULL_GET(heap->world.mutators));
}

static void run_one(lull_cycle *cycle) {
    lull_heap *heap = cycle->heap;
    bool finished = !cycle->state->aborted && cycle->state->hooks.run(heap);
    if (is_first(cycle)) {
        LULL_ADD(heap->stats.collections.concurrent, finished);
        if (heap->parts.driver->end_cycle) heap->parts.driver->end_cycle(heap);
        LULL_SET(heap->blocks.longest_run, LULL_GET(heap->blocks.longest_run) / 8 * 7);
    }
    LULL_SET(cycle->state->progress, NOT_PACING);
    LULL_RELEASE(cycle->state->ended, cycle->state->ended + 1);
    lull_signal_raise(&cycle->state->relief);
    lull_signal_raise(&heap->attention);
}

/* A heap gives pages back as its mutators allocate, and they may not. */
static void shrink_if_idle(lull_cycle *cycle) {
    lull_heap *heap = cycle->heap;
    if (!lull_heap_may_shrink(heap) || lull_thread_scheduler || LULL_GET(heap->closing)) return;
    if (heap->parts.driver->shrink) heap->parts.driver->shrink(cycle->leader);
    /* Not while blocking: a compaction fills blocks that the pool still has for free. */
    while (!lull_cycle_is_running(cycle) && lull_heap_release_some(cycle->leader))
        lull_poll(&cycle->leader->mutator);
}

static void leader_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    cycle->leader = thread;
    while (await(cycle, has_work, true)) {
        lull_blocks_populate(&cycle->heap->blocks);
        if (!has_work(cycle)) continue;
        /* Back-to-back pauses could keep the mutators from ever running. */
        if (!lull_cycle_is_running(cycle)) lull_sleep(NAP_NS);
        lull_leave_blocking(&thread->mutator);
        if (lull_cycle_is_running(cycle)) {
            run_one(cycle);
            shrink_if_idle(cycle);
        } else if (!lull_ns_until_overdue(cycle->heap))
            lull_collect_because(thread, LULL_COLLECT_CONCURRENT, "overdue");
        else if (cycle->heap->settings.stress_cycles)
            lull_collect_because(thread, LULL_COLLECT_CONCURRENT, "stress");
        lull_enter_blocking(&thread->mutator);
    }
}

static void further_leader_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    cycle->leader = thread;
    while (await(cycle, lull_cycle_is_running, false)) {
        lull_leave_blocking(&thread->mutator);
        run_one(cycle);
        lull_enter_blocking(&thread->mutator);
    }
}

static bool phase_is_open(const lull_cycle *cycle) { return LULL_GET(cycle->state->phase_open); }

static void helper_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    while (await(cycle, phase_is_open, false)) {
        lull_leave_blocking(&thread->mutator);
        while (phase_is_open(cycle) && lull_step_in_company(cycle)) lull_poll(&thread->mutator);
        lull_enter_blocking(&thread->mutator);
        lull_sleep(NAP_NS);
    }
}

bool lull_cycle_start_threads(lull_cycle *cycle) {
    lull_thread_action *lead = is_first(cycle) ? leader_main : further_leader_main;
    for (uint64_t i = 0; i < cycle->threads; i++)
        if (!lull_thread_start(cycle->heap, "lull-cycle", i ? helper_main : lead, cycle))
            return false;
    return true;
}
