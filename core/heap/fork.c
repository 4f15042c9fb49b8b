/* Taking a heap along through fork. The caller's stack may hold references that no root covers, so
 * nothing is collected here: the heap's own threads are only held still. The child starts them
 * again at its first poll, and makes up for a lost cycle with a full collection. */
#include "heap/heap.h"
#include <errno.h>
#include <string.h>

void lull_before_fork(lull_mutator *m) {
    whole(lull_heap_of(m))->stopped_for_fork = lull_world_hold_for_fork(lull_thread_of(m));
}

void lull_after_fork_in_parent(lull_mutator *m) {
    if (whole(lull_heap_of(m))->stopped_for_fork) lull_world_release_after_fork(lull_thread_of(m));
}

void lull_after_fork_in_child(lull_mutator *m) {
    whole(lull_heap_of(m))->cycle_lost_to_fork |= lull_cycles_forget(lull_heap_of(m));
    lull_profiler_reset_in_child(lull_heap_of(m));
    lull_events_reset_in_child(lull_heap_of(m));
    lull_world_reset_in_child(lull_thread_of(m));
}

void lull_restart_after_fork(lull_thread *thread) {
    whole_heap *self = whole(thread->heap);
    /* Whichever thread collects first then does so fully, and no cycle meets the lost one's. */
    if (self->cycle_lost_to_fork) self->heap.logs_lost = true;
    if (!lull_spawn_again(thread->heap)) {
        lull_error error;
        lull_fail(&error, LULL_SYSTEM, "the child of a fork cannot start the heap's threads: %s",
                  strerror(errno));
        lull_die_corrupt(&self->heap, &error);
    }
    if (self->cycle_lost_to_fork) lull_collect_because(thread, LULL_COLLECT_FULL, "fork");
    self->cycle_lost_to_fork = false;
}
