/* Finding the roots of a mutator's stack that have changed: those from the watermark up, and those
 * below it whose cards are set. The mutator is at a safepoint, or is the caller. */
#ifndef LULL_KIT_STACKS_H
#define LULL_KIT_STACKS_H

#include <lull/kit/threads.h>

typedef struct lull_roots {
    lull_root *first, *end;
} lull_roots;

LULL_INLINE uint8_t *lull_root_card(const lull_mutator *m, const lull_root *root) {
    return &m->root_cards[(uintptr_t)root / LULL_ROOT_CARD_BYTES];
}

LULL_INLINE bool lull_root_has_changed(const lull_mutator *m, const lull_root *root) {
    return root >= m->root_watermark || *lull_root_card(m, root);
}

LULL_INLINE void lull_unsettle_root(const lull_mutator *m, const lull_root *root) {
    *lull_root_card(m, root) = 1;
}

/* The next run of at most `most` changed roots from `from` on, which then count as unchanged. It is
 * empty when there is none. `from` is the stack's base, or the end of the run before. */
lull_roots lull_settle_roots(lull_thread *thread, lull_root *from, size_t most);

bool lull_has_changed_roots(const lull_thread *thread);

#endif
