/* The safepoint protocol's part in a fork. */
#include "threads/nodes.h"
#include "threads/safepoints.h"

/* Whoever is stopping the world has asked all, and every other collector thread has obeyed. */
static bool collector_stands_still(lull_heap *heap) {
    if (!__atomic_load_n(&safepoints_of(heap)->awaited_since_ns, __ATOMIC_SEQ_CST)) return false;
    bool all_stopped = true;
    lull_lock_take(&safepoints_of(heap)->list_lock);
    LULL_EACH_THREAD (each, heap) {
        uint32_t word = __atomic_load_n(&each->mutator.poll, __ATOMIC_SEQ_CST);
        all_stopped &= lull_is_mutator(each) || !(word & POLL_STOP) || word & POLL_AT_SAFEPOINT;
    }
    lull_lock_drop(&safepoints_of(heap)->list_lock);
    return all_stopped;
}

/* The other cycle's leader is not waiting for it. Such a handshake touches no root. */
static bool must_answer(const lull_heap *heap) {
    lull_thread_action *action = safepoints_of(heap)->handshake;
    return heap->world.has_several_cycles && (!action || action == lull_pay_visit);
}

/* A thread that holds the world lock and waits for this one is between two steps, and stays there.
 */
bool lull_world_hold_for_fork(lull_thread *thread) {
    lull_stall stall = lull_stall_begin(thread);
    bool stops;
    for (unsigned turns = 0;
         !(stops = lull_lock_try_as(&safepoints_of(thread->heap)->lock, LULL_WORLD_LOCK));) {
        uint32_t word = __atomic_load_n(&thread->mutator.poll, __ATOMIC_SEQ_CST);
        if (word & POLL_HANDSHAKE && must_answer(thread->heap))
            lull_answer_handshake(thread);
        else if (word & POLL_HANDSHAKE ||
                 (word & POLL_STOP && collector_stands_still(thread->heap)))
            break;
        lull_relax(&turns);
    }
    if (stops) lull_world_stop(thread);
    lull_stall_end(thread, stall, "waiting");
    return stops;
}

void lull_world_release_after_fork(lull_thread *thread) {
    bool wanted_a_collection = LULL_GET(thread->mutator.poll) & POLL_COLLECT;
    lull_world_release(thread);
    lull_world_unlock(thread->heap);
    if (wanted_a_collection) lull_request_collection(thread);
}

void lull_world_reset_in_child(lull_thread *thread) {
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    thread->heap->parts.generation = lull_generation;
    safepoints->lock = (lull_lock){0};
    safepoints->awaited = 0;
    lull_gang_reset_in_child(thread->heap);
    safepoints->awaited_since_ns = safepoints->pause_clock = 0;
    LULL_EACH_THREAD (each, thread->heap) each->mutator.poll = POLL_AT_SAFEPOINT;
    thread->mutator.poll = POLL_FORKED;
    lull_pass_on_poll(thread);
}

void lull_restart_if_forked(lull_thread *thread) {
    if (!(LULL_GET(thread->mutator.poll) & POLL_FORKED)) return;
    __atomic_fetch_and(&thread->mutator.poll, ~(uint32_t)POLL_FORKED, __ATOMIC_SEQ_CST);
    thread->heap->up.restart_after_fork(thread);
}

void lull_resume_in_child(lull_thread *thread) {
    uint32_t word = __atomic_exchange_n(&thread->mutator.poll, 0, __ATOMIC_RELAXED);
    thread->mutator.watched_kinds = 0; /* A handshake may have left its log half flushed. */
    thread->mutator.barriers &= (uint16_t) ~(LULL_BARRIER_MARKING | LULL_BARRIER_FIELDS);
    lull_fail_forked(&thread->error);
    bool is_torn = LULL_GET(safepoints_of(thread->heap)->pause_clock) & 1 ||
                   LULL_GET(thread->heap->world.moves_in_handshake) || thread->owes_visit;
    if (!(word & POLL_AT_SAFEPOINT && is_torn)) return;
    lull_error error;
    lull_fail(&error, LULL_CORRUPT,
              "the process forked in a blocking region, in the middle of a pause");
    lull_die_corrupt(thread->heap, &error);
}
