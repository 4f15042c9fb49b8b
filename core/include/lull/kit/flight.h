/* The driver of on-the-fly cycles, or flights, which never stop the world. Threads change their
 * barriers one by one, in handshakes, so for a while they differ. docs/collectors/onthefly.md has
 * the argument for why this is enough. */
#ifndef LULL_KIT_FLIGHT_H
#define LULL_KIT_FLIGHT_H

#include <lull/kit/cycle.h>
#include <lull/kit/marker.h>

/* In place of lull_cycle_init. Allocation and requests then start the cycles, and a thread that
 * finds no memory helps or waits. `collect` is called only when three cycles have not been enough,
 * and for a full collection. */
bool lull_flight_init(lull_cycle *cycle, lull_heap *heap, lull_cycle_hooks hooks);

/* The young generation's cycle, beside `first`, as with lull_cycle_init_beside. Allocation starts
 * it by prediction, and so does LULL_COLLECT_YOUNG. */
bool lull_flight_init_young(lull_cycle *young, lull_cycle *first, lull_cycle_hooks hooks);

/* The rest are for the cycle's leader, and return false if it was aborted. */

/* Whether a request or a shortage has started it, and not the trigger. */
bool lull_cycle_is_requested(const lull_cycle *cycle);

/* A handshake with all mutators at once. Each flushes its logs and runs `action`, which may be NULL
 * and may set the thread's `barriers`. A thread that attaches later gets `barriers`. */
bool lull_flight_handshake(lull_cycle *cycle, unsigned barriers, lull_thread_action *action,
                           void *context);

/* Sets every mutator's barriers. */
bool lull_flight_set_barriers(lull_cycle *cycle, unsigned barriers);

/* Ends a marking under the snapshot barrier, and processes its references. `mark` is its phase. */
bool lull_flight_finish_marking(lull_cycle *cycle, lull_concurrent_phase mark);

/* The first cycle's leader waits for the young one to end, and keeps it from starting until it
 * releases it or is aborted. Meanwhile it may have it run once, and wait for that. */
bool lull_cycle_hold(lull_cycle *cycle, lull_cycle *young);
bool lull_cycle_run_held(lull_cycle *cycle, lull_cycle *young);
void lull_cycle_release(lull_cycle *young);

/* With the `verify` option, a pause to verify the heap in. */
bool lull_flight_verify(lull_cycle *cycle);

#endif
