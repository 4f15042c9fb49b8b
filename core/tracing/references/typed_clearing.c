/* The work of steps 3 to 5 in the default model. */
#include "tracing/references/discovery.h"
#include <lull/kit/marker.h>

enum { STEP_PACKETS = 4 };

typedef void treatment(lull_heap *heap, lull_reference *reference, lull_stack *stack);

static lull_ref word_for(const lull_heap *heap, lull_ref link) {
    if (link && heap->collector->before_queueing) heap->collector->before_queueing(heap, link);
    return lull_slot_word(heap, link);
}

/* A reference is queued only once, so a thread that takes one off needs no more than a swap.
 * These stores pass no barrier, so they are reported to whoever keeps remembered sets. */
static void push(const lull_heap *heap, lull_slot *first, lull_reference *reference) {
    lull_ref next;
    do LULL_SET(reference->next.raw, next = word_for(heap, lull_slot_follow(heap, first)));
    while (!LULL_CAS(first->raw, next, word_for(heap, reference)));
    if (!heap->up.slot_written) return;
    heap->up.slot_written(heap, first);
    heap->up.slot_written(heap, &reference->next);
}

/* Returns false if the slot no longer refers to `object`. */
static bool empty(const lull_heap *heap, lull_slot *slot, lull_ref object, lull_ref nothing) {
    lull_ref word = lull_slot_word(heap, object);
    return LULL_CAS(slot->raw, word, nothing);
}

/* A table is its entries' queue. Without this, a dead one would stay until the table is written. */
static void bury(lull_heap *heap, lull_table_object *table, lull_reference *entry) {
    lull_table_entries *all = lull_slot_follow(heap, &table->entries);
    for (size_t at = entry->word; all && at - entry->word < all->array.length; at++) {
        lull_slot *slot = &all->slots[at & (all->array.length - 1)];
        lull_ref there = lull_slot_follow(heap, slot);
        if (!there) return;
        if (there != entry || !empty(heap, slot, entry, lull_immediate(0))) continue;
        LULL_ADD(table->buried, 1);
        if (!LULL_GET(heap->references->has_buried_entries))
            LULL_SET(heap->references->has_buried_entries, true);
        return;
    }
}

/* The program may be clearing it too, and then it is not queued. */
static bool clear(lull_heap *heap, lull_reference *reference, lull_ref referent) {
    if (!empty(heap, &reference->referent, referent, NULL)) return false;
    lull_ref queue = lull_slot_follow(heap, &reference->queue);
    if (queue && lull_header_type(lull_header_of(queue)) == LULL_TABLE_TYPE)
        bury(heap, queue, reference);
    else if (queue)
        push(heap, &((lull_reference_queue *)queue)->first, reference);
    return true;
}

static lull_built_in kind_of(lull_reference *reference) {
    return lull_header_type(lull_header_of(reference));
}

static void clear_if_weak(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    (void)stack;
    lull_ref referent = lull_slot_follow(heap, &reference->referent);
    if (is_strongly_reached(heap, referent)) return;
    /* A finalizer may yet revive the loader, so lull_loader_of is only told to hide it. */
    if (kind_of(reference) == LULL_UNLOADER_TYPE) {
        LULL_SET(reference->word, heap->references->marking);
        return;
    }
    if (kind_of(reference) == LULL_EPHEMERON_TYPE) LULL_SET(reference->value.raw, NULL);
    if (clear(heap, reference, referent)) LULL_ADD(heap->references->cleared, 1);
}

static void revive(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    grey(heap, stack, lull_slot_follow(heap, &reference->referent));
}

static void queue_finalizer(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    (void)stack;
    if (is_strongly_reached(heap, lull_slot_follow(heap, &reference->referent))) return;
    LULL_SET(reference->queue.raw, lull_immediate(1));
    LULL_ADD(heap->references->finalizers_queued, 1);
    push(heap, lull_own_global(heap, LULL_FINALIZER_QUEUE), reference);
}

static void clear_if_dead(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    (void)stack;
    lull_references *refs = heap->references;
    lull_ref referent = lull_slot_follow(heap, &reference->referent);
    if (!lull_is_unreached(heap, referent) || !clear(heap, reference, referent)) return;
    if (kind_of(reference) != LULL_UNLOADER_TYPE) {
        LULL_ADD(refs->cleared, 1);
        return;
    }
    lull_loader_record *loader = reference->link;
    loader->next_dead = LULL_GET(refs->dying_loaders);
    while (!LULL_CAS(refs->dying_loaders, loader->next_dead, loader)) {
    }
}

/* Afterwards the packets go to the list `next`, or are freed if that is LULL_LISTS. */
LULL_INLINE size_t treat(lull_heap *heap, unsigned worker, unsigned list, treatment *apply,
                         unsigned next) {
    lull_pile *lists = heap->references->lists;
    lull_stack stack;
    lull_stack_init(&stack, &heap->marker->work, worker);
    size_t count = 0;
    lull_packet *packet;
    for (unsigned n = 0;
         n < STEP_PACKETS && n < heap->settings.step_size && (packet = lull_pile_pop(&lists[list]));
         n++) {
        for (size_t i = 0; i < packet->count; i++) __builtin_prefetch((void *)packet->items[i], 1);
        for (size_t i = 0; i < packet->count; i++) {
            lull_interleave("reference");
            apply(heap, (lull_reference *)packet->items[i], &stack);
        }
        count += packet->count;
        if (next == LULL_LISTS)
            lull_packet_free(heap, packet);
        else
            lull_pile_push(&lists[next], packet);
    }
    lull_stack_flush(&stack);
    return count * sizeof(lull_reference);
}

size_t lull_work_of_stage(lull_heap *heap, unsigned worker, bool alone) {
    size_t work = 0;
    switch (heap->references->stage) {
    case LULL_REFERENCES_CLEARING:
    case LULL_REFERENCES_CLEARING_REVIVED:
        return treat(heap, worker, LULL_WEAK_LIST, clear_if_weak, LULL_LISTS);
    case LULL_REFERENCES_REVIVING:
        work = heap->marker->step(heap->marker, worker, alone);
        return work ? work : treat(heap, worker, LULL_FINAL_LIST, revive, LULL_DOOMED_LIST);
    case LULL_REFERENCES_FINALIZING:
        work = treat(heap, worker, LULL_DOOMED_LIST, queue_finalizer, LULL_LISTS);
        if (work) lull_signal_raise(&heap->attention);
        return work;
    case LULL_REFERENCES_CLEARING_PHANTOMS:
        return treat(heap, worker, LULL_PHANTOM_LIST, clear_if_dead, LULL_LISTS);
    default: return 0;
    }
}
