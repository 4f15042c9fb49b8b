/* Decrements beside the mutators, and the recycling of the lines that they free.
 *
 * An object at zero was unreachable when its batch began, so no mutator can see it. An entry of the
 * work is a reference that is lost, or the rest of a dead large array, as the marker has them. */
#include "lxr.h"
#include <lull/kit/mark_loop.h>
#include <string.h>

enum { ENTRIES_PER_STEP = 1024, FETCH_DISTANCE = 8, CLEAN_BLOCKS_PER_STEP = 64 };

typedef struct counting {
    lxr *gc;
    size_t effort, freed_bytes;
    bool refers_to_young; /* The dead object in hand, whose memory must then wait for a trace. */
    lull_stack stack;
} counting;

void lull_lxr_clear_block(lull_heap *heap, uint32_t block) {
    lxr *gc = heap->state;
    memset(count_byte(gc, lull_block_start(&heap->blocks, block)), 0,
           heap->blocks.size / BYTES_PER_COUNT_BYTE);
    lull_lines_withdraw(&gc->lines, block);
}

/* A slot that refers to what has stayed young is not counted, but remembered for the next pause. */
LULL_INLINE void lose_referent(void *context, lull_slot *slot) {
    counting *self = context;
    lull_ref value = lull_slot_read(slot);
    if (!lull_is_object(value)) return;
    __builtin_prefetch(count_byte(self->gc, value), 1);
    if (LULL_UNLIKELY(lull_kind_at(&self->gc->heap->blocks, value) & LULL_BLOCK_YOUNG))
        self->refers_to_young = true;
    else
        lull_stack_push(&self->stack, lull_grey_entry(value));
}

/* A pack's memory waits for a trace. */
static void release_large(counting *self, lull_slots rest, const void *inside) {
    lull_blocks *blocks = &self->gc->heap->blocks;
    lull_slots now = {rest.first,
                      rest.first + lull_min((size_t)(rest.end - rest.first), LULL_SLICE_SLOTS)};
    lull_visit_range(now, lose_referent, self);
    self->effort += (size_t)(now.end - now.first) / LULL_SLOTS_PER_ENTRY;
    if (self->refers_to_young) return;
    if (now.end < rest.end) {
        lull_stack_push(&self->stack, (uintptr_t)now.end + LULL_SLICE);
    } else if (!lull_block_at(blocks, inside)->packed) {
        uint32_t head = lull_block_at(blocks, inside)->head;
        self->freed_bytes += (size_t)blocks->table[head].run << blocks->shift;
        lull_blocks_free(blocks, head);
    }
}

LULL_INLINE void release(counting *self, lull_ref object, bool shared) {
    lxr *gc = self->gc;
    const lull_blocks *blocks = &gc->heap->blocks;
    lull_layout layout = lull_layout_at(gc->heap, object);
    size_t bytes = lull_bytes_of(layout, object);
    uint32_t block = lull_block_index(blocks, object);
    /* A host may have cut a large object short. */
    if (LULL_UNLIKELY(lull_kind_at(blocks, object) & LULL_BLOCK_LARGE ||
                      blocks->table[block].packed)) {
        lull_visit_fields(layout, object, lose_referent, self);
        release_large(self, lull_elements_of(layout, object), object);
        return;
    }
    lull_visit_slots(layout, object, lose_referent, self);
    self->effort += bytes / LULL_BITMAP_STRIDE;
    if (LULL_UNLIKELY(self->refers_to_young)) return;
    self->freed_bytes += bytes;
    if (lull_lines_note_death(&gc->lines, object, bytes, shared))
        LULL_SET(gc->has_new_lines[block], true);
}

LULL_INLINE void drain(counting *self, bool shared) {
    LULL_PREFETCH_QUEUE(uintptr_t, FETCH_DISTANCE) fetching;
    for (fetching.in = fetching.out = 0;; self->effort++) {
        for (uintptr_t entry; LULL_PREFETCH_HAS_ROOM(fetching) && self->effort < ENTRIES_PER_STEP &&
                              lull_stack_pop(&self->stack, &entry);) {
            LULL_PREFETCH_PUT(fetching, entry);
            __builtin_prefetch(lull_likely_header((lull_ref)entry));
            __builtin_prefetch(lull_bitmap_word(self->gc->lines.occupancy, (lull_ref)entry), 1);
        }
        if (LULL_PREFETCH_IS_EMPTY(fetching)) return;
        uintptr_t entry = LULL_PREFETCH_TAKE(fetching);
        self->refers_to_young = false;
        if (LULL_UNLIKELY(entry & LULL_SLICE)) {
            lull_slots rest = lull_slice_at(self->gc->heap, entry);
            release_large(self, rest, rest.first);
            continue;
        }
        lull_ref object = lull_object_of((lull_ref)entry);
        if (change_count(self->gc, object, -1, shared) == 1) release(self, object, shared);
    }
}

static bool take_packet(counting *self) {
    lxr *gc = self->gc;
    size_t ticket = 0;
    if (!lull_cursor_claim(&gc->batch, 1, &ticket)) return false;
    lull_packet *packet = lull_queue_pop(&gc->barriers.overwritten);
    if (!packet) return true; /* A later one is half added. Another batch will have it. */
    for (size_t i = 0; i < packet->count; i++)
        lose_referent(self, &(lull_slot){(lull_ref)packet->items[i]});
    lull_packet_free(gc->heap, packet);
    return true;
}

size_t lull_lxr_decrement_step(void *context, unsigned worker, bool alone) {
    counting self;
    lxr *gc = self.gc = context;
    self.effort = self.freed_bytes = 0;
    lull_stack_init(&self.stack, &gc->decrements, worker);
    lull_interleave("decrement");
    do {
        if (alone)
            drain(&self, false);
        else
            drain(&self, true);
    } while (self.effort < ENTRIES_PER_STEP && take_packet(&self) && ++self.effort);
    lull_stack_flush(&self.stack);
    LULL_ADD(gc->freed_by_counting, self.freed_bytes);
    return self.effort;
}

size_t lull_lxr_recycle_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    lxr *gc = context;
    size_t first = 0, count = lull_cursor_claim(&gc->blocks, CLEAN_BLOCKS_PER_STEP, &first);
    for (uint32_t block = (uint32_t)first; block < first + count; block++) {
        if (!gc->has_new_lines[block]) continue;
        gc->has_new_lines[block] = false;
        if (lull_has_lines(gc->heap, block)) lull_lines_recycle(&gc->lines, block);
    }
    return count;
}

bool lull_lxr_take_batch(lxr *gc, lull_cycle *cycle, unsigned progress_after) {
    lull_concurrent_phase decrement = {"decrement", lull_lxr_decrement_step, gc,
                                       2 * gc->batch.end * LULL_PACKET_ITEMS, progress_after};
    lull_concurrent_phase recycle = {"recycle", lull_lxr_recycle_step, gc, 0, progress_after};
    if (!lull_cycle_visit_parked(cycle) || !lull_cycle_phase(cycle, decrement)) return false;
    gc->blocks = (lull_cursor){0, LULL_GET(gc->heap->blocks.extent)};
    return lull_cycle_phase(cycle, recycle);
}

bool lull_lxr_run_counting(lull_heap *heap) {
    lxr *gc = heap->state;
    return lull_lxr_take_batch(gc, &gc->counting, 95);
}
