/* Bringing the counts up to date. Increments and decrements wait on work stacks, which spill into
 * packets, so no shape of graph recurses. */
#include "refcount.h"

enum { FETCH_DISTANCE = 8 };

typedef struct counting {
    refcount *gc;
    size_t bytes; /* That became old, or were freed. */
    lull_stack stack;
} counting;

LULL_INLINE void begin(counting *self, refcount *gc, lull_work *work) {
    self->gc = gc;
    self->bytes = 0;
    lull_stack_init(&self->stack, work, 0);
}

LULL_INLINE void push_reference(lull_stack *stack, lull_ref value) {
    if (lull_is_object(value)) lull_stack_push(stack, (uintptr_t)value);
}

LULL_INLINE void push_referent(void *stack, lull_slot *slot) { push_reference(stack, slot->raw); }

LULL_INLINE void push_referents(counting *self, lull_ref object) {
    lull_visit_slots(lull_layout_at(self->gc->heap, object), object, push_referent, &self->stack);
}

LULL_INLINE void make_old_if_new(counting *self, lull_ref object) {
    uint8_t *count = count_of(self->gc, object);
    if (*count != COUNT_NEW) return;
    *count = COUNT_ZERO;
    self->bytes += lull_size_at(self->gc->heap, object);
    push_referents(self, object);
}

LULL_INLINE void increment(counting *self, lull_ref object) {
    make_old_if_new(self, object);
    add_reference(count_of(self->gc, object));
}

LULL_INLINE void decrement(counting *self, lull_ref object) {
    uint8_t *count = count_of(self->gc, object);
    if (is_stuck(*count) || --*count != COUNT_ZERO) return;
    push_referents(self, object);
    self->bytes += free_object(self->gc, object);
}

/* Takes up to `most` references from the stack, each of which waits in a short queue while its
 * count and its object are fetched. Returns how many. */
LULL_INLINE uint64_t drain(counting *self, void (*apply)(counting *, lull_ref), uint64_t most) {
    LULL_PREFETCH_QUEUE(uintptr_t, FETCH_DISTANCE) fetching;
    for (fetching.in = fetching.out = 0;;) {
        for (uintptr_t object; LULL_PREFETCH_HAS_ROOM(fetching) && fetching.in < most &&
                               lull_stack_pop(&self->stack, &object);) {
            LULL_PREFETCH_PUT(fetching, object);
            __builtin_prefetch(count_of(self->gc, (lull_ref)object), 1);
            __builtin_prefetch((lull_ref)object);
        }
        if (LULL_PREFETCH_IS_EMPTY(fetching)) return fetching.out;
        apply(self, (lull_ref)LULL_PREFETCH_TAKE(fetching));
    }
}

/* A flag becomes a reference that is about to be dropped. That frees the object if nothing else
 * has it by then. */
static void unflag_roots(refcount *gc) {
    lull_stack lost;
    lull_stack_init(&lost, &gc->decrements, 0);
    for (const lull_packet *packet = gc->rooted; packet; packet = packet->next) {
        for (size_t i = 0; i < packet->count; i++) {
            uint8_t *count = count_of(gc, (lull_ref)packet->items[i]);
            *count &= (uint8_t)~COUNT_ROOTED;
            if (*count != COUNT_ZERO) continue;
            add_reference(count);
            lull_stack_push(&lost, packet->items[i]);
        }
    }
    lull_stack_flush(&lost);
    lull_packet_free_chain(gc->heap, gc->rooted);
    gc->rooted = NULL;
}

static void flag_root(counting *self, lull_ref object) {
    refcount *gc = self->gc;
    if (!lull_is_object(object) || *count_of(gc, object) & COUNT_ROOTED) return;
    make_old_if_new(self, object);
    *count_of(gc, object) |= COUNT_ROOTED;
    if (!gc->rooted || gc->rooted->count == LULL_PACKET_ITEMS) {
        lull_packet *fresh = lull_packet_new(gc->heap);
        fresh->next = gc->rooted;
        gc->rooted = fresh;
    }
    gc->rooted->items[gc->rooted->count++] = (uintptr_t)object;
}

void lull_refcount_flag_roots(refcount *gc) {
    unflag_roots(gc);
    counting self;
    begin(&self, gc, &gc->increments);
    gc->root_count = 0;
    LULL_EACH_THREAD (thread, gc->heap) {
        LULL_EACH_ROOT (root, thread) {
            flag_root(&self, root->raw);
            gc->root_count++;
        }
    }
    lull_stack_flush(&self.stack);
    gc->old_bytes += self.bytes;
}

static void read_changes(counting *self, const lull_packet *packet, lull_stack *lost) {
    lull_bitmap logged = self->gc->logged;
    for (size_t i = 0; i < packet->count; i += 2) {
        __builtin_prefetch((const void *)packet->items[i]);
        __builtin_prefetch(lull_bitmap_word(logged, (const void *)packet->items[i]), 1);
    }
    for (size_t i = 0; i < packet->count; i += 2) {
        const lull_slot *slot = (const lull_slot *)packet->items[i];
        lull_ref old = (lull_ref)packet->items[i + 1];
        *lull_bitmap_word(logged, slot) = 0; /* Its other bits are in this pause's log too. */
        if (slot->raw == old) continue;
        push_reference(&self->stack, slot->raw);
        push_reference(lost, old);
    }
}

void lull_refcount_apply_increments(refcount *gc) {
    counting self;
    lull_stack lost;
    begin(&self, gc, &gc->increments);
    lull_stack_init(&lost, &gc->decrements, 0);
    for (lull_packet *packet; (packet = lull_queue_pop(&gc->changes));) {
        read_changes(&self, packet, &lost);
        lull_packet_free(gc->heap, packet);
    }
    lull_stack_flush(&lost);
    LULL_ADD(gc->totals.increments, drain(&self, increment, UINT64_MAX));
    gc->old_bytes += self.bytes;
}

void lull_refcount_free_dead_births(refcount *gc) {
    size_t bytes = 0;
    for (lull_packet *packet; (packet = lull_pile_pop(&gc->births));) {
        for (size_t i = 0; i < packet->count; i++) {
            lull_ref object = (lull_ref)packet->items[i];
            if (i + FETCH_DISTANCE < packet->count)
                __builtin_prefetch((lull_ref)packet->items[i + FETCH_DISTANCE]);
            if (*count_of(gc, object) == COUNT_NEW) bytes += free_object(gc, object);
        }
        lull_packet_free(gc->heap, packet);
    }
    LULL_ADD(gc->totals.freed_by_counting, bytes);
}

void lull_refcount_apply_decrements(refcount *gc, uint64_t least, uint64_t deadline_ns) {
    counting self;
    begin(&self, gc, &gc->decrements);
    uint64_t done = drain(&self, decrement, least), step = gc->heap->settings.step_size;
    for (uint64_t last = step; last == step && lull_now_ns() < deadline_ns; done += last)
        last = drain(&self, decrement, step);
    lull_stack_flush(&self.stack);
    gc->old_bytes -= self.bytes;
    LULL_ADD(gc->totals.decrements, done);
    LULL_ADD(gc->totals.freed_by_counting, self.bytes);
}
