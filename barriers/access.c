/* The parts of the access API that are not inline. */
#include "logs.h"
#include "spaces/spaces.h"
#include <lull/access.h>

static const lull_access_hooks *hooks(const lull_thread *thread) {
    return &thread->heap->collector->access;
}

static void after_store(lull_mutator *m, lull_slot *slot, lull_ref previous, lull_ref value) {
    unsigned kind = lull_block_kind_at(m, value) & m->watched_kinds;
    bool crosses_blocks = ((uintptr_t)slot ^ (uintptr_t)value) >> m->block_shift;
    if (kind & LULL_BLOCK_YOUNG ? !lull_is_young(m, previous)
                                : kind & LULL_BLOCK_TRACKED && crosses_blocks)
        remember(lull_thread_of(m), slot);
    /* Skipping marked referents is what lets precleaning converge: as marking ends, so does
     * dirtying. */
    const lull_heap *heap = lull_thread_of(m)->heap;
    if (kind & LULL_BLOCK_OLD && !lull_bitmap_test(heap->marks, value) &&
        (!heap->has_sticky_marks || lull_is_black_slot(heap, slot)))
        dirty_card(lull_thread_of(m), slot);
}

/* An object must have left its nursery before another thread can load it. */
LULL_INLINE bool is_still_watched(lull_mutator *m) {
    return !lull_thread_of(m)->nursery || !(m->watched_kinds & LULL_BLOCK_YOUNG) ||
           lull_nursery_admit_store(lull_thread_of(m));
}

void lull_watched_store_slow(lull_mutator *m, lull_slot *slot, lull_ref value) {
    IN_SLOW_PATH(thread, m);
    bool is_watched = is_still_watched(&thread->mutator);
    lull_ref previous = lull_slot_read(slot);
    LULL_RELEASE(slot->raw, value);
    if (is_watched) after_store(m, slot, previous, value);
}

LULL_INLINE void snoop(lull_mutator *m, lull_ref value) {
    if (LULL_UNLIKELY(m->barriers & LULL_BARRIER_SNOOP)) satb_enqueue(lull_thread_of(m), value);
}

static bool is_hooked(const lull_mutator *m) {
    return m->barriers & (LULL_BARRIER_HOOK_LOAD | LULL_BARRIER_HOOK_STORE);
}

lull_ref lull_load_slow(lull_mutator *m, lull_slot *slot) {
    IN_SLOW_PATH(thread, m);
    return hooks(thread)->load(thread, slot);
}

lull_ref lull_load_weak(lull_mutator *m, lull_slot *slot) {
    IN_SLOW_PATH(thread, m);
    lull_ref value = is_hooked(m) && hooks(thread)->load_weak
                         ? hooks(thread)->load_weak(thread, slot)
                         : lull_load(m, slot);
    if (m->barriers & LULL_BARRIER_SNAPSHOT) satb_enqueue(thread, value);
    return value;
}

static void store_field(lull_mutator *m, lull_slot *slot, lull_ref value) {
    lull_log_field(lull_thread_of(m), slot, value);
    LULL_RELEASE(slot->raw, value); /* Pairs with the acquire in lull_load. */
}

/* Two racing stores may both log the same old value and neither the one in between. That one was
 * stored after the snapshot, so it does not depend on this slot to be marked. */
void lull_store_slow(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref value) {
    IN_SLOW_PATH(thread, m);
    if (LULL_UNLIKELY(m->barriers & LULL_BARRIER_SAMPLE)) lull_numa_sample_store(thread, slot);
    if (m->barriers & LULL_BARRIER_FIELDS) {
        store_field(m, slot, value);
        return;
    }
    if (m->barriers & LULL_BARRIER_SNAPSHOT) satb_enqueue(thread, lull_slot_read(slot));
    snoop(m, value);
    lull_interleave("store");
    if (m->barriers & LULL_BARRIER_HOOK_STORE)
        hooks(thread)->store(thread, holder, slot, value, false);
    else
        lull_store_and_watch(m, slot, value);
}

void lull_init_slow(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref value) {
    IN_SLOW_PATH(thread, m);
    snoop(m, value);
    if (m->barriers & LULL_BARRIER_HOOK_STORE)
        hooks(thread)->store(thread, holder, slot, value, true);
    else if (m->barriers & LULL_BARRIER_FIELDS)
        store_field(m, slot, value);
    else
        lull_store_and_watch(m, slot, value);
}

bool lull_compare_and_swap(lull_mutator *m, lull_ref holder, lull_slot *slot, lull_ref *expected,
                           lull_ref desired) {
    IN_SLOW_PATH(thread, m);
    if (m->barriers & LULL_BARRIER_FIELDS) {
        lull_log_field(thread, slot, desired);
        return LULL_CAS(slot->raw, *expected, desired);
    }
    bool swapped = is_hooked(m)
                       ? hooks(thread)->compare_and_swap(thread, holder, slot, expected, desired)
                       : lull_swap_and_watch(m, slot, expected, desired);
    if (swapped && m->barriers & LULL_BARRIER_SNAPSHOT) satb_enqueue(thread, *expected);
    if (swapped) snoop(m, desired);
    return swapped;
}

bool lull_swap_and_watch(lull_mutator *m, lull_slot *slot, lull_ref *expected, lull_ref desired) {
    bool is_watched = lull_is_watched(m, slot, desired) && is_still_watched(m);
    if (!LULL_CAS(slot->raw, *expected, desired)) return false;
    if (is_watched) after_store(m, slot, *expected, desired);
    return true;
}

/* The order in which to copy so that no slot is overwritten before it is read. */
LULL_INLINE size_t nth_to_copy(const lull_slot *to, const lull_slot *from, size_t count, size_t n) {
    return (uintptr_t)to - (uintptr_t)from >= count * sizeof *to ? n : count - 1 - n;
}

void lull_copy_and_watch(lull_mutator *m, lull_slot *to, lull_slot *from, size_t count) {
    for (size_t n = 0; n < count; n++) {
        size_t i = nth_to_copy(to, from, count, n);
        lull_store_and_watch(m, &to[i], lull_slot_read(&from[i]));
    }
}

void lull_copy(lull_mutator *m, lull_ref holder, lull_slot *to, lull_slot *from, size_t count) {
    IN_SLOW_PATH(thread, m);
    if ((is_hooked(m) && !hooks(thread)->copy) ||
        m->barriers & (LULL_BARRIER_SNOOP | LULL_BARRIER_FIELDS)) {
        for (size_t n = 0; n < count; n++) {
            size_t i = nth_to_copy(to, from, count, n);
            lull_store(m, holder, &to[i], lull_load(m, &from[i]));
        }
        return;
    }
    for (size_t i = 0; m->barriers & LULL_BARRIER_SNAPSHOT && i < count; i++)
        satb_enqueue(thread, lull_slot_read(&to[i]));
    if (is_hooked(m))
        hooks(thread)->copy(thread, holder, to, from, count);
    else
        lull_copy_and_watch(m, to, from, count);
}
