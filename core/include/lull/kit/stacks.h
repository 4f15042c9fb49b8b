/* Finding the roots of a mutator's stack that have changed: those from the watermark up, and those
 * below it whose cards are set. The mutator is at a safepoint, or is the caller. */
#ifndef LULL_KIT_STACKS_H
#define LULL_KIT_STACKS_H

#include <lull/kit/threads.h>

typedef struct lull_roots {
    lull_root *first, *end;
} lull_roots;

/* All of a thread's roots, changed or not. A collector's thread has none. */
#define LULL_EACH_ROOT(root, thread)                                                               \
    for (lull_root * (root) = (thread)->root_base; (root) != (thread)->mutator.root_top; (root)++)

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

/* Shows `visit` each changed root. One for which it returns true still counts as changed. */
LULL_INLINE void lull_visit_changed_roots(lull_thread *thread,
                                          bool (*visit)(void *context, lull_slot *root),
                                          void *context) {
    for (lull_roots run = {.end = thread->root_base};
         run = lull_settle_roots(thread, run.end, SIZE_MAX), run.first < run.end;)
        for (lull_root *root = run.first; root < run.end; root++)
            if (visit(context, (lull_slot *)root)) lull_unsettle_root(&thread->mutator, root);
}

bool lull_has_changed_roots(const lull_thread *thread);

#endif
