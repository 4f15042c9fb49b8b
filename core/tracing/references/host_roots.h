/* What markings and evacuations do to a host's finalizable and weak roots. */
#ifndef LULL_CORE_HOST_ROOTS_H
#define LULL_CORE_HOST_ROOTS_H

#include <lull/kit/detail/references.h>

#pragma GCC visibility push(hidden)

/* In a pause in which nothing is grey. The first works once in a marking, and returns whether the
 * marking must go on. The second clears the weak roots, and is lull_references_begin_clearing. */
bool lull_revive_finalizable_roots(lull_heap *heap);
bool lull_end_marking(lull_heap *heap);

/* The same for one thread, as a handshake's action. */
void lull_revive_roots_of(lull_thread *thread, void *context);
void lull_clear_weak_roots_of(lull_thread *thread, void *context);

/* When an evacuation has traced everything. */
void lull_forward_weak_roots_of(lull_thread *thread, lull_root_scope scope);

/* Until its block is released: where an object is now, or NULL if the evacuation left it behind. */
LULL_INLINE lull_ref after_evacuation(const lull_heap *heap, lull_ref value) {
    if (!lull_is_object(value) || !(lull_kind_at(&heap->blocks, value) & LULL_BLOCK_CONDEMNED))
        return value;
    lull_ref object = lull_object_of(value);
    uint64_t header = lull_header_of(object);
    if (header & LULL_HEADER_FORWARDED)
        return lull_moved_with(value, object, (lull_ref)(header - LULL_HEADER_FORWARDED));
    return header & LULL_HEADER_SELF_FORWARDED ? value : NULL;
}

#pragma GCC visibility pop

#endif
