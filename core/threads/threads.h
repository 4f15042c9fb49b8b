/* Threads: mutators, safepoints, handshakes and workers. It never knows why the world stops. */
#ifndef LULL_CORE_THREADS_H
#define LULL_CORE_THREADS_H

#include "telemetry/telemetry.h"
#include <lull/kit/work.h>

/* The unit tests call this too. With the world lock or a pause: a step in visiting parked threads.
 */
size_t lull_visit_parked_roots(lull_heap *heap, bool in_pause);

#pragma GCC visibility push(hidden)

/* Each returns false with errno set. */
bool lull_world_init(lull_heap *heap);
bool lull_gang_init(lull_heap *heap);

/* The host's mutators that have yet to finish detaching. */
unsigned lull_attached_users(const lull_heap *heap);

/* A mutator that is not the host's. */
lull_mutator *lull_attach_own(lull_heap *heap);

/* Starts a thread that takes no signal meant for the host. */
bool lull_spawn(lull_heap *heap, const char *name, void *(*main)(void *), void *argument);
bool lull_spawn_again(lull_heap *heap);
void lull_join_spawned(lull_heap *heap);

/* The world lock, for a running thread, which is at a safepoint while it waits. */
void lull_world_lock(lull_thread *thread);
void lull_world_unlock(lull_heap *heap);

/* With the world lock held. The pause's end drops it. */
void lull_pause_begin_locked(lull_pause *pause, lull_thread *leader, const char *cause);
void lull_handshake_locked(lull_thread *caller, lull_thread_action *action, void *context,
                           bool one_at_a_time);

/* Has the next collection look at every root of every stack, changed or not. In a pause. */
void lull_reset_watermarks(lull_heap *heap);

/* Withdraws lull_request_collection. Returns false if a pause has come first. */
bool lull_take_collection_request(lull_thread *thread);

/* Sleeps at a safepoint. */
void lull_nap(lull_thread *thread, uint64_t ns);

/* Reads a clock that stands still during pauses, and the real one into `now`. */
uint64_t lull_unpaused_now(const lull_heap *heap, uint64_t *now);

/* Outside pauses, since printing may be slow. */
LULL_INLINE void lull_print_event(lull_thread *thread, const lull_event *event) {
    if (thread->heap->up.print_event) thread->heap->up.print_event(thread, event);
}

/* See zeroing.c. */
void lull_zero_large(lull_thread *thread, lull_span span);
bool lull_is_anyone_zeroing(const lull_heap *heap);
void lull_close_zeroing(lull_thread *thread);
void lull_open_zeroing(lull_heap *heap);

/* See fork.c. The first returns whether the second is needed. */
bool lull_world_hold_for_fork(lull_thread *thread);
void lull_world_release_after_fork(lull_thread *thread);
void lull_world_reset_in_child(lull_thread *thread);
void lull_restart_if_forked(lull_thread *thread);

/* Runs the action of lull_visit_on_waking, unless that has been done for this thread. */
void lull_pay_visit(lull_thread *thread, void *context);

#pragma GCC visibility pop

#endif
