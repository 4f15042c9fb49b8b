/* The barriers' slow paths. <lull/access.h> has their fast ones. */
#include "zgc.h"
#include <lull/access.h>

enum { LOGGED = 62 };

/* A mutator's `own_data`. It lives in a packet, since a barrier cannot fail. */
typedef struct zgc_thread {
    lull_span buffer;
    lull_packet *young_greys, *old_greys;
    uintptr_t overwritten[LOGGED], slots[LOGGED];
} zgc_thread;

_Static_assert(sizeof(zgc_thread) <= sizeof(lull_packet), "it must fit in a packet");

static void empty_logs(lull_mutator *m, zgc_thread *own) {
    m->satb_cursor = own->overwritten;
    m->satb_limit = own->overwritten + LOGGED;
    m->log_cursor = own->slots;
    m->log_limit = own->slots + LOGGED;
}

static zgc_thread *own_of(lull_thread *thread) {
    if (LULL_LIKELY(thread->own_data)) return thread->own_data;
    zgc_thread *own = thread->own_data = lull_packet_new(thread->heap);
    *own = (zgc_thread){0};
    empty_logs(&thread->mutator, own);
    return own;
}

void lull_zgc_set_barriers(zgc *gc) {
    bool is_marking = gc->young.is_marking || gc->old.is_marking;
    lull_set_barriers(gc->heap, LULL_COLOURED_BARRIERS | (is_marking ? LULL_BARRIER_MARKING : 0),
                      0);
    lull_set_colours(gc->heap, gc->old.colour, gc->young.colour);
}

/* If the swap fails, whoever wrote the slot meanwhile found it stale too, and remembers it. */
lull_ref lull_zgc_heal(zgc *gc, lull_slot *slot, lull_ref stale, lull_span *buffer) {
    lull_ref object = lull_zgc_remap(gc, stale, buffer), good = lull_slot_word(gc->heap, object);
    lull_interleave("heal");
    if (LULL_CAS(slot->raw, stale, good) && lull_has_young_colour(good))
        lull_zgc_remember(gc, slot);
    return object;
}

lull_ref lull_zgc_follow(const lull_heap *heap, lull_slot *slot) {
    return lull_zgc_read(heap->state, slot, NULL);
}

/* It takes no packet: in the child of a fork, their lock may be held for good. */
lull_ref lull_zgc_load(lull_thread *thread, lull_slot *slot) {
    zgc_thread *own = thread->own_data;
    return lull_zgc_read(thread->heap->state, slot, own ? &own->buffer : NULL);
}

static void shade(zgc *gc, zgc_thread *own, lull_ref value) {
    lull_zgc_shade(&gc->young, &own->young_greys, value);
    lull_zgc_shade(&gc->old, &own->old_greys, value);
}

lull_ref lull_zgc_load_weak(lull_thread *thread, lull_slot *slot) {
    lull_ref value = lull_zgc_load(thread, slot);
    if (thread->mutator.barriers & LULL_BARRIER_MARKING)
        shade(thread->heap->state, own_of(thread), value);
    return value;
}

/* Between young markings, what has a young colour is newer than the old one's snapshot. */
static void read_logs(lull_thread *thread, zgc_thread *own) {
    zgc *gc = thread->heap->state;
    lull_mutator *m = &thread->mutator;
    for (const uintptr_t *slot = own->slots; slot < m->log_cursor; slot++)
        __builtin_prefetch(lull_bitmap_word(gc->remembered, (const void *)*slot), 1);
    for (const uintptr_t *item = own->overwritten; item < m->satb_cursor; item++) {
        lull_ref lost = (lull_ref)*item;
        if (lull_is_object(lost) && (gc->young.is_marking || !lull_has_young_colour(lost)))
            shade(gc, own, lull_zgc_remap(gc, lost, NULL));
    }
    for (const uintptr_t *slot = own->slots; slot < m->log_cursor; slot++)
        lull_zgc_remember(gc, (const lull_slot *)*slot);
    empty_logs(m, own);
}

void lull_zgc_store(lull_thread *thread, lull_ref holder, lull_slot *slot, lull_ref value,
                    bool initialising) {
    (void)holder, (void)initialising;
    while (!lull_stored_coloured(&thread->mutator, slot, value)) read_logs(thread, own_of(thread));
}

bool lull_zgc_compare_and_swap(lull_thread *thread, lull_ref holder, lull_slot *slot,
                               lull_ref *expected, lull_ref desired) {
    (void)holder;
    zgc *gc = thread->heap->state;
    lull_ref good = lull_slot_word(gc->heap, desired);
    for (lull_ref seen;
         seen = lull_slot_word(gc->heap, *expected), !LULL_CAS(slot->raw, seen, good);) {
        if (!lull_is_stale(&thread->mutator.colours, seen)) {
            *expected = lull_uncoloured(seen);
            return false;
        }
        lull_zgc_heal(gc, slot, seen, &own_of(thread)->buffer);
    }
    shade(gc, own_of(thread), *expected);
    if (lull_has_young_colour(good)) lull_zgc_remember(gc, slot);
    return true;
}

/* A pause may begin an old marking, after which copies must go into black memory. */
void lull_zgc_flush(lull_thread *thread, lull_flush_reason reason) {
    zgc *gc = thread->heap->state;
    zgc_thread *own = thread->own_data;
    if (!own) return;
    read_logs(thread, own);
    lull_log_flush(&own->young_greys, &gc->young.marker.inbox);
    lull_log_flush(&own->old_greys, &gc->old.marker.inbox);
    if (reason == LULL_FLUSH_FOR_PAUSE) own->buffer = (lull_span){0};
    if (reason == LULL_FLUSH_FOR_DETACH) lull_packet_free(gc->heap, thread->own_data);
}
