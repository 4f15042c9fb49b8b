/* Steps 2 to 5. */
#include "heap/runtime.h"
#include "references/listing.h"
#include <lull/kit/marker.h>

enum { STEP_PACKETS = 4 };

typedef void treatment(lull_heap *heap, lull_reference *reference, lull_stack *stack);

/* A reference is queued only once, so a thread that takes one off needs no more than a swap. */
static void push(lull_slot *first, lull_reference *reference) {
    lull_ref next = lull_slot_read(first);
    do LULL_SET(reference->next.raw, next);
    while (!LULL_CAS(first->raw, next, reference));
}

/* The program may be clearing it too, and then it is not queued. */
static bool clear(lull_reference *reference, lull_ref referent) {
    if (!LULL_CAS(reference->referent.raw, referent, NULL)) return false;
    lull_reference_queue *queue = lull_slot_read(&reference->queue);
    if (queue) push(&queue->first, reference);
    return true;
}

static lull_built_in kind_of(lull_reference *reference) {
    return lull_header_type(lull_header_of(reference));
}

static void clear_if_weak(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    (void)stack;
    lull_ref referent = lull_slot_read(&reference->referent);
    if (is_strongly_reached(heap, referent)) return;
    /* A finalizer may yet revive the loader, so lull_loader_of is only told to hide it. */
    if (kind_of(reference) == LULL_UNLOADER_TYPE) {
        LULL_SET(reference->word, heap->references->marking);
        return;
    }
    if (kind_of(reference) == LULL_EPHEMERON_TYPE) LULL_SET(reference->value.raw, NULL);
    if (clear(reference, referent)) LULL_ADD(heap->references->cleared, 1);
}

static void revive(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    grey(heap, stack, lull_slot_read(&reference->referent));
}

static void queue_finalizer(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    (void)stack;
    if (is_strongly_reached(heap, lull_slot_read(&reference->referent))) return;
    LULL_SET(reference->queue.raw, lull_immediate(1));
    LULL_ADD(heap->references->finalizers_queued, 1);
    push(lull_own_global(heap, LULL_FINALIZER_QUEUE), reference);
}

static void clear_if_dead(lull_heap *heap, lull_reference *reference, lull_stack *stack) {
    (void)stack;
    lull_references *refs = heap->references;
    lull_ref referent = lull_slot_read(&reference->referent);
    if (!lull_is_unreached(heap, referent) || !clear(reference, referent)) return;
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
LULL_INLINE size_t treat(lull_heap *heap, unsigned lane, unsigned list, treatment *apply,
                         unsigned next) {
    lull_pile *lists = heap->references->lists;
    lull_stack stack;
    lull_stack_init(&stack, &heap->marker->work, lane);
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

static size_t work_of_stage(lull_heap *heap, unsigned lane, bool alone) {
    size_t work = 0;
    switch (heap->references->stage) {
    case LULL_REFERENCES_CLEARING:
    case LULL_REFERENCES_CLEARING_REVIVED:
        return treat(heap, lane, LULL_WEAK_LIST, clear_if_weak, LULL_LISTS);
    case LULL_REFERENCES_REVIVING:
        if (!alone) return 0; /* Two bitmaps cannot be set in one atomic step. */
        work = lull_marker_step(heap->marker, lane, alone);
        return work ? work : treat(heap, lane, LULL_FINAL_LIST, revive, LULL_DOOMED_LIST);
    case LULL_REFERENCES_FINALIZING:
        work = treat(heap, lane, LULL_DOOMED_LIST, queue_finalizer, LULL_LISTS);
        if (work) lull_signal_raise(&heap->attention);
        return work;
    case LULL_REFERENCES_HAUNTING:
        return treat(heap, lane, LULL_PHANTOM_LIST, clear_if_dead, LULL_LISTS);
    default: return 0;
    }
}

/* Until the last phantom reference is cleared, one may lead to an instance of a dying loader. */
static void hand_over_loaders(lull_references *refs) {
    lull_loader_record *dead = __atomic_exchange_n(&refs->dead_loaders, NULL, __ATOMIC_SEQ_CST);
    lull_loader_record **end = &dead;
    while (*end) end = &(*end)->next_dead;
    *end = refs->dying_loaders;
    refs->dying_loaders = NULL;
    LULL_RELEASE(refs->dead_loaders, dead); /* Pairs with the mutator that takes them. */
}

static void end_processing(lull_heap *heap) {
    lull_references *refs = heap->references;
    hand_over_loaders(refs);
    if (refs->has_revived)
        lull_table_wipe(lull_bitmap_word(refs->revived, heap->blocks.base),
                        heap->blocks.capacity / 64);
    if (refs->has_waiters) lull_table_wipe(refs->waiters, waiter_table_bytes(heap));
    refs->has_revived = refs->has_waiters = false;
    /* Pairs with lull_reference_clear, whose barrier must then find a dead referent gone. */
    LULL_RELEASE(refs->stage, LULL_REFERENCES_STRONG);
}

size_t lull_references_step(void *context, unsigned lane, bool alone) {
    lull_heap *heap = context;
    lull_references *refs = heap->references;
    size_t work = work_of_stage(heap, lane, alone);
    if (work || !alone || refs->stage < LULL_REFERENCES_CLEARING ||
        refs->stage == LULL_REFERENCES_CLEARED)
        return work;
    if (refs->stage == LULL_REFERENCES_HAUNTING)
        end_processing(heap);
    else /* Pairs with the acquire of a mutator that reads a reference. */
        LULL_RELEASE(refs->stage, refs->stage + 1);
    return 1;
}

void lull_references_after_handshake(lull_heap *heap) {
    lull_references *refs = heap->references;
    if (refs->stage != LULL_REFERENCES_CLEARED) return;
    refs->has_revived = refs->lists[LULL_FINAL_LIST].top;
    LULL_RELEASE(refs->stage, LULL_REFERENCES_REVIVING);
}

bool lull_references_begin_clearing(lull_heap *heap) {
    lull_references *refs = heap->references;
    if (refs->stage != LULL_REFERENCES_LISTING) return false;
    bool any = false;
    for (unsigned list = 0; list < LULL_LISTS; list++) any |= refs->lists[list].top != NULL;
    LULL_SET(refs->stage, any ? LULL_REFERENCES_CLEARING : LULL_REFERENCES_STRONG);
    return any;
}

void lull_references_settle(lull_heap *heap) {
    while (heap->references->stage >= LULL_REFERENCES_CLEARING)
        if (!lull_references_step(heap, 0, true)) lull_references_after_handshake(heap);
}
