/* What comes before and after the marker's loop, and the loop's slow paths. */
#include "tracing/references/discovery.h"
#include "tracing/references/host_roots.h"
#include "tracing/tracing.h"
#include <lull/kit/mark_loop.h>
#include <lull/kit/verifier.h>

lull_slots lull_slice_at(const lull_heap *heap, uintptr_t entry) {
    lull_slot *first = (lull_slot *)(entry - LULL_SLICE);
    for (unsigned table = LULL_ROOT_TABLES; table-- > 0;)
        if (first >= heap->root_tables[table].slots)
            return (lull_slots){first, lull_root_table_slots(heap, table).end};
    lull_ref array = lull_large_object_at(&heap->blocks, first);
    return (lull_slots){first, lull_elements_of(lull_layout_at(heap, array), array).end};
}

static const void *address_of(uintptr_t entry) {
    return entry & LULL_SLICE ? (const void *)(entry - LULL_SLICE)
                              : lull_object_of((lull_ref)entry);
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
    for (size_t i = 0; i < packet->count; i++)
        entries[i] = lull_grey_entry((lull_ref)packet->items[i]);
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
    return is_object ? lull_grey_entry(address + LULL_REFERENCE_OFFSET)
                     : (uintptr_t)address + LULL_SLICE;
}

/* Takes back at most half a stack, so that nothing overflows again while the lock is held. */
void lull_marker_recover_overflow(lull_marker *marker, lull_stack *stack) {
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

size_t lull_marker_step(void *context, unsigned worker, bool alone) {
    return lull_mark_loop(context, worker, alone, NULL);
}

static bool is_first(const lull_marker *marker) { return marker == marker->heap->marker; }

bool lull_marker_init(lull_marker *marker, lull_heap *heap) {
    size_t capacity = heap->blocks.capacity;
    size_t blocks = heap->blocks.reserved_bytes >> heap->blocks.shift;
    if (marker->stack_bytes == LULL_AUTO)
        marker->stack_bytes = lull_clamp(capacity / 32, 64 * LULL_KIB, 1024 * LULL_MIB);
    marker->heap = heap;
    marker->step = lull_marker_step;
    if (!heap->marker) heap->marker = marker;
    marker->step_size = heap->settings.step_size;
    marker->workers = (unsigned)heap->settings.workers;
    marker->work.overflow = overflow;
    marker->work.limit = lull_min(marker->stack_bytes, capacity) / sizeof(lull_packet);
    marker->overflowed_blocks = lull_table_new(heap, blocks * sizeof *marker->overflowed_blocks);
    marker->block_is_listed = lull_table_new(heap, blocks * sizeof *marker->block_is_listed);
    if (!lull_queue_init_unordered(&marker->inbox, heap)) return false;
    marker->inbox.spill = spill_inbox;
    return marker->overflowed_blocks && marker->block_is_listed &&
           lull_bitmap_init(&marker->overflowed, heap) && lull_work_init(&marker->work, heap) &&
           (!is_first(marker) ||
            lull_counter_publish(heap, "mark_stack_overflows", &marker->overflows));
}

void lull_marker_begin_without_stacks(lull_marker *marker, unsigned kinds) {
    lull_heap *heap = marker->heap;
    if (is_first(marker)) lull_references_begin_marking(heap, kinds);
    /* Pairs with lull_weak_set, which may run already and asks what is being marked. */
    if (is_first(marker) && marker->lists_references)
        LULL_RELEASE(heap->references->stage, LULL_REFERENCES_DISCOVERING);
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
        lull_stack_push(&stack, (uintptr_t)heap->root_tables[table].slots + LULL_SLICE);
    lull_stack_flush(&stack);
}

// NOLINTNEXTLINE(readability-non-const-parameter): a lull_roots_visitor.
void lull_marker_grey_roots(void *context, lull_thread *thread, lull_root *first, lull_root *end) {
    lull_stack stack;
    lull_marking self = lull_marking_with(context, &stack, thread->number);
    for (const lull_root *root = first; root < end; root++) lull_marking_shade(&self, root->raw);
    lull_stack_flush(&stack);
}

static bool shade_host_root(void *self, lull_slot *root) {
    lull_marking_shade(self, root->raw);
    return false;
}

void lull_marker_grey_host_roots(lull_marker *marker, lull_thread *thread) {
    lull_stack stack;
    lull_marking self = lull_marking_with(marker, &stack, thread->number);
    lull_visit_host_roots(
        thread, (lull_root_visit){LULL_STRONG_ROOTS, LULL_ALL_ROOTS, shade_host_root, &self});
    lull_stack_flush(&stack);
}

static void grey_host_roots(lull_thread *thread, void *marker) {
    lull_marker_grey_host_roots(marker, thread);
}

static void grey_stack(lull_thread *thread, void *marker) {
    lull_marker_grey_roots(marker, thread, thread->root_base, thread->mutator.root_top);
}

void lull_marker_begin(lull_marker *marker, unsigned kinds) {
    lull_heap *heap = marker->heap;
    lull_marker_begin_without_stacks(marker, kinds);
    if (heap->host.visit_roots)
        lull_share_threads(heap, marker->workers, LULL_ACTIVE_THREADS, grey_host_roots, marker);
    if (!is_first(marker)) {
        /* The parked threads may be waiting for the first one's visit. */
        lull_share_threads(heap, marker->workers, LULL_ALL_THREADS, grey_stack, marker);
        return;
    }
    lull_share_roots(heap, marker->workers, lull_marker_grey_roots, marker);
    while (!marker->lists_references && lull_visit_parked_roots(marker->heap, true)) {
    }
}

static void finish_task(void *context, unsigned worker) {
    lull_marker *marker = context;
    lull_work_join(&marker->work);
    do {
        while (marker->step(marker, worker, marker->workers == 1)) {
        }
    } while (lull_work_await(&marker->work));
}

size_t lull_marker_finishing_step(void *context, unsigned worker, bool alone) {
    lull_marker *marker = context;
    lull_heap *heap = marker->heap;
    if (!is_first(marker)) return marker->step(marker, worker, alone);
    if (heap->references->stage < LULL_REFERENCES_CLEARING) {
        size_t work = lull_visit_parked_roots(heap, true) + marker->step(marker, worker, alone);
        return work ? work : lull_revive_finalizable_roots(heap) || lull_end_marking(heap);
    }
    lull_references_after_handshake(heap);
    return lull_references_step(heap, worker, alone);
}

/* Returns false if the marking has ended already, and only references are left to process. */
static bool resume_discovery(lull_heap *heap) {
    lull_references *refs = heap->references;
    if (refs->stage == LULL_REFERENCES_STRONG)
        LULL_RELEASE(refs->stage, LULL_REFERENCES_DISCOVERING);
    while (lull_visit_parked_roots(heap, true)) {
    }
    return refs->stage == LULL_REFERENCES_DISCOVERING;
}

static void process_in_company(void *context, unsigned worker) {
    const lull_marker *marker = context;
    while (lull_references_step(marker->heap, worker, false)) {
    }
}

/* A hook that is told of queued references may expect one thread. */
static void share_the_rest(lull_marker *marker) {
    lull_heap *heap = marker->heap;
    if (!is_first(marker) || heap->references->stage < LULL_REFERENCES_CLEARING)
        lull_run_parallel(heap, marker->workers, finish_task, marker);
    else if (!heap->collector->before_queueing)
        lull_run_parallel(heap, marker->workers, process_in_company, marker);
}

void lull_marker_finish(lull_marker *marker) {
    enum { STEPS_WORTH_SHARING = 12 };
    if (!is_first(marker) || resume_discovery(marker->heap)) share_the_rest(marker);
    /* The workers' termination looks only at packets, and may miss a late overflow. */
    for (unsigned steps = 1; lull_marker_finishing_step(marker, 0, true); steps++)
        if (marker->workers > 1 && steps % STEPS_WORTH_SHARING == 0) share_the_rest(marker);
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
    if (!(entry & LULL_SLICE)) {
        lull_declare_grey(verifier, address_of(entry));
        return;
    }
    lull_slots rest = lull_slice_at(verifier->heap, entry);
    while (rest.first < rest.end) lull_declare_grey(verifier, rest.first++);
}

static void declare_reference(void *verifier, uintptr_t reference) {
    declare_entry(verifier, lull_grey_entry((lull_ref)reference));
}

void lull_marker_declare_grey(lull_marker *marker, lull_verifier *verifier) {
    const lull_blocks *blocks = &marker->heap->blocks;
    lull_queue_visit(&marker->inbox, declare_reference, verifier);
    for (unsigned lane = 0; lane < marker->work.lane_count; lane++)
        lull_lane_visit(&marker->work.lanes[lane], declare_entry, verifier);
    for (uint32_t i = 0; i < marker->overflowed_count; i++) {
        lull_span rest = lull_block_span(blocks, marker->overflowed_blocks[i]);
        for (char *at = rest.cursor;
             (at = lull_bitmap_find(marker->overflowed, at, rest.limit, true)) < rest.limit;
             at += 8)
            declare_entry(verifier, overflowed_entry(blocks, at));
    }
}
