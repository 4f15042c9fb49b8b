/* The threads that run a cycle: its leader, and helpers. */
#include "control/cycle.h"
#include "control/sizing.h"
#include <lull/kit/options.h>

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
    cycle->state->slice_start_ns = lull_now_ns();
    cycle->state->shift = lull_shift_begin();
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

/* The signal orders the store for them. */
static void dismiss_helpers(lull_cycle *cycle) {
    LULL_SET(cycle->state->is_dismissed, true);
    lull_signal_raise(&cycle->state->call);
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
        lull_charge_own_thread(cycle->heap);
    }
    dismiss_helpers(cycle);
}

static void further_leader_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    cycle->leader = thread;
    while (await(cycle, lull_cycle_is_running, false)) {
        lull_leave_blocking(&thread->mutator);
        run_one(cycle);
        lull_enter_blocking(&thread->mutator);
    }
    dismiss_helpers(cycle);
}

static bool has_room_for_helpers(const lull_cycle *cycle, unsigned count) {
    return count < cycle->threads &&
           (cycle->state->has_given_threads || count < LULL_GET(cycle->state->spare_cores));
}

/* Each call that finds no step doubles the wait for the next. */
void lull_cycle_call_helper(lull_cycle *cycle) {
    enum { MOST_DOUBLINGS = 6 };
    lull_cycle_state *state = cycle->state;
    if (!has_room_for_helpers(cycle, LULL_GET(state->busy_helpers) + 1) ||
        ++state->steps_since_call >> lull_min(LULL_GET(state->fruitless_calls), MOST_DOUBLINGS) ==
            0)
        return;
    state->steps_since_call = 0;
    lull_signal_raise_for(&state->call, 1);
}

/* One that finds work calls the next. */
static void help(lull_cycle *cycle, lull_thread *thread) {
    enum { STEPS_PER_CHARGE = 64 };
    lull_cycle_state *state = cycle->state;
    unsigned place = LULL_ADD(state->busy_helpers, 1) + 1, steps = 0;
    while (has_room_for_helpers(cycle, place) && lull_step_in_company(cycle)) {
        if (!steps++ && has_room_for_helpers(cycle, place + 1))
            lull_signal_raise_for(&state->call, 1);
        if (steps % STEPS_PER_CHARGE == 0) lull_charge_own_thread(cycle->heap);
        lull_poll(&thread->mutator);
    }
    LULL_SET(state->fruitless_calls, steps ? 0 : LULL_GET(state->fruitless_calls) + 1);
    LULL_SUB(state->busy_helpers, 1);
    lull_charge_own_thread(cycle->heap);
}

static void helper_main(lull_thread *thread, void *context) {
    lull_cycle *cycle = context;
    for (;;) {
        uint32_t seen = lull_signal_read(&cycle->state->call);
        if (LULL_GET(cycle->state->is_dismissed)) return;
        lull_signal_wait(&cycle->state->call, seen, 0);
        if (!LULL_GET(cycle->state->phase_open)) continue;
        lull_leave_blocking(&thread->mutator);
        help(cycle, thread);
        lull_enter_blocking(&thread->mutator);
    }
}

bool lull_cycle_start_threads(lull_cycle *cycle) {
    cycle->state->has_given_threads = lull_option_given(cycle->heap, "concurrent-threads");
    lull_thread_action *lead = is_first(cycle) ? leader_main : further_leader_main;
    for (uint64_t i = 0; i < cycle->threads; i++)
        if (!lull_thread_start(cycle->heap, "lull-cycle", i ? helper_main : lead, cycle))
            return false;
    return true;
}
