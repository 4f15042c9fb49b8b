/* What the calls on lull's own objects share. They take barriers, as a host's code does. */
#ifndef LULL_CORE_BUILT_IN_H
#define LULL_CORE_BUILT_IN_H

#include "objects/types.h"
#include <lull/kit/detail/measuring.h>
#include <lull/lull.h>

LULL_INLINE const lull_type *built_in(const lull_mutator *m, lull_built_in kind) {
    return &((const lull_thread *)m)->heap->types[kind];
}

LULL_INLINE lull_references *references_of(const lull_mutator *m) {
    return ((const lull_thread *)m)->heap->references;
}

/* May be a safepoint. */
__attribute__((visibility("hidden"))) lull_reference *
lull_new_reference(lull_mutator *m, lull_built_in kind, lull_ref referent, lull_ref queue,
                   lull_ref value);

/* The referent, unless it is dead. `keeps` says that the caller will bring it back. */
__attribute__((visibility("hidden"))) lull_ref lull_peek(lull_mutator *m, lull_reference *reference,
                                                         bool keeps);

/* Takes the first reference off a queue. */
__attribute__((visibility("hidden"))) lull_reference *lull_dequeue(lull_mutator *m, lull_ref holder,
                                                                   lull_slot *first);

#endif
