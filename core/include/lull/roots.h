/* The root stack: a thread's references that must outlive a safepoint. None of these calls is one.
 *
 *     lull_root *frame = lull_frame_push(m, 2);
 *     lull_root_set(m, &frame[0], object);
 *     ... allocate ...
 *     object = lull_root_get(&frame[0]);
 *     lull_frame_pop(m, frame);
 *
 * Frames lie end to end, at addresses that never change, so an interpreter can keep its operands
 * here and index across frames. Globals, handles and pins are in <lull/handles.h>. */
#ifndef LULL_ROOTS_H
#define LULL_ROOTS_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

#define LULL_ROOT_STACK_SLOTS ((size_t)1 << 20)

/* Writing a root this near the top counts all those above it as changed. */
#define LULL_NEAR_ROOTS 256

void lull_root_stack_full(lull_mutator *m) LULL_COLD;

/* `count` null roots, or NULL if the stack is full. */
LULL_INLINE lull_root *lull_frame_push(lull_mutator *m, size_t count) {
    lull_root *frame = m->root_top;
    if (LULL_UNLIKELY(count > (size_t)(m->root_limit - frame))) {
        lull_root_stack_full(m);
        return NULL;
    }
    if (!frame) __builtin_unreachable(); /* Spares the caller's test for failure. */
    for (size_t i = 0; i < count; i++) frame[i].raw = NULL;
    m->root_top = frame + count;
    return frame;
}

/* Pops `frame` and every frame above it. */
LULL_INLINE void lull_frame_pop(lull_mutator *m, lull_root *frame) { m->root_top = frame; }

/* Save this before setjmp, and give it to lull_frame_pop after longjmp. */
LULL_INLINE lull_root *lull_frame_position(const lull_mutator *m) { return m->root_top; }

/* Write a root only through the setter, which tells the collector to read it again. */
LULL_INLINE lull_ref lull_root_get(const lull_root *root) { return root->raw; }
LULL_INLINE void lull_root_set(lull_mutator *m, lull_root *root, lull_ref value) {
    root->raw = value;
    if (LULL_LIKELY(root >= m->root_watermark)) return;
    if (m->root_top - root <= LULL_NEAR_ROOTS || !m->uses_root_cards)
        m->root_watermark = root;
    else
        m->root_cards[(uintptr_t)root / LULL_ROOT_CARD_BYTES] = 1;
}

/* A frame of one root that holds `value`, or NULL if the stack is full. */
LULL_INLINE lull_root *lull_root_push(lull_mutator *m, lull_ref value) {
    lull_root *root = lull_frame_push(m, 1);
    if (LULL_LIKELY(root)) lull_root_set(m, root, value);
    return root;
}

/* Pops the topmost root, and returns what it held. */
LULL_INLINE lull_ref lull_root_pop(lull_mutator *m) { return lull_root_get(--m->root_top); }

LULL_END_DECLS

#endif
