/* 1. Mark.
 * 2. Plan, from the marks: see compaction_plan.c.
 * 3. Workers claim the blocks in address order. Each updates the references in its block, waits
 *    until the blocks that its objects go to have been vacated, and moves them. No destination is
 *    above its source, so the worker with the lowest block never waits.
 * 4. Rebuild the block table. */
#include "tracing/compaction.h"
#include "tracing/tracing.h"
#include <lull/kit/detail/references.h>
#include <string.h>

bool lull_compactor_init(lull_compactor *compactor, lull_marker *marker) {
    lull_heap *heap = marker->heap;
    size_t strides = lull_range_bytes(&heap->blocks) / LULL_BITMAP_STRIDE;
    *compactor = (lull_compactor){
        heap, marker, lull_side_table_new(heap, strides * sizeof(uintptr_t), heap->blocks.capacity),
        lull_table_new(heap, heap->blocks.count * sizeof(lull_block_plan))};
    return compactor->destinations && compactor->plans;
}

static void prepare_blocks(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    lull_heap *heap = ((lull_compactor *)context)->heap;
    lull_blocks *blocks = &heap->blocks;
    for (uint32_t index = (uint32_t)first; index < end; index++) {
        unsigned kind = lull_kind_of(blocks, index);
        if (!(kind & IN_A_SPACE)) continue;
        lull_clear_marks(heap, index);
        if (blocks->table[index].pins) lull_set_kind(blocks, index, kind | LULL_BLOCK_FIXED);
    }
}

LULL_INLINE lull_ref new_address(const lull_compactor *self, lull_ref object) {
    return (lull_ref)(*destination_of(self, object) + marked_before(self, object));
}

/* A reference may point past its object's header, which may have moved already and cannot be read.
 * So where the object starts is told from the marks and the plan. */
LULL_INLINE lull_ref new_inner_address(const lull_compactor *self, char *inner) {
    const lull_blocks *blocks = &self->heap->blocks;
    uint32_t index = lull_block_index(blocks, inner);
    char *start = lull_block_start(blocks, index), *split = start + self->plans[index].split;
    if (lull_kind_at(blocks, inner) & LULL_BLOCK_LARGE)
        return lull_moved_with(inner, start, new_address(self, start));
    uintptr_t stride_goes_to = *destination_of(self, inner);
    if (LULL_UNLIKELY(inner < split && inner >= stride_of(split))) {
        const char *before = stride_of(split) - LULL_BITMAP_STRIDE;
        stride_goes_to = *destination_of(self, before) + live_in(self->heap, before);
    }
    return (lull_ref)(stride_goes_to + marked_before(self, inner) + (uintptr_t)inner % 8);
}

LULL_INLINE lull_ref forwarded(const lull_compactor *self, lull_ref value) {
    bool stays =
        !lull_is_object(value) || lull_kind_at(&self->heap->blocks, value) & LULL_BLOCK_FIXED;
    if (stays) return value;
    return LULL_HOSTED_MODEL ? new_inner_address(self, value) : new_address(self, value);
}

LULL_INLINE void update_slot(void *self, lull_slot *slot) {
    slot->raw = forwarded(self, slot->raw);
}

LULL_INLINE void update_object(void *self, lull_ref object, lull_layout layout, size_t bytes) {
    (void)bytes;
    lull_visit_slots(layout, object, update_slot, self);
}

static void move_runs(const lull_compactor *self, lull_span part) {
    lull_bitmap marks = self->heap->marks;
    char *end = (char *)lull_round_up((uintptr_t)part.limit, LULL_BITMAP_STRIDE);
    for (char *at = part.cursor, *next; (at = lull_bitmap_find(marks, at, end, true)) < part.limit;
         at = next) {
        next = lull_bitmap_find(marks, at, end, false);
        if (next > part.limit) next = part.limit;
        lull_ref to = new_address(self, at);
        if (to != at) memmove(to, at, (size_t)(next - at));
    }
}

static void move_block(const lull_compactor *self, uint32_t index) {
    const lull_heap *heap = self->heap;
    lull_span block = lull_block_span(&heap->blocks, index);
    char *split = block.cursor + self->plans[index].split;
    if (heap->blocks.table[index].packed) {
        memmove(new_address(self, block.cursor), block.cursor, heap->blocks.size);
    } else if (!(lull_kind_of(&heap->blocks, index) & LULL_BLOCK_LARGE)) {
        move_runs(self, (lull_span){block.cursor, split});
        move_runs(self, (lull_span){split, block.limit});
    } else if (new_address(self, block.cursor) != block.cursor) {
        memmove(new_address(self, block.cursor), block.cursor, lull_size_at(heap, block.cursor));
    }
}

static void await_vacated(const lull_compactor *self, uint32_t index) {
    if (LULL_ACQUIRE(self->plans[index].vacated)) return;
    lull_cost idle = lull_idle_begin(self->heap);
    for (unsigned turns = 0; !LULL_ACQUIRE(self->plans[index].vacated);)
        lull_await_workers(self->heap, &turns);
    lull_idle_end(self->heap, &idle);
}

static void update_and_move(void *context, unsigned worker) {
    (void)worker;
    lull_compactor *self = context;
    uint32_t count = self->heap->blocks.extent, all_vacated_below = 0;
    for (uint32_t index; (index = LULL_ADD(self->next_block, 1)) < count;) {
        lull_block_plan *plan = &self->plans[index];
        if (plan->live_bytes) lull_visit_marked(self->heap, index, update_object, self);
        if (moves(self, index)) {
            for (; all_vacated_below < lull_min(plan->last_destination + 1, index);
                 all_vacated_below++)
                await_vacated(self, all_vacated_below);
            move_block(self, index);
        }
        LULL_RELEASE(plan->vacated, true); /* Pairs with the wait above. */
    }
}

typedef struct root_updates {
    lull_compactor *compactor;
    lull_packet *pairs; /* Of a root and its new value. */
} root_updates;

static bool plan_root_update(void *context, lull_slot *root) {
    root_updates *updates = context;
    lull_ref moved = forwarded(updates->compactor, root->raw);
    if (moved == root->raw) return false;
    lull_chain_append(updates->compactor->heap, &updates->pairs, root);
    lull_chain_append(updates->compactor->heap, &updates->pairs, moved);
    return false;
}

/* A host may show a root twice, so none is written until all have been read. */
static void update_host_roots(lull_compactor *self) {
    root_updates updates = {self};
    lull_visit_all_host_roots(
        self->heap, (lull_root_visit){LULL_WEAK_ROOTS, LULL_ALL_ROOTS, plan_root_update, &updates});
    for (const lull_packet *pairs = updates.pairs; pairs; pairs = pairs->next)
        for (size_t i = 0; i < pairs->count; i += 2)
            ((lull_slot *)pairs->items[i])->raw = (lull_ref)pairs->items[i + 1];
    lull_packet_free_chain(self->heap, updates.pairs);
}

static void update_stack(lull_thread *thread, void *self) {
    LULL_EACH_ROOT (root, thread) root->raw = forwarded(self, root->raw);
}

typedef struct table_update {
    lull_compactor *compactor;
    lull_slot *slots;
} table_update;

static void update_table(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    const table_update *table = context;
    lull_visit_range((lull_slots){table->slots + first, table->slots + end}, update_slot,
                     table->compactor);
}

static void update_roots(lull_compactor *self) {
    enum { SLOTS_PER_PIECE = 4096 };
    lull_heap *heap = self->heap;
    update_host_roots(self);
    for (const lull_root_table *table = heap->root_tables;
         table < heap->root_tables + LULL_ROOT_TABLES; table++)
        lull_share_range(heap, self->marker->workers, table->used, SLOTS_PER_PIECE, update_table,
                         &(table_update){self, table->slots});
    lull_share_threads(heap, self->marker->workers, LULL_ALL_THREADS, update_stack, self);
}

static bool is_salvaged(const lull_blocks *blocks, uint32_t index) {
    unsigned kind = lull_kind_of(blocks, index);
    return kind & IN_A_SPACE && blocks->table[index].pins && !(kind & LULL_BLOCK_LARGE) &&
           !blocks->table[index].packed;
}

static void salvage_pinned_blocks(lull_heap *heap) {
    for (uint32_t index = 0; index < heap->blocks.extent; index++)
        if (is_salvaged(&heap->blocks, index)) heap->up.salvage_block(heap, index);
}

static void free_what_moved(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    lull_heap *heap = ((lull_compactor *)context)->heap;
    lull_blocks *blocks = &heap->blocks;
    lull_freeing freeing = {blocks};
    for (uint32_t index = (uint32_t)first; index < end; index++) {
        unsigned kind = lull_kind_of(blocks, index);
        if (!(kind & IN_A_SPACE)) continue;
        if (!is_salvaged(blocks, index)) lull_clear_marks(heap, index);
        if (kind & LULL_BLOCK_FIXED)
            lull_block_make_old(blocks, index, kind & LULL_BLOCK_LARGE);
        else
            lull_free_soon(&freeing, index);
    }
    lull_free_now(&freeing);
}

static void rebuild_blocks(lull_compactor *self) {
    lull_blocks *blocks = &self->heap->blocks;
    salvage_pinned_blocks(self->heap);
    /* The blocks pass through the pool with their objects in them, so it must not poison them. */
    blocks->poison = false;
    share_blocks(self, BITMAP_GRAIN, free_what_moved);
    blocks->poison = self->heap->settings.poison;
    for (uint32_t index = 0; index < blocks->extent; index++) {
        uint32_t outcome = self->plans[index].outcome;
        if (outcome != NOTHING) {
            lull_blocks_take_at(blocks, index, outcome > LARGE ? outcome - LARGE : 1);
            blocks->table[index].packed = outcome == PACKED;
            memcpy(blocks->table[index].starts, self->plans[index].starts,
                   sizeof self->plans[index].starts);
            lull_block_make_old(blocks, index, outcome > LARGE ? LULL_BLOCK_LARGE : 0);
        } else if (blocks->poison && !lull_kind_of(blocks, index) &&
                   !lull_is_vacant(blocks, index)) {
            lull_discard(blocks, lull_block_start(blocks, index), blocks->size);
        }
    }
    lull_blocks_repay(blocks);
}

void lull_compact_loosely(lull_compactor *compactor, lull_pause *pause, unsigned dead_wood) {
    lull_heap *heap = compactor->heap;
    lull_marker *marker = compactor->marker;
    pause->event.pause.predicted_ns = 0;
    lull_references_settle(heap);
    lull_spaces_forget(heap);
    lull_packs_retire(heap);
    lull_queue_clear(&heap->references->weak_slots);
    heap->allocate_marked = heap->logs_lost = false;

    share_blocks(compactor, BITMAP_GRAIN, prepare_blocks);
    lull_marker_begin(marker, IN_A_SPACE);
    lull_marker_finish_fully(marker, pause);

    bool is_crowded = marker->marked_bytes > heap->blocks.committed / 8 * 7;
    if (is_crowded) dead_wood = 0;
    bool wastes_nothing = is_crowded || pause->is_last_resort || marker->workers == 1;
    pause->did_its_utmost = !dead_wood && wastes_nothing;
    if (lull_plan_compaction(compactor, dead_wood, wastes_nothing)) {
        update_roots(compactor);
        compactor->next_block = 0;
        lull_run_parallel(heap, marker->workers, update_and_move, compactor);
    }
    rebuild_blocks(compactor);
    lull_pause_phase(pause, "compact");
}

void lull_compact(lull_compactor *compactor, lull_pause *pause) {
    lull_compact_loosely(compactor, pause, 0);
}
