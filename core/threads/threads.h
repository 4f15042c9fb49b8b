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
bool lull_cores_init(lull_heap *heap);
bool lull_world_init(lull_heap *heap);
bool lull_gang_init(lull_heap *heap);
bool lull_start_barrier_sampler(lull_heap *heap);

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

/* All of the heap's, unless a helper would be likely to lose its core in the middle. */
unsigned lull_workers_for_short_pause(const lull_heap *heap);

/* The default of the option. Work is shared sooner with a smaller one, so that tests can be small.
 */
enum { LULL_USUAL_STEP_SIZE = 2048 };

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

/* See cores.c. The heap's own threads review them. */
void lull_cores_review(const lull_heap *heap);
unsigned lull_usable_cores(const lull_heap *heap);
bool lull_mutators_fill_cores(const lull_heap *heap); /* If none of them blocks. */
unsigned lull_spare_cores(lull_heap *heap);           /* Beside those that run now. */
bool lull_has_neighbours(const lull_heap *heap);

/* Brackets time in which the calling thread should have had a core to itself. */
typedef struct lull_shift {
    uint64_t wall_ns, cpu_ns;
    long preemptions, sleeps;
} lull_shift;

lull_shift lull_shift_begin(void);
void lull_shift_end(const lull_heap *heap, const lull_shift *shift);

/* Brackets a worker's wait for the others, which is no part of any phase's work. */
LULL_INLINE lull_cost lull_idle_begin(const lull_heap *heap) {
    return lull_is_profiled(heap) ? lull_cost_begin(heap) : (lull_cost){0};
}

LULL_INLINE void lull_idle_end(lull_heap *heap, const lull_cost *begun) {
    if (lull_is_profiled(heap))
        lull_charge_pause(heap, &(lull_charge){"idle", "workers", lull_cost_end(heap, begun)});
}

/* A turn of a worker's busy wait. It gives the core away only if another worker may need it. */
void lull_await_workers(const lull_heap *heap, unsigned *turns);

/* On one of the heap's own threads: books all that it has done outside pauses and steps. */
void lull_charge_own_thread(lull_heap *heap);

/* See lanes.c. The last is for a stopped world. */
void lull_lane_push(lull_work *work, lull_lane *lane, lull_packet *packet);
lull_packet *lull_lane_take(lull_work *work, lull_lane *lane, bool steals);
void lull_lane_visit(const lull_lane *lane, void (*visit)(void *context, uintptr_t item),
                     void *context);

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
