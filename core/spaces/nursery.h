/* One thread's nursery. Only that thread uses it, or another in a handshake on its behalf; but a
 * thread that attaches tenures the sole one, under the lock. */
#ifndef LULL_CORE_NURSERY_H
#define LULL_CORE_NURSERY_H

#include "spaces/spaces.h"
#include <lull/kit/nursery.h>

#pragma GCC visibility push(hidden)

/* A slot that a collection has updated, and what it held. */
typedef struct lull_update {
    lull_slot *slot;
    lull_ref value;
} lull_update;

typedef struct lull_nursery {
    lull_thread *thread;
    lull_block_list used;  /* Since it was opened. If there are none, nothing is young. */
    lull_block_list spare; /* They stay young, since a marker may have read a reference into one. */
    lull_span open;
    size_t allocated_bytes, budget;
    size_t aside_bytes; /* To allocate old before it is opened again. */
    bool is_sole;       /* Unlike the heap's `sole`, only its thread changes this. */
    bool is_full, is_overdrawn;
    lull_nursery_sizing sizing;

    lull_evacuator evacuator; /* Only as much of one as the loop reads. */
    lull_copier copier;
    lull_lane lane;
    lull_update updates[];
} lull_nursery;

/* It follows that option so that a small heap can test undoing. */
LULL_INLINE size_t most_updates(const lull_heap *heap) {
    return lull_min(4 * heap->settings.step_size, 8192);
}

LULL_INLINE bool is_open(const lull_nursery *self) {
    return self->thread->mutator.watched_kinds & LULL_BLOCK_YOUNG;
}

LULL_INLINE void enter(lull_nursery *self) {
    if (self->is_sole) lull_lock_take(&self->thread->heap->nurseries->lock);
}

LULL_INLINE void leave(lull_nursery *self, bool was_sole) {
    if (was_sole) lull_lock_drop(&self->thread->heap->nurseries->lock);
}

/* A size that the user has set is kept to, whatever it costs. */
LULL_INLINE bool is_adaptive(const lull_nursery *self) {
    return self->thread->heap->nurseries->bytes == LULL_AUTO;
}

LULL_INLINE void learn(lull_nursery *self, lull_nursery_sample sample) {
    if (is_adaptive(self)) self->aside_bytes = lull_nursery_learn(&self->sizing, sample);
}

/* Between `enter` and `leave`. */
void lull_nursery_tenure_blocks(lull_nursery *self);
void lull_nursery_close(lull_nursery *self);

#pragma GCC visibility pop

#endif
