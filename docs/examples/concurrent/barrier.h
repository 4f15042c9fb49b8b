/* Yuasa's deletion barrier: while marking is on, a reference that is overwritten goes to the
 * marker. It is a header so that workloads can be built with it inlined. */
#ifndef DELETION_BARRIER_H
#define DELETION_BARRIER_H

#include <lull/access.h>
#include <lull/kit/barriers.h>
#include <lull/kit/marker.h>

LULL_INLINE void deletion_log(lull_thread *thread, lull_ref value) {
    if (lull_is_object(value) && lull_is_unmarked_old(thread->heap, value))
        lull_log_append(&thread->own_log, thread->heap->barriers->inbox, value);
}

LULL_INLINE void deletion_store(lull_thread *thread, lull_ref holder, lull_slot *slot,
                                lull_ref value, bool initialising) {
    (void)holder;
    if (!initialising) deletion_log(thread, lull_slot_read(slot));
    lull_store_and_watch(&thread->mutator, slot, value);
}

#define LULL_INLINE_STORE deletion_store

#endif
