/* The handshakes of an on-the-fly cycle. */
#include "control/cycle.h"
#include "tracing/references/discovery.h"
#include "tracing/references/host_roots.h"
#include <lull/kit/flight.h>

/* A barrier has dropped part of its log, so the marking cannot be trusted. */
static bool recover_from_lost_logs(lull_cycle *cycle) {
    if (LULL_GET(cycle->heap->logs_lost))
        lull_collect_because(cycle->leader, LULL_COLLECT_FULL, "log-overflow");
    return lull_cycle_poll(cycle);
}

bool lull_flight_handshake(lull_cycle *cycle, unsigned barriers, lull_thread_action *action,
                           void *context) {
    lull_yield_point(cycle, "handshake");
    lull_world_lock(cycle->leader);
    if (!cycle->state->aborted) {
        cycle->heap->world.barriers = (uint16_t)barriers;
        lull_handshake_locked(cycle->leader, action, context, false);
    }
    lull_world_unlock(cycle->heap);
    return recover_from_lost_logs(cycle);
}

static void adopt_barriers(lull_thread *thread, void *context) {
    (void)context;
    lull_mutator *m = &thread->mutator;
    m->barriers = thread->heap->world.barriers | (m->barriers & LULL_BARRIER_FRESH_OLD);
}

bool lull_flight_set_barriers(lull_cycle *cycle, unsigned barriers) {
    return lull_flight_handshake(cycle, barriers, adopt_barriers, NULL);
}

/* If anything was grey when a handshake began, its flush finds it. So after one that finds nothing,
 * only reading a weak reference can have made an unmarked object reachable, and that takes the
 * stage back from CLOSING. A packet that is half added hides those behind it from the marker, but
 * not from the inbox's length. */
static bool mark_to_end(lull_cycle *cycle, lull_concurrent_phase mark, lull_closing then) {
    lull_heap *heap = cycle->heap;
    lull_references *refs = heap->references;
    lull_yield_point(cycle, "remark");
    for (;;) {
        __atomic_store_n(&refs->closing, LULL_CLOSING, __ATOMIC_SEQ_CST);
        size_t before = LULL_GET(heap->marker->marked_bytes);
        if (!lull_cycle_handshake(cycle) || !lull_cycle_continue(cycle, mark) ||
            !recover_from_lost_logs(cycle))
            return false;
        lull_closing closing = LULL_CLOSING;
        if (LULL_GET(heap->marker->marked_bytes) == before &&
            !LULL_GET(heap->marker->inbox.length) && LULL_CAS(refs->closing, closing, then))
            return true;
    }
}

/* The same handshake as lull_flight_handshake, which leaves the barriers as they are. */
static bool on_each_mutator(lull_cycle *cycle, lull_thread_action *action) {
    return lull_flight_handshake(cycle, cycle->heap->world.barriers, action, NULL);
}

static void revive_unless_reopened(lull_thread *thread, void *context) {
    if (__atomic_load_n(&thread->heap->references->closing, __ATOMIC_SEQ_CST) == LULL_CLOSING)
        lull_revive_roots_of(thread, context);
}

/* An object that a mutator has just read from a weak slot is unmarked, and yet not unreachable. */
static bool revive_host_roots(lull_cycle *cycle, lull_concurrent_phase mark) {
    do
        if (!mark_to_end(cycle, mark, LULL_CLOSING) ||
            !on_each_mutator(cycle, revive_unless_reopened))
            return false;
    while (__atomic_load_n(&cycle->heap->references->closing, __ATOMIC_SEQ_CST) != LULL_CLOSING);
    return true;
}

static void tenure_nursery(lull_thread *thread, void *context) {
    (void)context;
    lull_nursery_tenure(thread);
}

bool lull_flight_finish_marking(lull_cycle *cycle, lull_concurrent_phase mark) {
    lull_heap *heap = cycle->heap;
    bool hosted = LULL_HOSTED_MODEL || heap->host.visit_roots;
    if (!lull_cycle_phase(cycle, mark) || (hosted && !revive_host_roots(cycle, mark)) ||
        !mark_to_end(cycle, mark, LULL_CLOSED))
        return false;
    bool any = lull_references_begin_clearing(heap);
    __atomic_store_n(&heap->references->closing, LULL_OPEN, __ATOMIC_SEQ_CST);
    if (any && heap->nurseries && !on_each_mutator(cycle, tenure_nursery)) return false;
    if (hosted && !on_each_mutator(cycle, lull_clear_weak_roots_of)) return false;
    if (LULL_HOSTED_MODEL) lull_list_late_keys(heap);
    if (any && !lull_cycle_process_references(cycle, mark)) return false;
    LULL_SET(heap->stats.live_bytes, heap->marker->marked_bytes);
    return true;
}

bool lull_flight_verify(lull_cycle *cycle) {
    lull_pause pause;
    if (!cycle->heap->settings.verify) return true;
    if (!lull_cycle_pause(cycle, &pause, "verify")) return false;
    lull_pause_end(&pause);
    return lull_cycle_poll(cycle);
}
