/* Each barrier's slow path. */
#ifndef LULL_BARRIERS_LOGS_H
#define LULL_BARRIERS_LOGS_H

#include "memory/memory.h"
#include <lull/kit/barriers.h>
#include <lull/kit/marker.h>

enum { REMEMBERED_LOG, CARD_LOG, SATB_LOG, WEAK_LOG, LATE_KEY_LOG, OVERWRITTEN_LOG };

/* Before `value` is stored in the slot, under LULL_BARRIER_FIELDS. */
void lull_log_field(lull_thread *thread, lull_slot *slot, lull_ref value);

/* Dirties the cards of a packet of slots, and frees it. */
void lull_cards_remember(lull_thread *thread, lull_packet *slots);

/* Hands over the thread's log of slots, which the inline barrier fills through `log_cursor`. */
void lull_remembered_flush(lull_thread *thread);
void lull_remembered_make_room(lull_thread *thread);

LULL_INLINE lull_thread *enter_slow_path(lull_mutator *m) {
    lull_thread *thread = lull_thread_of(m);
    LULL_SET(thread->barrier_depth, thread->barrier_depth + 1);
    return thread;
}

LULL_INLINE void leave_slow_path(lull_thread **thread) {
    LULL_SET((*thread)->barrier_depth, (*thread)->barrier_depth - 1);
}

/* Declares `thread`, and shows the `time-barriers` option that it is here until the block ends. */
// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration.
#define IN_SLOW_PATH(thread, m)                                                                    \
    __attribute__((cleanup(leave_slow_path))) lull_thread *thread = enter_slow_path(m)
// NOLINTEND(bugprone-macro-parentheses)

LULL_INLINE void remember(lull_thread *thread, lull_slot *slot) {
    lull_mutator *m = &thread->mutator;
    if (LULL_UNLIKELY(m->log_cursor == m->log_limit)) lull_remembered_make_room(thread);
    *m->log_cursor++ = (uintptr_t)slot;
}

LULL_INLINE uint8_t *card_of(const lull_barriers *barriers, const void *address) {
    return &barriers->cards[(size_t)((const char *)address - barriers->heap->blocks.base) /
                            LULL_CARD_BYTES];
}

/* The release pairs with the cleaner's exchange. If the card was dirty, the cleaner has yet to
 * clear it, and will then see the store; if it was clean, it is logged again. */
LULL_INLINE void dirty_card(lull_thread *thread, const lull_slot *slot) {
    lull_barriers *barriers = thread->heap->barriers;
    lull_interleave("dirty-card");
    uint8_t bit = (uint8_t)(1U << (uintptr_t)slot % LULL_CARD_BYTES / sizeof *slot);
    if (!__atomic_fetch_or(card_of(barriers, slot), bit, __ATOMIC_RELEASE))
        lull_log_append(&thread->logs[CARD_LOG], &barriers->dirty_cards,
                        (const char *)slot - (uintptr_t)slot % LULL_CARD_BYTES);
}

/* Drops what the marker has no use for: young objects, because marking starts with none and
 * promotion marks them, and marked ones. In a batch, the tests' cache misses overlap. */
void lull_satb_make_room(lull_thread *thread);

LULL_INLINE void satb_enqueue(lull_thread *thread, lull_ref value) {
    lull_mutator *m = &thread->mutator;
    if (LULL_UNLIKELY(m->satb_cursor == m->satb_limit)) lull_satb_make_room(thread);
    *m->satb_cursor++ = (uintptr_t)value;
}

#endif
