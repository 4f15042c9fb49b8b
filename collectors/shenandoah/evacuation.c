/* Choosing the collection set, copying it, and healing the references to it. */
#include "shenandoah.h"
#include <lull/kit/forwarding.h>

enum { GCLAB_BYTES = 8192, DENSITIES = 32 };

static size_t density_of(const lull_blocks *blocks, shenandoah_region region) {
    return (size_t)region.live_bytes * DENSITIES >> blocks->shift;
}

/* However few regions are evacuated, all of the heap has to be updated. */
bool lull_shenandoah_is_worth_evacuating(const shenandoah *gc) {
    size_t immediate = LULL_GET(gc->sweep.freed_bytes) - gc->freed_before, garbage = immediate;
    for (uint32_t i = 0; i < gc->region_count; i++)
        garbage += gc->heap->blocks.size - gc->regions[i].live_bytes;
    return immediate * 100 <= garbage * gc->immediate_threshold;
}

/* The emptiest candidates whose objects fit in half of what is free, or else in the reserve. */
void lull_shenandoah_choose_regions(shenandoah *gc) {
    const lull_blocks *blocks = &gc->heap->blocks;
    size_t free = lull_free_bytes(blocks), live[DENSITIES + 1] = {0}, planned = 0;
    size_t room = lull_max(free / 2, lull_min(free, gc->reserve_bytes)) / 8 * 7, last = 0;
    for (uint32_t i = 0; i < gc->region_count; i++)
        live[density_of(blocks, gc->regions[i])] += gc->regions[i].live_bytes;
    while (last < DENSITIES && live[last] <= room) room -= live[last++];

    uint32_t count = 0;
    for (uint32_t i = 0; i < gc->region_count; i++) {
        shenandoah_region region = gc->regions[i];
        size_t density = density_of(blocks, region);
        if (density > last || (density == last && region.live_bytes > room)) continue;
        if (density == last) room -= region.live_bytes;
        planned += region.live_bytes;
        gc->regions[count++] = region;
    }
    gc->region_count = count;
    LULL_SET(gc->reserve_bytes, lull_max(gc->reserve_bytes, planned / 7 * 8));
}

void lull_shenandoah_mark_copies(lull_heap *heap, gclab *lab) {
    size_t bytes = (uintptr_t)lab->room.cursor - (uintptr_t)lab->unmarked;
    if (bytes) lull_bitmap_set(heap->marks, lab->unmarked, bytes, true);
    if (bytes) LULL_ADD(((shenandoah *)heap->state)->copied_bytes, bytes);
    lab->unmarked = lab->room.cursor;
}

/* `room` is the first member of a GCLAB. */
static bool refill(const lull_heap *heap, lull_span *room, size_t bytes) {
    shenandoah *gc = heap->state;
    gclab *lab = (gclab *)(void *)room;
    uint64_t fails_every = gc->fails_every;
    lull_span fresh =
        fails_every && (LULL_ADD(gc->refills, 1) + 1) % fails_every == 0
            ? (lull_span){0}
            : lull_bump_refill(&gc->to_space, gc->heap, bytes, lull_max(bytes, GCLAB_BYTES));
    if (!fresh.cursor) {
        LULL_ADD(gc->failures, 1);
        return false;
    }
    lull_shenandoah_mark_copies(gc->heap, lab);
    *lab = (gclab){fresh, fresh.cursor};
    size_t reserve = LULL_GET(gc->reserve_bytes);
    while (!LULL_CAS(gc->reserve_bytes, reserve, lull_minus(reserve, lull_span_bytes(fresh)))) {
    }
    return true;
}

static lull_ref evacuate_root(lull_heap *heap, lull_ref object) {
    return lull_relocate(heap, object, &((shenandoah *)heap->state)->gclabs[0].room, refill);
}

/* A region may have been pinned since it was chosen. */
void lull_shenandoah_condemn(shenandoah *gc) {
    lull_blocks *blocks = &gc->heap->blocks;
    uint32_t count = 0;
    for (uint32_t i = 0; i < gc->region_count; i++) {
        if (blocks->table[gc->regions[i].block].pins) continue;
        lull_set_kind(blocks, gc->regions[i].block, LULL_BLOCK_OLD | LULL_BLOCK_CONDEMNED);
        gc->regions[count++] = gc->regions[i];
    }
    gc->cursor = (lull_cursor){0, gc->region_count = count};
    lull_update_thread_roots(gc->heap, evacuate_root);
}

typedef struct evacuation {
    const lull_heap *heap;
    gclab *lab;
} evacuation;

LULL_INLINE void evacuate(void *context, lull_ref object) {
    const evacuation *self = context;
    lull_relocate(self->heap, object, &self->lab->room, refill);
}

size_t lull_shenandoah_evacuate_step(void *context, unsigned worker, bool alone) {
    (void)alone;
    shenandoah *gc = context;
    size_t index = 0;
    if (!lull_cursor_claim(&gc->cursor, 1, &index)) return 0;
    lull_visit_condemned(gc->heap, gc->regions[index].block, evacuate,
                         &(evacuation){gc->heap, &gc->gclabs[worker]});
    return 1;
}

/* If the swap fails, a mutator has stored there meanwhile, and what it stored is in to-space. */
LULL_INLINE lull_ref heal(lull_slot *slot, lull_ref seen, lull_ref moved) {
    lull_interleave("heal");
    if (moved != seen) LULL_CAS(slot->raw, seen, moved);
    return moved;
}

lull_ref lull_shenandoah_load(lull_thread *thread, lull_slot *slot) {
    lull_ref seen = lull_slot_read(slot);
    if (!lull_is_condemned(thread->heap, seen)) return seen;
    if (!thread->own_data) thread->own_data = lull_metadata_new(thread->heap, sizeof(gclab));
    gclab makeshift = {0}, *lab = thread->own_data ? thread->own_data : &makeshift;
    lull_ref moved = lull_relocate(thread->heap, seen, &lab->room, refill);
    lull_shenandoah_mark_copies(thread->heap, &makeshift);
    return heal(slot, seen, moved);
}

/* Each slot waits its turn while the header of its referent is fetched. */
typedef struct update {
    const lull_heap *heap;
    LULL_PREFETCH_QUEUE(uintptr_t, 16) fetching;
} update;

LULL_INLINE void update_oldest(update *self) {
    lull_slot *slot = (lull_slot *)LULL_PREFETCH_TAKE(self->fetching);
    lull_ref seen = lull_slot_read(slot);
    if (lull_is_condemned(self->heap, seen)) heal(slot, seen, lull_resolve(seen));
}

LULL_INLINE void update_slot(void *context, lull_slot *slot) {
    update *self = context;
    lull_ref seen = lull_slot_read(slot);
    if (!lull_is_condemned(self->heap, seen)) return;
    __builtin_prefetch(seen);
    if (!LULL_PREFETCH_HAS_ROOM(self->fetching)) update_oldest(self);
    LULL_PREFETCH_PUT(self->fetching, (uintptr_t)slot);
}

size_t lull_shenandoah_update_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    shenandoah *gc = context;
    update self = {gc->heap};
    size_t work = lull_slot_scan_step(&gc->update, gc->heap, update_slot, &self);
    while (!LULL_PREFETCH_IS_EMPTY(self.fetching)) update_oldest(&self);
    return work;
}

static void update_if_kept(void *context, lull_ref object) {
    update *self = context;
    if (lull_resolve(object) == object)
        lull_visit_slots(lull_layout_at(self->heap, object), object, update_slot, self);
}

/* In the last pause. An object that found no room has stayed, and its region with it. */
void lull_shenandoah_keep_failed(shenandoah *gc) {
    lull_blocks *blocks = &gc->heap->blocks;
    const shenandoah_region *end = gc->regions + gc->region_count;
    update self = {gc->heap};
    for (const shenandoah_region *each = gc->regions; each < end; each++)
        if (blocks->table[each->block].has_kept)
            lull_visit_condemned(gc->heap, each->block, update_if_kept, &self);
    while (!LULL_PREFETCH_IS_EMPTY(self.fetching)) update_oldest(&self);
    for (const shenandoah_region *each = gc->regions; each < end; each++) {
        if (!blocks->table[each->block].has_kept) continue;
        lull_restore_kept(gc->heap, each->block);
        lull_set_kind(blocks, each->block, LULL_BLOCK_OLD);
    }
}
