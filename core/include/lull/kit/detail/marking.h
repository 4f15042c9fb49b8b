/* The inside of the marker's loop.
 *
 * A grey entry is a reference, or the address of a slot with LULL_SLICE added: the rest of a large
 * array or a root table, from that slot on. An entry waits in a short queue while its object is
 * fetched, and only then is the object marked, so one operation claims it and records its
 * extent. */
#ifndef LULL_KIT_MARKING_H
#define LULL_KIT_MARKING_H

#include <lull/kit/detail/discovery.h>
#include <lull/kit/marker.h>

#define LULL_SLICE ((uintptr_t)1)

enum {
    LULL_STEP_INBOX_PACKETS = 8,
    LULL_SLICE_SLOTS = 512,
    LULL_SLOTS_PER_ENTRY = 8, /* Scanning this many costs about as much as one entry. */
    LULL_FETCH_DISTANCE = 16,
    LULL_AHEAD_BYTES = 64,
    LULL_BEHIND_BYTES = 32,
    LULL_STREAM_AHEAD_BYTES = 384,
};

typedef struct lull_marking {
    const lull_heap *heap;
    const uint16_t *block_kinds;
    unsigned shift, kinds;
    lull_bitmap marks;
    lull_stack *stack;
    size_t max_effort, bytes, effort;
    bool wakes_vectors;
    size_t discovered_bytes;     /* They count as progress when the references are processed. */
    lull_discovered *discovered; /* NULL if references are traced like any slot. */
    lull_heal_hook *heal;
    uint64_t *word, gathered; /* Marks that have yet to be set in that word of the bitmap. */
} lull_marking;

LULL_INLINE lull_marking lull_marking_with(lull_marker *marker, lull_stack *stack,
                                           unsigned worker) {
    const lull_heap *heap = marker->heap;
    lull_stack_init(stack, &marker->work, worker);
    return (lull_marking){heap,  heap->blocks.kinds, heap->blocks.shift, marker->kinds, heap->marks,
                          stack, marker->step_size};
}

/* The acquire pairs with the tenuring of a nursery, whose block is marked before it is old. */
LULL_INLINE void lull_marking_shade(lull_marking *self, lull_ref value) {
    if (lull_is_object(value) &&
        LULL_ACQUIRE(self->block_kinds[(uintptr_t)value >> self->shift]) & self->kinds &&
        !lull_bitmap_test(self->marks, value))
        lull_stack_push(self->stack, lull_grey_entry(value));
}

LULL_INLINE void lull_marking_shade_slot(void *context, lull_slot *slot) {
    lull_marking *self = context;
    lull_marking_shade(self, self->heal ? self->heal(self->heap, slot) : lull_slot_read(slot));
}

LULL_INLINE void lull_marking_heal_slot(void *context, lull_slot *slot) {
    const lull_marking *self = context;
    self->heal(self->heap, slot);
}

lull_slots lull_slice_at(const lull_heap *heap, uintptr_t entry);
void lull_marker_recover_overflow(lull_marker *marker, lull_stack *stack);

LULL_INLINE void lull_marking_push_slice(lull_marking *self, lull_slots slots) {
    if (slots.first < slots.end) lull_stack_push(self->stack, (uintptr_t)slots.first + LULL_SLICE);
}

LULL_INLINE void lull_marking_scan_slots(lull_marking *self, lull_slots slots) {
    self->effort += (size_t)(slots.end - slots.first) / LULL_SLOTS_PER_ENTRY;
    lull_visit_range(slots, lull_marking_shade_slot, self);
}

LULL_INLINE void lull_marking_scan_slice(lull_marking *self, uintptr_t entry) {
    lull_slots rest = lull_slice_at(self->heap, entry), now = rest;
    if (rest.end - rest.first > LULL_SLICE_SLOTS) now.end = rest.first + LULL_SLICE_SLOTS;
    lull_marking_push_slice(self, (lull_slots){now.end, rest.end});
    lull_marking_scan_slots(self, now);
}

/* Where two threads have marked an object, only the first counts its bytes. */
LULL_INLINE void lull_marking_publish(lull_marking *self) {
    if (!self->gathered) return;
    uint64_t twice = lull_bits_set(self->word, self->gathered, true) & self->gathered;
    if (LULL_UNLIKELY(twice)) self->bytes -= (size_t)8 * (size_t)__builtin_popcountll(twice);
    self->gathered = 0;
}

/* Neighbours share one atomic operation. Until then another thread may scan them too, which is
 * harmless for all but notable objects. */
LULL_INLINE bool lull_marking_gather(lull_marking *self, lull_ref object, size_t bytes) {
    uint64_t *word = lull_bitmap_word(self->marks, object);
    unsigned first = lull_bitmap_bit(object);
    if (word != self->word) {
        lull_marking_publish(self);
        self->word = word;
    }
    if ((LULL_GET(*word) | self->gathered) >> first & 1) return false;
    self->gathered |= ((UINT64_C(2) << (bytes / 8 - 1)) - 1) << first;
    return true;
}

LULL_INLINE void lull_marking_blacken(lull_marking *self, lull_ref reference, bool shared,
                                      bool reviving) {
    lull_ref object = lull_object_of(reference);
    uint64_t header = lull_header_of(object);
    lull_layout layout = lull_layout_of(self->heap->types, header);
    size_t bytes = lull_bytes_of(layout, object);
    if (reviving && lull_bitmap_test(self->marks, object)) return;
    if (reviving) lull_bitmap_set(self->heap->references->revived, object, 8, true);
    bool gathers = shared && !reviving && !(LULL_HOSTED_MODEL && self->wakes_vectors) &&
                   !lull_is_notable(header) && lull_bitmap_bit(object) + bytes / 8 <= 64;
    if (gathers ? !lull_marking_gather(self, object, bytes)
                : !lull_mark(self->heap, object, bytes, shared))
        return;
    self->bytes += bytes;
    if (LULL_HOSTED_MODEL && self->wakes_vectors && lull_has_waiters_near(self->heap, object))
        lull_wake_vectors(self->heap, object, self->stack);
    /* Reference processing reads the slots as they are. */
    if (self->heal && LULL_UNLIKELY(lull_is_notable(header)))
        lull_visit_slots(layout, object, lull_marking_heal_slot, self);
    if (LULL_UNLIKELY(lull_is_notable(header)) && self->discovered &&
        lull_references_visit(self->heap, object, self->stack, self->discovered, shared)) {
        self->discovered_bytes += bytes;
        return;
    }
    lull_visit_near_fields(layout, object, lull_marking_shade_slot, self);
    if (LULL_LIKELY(lull_is_plain(layout))) return;
    lull_visit_far_fields(layout, object, lull_marking_shade_slot, self);
    if (lull_is_large(&self->heap->blocks, bytes))
        lull_marking_push_slice(self, lull_elements_of(layout, object));
    else
        lull_marking_scan_slots(self, lull_elements_of(layout, object));
}

/* Evacuation lays objects out in the order in which this stack visits them, and a program that
 * builds from the bottom up in the opposite one. What lies nearby is therefore taken at once, as a
 * stream, and does not wait its turn in the queue. Nor does anything while that is empty, as along
 * a list: there is no other work to hide a miss behind. */
LULL_INLINE void lull_marking_blacken_stream(lull_marking *self, uintptr_t object, bool is_last,
                                             bool shared, bool reviving) {
    for (lull_stack *stack = self->stack;; self->effort++) {
        lull_marking_blacken(self, (lull_ref)object, shared, reviving);
        if (stack->top == stack->items || self->effort >= self->max_effort) return;
        uintptr_t next = stack->top[-1];
        bool is_near = next - object + LULL_BEHIND_BYTES <= LULL_AHEAD_BYTES + LULL_BEHIND_BYTES;
        if (!(is_near || (is_last && lull_stack_count(stack) <= LULL_LEAST_SHARED)) ||
            next & LULL_SLICE)
            return;
        stack->top--;
        __builtin_prefetch((void *)(next + LULL_STREAM_AHEAD_BYTES));
        /* The hardware does not find a short stream that runs backwards. */
        for (size_t back = 64; next < object && back <= LULL_STREAM_AHEAD_BYTES; back += 64)
            __builtin_prefetch((void *)(next - back));
        object = next;
    }
}

LULL_INLINE void lull_marking_drain(lull_marking *self, bool shared, bool reviving) {
    LULL_PREFETCH_QUEUE(uintptr_t, LULL_FETCH_DISTANCE) fetching;
    for (fetching.in = fetching.out = 0;; self->effort++) {
        for (uintptr_t entry; LULL_PREFETCH_HAS_ROOM(fetching) && self->effort < self->max_effort &&
                              lull_stack_pop(self->stack, &entry);) {
            LULL_PREFETCH_PUT(fetching, entry);
            __builtin_prefetch(lull_likely_header((lull_ref)entry));
            __builtin_prefetch((void *)(entry + 64));
        }
        if (LULL_PREFETCH_IS_EMPTY(fetching)) return;
        uintptr_t entry = LULL_PREFETCH_TAKE(fetching);
        if (LULL_UNLIKELY(entry & LULL_SLICE))
            lull_marking_scan_slice(self, entry);
        else
            lull_marking_blacken_stream(self, entry, LULL_PREFETCH_IS_EMPTY(fetching), shared,
                                        reviving);
    }
}

LULL_INLINE size_t lull_marking_step(lull_marker *marker, unsigned worker, bool alone,
                                     lull_heal_hook *heal) {
    lull_stack stack;
    lull_discovered discovered = {0};
    lull_marking self = lull_marking_with(marker, &stack, worker);
    bool is_first = marker == marker->heap->marker;
    self.discovered = is_first ? &discovered : NULL;
    self.heal = heal;
    self.wakes_vectors = is_first && LULL_GET(marker->heap->references->has_ephemerons);
    self.effort =
        !LULL_HOSTED_MODEL && is_first && lull_grey_touched_loaders(marker->heap, &stack, heal);
    lull_packet *packet;
    for (int n = 0; n < LULL_STEP_INBOX_PACKETS && (packet = lull_queue_pop(&marker->inbox)); n++) {
        for (size_t i = 0; i < packet->count; i++)
            lull_marking_shade(&self, (lull_ref)packet->items[i]);
        self.effort += 1 + packet->count / LULL_SLOTS_PER_ENTRY;
        lull_packet_free(marker->heap, packet);
    }
    if (LULL_GET(marker->overflowed_count) && !lull_work_packets(&marker->work))
        lull_marker_recover_overflow(marker, &stack);

    self.max_effort += self.effort; /* A busy inbox must not take the whole step. */
    lull_interleave("mark");
    if (is_first && marker->heap->references->stage == LULL_REFERENCES_REVIVING)
        lull_marking_drain(&self, true, true);
    else if (alone)
        lull_marking_drain(&self, false, false);
    else
        lull_marking_drain(&self, true, false);
    lull_marking_publish(&self);
    lull_discovered_flush(marker->heap, &discovered);
    /* Two packets, so that another thread can take one. */
    if (!alone && lull_stack_count(&stack) > 1) lull_stack_share_half(&stack);
    lull_stack_flush(&stack);
    LULL_ADD(marker->marked_bytes, self.bytes);
    return self.effort ? self.bytes - self.discovered_bytes + 1 : 0;
}

#endif
