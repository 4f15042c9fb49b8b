/* A thread copies the survivors of its nursery to the free lists. To everybody else that is a
 * mutator which allocates and stores: the copies are black when its TLABs would be.
 *
 * How much survives cannot be foreseen. So each update is logged, and a collection that passes its
 * budget is undone, and the nursery tenured in its place. */
#include "spaces/nursery.h"
#include "tracing/references/host_roots.h"
#include <lull/kit/evacuate_loop.h>

static lull_nursery *nursery_of(lull_copier *copier) {
    return (lull_nursery *)((char *)copier - offsetof(lull_nursery, copier));
}

LULL_INLINE lull_span refill_plab(lull_copier *copier, lull_span rest, size_t bytes) {
    return lull_free_lists_refill_plab(nursery_of(copier)->thread, rest, bytes);
}

/* Weak slots are traced like any other, and left for a marking to clear. */
LULL_INLINE void scan_weak_vectors(lull_copy_loop *loop) {
    lull_heap *heap = loop->copier->evacuator->heap;
    lull_packet *vectors = loop->copier->vectors;
    loop->copier->vectors = NULL;
    for (const lull_packet *pairs = vectors; pairs; pairs = pairs->next)
        for (size_t i = 0; i < pairs->count; i += 2) {
            lull_ref vector = (lull_ref)pairs->items[i];
            lull_visit_slots(lull_layout_at(heap, vector), vector, lull_loop_scan_slot, loop);
        }
    lull_packet_free_chain(heap, vectors);
}

LULL_INLINE bool queue_root(void *loop, lull_slot *root) {
    lull_loop_scan_slot(loop, root);
    return false;
}

static bool queue_host_root(void *loop, lull_slot *root) { return queue_root(loop, root); }

/* The host gets a copy of the constants, so that the loop's own can stay in registers. */
LULL_INLINE void queue_host_roots(lull_copy_loop loop, lull_thread *thread) {
    for (lull_root_strength each = LULL_STRONG_ROOTS; each < LULL_WEAK_ROOTS; each++)
        lull_visit_host_roots(thread,
                              (lull_root_visit){each, LULL_CHANGED_ROOTS, queue_host_root, &loop});
}

/* What is left of a collection's budget. */
typedef struct allowance {
    lull_update *next, *end;
    size_t bytes;
} allowance;

/* Returns false if the allowance ran out. */
LULL_INLINE bool drain(lull_copy_loop *loop, allowance *left) {
    for (uintptr_t item; lull_stack_pop(&loop->copier->stack, &item);) {
        lull_slot *slot = (lull_slot *)item;
        lull_ref value = LULL_GET(slot->raw);
        /* A slot that was queued twice has been done already. */
        if (!(lull_loop_kind(loop, value) & LULL_BLOCK_CONDEMNED)) continue;
        if (left->next == left->end || loop->copier->totals.by_age[0] > left->bytes) return false;
        *left->next++ = (lull_update){slot, value};
        /* Pairs with the marker's read of the slot, so that it finds the copy marked. */
        LULL_RELEASE(slot->raw, lull_loop_update(loop, value));
    }
    return true;
}

/* The copies become garbage. A marker that has seen one has done no harm. */
static void undo(lull_nursery *self, const lull_update *end) {
    for (const lull_update *each = end; each-- > self->updates;) {
        lull_ref object = lull_object_of(each->value);
        lull_set_header(object, lull_header_of(lull_resolve(object)));
        LULL_SET(each->slot->raw, each->value);
    }
    lull_stack_init(&self->copier.stack, &self->evacuator.work, 0);
    lull_work_clear(&self->evacuator.work);
    lull_packet_free_chain(self->thread->heap, self->copier.vectors);
    self->copier.vectors = NULL;
}

static bool copy_survivors(lull_nursery *self) {
    lull_thread *thread = self->thread;
    lull_heap *heap = thread->heap;
    lull_copy_loop loop = {.copier = &self->copier,
                           .types = heap->types,
                           .kinds = heap->blocks.kinds,
                           .shift = heap->blocks.shift,
                           .refill_old = refill_plab};
    allowance left = {self->updates, self->updates + most_updates(heap),
                      is_adaptive(self) ? lull_nursery_most_work(&self->sizing) : SIZE_MAX};
    lull_visit_changed_roots(thread, queue_root, &loop);
    if (heap->host.visit_roots) queue_host_roots(loop, thread);
    while (drain(&loop, &left)) {
        lull_packet *slots = self->is_sole ? lull_queue_pop(self->evacuator.remembered) : NULL;
        if (slots) {
            self->copier.totals.logged_slots += slots->count;
            lull_loop_scan_remembered(&loop, slots);
            lull_packet_free(heap, slots);
        } else if (LULL_HOSTED_MODEL && self->copier.vectors) {
            scan_weak_vectors(&loop);
        } else {
            lull_forward_weak_roots_of(thread, LULL_CHANGED_ROOTS);
            return true;
        }
    }
    undo(self, left.next);
    return false;
}

/* A pinned block is fixed, so its objects are self-forwarded, as are those that find no room. */
static void condemn(lull_nursery *self) {
    lull_blocks *blocks = &self->thread->heap->blocks;
    for (lull_block_list rest = self->used; rest.count;) {
        uint32_t index = lull_block_list_pop(blocks, &rest);
        unsigned fixed = LULL_GET(blocks->table[index].pins) ? LULL_BLOCK_FIXED : 0;
        lull_set_kind(blocks, index, LULL_BLOCK_CONDEMNED | fixed);
    }
}

/* Returns the bytes of the blocks that had to stay, and are now old. */
static size_t release(lull_nursery *self, bool all_stay) {
    lull_heap *heap = self->thread->heap;
    lull_blocks *blocks = &heap->blocks;
    lull_block_list rest = self->used;
    self->used = (lull_block_list){0};
    while (rest.count) {
        uint32_t index = lull_block_list_pop(blocks, &rest);
        if (all_stay || blocks->table[index].has_kept) {
            lull_restore_self_forwarded(heap, index);
            lull_clear_marks(heap, index);
            lull_block_list_push(blocks, &self->used, index);
        } else {
            lull_discard(blocks, lull_block_start(blocks, index), blocks->size);
            lull_set_kind(blocks, index, LULL_BLOCK_YOUNG);
            lull_block_list_push(blocks, &self->spare, index);
        }
    }
    size_t bytes = (size_t)self->used.count << blocks->shift;
    lull_nursery_tenure_blocks(self);
    return bytes;
}

static void evacuate(lull_nursery *self) {
    lull_heap *heap = self->thread->heap;
    lull_nurseries *all = heap->nurseries;
    uint64_t start = lull_now_ns();
    lull_nursery_sample sample = {
        lull_minus(self->allocated_bytes, lull_span_bytes(lull_take_back_span(self->thread)))};
    heap->up.flush_logs(self->thread); /* No young reference may be left in its SATB log. */
    condemn(self);
    lull_interleave("nursery");
    self->copier.totals = (lull_evacuation_totals){0};
    bool is_undone = !copy_survivors(self);
    lull_free_lists_refill_plab(self->thread, self->copier.old_plab, 0);
    self->copier.old_plab = (lull_span){0};
    self->copier.old_start = NULL;
    size_t copied = self->copier.totals.by_age[0];
    sample.old_bytes = copied + release(self, is_undone);
    sample.work = copied + self->copier.totals.logged_slots * LULL_SLOT_WORK;
    sample.ns = lull_now_ns() - start + 1;
    learn(self, sample);

    LULL_ADD(all->collections, 1);
    LULL_ADD(all->undone, is_undone);
    LULL_ADD(all->copied_bytes, copied);
    lull_report_allocation(self->thread);
    LULL_ADD(all->died_bytes, lull_minus(sample.allocated_bytes, sample.old_bytes));
    LULL_ADD(heap->stats.collections.young, 1);
}

bool lull_nursery_collect(lull_thread *thread) {
    lull_nursery *self = thread->nursery;
    if (!self || !is_open(self)) return false;
    lull_stall stall = lull_stall_begin(thread);
    bool is_sole = self->is_sole;
    enter(self);
    if (self->used.count) evacuate(self);
    lull_nursery_close(self);
    leave(self, is_sole);
    lull_stall_end(thread, stall, "nursery");
    return true;
}
