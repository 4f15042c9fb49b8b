/* Safepoints and handshakes. One word for each thread, its poll word, carries the whole protocol:
 *
 * 1. A thread that is at a safepoint sets AT_SAFEPOINT, and touches the heap only without it.
 * 2. The holder of the world lock sets STOP. A thread cannot clear AT_SAFEPOINT while STOP is set.
 * 3. If AT_SAFEPOINT was clear at step 2, the thread is awaited, and reports when it sets the bit.
 * 4. For a handshake, a running thread gets HANDSHAKE instead, and does the work itself. It cannot
 *    set AT_SAFEPOINT until it has, so exactly one of the two threads does it.
 *
 * Every change is a sequentially consistent read-modify-write of that word, so what either side
 * wrote before its change is visible to the other after its own. */
#include "threads/safepoints.h"

/* Waking costs about as much as this. With no core to spare, a spinning thread could keep the one
 * that it waits for from running. */
static uint64_t spin_ns(const lull_thread *waiter) {
    unsigned cores = lull_usable_cores(waiter->heap),
             running = LULL_GET(waiter->heap->world.active_mutators) + !lull_is_mutator(waiter);
    return cores > 1 && running <= cores ? 50 * LULL_MICROSECOND : 0;
}

static uint32_t poll_word(const lull_thread *thread) {
    lull_interleave("poll-word");
    return __atomic_load_n(&thread->mutator.poll, __ATOMIC_SEQ_CST);
}

static void clear_bits(lull_thread *thread, uint32_t bits) {
    __atomic_fetch_and(&thread->mutator.poll, ~bits, __ATOMIC_SEQ_CST);
}

/* The count may go below zero until the waiter has added what it waits for. */
static void report(const lull_thread *thread) {
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    LULL_SET(safepoints->last_to_arrive, thread->id);
    if (__atomic_sub_fetch(&safepoints->awaited, 1, __ATOMIC_SEQ_CST) == 0)
        lull_signal_raise(&safepoints->arrived);
}

void lull_await_reports(const lull_thread *waiter, uint32_t count) {
    lull_safepoints *safepoints = safepoints_of(waiter->heap);
    if (!count) return;
    LULL_SET(safepoints->awaited_since_ns, lull_now_ns());
    __atomic_fetch_add(&safepoints->awaited, count, __ATOMIC_SEQ_CST);
    for (uint32_t seen; seen = lull_signal_read(&safepoints->arrived),
                        __atomic_load_n(&safepoints->awaited, __ATOMIC_SEQ_CST);)
        lull_signal_wait(&safepoints->arrived, seen, spin_ns(waiter));
    LULL_SET(safepoints->awaited_since_ns, 0);
}

void lull_answer_handshake(lull_thread *thread) {
    lull_stall stall = lull_stall_begin(thread);
    lull_run_handshake(thread);
    clear_bits(thread, POLL_HANDSHAKE);
    report(thread);
    lull_stall_end(thread, stall, "handshake");
}

/* `since_ns` is when the thread stopped its own work, or 0 for now. */
static void reach_safepoint(lull_thread *thread, uint64_t since_ns) {
    uint32_t word;
    do {
        while ((word = poll_word(thread)) & POLL_HANDSHAKE) lull_answer_handshake(thread);
    } while (!LULL_CAS(thread->mutator.poll, word, word | POLL_AT_SAFEPOINT));
    if (!(word & POLL_STOP)) return;
    lull_world *world = &thread->heap->world;
    lull_safepoints *safepoints = safepoints_of(thread->heap);
    if (lull_is_mutator(thread) && LULL_GET(world->mutators) == 1)
        LULL_SET(safepoints->sole_mutator_stopped_ns, since_ns ? since_ns : lull_now_ns());
    report(thread);
}

void lull_enter_blocking(lull_mutator *m) {
    lull_thread *thread = lull_thread_of(m);
    if (lull_is_inherited(thread->heap))
        lull_resume_in_child(thread);
    else
        reach_safepoint(thread, 0);
}

static bool try_to_leave(lull_thread *thread) {
    uint32_t word = poll_word(thread);
    while (!(word & POLL_STOP))
        if (LULL_CAS(thread->mutator.poll, word, word & ~(uint32_t)(POLL_AT_SAFEPOINT | POLL_IDLE)))
            break;
    if (word & POLL_STOP) return false;
    if (lull_is_profiled(thread->heap)) lull_profiler_meet_thread(thread->heap);
    if (LULL_UNLIKELY(thread->owes_visit)) {
        lull_stall stall = lull_stall_begin(thread);
        lull_pay_visit(thread, NULL);
        lull_stall_end(thread, stall, "roots");
    }
    return true;
}

/* With the world lock held, so that no pause or handshake is under way. */
static void leave_locked(lull_thread *thread) {
    if (poll_word(thread) & POLL_PARKED) lull_unpark(thread, false);
    try_to_leave(thread);
}

static bool may_move_on(lull_thread *thread) {
    return (poll_word(thread) & (POLL_STOP | POLL_PARKED)) != POLL_STOP;
}

/* The time from the release until the thread runs again is a stall. */
void lull_leave_blocking(lull_mutator *m) {
    lull_thread *thread = lull_thread_of(m);
    if (lull_is_inherited(thread->heap)) {
        lull_resume_in_child(thread);
        return;
    }
    if (try_to_leave(thread)) return;
    lull_signal *released = &safepoints_of(thread->heap)->released;
    /* A collector thread gives its core to the pause's workers at once. */
    uint64_t spin = lull_is_mutator(thread) ? spin_ns(thread) : 0;
    lull_stall stall = lull_stall_begin(thread);
    LULL_SET(thread->waits_briefly, true);
    lull_stand_by(thread, may_move_on);
    for (uint32_t seen; seen = lull_signal_read(released), !try_to_leave(thread);) {
        if (poll_word(thread) & POLL_PARKED) {
            lull_lock_take_as(&safepoints_of(thread->heap)->lock, LULL_WORLD_LOCK);
            leave_locked(thread);
            lull_lock_drop(&safepoints_of(thread->heap)->lock);
            break;
        }
        lull_signal_wait(released, seen, spin);
    }
    LULL_SET(thread->waits_briefly, false);
    lull_stall_end(thread, stall, "resume");
}

void lull_poll_slow(lull_mutator *m) {
    lull_thread *thread = lull_thread_of(m);
    if (lull_is_inherited(thread->heap)) lull_resume_in_child(thread);
    if (poll_word(thread) & POLL_FORKED) lull_restart_if_forked(thread);
    if (poll_word(thread) & POLL_HANDSHAKE) lull_answer_handshake(thread);
    if (poll_word(thread) & POLL_STOP) {
        /* The leader that this thread wakes may take its core until long after the pause. */
        lull_stall stall = lull_stall_begin(thread);
        LULL_SET(thread->waits_briefly, true);
        reach_safepoint(thread, stall.start);
        lull_leave_blocking(m);
        LULL_SET(thread->waits_briefly, false);
        lull_stall_end(thread, stall, "resume");
    }
    if (poll_word(thread) & POLL_COLLECT) thread->heap->up.collection_requested(thread);
}

static bool try_world_lock(lull_thread *thread) {
    lull_lock *lock = &safepoints_of(thread->heap)->lock;
    return !LULL_GET(lock->state) && lull_lock_try_as(lock, LULL_WORLD_LOCK);
}

void lull_world_lock(lull_thread *thread) {
    if (try_world_lock(thread)) return;
    lull_stall stall = lull_stall_begin(thread);
    LULL_SET(thread->waits_briefly, true);
    lull_enter_blocking(&thread->mutator);
    if (!lull_stand_by(thread, try_world_lock))
        lull_lock_take_as(&safepoints_of(thread->heap)->lock, LULL_WORLD_LOCK);
    leave_locked(thread);
    LULL_SET(thread->waits_briefly, false);
    lull_stall_end(thread, stall, "waiting");
}

void lull_world_unlock(lull_heap *heap) { lull_lock_drop(&safepoints_of(heap)->lock); }

void lull_world_stop(lull_thread *leader) {
    uint32_t running = 0;
    leader->idle_pauses = 0;
    LULL_SET(safepoints_of(leader->heap)->last_to_arrive, 0);
    LULL_EACH_ACTIVE_THREAD (thread, leader->heap) {
        if (thread == leader) continue;
        uint32_t word =
            __atomic_fetch_or(&thread->mutator.poll, POLL_STOP | POLL_IDLE, __ATOMIC_SEQ_CST);
        running += !(word & POLL_AT_SAFEPOINT);
        if (!(word & POLL_AT_SAFEPOINT)) lull_pass_on_poll(thread);
        thread->idle_pauses = word & POLL_IDLE ? thread->idle_pauses + 1 : 0;
    }
    lull_await_reports(leader, running);
}

void lull_world_release(lull_thread *leader) {
    lull_world *world = &leader->heap->world;
    lull_safepoints *safepoints = safepoints_of(leader->heap);
    for (lull_link *link = world->active.next, *next; link != &world->active; link = next) {
        next = link->next;
        if (!lull_park_if_idle(lull_thread_at(link)))
            clear_bits(lull_thread_at(link), POLL_STOP | POLL_COLLECT);
    }
    lull_signal_raise(&safepoints->released);
}

void lull_request_collection(lull_thread *thread) {
    __atomic_fetch_or(&thread->mutator.poll, POLL_COLLECT, __ATOMIC_RELAXED);
    lull_pass_on_poll(thread);
}

bool lull_take_collection_request(lull_thread *thread) {
    return __atomic_fetch_and(&thread->mutator.poll, ~(uint32_t)POLL_COLLECT, __ATOMIC_RELAXED) &
           POLL_COLLECT;
}

void lull_nap(lull_thread *thread, uint64_t ns) {
    lull_enter_blocking(&thread->mutator);
    lull_sleep(ns);
    lull_leave_blocking(&thread->mutator);
}
