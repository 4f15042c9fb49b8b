/* A cycle's concurrent phases and its pauses.
 *
 * `steppers` admits threads to a phase. It counts those in a step, and nobody enters while it has
 * EXCLUSIVE: the leader is in a step alone or waits to be, or no phase is open. A phase ends when a
 * step finds nothing while alone, and the word simply stays EXCLUSIVE. Entering is sequentially
 * consistent and leaving is a release, so each step sees the phase's description and what the steps
 * before it did. */
#include "control/cycle.h"
#include "spaces/nepotism.h"
#include "tracing/references/discovery.h"
#include "tracing/references/host_roots.h"

/* The remark comes when a round of handshake and phase finds less than this, or after so many. */
#define LITTLE_WORK (32 * LULL_KIB)
enum { MAX_ROUNDS = 6 };

static size_t take_profiled_step(const lull_cycle *cycle, unsigned worker, bool alone) {
    const lull_concurrent_phase *phase = &cycle->state->phase;
    lull_cost begun = lull_cost_begin(cycle->heap);
    size_t work = phase->step(phase->context, worker, alone);
    lull_charge step = {"concurrent", phase->name, lull_cost_end(cycle->heap, &begun)};
    step.serial_ns = alone ? step.work.cpu_ns : 0;
    step.critical_ns = worker ? 0 : step.work.cpu_ns;
    lull_charge_concurrent(cycle->heap, &step);
    return work;
}

static size_t take_step(lull_cycle *cycle, unsigned worker, bool alone) {
    const lull_concurrent_phase *phase = &cycle->state->phase;
    lull_interleave("step");
    size_t work = lull_is_profiled(cycle->heap) ? take_profiled_step(cycle, worker, alone)
                                                : phase->step(phase->context, worker, alone);
    size_t done = LULL_ADD(cycle->state->done, work) + work, expected = phase->expected + 1;
    uint32_t from = cycle->state->progress_before, to = phase->progress_after * (MILLION / 100);
    /* A phase that outlasts its estimate is still short of its end. */
    double share = (double)lull_min(done, expected - expected / 8) / (double)expected;
    if (from >= to) return work;
    /* Every allocating thread reads it, so it changes only by what matters. */
    uint32_t progress = from + (uint32_t)(share * (to - from));
    if (progress - LULL_GET(cycle->state->progress) >= MILLION / 1000)
        LULL_SET(cycle->state->progress, progress);
    return work;
}

/* The lowest number that no other step has, or LULL_MAX_WORKERS. Taking it pairs with the release
 * that gave it back, so a step sees what the last one with its number did. */
static unsigned take_worker(lull_cycle *cycle) {
    for (unsigned word = 0; word < LULL_MAX_WORKERS / 64; word++)
        for (uint64_t taken = LULL_GET(cycle->state->workers[word]); ~taken;)
            if (LULL_CAS(cycle->state->workers[word], taken, taken | (taken + 1)))
                return word * 64 + lull_lowest_bit(~taken);
    return LULL_MAX_WORKERS;
}

bool lull_step_in_company(lull_cycle *cycle) {
    uint32_t steppers = LULL_GET(cycle->state->steppers);
    do {
        if (steppers & EXCLUSIVE) return false;
    } while (!LULL_CAS(cycle->state->steppers, steppers, steppers + 1));
    unsigned worker = take_worker(cycle);
    size_t work = 0;
    if (worker < LULL_MAX_WORKERS) {
        work = take_step(cycle, worker, false);
        __atomic_fetch_xor(&cycle->state->workers[worker / 64], UINT64_C(1) << worker % 64,
                           __ATOMIC_RELEASE);
    }
    __atomic_fetch_sub(&cycle->state->steppers, 1, __ATOMIC_RELEASE);
    return work;
}

bool lull_cycle_poll(lull_cycle *cycle) {
    lull_cycle_share_core(cycle);
    lull_poll(&cycle->leader->mutator);
    return !cycle->state->aborted && !LULL_GET(cycle->heap->closing);
}

/* It bars the way before it waits, or helpers that overlap could keep it out for ever. */
static void enter_alone(lull_cycle *cycle) {
    __atomic_fetch_or(&cycle->state->steppers, EXCLUSIVE, __ATOMIC_SEQ_CST);
    for (unsigned turns = 0; LULL_ACQUIRE(cycle->state->steppers) != EXCLUSIVE;) lull_relax(&turns);
}

/* At a safepoint, since no pause is to wait for it. */
static void populate(lull_cycle *cycle) {
    lull_enter_blocking(&cycle->leader->mutator);
    lull_blocks_populate(&cycle->heap->blocks);
    lull_leave_blocking(&cycle->leader->mutator);
}

static bool step_until_done(lull_cycle *cycle) {
    for (;;) {
        if (LULL_GET(cycle->heap->blocks.unpopulated)) populate(cycle);
        lull_yield_point(cycle, cycle->state->phase.name);
        if (!lull_cycle_poll(cycle)) return false;
        if (LULL_GET(cycle->state->crowded) && lull_step_in_company(cycle)) {
            lull_cycle_call_helper(cycle);
            continue;
        }
        enter_alone(cycle);
        if (!take_step(cycle, 0, true)) return true;
        LULL_RELEASE(cycle->state->steppers, 0);
    }
}

bool lull_cycle_continue(lull_cycle *cycle, lull_concurrent_phase phase) {
    lull_event event = {LULL_EVENT_CONCURRENT,
                        cycle->leader->id,
                        phase.name,
                        NULL,
                        lull_now_ns(),
                        .concurrent = {.leader_cpu_ns = lull_thread_cpu_ns(),
                                       .cycle = lull_cycles_started(cycle->heap),
                                       .used_before = lull_used_bytes(cycle->heap)}};
    cycle->state->phase = phase;
    LULL_SET(cycle->state->crowded, cycle->threads > 1);
    LULL_RELEASE(cycle->state->steppers, 0);
    LULL_SET(cycle->state->phase_open, true);
    LULL_SET(cycle->state->fruitless_calls, 0);

    bool finished = step_until_done(cycle);
    LULL_SET(cycle->state->phase_open, false);
    lull_charge_own_thread(cycle->heap);

    event.concurrent.leader_cpu_ns = lull_thread_cpu_ns() - event.concurrent.leader_cpu_ns;
    event.concurrent.used_after = lull_used_bytes(cycle->heap);
    event.cause = finished ? NULL : "aborted";
    event.duration_ns = lull_now_ns() - event.start_ns;
    lull_event_record(cycle->heap, &event);
    lull_print_event(cycle->leader, &event);
    return finished;
}

bool lull_cycle_phase(lull_cycle *cycle, lull_concurrent_phase phase) {
    cycle->state->done = 0;
    cycle->state->progress_before = (uint32_t)lull_max(
        LULL_GET(cycle->state->progress), cycle->state->phase.progress_after * (MILLION / 100));
    return lull_cycle_continue(cycle, phase);
}

bool lull_cycle_handshake(lull_cycle *cycle) {
    lull_handshake(cycle->leader, NULL, NULL);
    return lull_cycle_poll(cycle);
}

bool lull_cycle_visit_sleepers(lull_cycle *cycle) {
    lull_world_lock(cycle->leader);
    lull_handshake_locked(cycle->leader, lull_pay_visit, NULL, false);
    lull_world_unlock(cycle->heap);
    return lull_cycle_poll(cycle);
}

/* It rests between steps, or a mutator might never get the lock for its pause. */
bool lull_cycle_visit_parked(lull_cycle *cycle) {
    for (size_t work = 1; work && lull_cycle_poll(cycle);) {
        lull_world_lock(cycle->leader);
        work = lull_visit_parked_roots(cycle->heap, false);
        lull_world_unlock(cycle->heap);
        if (work) lull_nap(cycle->leader, NAP_NS);
    }
    return lull_cycle_poll(cycle);
}

/* Returns false, with the pause ended, if it came to a full collection. */
static bool pause_may_go_on(lull_cycle *cycle, lull_pause *pause) {
    if (cycle->heap->logs_lost) lull_collect_in(pause, LULL_COLLECT_FULL);
    if (!cycle->state->aborted) return true;
    lull_pause_end(pause);
    return false;
}

bool lull_cycle_pause(lull_cycle *cycle, lull_pause *pause, const char *kind) {
    lull_yield_point(cycle, kind);
    lull_world_lock(cycle->leader);
    if (cycle->state->aborted) {
        lull_world_unlock(cycle->heap);
        return false;
    }
    lull_pause_begin_locked(pause, cycle->leader, "cycle");
    pause->event.kind = kind;
    return pause_may_go_on(cycle, pause);
}

static bool finish_in_pause(const lull_cycle *cycle, lull_pause *pause,
                            const lull_concurrent_phase *phase) {
    /* However late it is, each attempt gets somewhere. */
    uint64_t target = pause->heap->settings.pause_target_ns;
    uint64_t deadline = lull_max(pause->event.start_ns + target / 2, lull_now_ns() + target / 8);
    do {
        if (!lull_pause_share_steps_until(pause, "mark", phase->step, phase->context, deadline))
            return false;
    } while (is_first(cycle) && lull_revive_finalizable_roots(pause->heap));
    return true;
}

static bool remark(lull_cycle *cycle, lull_pause *pause, lull_concurrent_phase phase,
                   void (*prepare)(lull_pause *pause)) {
    for (;;) {
        for (unsigned round = 0; round < MAX_ROUNDS; round++) {
            size_t done_before = cycle->state->done;
            if (!lull_cycle_handshake(cycle) || !lull_cycle_continue(cycle, phase)) return false;
            if (cycle->state->done - done_before <= LITTLE_WORK) break;
        }

        if (!lull_cycle_pause(cycle, pause, "remark")) return false;
        if (prepare) prepare(pause);
        if (!pause_may_go_on(cycle, pause)) return false;
        pause->event.kind = "remark";
        bool finished = finish_in_pause(cycle, pause, &phase);
        if (!pause_may_go_on(cycle, pause)) return false;
        if (finished) return true;
        pause->event.cause = "unfinished";
        lull_pause_end(pause);
    }
}

bool lull_cycle_process_references(lull_cycle *cycle, lull_concurrent_phase mark) {
    lull_heap *heap = cycle->heap;
    lull_concurrent_phase rest = {"references", lull_references_step, heap, mark.expected,
                                  mark.progress_after};
    if (!lull_cycle_continue(cycle, rest) || !lull_cycle_handshake(cycle)) return false;
    lull_references_after_handshake(heap);
    rest.name = "finalization";
    return lull_cycle_continue(cycle, rest);
}

bool lull_cycle_remark(lull_cycle *cycle, lull_pause *pause, lull_concurrent_phase phase,
                       void (*prepare)(lull_pause *pause)) {
    if (!is_first(cycle)) return remark(cycle, pause, phase, prepare);
    if (!lull_cycle_visit_parked(cycle) || !remark(cycle, pause, phase, prepare)) return false;
    if (cycle->heap->young) lull_nepotism_end_marking(cycle->heap->young);
    if (!lull_end_marking(cycle->heap)) return true;
    lull_pause_end(pause);
    return lull_cycle_process_references(cycle, phase) && remark(cycle, pause, phase, prepare);
}
