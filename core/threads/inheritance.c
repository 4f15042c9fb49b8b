/* Taking a heap along through fork. The caller's stack may hold references that no root covers, so
 * nothing is collected here: the heap's own threads are only held still. The child starts them
 * again at its first poll, and makes up for a lost cycle with a full collection. */
#include "threads/phases.h"
#include <errno.h>
#include <string.h>

/* A thread that holds the world lock and waits for this one is between two steps, and stays there.
 */
void lull_before_fork(lull_mutator *m) {
    lull_thread *thread = lull_thread_of(m);
    runtime *rt = runtime_of(thread->heap);
    lull_stall stall = lull_stall_begin(thread);
    for (unsigned turns = 0; !(rt->stopped_for_fork = lull_lock_try(&rt->heap.world.lock));) {
        if (__atomic_load_n(&m->poll, __ATOMIC_SEQ_CST) & (POLL_STOP | POLL_HANDSHAKE)) break;
        lull_relax(&turns);
    }
    if (rt->stopped_for_fork) lull_world_stop(thread);
    lull_stall_end(thread, stall, "waiting");
}

void lull_after_fork_in_parent(lull_mutator *m) {
    lull_thread *thread = lull_thread_of(m);
    if (!runtime_of(thread->heap)->stopped_for_fork) return;
    bool wanted_a_collection = LULL_GET(m->poll) & POLL_COLLECT;
    lull_world_release(thread);
    lull_lock_drop(&thread->heap->world.lock);
    if (wanted_a_collection) lull_request_collection(thread);
}

static void forget_cycle(runtime *rt, lull_cycle *cycle) {
    rt->cycle_lost_to_fork |= lull_cycle_is_running(cycle);
    cycle->ended = cycle->started;
    cycle->phase_open = false;
    cycle->steppers = EXCLUSIVE;
    cycle->progress = NOT_PACING;
    cycle->start_lock = (lull_lock){0};
}

void lull_after_fork_in_child(lull_mutator *m) {
    lull_heap *heap = lull_heap_of(m);
    runtime *rt = runtime_of(heap);
    lull_world *world = &heap->world;
    rt->generation = lull_generation;
    world->lock = (lull_lock){0};
    world->awaited = 0;
    world->awaited_since_ns = world->pause_clock = 0;
    LULL_EACH_THREAD (thread, heap) thread->mutator.poll = POLL_AT_SAFEPOINT;
    if (heap->cycle) forget_cycle(rt, heap->cycle);
    m->poll = POLL_FORKED;
    lull_pass_on_poll(lull_thread_of(m));
}

void lull_restart_after_fork(lull_thread *thread) {
    runtime *rt = runtime_of(thread->heap);
    __atomic_fetch_and(&thread->mutator.poll, ~(uint32_t)POLL_FORKED, __ATOMIC_SEQ_CST);
    /* Whichever thread collects first then does so fully, and no cycle meets the lost one's. */
    if (rt->cycle_lost_to_fork) rt->heap.logs_lost = true;
    if (!lull_spawn_again(rt)) {
        lull_error error;
        lull_fail(&error, LULL_SYSTEM, "the child of a fork cannot start the heap's threads: %s",
                  strerror(errno));
        lull_die_corrupt(&rt->heap, &error);
    }
    if (rt->cycle_lost_to_fork) lull_collect_because(thread, LULL_COLLECT_FULL, "fork");
    rt->cycle_lost_to_fork = false;
}
