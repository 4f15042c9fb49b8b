/* Handshakes: step 4 of safepoint.c, from the side of the thread that asks. */
#include "threads/safepoints.h"

void lull_run_handshake(lull_thread *thread) {
    const lull_heap *heap = thread->heap;
    lull_thread_flush(thread, LULL_FLUSH_FOR_HANDSHAKE);
    if (safepoints_of(heap)->handshake)
        safepoints_of(heap)->handshake(thread, safepoints_of(heap)->handshake_context);
}

/* Returns true if the thread will answer, and false if this has been done for it. */
static bool ask(lull_thread *thread, const lull_thread *caller) {
    lull_interleave("poll-word");
    uint32_t word = LULL_GET(thread->mutator.poll);
    if (thread == caller || word & POLL_PARKED) {
        lull_run_handshake(thread);
        return false;
    }
    while (!LULL_CAS(thread->mutator.poll, word,
                     word | (word & POLL_AT_SAFEPOINT ? POLL_STOP : POLL_HANDSHAKE))) {
    }
    if (!(word & POLL_AT_SAFEPOINT)) {
        lull_pass_on_poll(thread);
        return true;
    }
    lull_run_handshake(thread);
    __atomic_fetch_and(&thread->mutator.poll, ~(uint32_t)POLL_STOP, __ATOMIC_SEQ_CST);
    lull_signal_raise(&safepoints_of(thread->heap)->released);
    return false;
}

void lull_handshake_locked(lull_thread *caller, lull_thread_action *action, void *context,
                           bool one_at_a_time) {
    lull_heap *heap = caller->heap;
    safepoints_of(heap)->handshake = action;
    safepoints_of(heap)->handshake_context = context;
    uint32_t asked = 0;
    if (!action) {
        LULL_EACH_ACTIVE_THREAD (thread, heap)
            asked += lull_is_mutator(thread) && ask(thread, caller);
    } else {
        LULL_EACH_THREAD (thread, heap) {
            if (!lull_is_mutator(thread) || !ask(thread, caller)) continue;
            if (one_at_a_time) lull_await_reports(caller, 1);
            asked += !one_at_a_time;
        }
    }
    lull_await_reports(caller, asked);
}

void lull_handshake(lull_thread *caller, lull_thread_action *action, void *context) {
    lull_world_lock(caller);
    lull_handshake_locked(caller, action, context, true);
    lull_lock_drop(&safepoints_of(caller->heap)->lock);
}

void lull_visit_on_waking(lull_heap *heap, lull_thread_action *visit, void *context) {
    safepoints_of(heap)->owed_visit = visit;
    safepoints_of(heap)->owed_context = context;
    LULL_EACH_THREAD (thread, heap) thread->owes_visit = lull_is_mutator(thread);
}

void lull_pay_visit(lull_thread *thread, void *context) {
    (void)context;
    const lull_safepoints *safepoints = safepoints_of(thread->heap);
    if (!thread->owes_visit) return;
    safepoints->owed_visit(thread, safepoints->owed_context);
    thread->owes_visit = false;
}
