/* A grey entry is a reference, or the address of a slot with SLICE added: the rest of a large array
 * or a root table, from that slot on. An entry waits in a short queue while its object is fetched,
 * and only then is the object marked, so one atomic operation claims it and records its extent. */
#include "references/host_roots.h"
#include "references/listing.h"
#include <lull/kit/marker.h>
#include <lull/kit/packs.h>
#include <lull/kit/verifier.h>

#define SLICE ((uintptr_t)1)

enum {

    STEP_INBOX_PACKETS = 8,
    SLICE_SLOTS = 512,
    SLOTS_PER_ENTRY = 8, /* Scanning this many costs about as much as one entry. */
    FETCH_DISTANCE = 16,
    NEARBY_BYTES = 64,
    STREAM_AHEAD_BYTES = 384,
};

typedef struct marking {
    const lull_heap *heap;
    const uint8_t *block_kinds;
    unsigned shift, kinds;
    lull_bitmap marks;
    lull_stack *stack;
    size_t max_effort, bytes, effort;
    bool wakes_vectors;
    size_t listed_bytes; /* They count as progress when the references are processed. */

    lull_listing *listing;
} marking;

LULL_INLINE marking marking_with(lull_marker *marker, lull_stack *stack, unsigned worker) {
    const lull_heap *heap = marker->heap;
    lull_stack_init(stack, &marker->work, worker);
    return (marking){heap,  heap->blocks.kinds, heap->blocks.shift, marker->kinds, heap->marks,
                     stack, marker->step_size};
}

LULL_INLINE void shade(marking *self, lull_ref value) {
    if (lull_is_object(value) &&
        LULL_GET(self->block_kinds[(uintptr_t)value >> self->shift]) & self->kinds &&
        !lull_bitmap_test(self->marks, value))
        lull_stack_push(self->stack, grey_entry(value));
}

LULL_INLINE void shade_slot(void *self, lull_slot *slot) { shade(self, lull_slot_read(slot)); }

static lull_slots slice_at(const lull_heap *heap, uintptr_t entry) {
    lull_slot *first = (lull_slot *)(entry - SLICE);
    for (unsigned table = LULL_ROOT_TABLES; table-- > 0;)
        if (first >= heap->root_tables[table].slots)
            return (lull_slots){first, lull_root_table_slots(heap, table).end};
    lull_ref array = lull_large_object_at(&heap->blocks, first);
    return (lull_slots){first, lull_elements_of(lull_layout_at(heap, array), array).end};
}

LULL_INLINE void push_slice(marking *self, lull_slots slots) {
    if (slots.first < slots.end) lull_stack_push(self->stack, (uintptr_t)slots.first + SLICE);
}

LULL_INLINE void scan_slots(marking *self, lull_slots slots) {
    self->effort += (size_t)(slots.end - slots.first) / SLOTS_PER_ENTRY;
    lull_visit_range(slots, shade_slot, self);
}

LULL_INLINE void scan_slice(marking *self, uintptr_t entry) {
    lull_slots rest = slice_at(self->heap, entry), now = rest;
    if (rest.end - rest.first > SLICE_SLOTS) now.end = rest.first + SLICE_SLOTS;
    push_slice(self, (lull_slots){now.end, rest.end});
    scan_slots(self, now);
}

LULL_INLINE void blacken(marking *self, lull_ref reference, bool shared, bool reviving) {
    lull_ref object = lull_object_of(reference);
    uint64_t header = lull_header_of(object);
    lull_layout layout = lull_layout_of(self->heap->types, header);
    size_t bytes = lull_bytes_of(layout, object);
    if (reviving && lull_bitmap_test(self->marks, object)) return;
    if (reviving) lull_bitmap_set(self->heap->references->revived, object, 8, false);
    if (!lull_mark(self->heap, object, bytes, shared)) return;
    self->bytes += bytes;
    if (LULL_HOSTED_MODEL && self->wakes_vectors && has_waiters_near(self->heap, object))
        lull_wake_vectors(self->heap, object, self->stack);
    if (LULL_UNLIKELY(lull_is_notable(header)) &&
        lull_references_visit(self->heap, object, self->stack, self->listing, shared)) {
        self->listed_bytes += bytes;
        return;
    }
    lull_visit_near_fields(layout, object, shade_slot, self);
    if (LULL_LIKELY(lull_is_plain(layout))) return;
    lull_visit_far_fields(layout, object, shade_slot, self);
    if (lull_is_large(&self->heap->blocks, bytes))
        push_slice(self, lull_elements_of(layout, object));
    else
        scan_slots(self, lull_elements_of(layout, object));
}

/* Evacuation lays objects out in the order in which this stack visits them. What lies just ahead
 * is therefore taken at once, as a stream, and does not wait its turn in the queue. */
LULL_INLINE void blacken_stream(marking *self, uintptr_t object, bool shared, bool reviving) {
    for (lull_stack *stack = self->stack;; self->effort++) {
        blacken(self, (lull_ref)object, shared, reviving);
        if (stack->top == stack->items || self->effort >= self->max_effort) return;
        uintptr_t next = stack->top[-1];
        if (next - object > NEARBY_BYTES || next & SLICE) return;
        stack->top--;
        object = next;
        __builtin_prefetch((void *)(object + STREAM_AHEAD_BYTES));
    }
}

LULL_INLINE void drain(marking *self, bool shared, bool reviving) {
    uintptr_t fetching[FETCH_DISTANCE];
    for (size_t in = 0, out = 0;; self->effort++) {
        for (uintptr_t entry; in - out < FETCH_DISTANCE && self->effort < self->max_effort &&
                              lull_stack_pop(self->stack, &entry);) {
            fetching[in++ % FETCH_DISTANCE] = entry;
            __builtin_prefetch(lull_likely_header((lull_ref)entry));
            __builtin_prefetch((void *)(entry + 64));
        }
        if (in == out) return;
        uintptr_t entry = fetching[out++ % FETCH_DISTANCE];
        if (LULL_UNLIKELY(entry & SLICE))
            scan_slice(self, entry);
        else
            blacken_stream(self, entry, shared, reviving);
    }
}

static const void *address_of(uintptr_t entry) {
    return entry & SLICE ? (const void *)(entry - SLICE) : lull_object_of((lull_ref)entry);
}

static void overflow(lull_work *work, const uintptr_t *entries, size_t count) {
    lull_marker *marker = (lull_marker *)work;
    LULL_ADD(marker->overflows, 1);
    lull_lock_take(&marker->overflow_lock);
    for (size_t i = 0; i < count; i++) {
        const void *address = address_of(entries[i]);
        lull_bitmap_set(marker->overflowed, address, 8, false);
        uint32_t block = lull_block_index(&marker->heap->blocks, address);
        if (marker->block_is_listed[block]) continue;
        marker->block_is_listed[block] = true;
        marker->overflowed_blocks[marker->overflowed_count] = block;
        LULL_SET(marker->overflowed_count, marker->overflowed_count + 1);
    }
    lull_lock_drop(&marker->overflow_lock);
}

/* The bitmap has room for every object, and drops what is logged twice. */
static void spill_inbox(lull_queue *inbox, const lull_packet *packet) {
    uintptr_t entries[LULL_PACKET_ITEMS];
    for (size_t i = 0; i < packet->count; i++) entries[i] = grey_entry((lull_ref)packet->items[i]);
    overflow(&((lull_marker *)((char *)inbox - offsetof(lull_marker, inbox)))->work, entries,
             packet->count);
}

/* The bitmap keeps no tag, but the only objects in a large run or a root table start a run. */
static uintptr_t overflowed_entry(const lull_blocks *blocks, const char *address) {
    unsigned kind = lull_kind_at(blocks, address);
    bool is_object = lull_block_at(blocks, address)->packed
                         ? lull_large_object_at(blocks, address) == address
                     : kind & LULL_BLOCK_LARGE ? (uintptr_t)address % blocks->size == 0
                                               : (kind & (LULL_BLOCK_YOUNG | LULL_BLOCK_OLD)) != 0;
    return is_object ? grey_entry(address + LULL_REFERENCE_OFFSET) : (uintptr_t)address + SLICE;
}

/* Takes back at most half a stack, so that nothing overflows again while the lock is held. */
static void recover_overflow(lull_marker *marker, lull_stack *stack) {
    const lull_blocks *blocks = &marker->heap->blocks;
    lull_lock_take(&marker->overflow_lock);
    while (marker->overflowed_count && lull_stack_count(stack) < LULL_PACKET_ITEMS) {
        uint32_t block = marker->overflowed_blocks[marker->overflowed_count - 1];
        lull_span rest = lull_block_span(blocks, block);
        while (lull_stack_count(stack) < LULL_PACKET_ITEMS &&
               (rest.cursor = lull_bitmap_find(marker->overflowed, rest.cursor, rest.limit, true)) <
                   rest.limit) {
            uint64_t *word = lull_bitmap_word(marker->overflowed, rest.cursor);
            *word &= *word - 1;
            lull_stack_push(stack, overflowed_entry(blocks, rest.cursor));
        }
        if (rest.cursor < rest.limit) break;
        marker->block_is_listed[block] = false;
        LULL_SET(marker->overflowed_count, marker->overflowed_count - 1);
    }
    lull_lock_drop(&marker->overflow_lock);
}

size_t lull_marker_step(void *context, unsigned lane, bool alone) {
    lull_marker *marker = context;
    lull_stack stack;
    lull_listing listing = {0};
    marking self = marking_with(marker, &stack, lane);
    self.listing = &listing;
    self.wakes_vectors = LULL_GET(marker->heap->references->has_ephemerons);
    self.effort = !LULL_HOSTED_MODEL && lull_grey_touched_loaders(marker->heap, &stack);
    lull_packet *packet;
    for (int n = 0; n < STEP_INBOX_PACKETS && (packet = lull_queue_pop(&marker->inbox)); n++) {
        for (size_t i = 0; i < packet->count; i++) shade(&self, (lull_ref)packet->items[i]);
        self.effort += 1 + packet->count / SLOTS_PER_ENTRY;
        lull_packet_free(marker->heap, packet);
    }
    if (LULL_GET(marker->overflowed_count) && !LULL_GET(marker->work.packets))
        recover_overflow(marker, &stack);

    self.max_effort += self.effort; /* A busy inbox must not take the whole step. */
    lull_interleave("mark");
    if (marker->heap->references->stage == LULL_REFERENCES_REVIVING)
        drain(&self, true, true);
    else if (alone)
        drain(&self, false, false);
    else
        drain(&self, true, false);
    lull_listing_flush(marker->heap, &listing);
    /* Two packets, so that another thread can take one. */
    if (!alone && lull_stack_count(&stack) > 1) lull_stack_share_half(&stack);
    lull_stack_flush(&stack);
    LULL_ADD(marker->marked_bytes, self.bytes);
    return self.effort ? self.bytes - self.listed_bytes + 1 : 0;
}

bool lull_marker_init(lull_marker *marker, lull_heap *heap) {
    size_t capacity = heap->blocks.capacity;
    size_t blocks = heap->blocks.reserved_bytes >> heap->blocks.shift;
    if (marker->stack_bytes == LULL_AUTO)
        marker->stack_bytes = lull_clamp(capacity / 32, 64 * LULL_KIB, 1024 * LULL_MIB);
    marker->heap = heap;
    heap->marker = marker;
    marker->step_size = heap->settings.step_size;
    marker->workers = (unsigned)heap->settings.workers;
    marker->work.overflow = overflow;
    marker->work.limit = lull_min(marker->stack_bytes, capacity) / sizeof(lull_packet);
    marker->overflowed_blocks = lull_table_new(heap, blocks * sizeof *marker->overflowed_blocks);
    marker->block_is_listed = lull_table_new(heap, blocks * sizeof *marker->block_is_listed);
    if (!lull_queue_init(&marker->inbox, heap)) return false;
    marker->inbox.spill = spill_inbox;
    return marker->overflowed_blocks && marker->block_is_listed &&
           lull_bitmap_init(&marker->overflowed, heap) && lull_work_init(&marker->work, heap) &&
           lull_counter_publish(heap, "mark_stack_overflows", &marker->overflows);
}

void lull_marker_begin_without_stacks(lull_marker *marker, unsigned kinds) {
    lull_heap *heap = marker->heap;
    lull_references_begin_marking(heap, kinds);
    /* Pairs with lull_weak_set, which may run already and asks what is being marked. */
    if (marker->lists_references) LULL_RELEASE(heap->references->stage, LULL_REFERENCES_LISTING);
    lull_work_clear(&marker->work);
    lull_queue_clear(&marker->inbox);
    while (marker->overflowed_count) {
        uint32_t block = marker->overflowed_blocks[--marker->overflowed_count];
        marker->block_is_listed[block] = false;
        lull_bitmap_clear(marker->overflowed, lull_block_start(&heap->blocks, block),
                          heap->blocks.size);
    }
    marker->kinds = kinds;
    LULL_SET(marker->marked_bytes, 0);

    lull_stack stack;
    lull_stack_init(&stack, &marker->work, 0);
    /* An empty table too: without a pause, it may grow before the barriers are on. */
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        lull_stack_push(&stack, (uintptr_t)heap->root_tables[table].slots + SLICE);
    lull_stack_flush(&stack);
}

// NOLINTNEXTLINE(readability-non-const-parameter): a lull_roots_visitor.
void lull_marker_grey_roots(void *context, lull_thread *thread, lull_root *first, lull_root *end) {
    lull_stack stack;
    marking self = marking_with(context, &stack, thread->number);
    for (const lull_root *root = first; root < end; root++) shade(&self, root->raw);
    lull_stack_flush(&stack);
}

static bool shade_host_root(void *self, lull_slot *root) {
    shade(self, root->raw);
    return false;
}

void lull_marker_grey_host_roots(lull_marker *marker, lull_thread *thread) {
    lull_stack stack;
    marking self = marking_with(marker, &stack, thread->number);
    lull_visit_host_roots(
        thread, (lull_root_visit){LULL_STRONG_ROOTS, LULL_ALL_ROOTS, shade_host_root, &self});
    lull_stack_flush(&stack);
}

void lull_marker_begin(lull_marker *marker, unsigned kinds) {
    lull_marker_begin_without_stacks(marker, kinds);
    LULL_EACH_ACTIVE_THREAD (thread, marker->heap) lull_marker_grey_host_roots(marker, thread);
    lull_visit_roots(marker->heap, lull_marker_grey_roots, marker);
    while (!marker->lists_references && lull_visit_parked_roots(marker->heap, true)) {
    }
}

static void finish_task(void *context, unsigned worker) {
    lull_marker *marker = context;
    lull_work_join(&marker->work);
    do {
        while (lull_marker_step(marker, worker, marker->workers == 1)) {
        }
    } while (lull_work_await(&marker->work));
}

size_t lull_marker_finishing_step(void *context, unsigned lane, bool alone) {
    lull_heap *heap = ((lull_marker *)context)->heap;
    if (heap->references->stage < LULL_REFERENCES_CLEARING) {
        size_t work = lull_visit_parked_roots(heap, true) + lull_marker_step(context, lane, alone);
        return work ? work : lull_revive_finalizable_roots(heap) || lull_end_marking(heap);
    }
    lull_references_after_handshake(heap);
    return lull_references_step(heap, lane, alone);
}

void lull_marker_finish(lull_marker *marker) {
    lull_references *refs = marker->heap->references;
    if (refs->stage == LULL_REFERENCES_STRONG) LULL_RELEASE(refs->stage, LULL_REFERENCES_LISTING);
    while (lull_visit_parked_roots(marker->heap, true)) {
    }
    if (refs->stage == LULL_REFERENCES_LISTING)
        lull_run_parallel(marker->heap, marker->workers, finish_task, marker);
    /* The workers' termination looks only at packets, and may miss a late overflow. */
    while (lull_marker_finishing_step(marker, 0, true)) {
    }
}

void lull_marker_finish_fully(lull_marker *marker, lull_pause *pause) {
    lull_stats *stats = &marker->heap->stats;
    pause->event.kind = "full";
    pause->event.pause.workers = (uint16_t)marker->workers;
    lull_marker_finish(marker);
    lull_pause_phase(pause, "mark");
    LULL_SET(stats->live_bytes, marker->marked_bytes);
    LULL_ADD(stats->collections.full, 1);
}

static void declare_entry(void *context, uintptr_t entry) {
    lull_verifier *verifier = context;
    if (!(entry & SLICE)) {
        lull_declare_grey(verifier, address_of(entry));
        return;
    }
    lull_slots rest = slice_at(verifier->heap, entry);
    while (rest.first < rest.end) lull_declare_grey(verifier, rest.first++);
}

static void declare_reference(void *verifier, uintptr_t reference) {
    declare_entry(verifier, grey_entry((lull_ref)reference));
}

void lull_marker_declare_grey(lull_marker *marker, lull_verifier *verifier) {
    const lull_blocks *blocks = &marker->heap->blocks;
    lull_queue_visit(&marker->inbox, declare_reference, verifier);
    for (unsigned lane = 0; lane < marker->work.lane_count; lane++)
        for (const lull_packet *packet = marker->work.lanes[lane].top; packet;
             packet = packet->next)
            for (size_t i = 0; i < packet->count; i++) declare_entry(verifier, packet->items[i]);
    for (uint32_t i = 0; i < marker->overflowed_count; i++) {
        lull_span rest = lull_block_span(blocks, marker->overflowed_blocks[i]);
        for (char *at = rest.cursor;
             (at = lull_bitmap_find(marker->overflowed, at, rest.limit, true)) < rest.limit;
             at += 8)
            declare_entry(verifier, overflowed_entry(blocks, at));
    }
}
