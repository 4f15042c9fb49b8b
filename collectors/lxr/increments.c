/* Increments, which the evacuator's loop makes as it copies the young survivors into free lines. */
#include "lxr.h"
#include <lull/kit/evacuate_loop.h>
#include <string.h>

lull_span lull_lxr_refill(lull_copier *copier, lull_span rest, size_t bytes) {
    lxr *gc = copier->evacuator->heap->state;
    lull_line_allocator *own = &gc->workers[copier->worker].allocators[lull_copier_home(copier)];
    return lull_lines_refill_copier(&gc->lines, own, rest, bytes);
}

/* Without a slot, it is a root, or in a pinned block that stays young and is scanned again next
 * time. */
LULL_INLINE void increment(lull_copier *copier, lull_slot *slot, lull_ref value, bool parallel) {
    lxr *gc = copier->evacuator->heap->state;
    lxr_worker *own = &gc->workers[copier->worker];
    unsigned kind = lull_kind_at(&gc->heap->blocks, value);
    if (kind & LULL_BLOCK_YOUNG) return;
    if (LULL_UNLIKELY(!slot)) {
        count_for_a_while(gc, &own->deferred, value, parallel);
        return;
    }
    change_count(gc, lull_object_of(value), 1, parallel);
    if (LULL_UNLIKELY(kind & LULL_BLOCK_TRACKED))
        lull_log_append(&own->referrers, &gc->referrers, slot);
}

void lull_lxr_evacuate_young(void *evacuator, unsigned worker) {
    lull_evacuate_loop(evacuator, worker, lull_lxr_refill, increment);
}

/* Between pauses, no worker holds a block. */
void lull_lxr_end_copying(lxr *gc) {
    lull_evacuator *evacuator = &gc->young.evacuator;
    for (unsigned worker = 0; worker < gc->heap->settings.workers; worker++) {
        lxr_worker *own = &gc->workers[worker];
        for (unsigned home = 0; home < gc->heap->blocks.homes; home++)
            lull_lines_end_copying(&gc->lines, &own->allocators[home],
                                   lull_copier_old_span(&evacuator->copiers[worker], home));
        lull_log_flush(&own->deferred, &gc->barriers.overwritten);
        lull_log_flush(&own->referrers, &gc->referrers);
    }
    lull_evacuator_drop_spans(evacuator);
}

lull_evacuation_totals lull_lxr_increment(lxr *gc, lull_pause *pause, bool promote_all) {
    lull_fields_unlog(&gc->barriers);
    lull_evacuation_totals totals = lull_young_collect(
        &gc->young, pause,
        (lull_young_request){promote_all, LULL_BLOCK_OLD | LULL_BLOCK_CONDEMNED});
    lull_lxr_end_copying(gc);
    return totals;
}

typedef struct roots {
    lxr *gc;
    lull_packet *deferred;
    size_t count;
} roots;

/* A parked thread's may be counted as it wakes, beside another's. */
static bool count_root(void *context, lull_slot *root) {
    roots *self = context;
    self->count++;
    if (lull_is_object(root->raw) &&
        lull_kind_at(&self->gc->heap->blocks, root->raw) & LULL_BLOCK_OLD)
        count_for_a_while(self->gc, &self->deferred, root->raw, true);
    return false;
}

static void finish(roots *self) {
    lull_log_flush(&self->deferred, &self->gc->barriers.overwritten);
    LULL_ADD(self->gc->root_count, self->count);
}

void lull_lxr_count_roots(void *context, lull_thread *thread, lull_root *first, lull_root *end) {
    roots self = {context};
    for (lull_root *root = first; root < end; root++) count_root(&self, (lull_slot *)root);
    finish(&self);
    if (self.gc->heap->allocate_marked)
        lull_marker_grey_roots(&self.gc->marker, thread, first, end);
}

/* A weak one counts too, so only a trace clears it. */
void lull_lxr_count_host_roots(lxr *gc) {
    roots self = {gc};
    lull_visit_all_host_roots(
        gc->heap, (lull_root_visit){LULL_WEAK_ROOTS, LULL_ALL_ROOTS, count_root, &self});
    finish(&self);
}

/* Nothing has counted the references inside an image. */
void lull_lxr_adopt_room(lull_heap *heap, void *start, size_t bytes) {
    memset(count_byte(heap->state, start), UINT8_MAX,
           lull_round_up(bytes, BYTES_PER_COUNT_BYTE) / BYTES_PER_COUNT_BYTE);
}

/* No barrier sees the store, so neither its count nor its referrers are known any more. */
void lull_lxr_before_queueing(const lull_heap *heap, lull_ref reference) {
    lxr *gc = heap->state;
    lull_blocks *blocks = &gc->heap->blocks;
    __atomic_fetch_or(count_byte(gc, reference), (uint8_t)(STUCK << count_shift(reference)),
                      __ATOMIC_RELAXED);
    unsigned kind = lull_kind_at(blocks, reference);
    if (kind & LULL_BLOCK_TRACKED)
        lull_set_kind(blocks, lull_block_index(blocks, reference), kind ^ LULL_BLOCK_TRACKED);
}
