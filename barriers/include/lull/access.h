/* Every read and write of a slot goes through here. None of these calls is a safepoint.
 *
 * `holder` is the object that contains the slot, or NULL for a global or a handle. Stores release
 * and loads acquire, so a thread that loads a reference sees the object as it was initialised. */
#ifndef LULL_ACCESS_H
#define LULL_ACCESS_H

#include <lull/mutator.h>

LULL_BEGIN_DECLS

lull_ref lull_load_slow(lull_mutator *m, lull_slot *slot) LULL_COLD;
void lull_store_slow(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref value);
void lull_init_slow(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref value) LULL_COLD;
void lull_watched_store_slow(lull_mutator *m, lull_slot *slot, lull_ref value);

LULL_INLINE unsigned lull_block_kind_at(const lull_mutator *m, const void *address) {
    /* Relaxed: a change that matters to a mutator is followed by a pause or a handshake. */
    return __atomic_load_n(&m->block_kinds[(uintptr_t)address >> m->block_shift], __ATOMIC_RELAXED);
}

LULL_INLINE bool lull_is_watched(const lull_mutator *m, const lull_slot *slot, lull_ref value) {
    /* Relaxed: it is lowered before any object in the block is published. */
    return LULL_UNLIKELY((uintptr_t)value >= __atomic_load_n(m->watch_floor, __ATOMIC_RELAXED)) &&
           lull_is_object(value) && (lull_block_kind_at(m, value) & m->watched_kinds) &&
           !(lull_block_kind_at(m, slot) & LULL_BLOCK_YOUNG);
}

/* These three are for a collector's hooks: the access with remembering and card marking only. */
bool lull_swap_and_watch(lull_mutator *m, lull_slot *slot, lull_ref *expected, lull_ref desired);
void lull_copy_and_watch(lull_mutator *m, lull_slot *to, lull_slot *from, size_t count);

/* Whoever put a young reference in a slot logged it, and only a collection empties the log. */
LULL_INLINE bool lull_is_young(const lull_mutator *m, lull_ref value) {
    return lull_is_object(value) && lull_block_kind_at(m, value) & LULL_BLOCK_YOUNG;
}

LULL_INLINE uint64_t lull_bit_of_slot(const uint64_t *bitmap, const lull_slot *slot) {
    size_t bit = (uintptr_t)slot / sizeof *slot;
    return __atomic_load_n(&bitmap[bit / 64], __ATOMIC_ACQUIRE) >> bit % 64 & 1;
}

/* A large object has marks only at its start. */
LULL_INLINE bool lull_is_new_slot(const lull_mutator *m, const lull_slot *slot) {
    return m->sticky_marks && lull_block_kind_at(m, slot) == LULL_BLOCK_OLD &&
           !lull_bit_of_slot(m->sticky_marks, slot);
}

LULL_INLINE void lull_store_and_watch(lull_mutator *m, lull_slot *slot, lull_ref value) {
    if (LULL_UNLIKELY(lull_is_watched(m, slot, value)) && !lull_is_new_slot(m, slot)) {
        if (!(lull_block_kind_at(m, value) & LULL_BLOCK_YOUNG) || m->log_cursor == m->log_limit) {
            lull_watched_store_slow(m, slot, value);
            return;
        }
        if (!lull_is_young(m, __atomic_load_n(&slot->raw, __ATOMIC_ACQUIRE)))
            *m->log_cursor++ = (uintptr_t)slot;
    }
    __atomic_store_n(&slot->raw, value, __ATOMIC_RELEASE);
}

/* A plug-in's header, which names its inline hooks in LULL_INLINE_LOAD and LULL_INLINE_STORE.
 * If the collector has a load hook, it must be named. */
#ifdef LULL_INLINE_BARRIER
#include LULL_INLINE_BARRIER
#endif

/* Those that the shape says are always on. */
#ifdef LULL_COLOURED
#define LULL_FIXED_BARRIERS LULL_COLOURED_BARRIERS
#else
#define LULL_FIXED_BARRIERS 0
#endif

LULL_INLINE bool lull_has_barrier(const lull_mutator *m, unsigned any_of) {
    if (any_of & LULL_FIXED_BARRIERS) return true;
#if defined(LULL_UNHOOKED)
    any_of &= ~(unsigned)LULL_COLOURED_BARRIERS;
#elif defined(LULL_INLINE_BARRIER) && !defined(LULL_INLINE_LOAD)
    any_of &= ~(unsigned)LULL_BARRIER_HOOK_LOAD;
#endif
    return LULL_UNLIKELY(m->barriers & any_of);
}

/* What the slot holds: NULL, a reference or an immediate. */
LULL_INLINE lull_ref lull_load(lull_mutator *m, lull_slot *slot) {
#if defined(LULL_INLINE_LOAD)
    if (m->barriers & LULL_BARRIER_HOOK_LOAD) return LULL_INLINE_LOAD(lull_thread_of(m), slot);
    return __atomic_load_n(&slot->raw, __ATOMIC_ACQUIRE);
#else
    lull_ref value = __atomic_load_n(&slot->raw, __ATOMIC_ACQUIRE);
    if (!lull_has_barrier(m, LULL_BARRIER_HOOK_LOAD)) return value;
    if (lull_has_barrier(m, LULL_BARRIER_COLOURS))
        return lull_is_stale(&m->colours, value) ? lull_load_slow(m, slot) : lull_uncoloured(value);
    if (!(m->barriers & LULL_BARRIER_IF_CONDEMNED) ||
        (lull_is_object(value) && lull_block_kind_at(m, value) & LULL_BLOCK_CONDEMNED))
        return lull_load_slow(m, slot);
    return value;
#endif
}

LULL_INLINE lull_ref lull_coloured(const lull_mutator *m, lull_ref value) {
    if (!lull_is_object(value)) return value;
    return (char *)value + m->colours.good[lull_block_kind_at(m, value) & LULL_BLOCK_YOUNG];
}

/* Returns false if a log is full. A slot with the good young colour is remembered already, unless a
 * marking is reading the remembered set. */
LULL_INLINE bool lull_stored_coloured(lull_mutator *m, lull_slot *slot, lull_ref value) {
    lull_ref word = lull_coloured(m, value);
    bool is_marking = m->barriers & LULL_BARRIER_MARKING;
    bool crosses = lull_has_young_colour(word) && !(lull_block_kind_at(m, slot) & LULL_BLOCK_YOUNG);
    if (LULL_UNLIKELY(is_marking | crosses)) {
        if (m->satb_cursor == m->satb_limit || m->log_cursor == m->log_limit) return false;
        lull_ref previous = __atomic_load_n(&slot->raw, __ATOMIC_ACQUIRE);
        if (is_marking) *m->satb_cursor++ = (uintptr_t)previous;
        if (crosses && (is_marking || lull_colour_of(previous) != lull_colour_of(word)))
            *m->log_cursor++ = (uintptr_t)slot;
    }
    __atomic_store_n(&slot->raw, word, __ATOMIC_RELEASE);
    return true;
}

/* The acquire pairs with the release of the thread that logged it, which had read it by then. */
LULL_INLINE bool lull_field_needs_logging(const lull_mutator *m, const lull_slot *slot) {
    return !(lull_block_kind_at(m, slot) & LULL_BLOCK_YOUNG) &&
           !lull_bit_of_slot(m->logged_fields, slot);
}

/* Returns whether a barrier's fast path, or an inlined hook, has done the store. */
LULL_INLINE bool lull_stored_inline(lull_mutator *m, lull_ref holder, lull_slot *slot,
                                    lull_ref value, bool initialising) {
#ifdef LULL_INLINE_STORE
    if ((m->barriers & (LULL_BARRIER_HOOK_STORE | LULL_BARRIER_SNAPSHOT)) !=
        LULL_BARRIER_HOOK_STORE)
        return false;
    LULL_INLINE_STORE(lull_thread_of(m), holder, slot, value, initialising);
    return true;
#else
    (void)holder;
    if (lull_has_barrier(m, LULL_BARRIER_COLOURS)) {
        if (!initialising || lull_has_barrier(m, LULL_BARRIER_FRESH_OLD))
            return lull_stored_coloured(m, slot, value);
        slot->raw = lull_coloured(m, value);
        return true;
    }
    if (initialising || !(m->barriers & LULL_BARRIER_FIELDS) || lull_field_needs_logging(m, slot))
        return false;
    __atomic_store_n(&slot->raw, value, __ATOMIC_RELEASE);
    return true;
#endif
}

/* Returns false if the store must take the slow path. What is no object is dropped later, so that
 * no branch waits for the slot to be fetched. */
LULL_INLINE bool lull_logged_inline(lull_mutator *m, lull_slot *slot) {
    if (LULL_FIXED_BARRIERS || m->barriers != LULL_BARRIER_SNAPSHOT ||
        m->satb_cursor == m->satb_limit)
        return false;
    *m->satb_cursor++ = (uintptr_t)__atomic_load_n(&slot->raw, __ATOMIC_ACQUIRE);
    return true;
}

/* Writes `value` to the slot, behind whichever barriers the collector has on. */
LULL_INLINE void lull_store(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref value) {
    if (!lull_has_barrier(m, LULL_OVERWRITE_BARRIERS) || lull_logged_inline(m, slot))
        lull_store_and_watch(m, slot, value);
    else if (!lull_stored_inline(m, holder, slot, value, false))
        lull_store_slow(m, holder, slot, value);
}

/* A cheaper first store into the thread's newest object, valid until its next possible safepoint
 * and until the object is published. */
LULL_INLINE void lull_init(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref value) {
    if (!lull_has_barrier(m, LULL_BARRIER_FRESH_OLD | LULL_BARRIER_HOOK_STORE | LULL_BARRIER_SNOOP))
        slot->raw = value;
    else if (!lull_stored_inline(m, holder, slot, value, true))
        lull_init_slow(m, holder, slot, value);
}

/* Sequentially consistent. On failure `*expected` becomes what the slot held. */
bool lull_compare_and_swap(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref *expected,
                           lull_ref desired);

/* Copies `count` slots as memmove would, each of them atomically. `holder` contains `to`. */
void lull_copy(lull_mutator *m, lull_ref holder, lull_slot *to, lull_slot *from, size_t count);

/* A load that also tells a marking in progress that the referent is alive. */
lull_ref lull_load_weak(lull_mutator *m, lull_slot *slot);

LULL_END_DECLS

#endif
