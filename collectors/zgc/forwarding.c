/* Forwarding tables, and relocation.
 *
 * A table has an entry for each live object of one block, found by counting the starts before it.
 * Racers each make a copy, and a compare-and-swap on the entry picks the one that counts. Whoever
 * reads from the block holds it, and the last to let go frees it; the table stays until the next
 * marking has healed every reference. An object that is pinned, or finds no room, forwards to
 * itself, and its block is kept. */
#include "zgc.h"
#include <lull/kit/mark_loop.h>
#include <lull/kit/pinned_holes.h>
#include <string.h>
#include <sys/mman.h>

enum { BUFFERS_PER_BLOCK = 8 };

/* One generation's tables seldom take more than this share of the heap. */
enum { USUAL_TABLES_SHARE = 8 };

typedef struct stride {
    uint64_t starts;
    size_t starts_before;
} stride;

typedef struct zgc_forwarding {
    lull_ref *entries;
    char *start;
    uint32_t holders; /* One is for the worker that relocates the block. */
    bool was_young, is_kept;
    stride strides[];
} forwarding;

static void note_start(void *context, lull_ref object, lull_layout layout, size_t bytes) {
    (void)layout, (void)bytes;
    forwarding *table = context;
    table->strides[(size_t)((char *)object - table->start) / LULL_BITMAP_STRIDE].starts |=
        UINT64_C(1) << lull_bitmap_bit(object);
}

static size_t head_bytes(const lull_blocks *blocks) {
    return sizeof(forwarding) + blocks->size / LULL_BITMAP_STRIDE * sizeof(stride);
}

bool lull_zgc_reserve_tables(zgc_generation *generation, lull_heap *heap) {
    const lull_blocks *blocks = &heap->blocks;
    size_t most = lull_blocks_for(blocks, blocks->capacity) *
                  (head_bytes(blocks) + blocks->size / LULL_MIN_OBJECT_BYTES * sizeof(lull_ref));
    generation->forwardings = lull_table_new(heap, blocks->count * sizeof(void *));
    generation->tables = lull_table_new(heap, most);
    if (!generation->forwardings || !generation->tables) return false;
    if (!heap->sizes_itself) madvise(generation->tables, most, MADV_HUGEPAGE);
    lull_table_use_densely(heap, generation->tables, USUAL_TABLES_SHARE);
    return true;
}

static void *take_zeroed(zgc_generation *generation, size_t bytes) {
    return memset(generation->tables + LULL_ADD(generation->table_bytes, bytes), 0, bytes);
}

void lull_zgc_build_forwarding(zgc *gc, zgc_generation *generation, uint32_t block) {
    lull_heap *heap = gc->heap;
    size_t strides = heap->blocks.size / LULL_BITMAP_STRIDE, count = 0;
    forwarding *table = take_zeroed(generation, head_bytes(&heap->blocks));
    *table =
        (forwarding){NULL, lull_block_start(&heap->blocks, block), 1, generation == &gc->young};
    lull_visit_marked(heap, block, note_start, table);
    for (stride *each = table->strides; each < table->strides + strides; each++) {
        each->starts_before = count;
        count += (size_t)__builtin_popcountll(each->starts);
    }
    table->entries = take_zeroed(generation, count * sizeof *table->entries);
    generation->forwardings[block] = table;
}

LULL_INLINE const stride *stride_of(const forwarding *table, lull_ref object) {
    return &table->strides[(size_t)((char *)object - table->start) / LULL_BITMAP_STRIDE];
}

LULL_INLINE lull_ref *entry_of(const forwarding *table, lull_ref object) {
    const stride *near = stride_of(table, object);
    uint64_t earlier = near->starts & ((UINT64_C(1) << lull_bitmap_bit(object)) - 1);
    return &table->entries[near->starts_before + (size_t)__builtin_popcountll(earlier)];
}

/* Racers may each do it. It comes before any mutator has a reference into the block. */
static void promote(lull_heap *heap, uint32_t block) {
    if (lull_kind_of(&heap->blocks, block) & LULL_BLOCK_YOUNG)
        lull_block_make_old(&heap->blocks, block, 0);
}

static bool refill(zgc *gc, lull_span *buffer, lull_ref object, size_t least, size_t most) {
    lull_heap *heap = gc->heap;
    bool must_fail = gc->fails_every && (LULL_ADD(gc->refills, 1) + 1) % gc->fails_every == 0;
    lull_span fresh = must_fail
                          ? (lull_span){0}
                          : lull_bump_refill_for_copy(&gc->to_space, heap, object, least, most);
    LULL_ADD(*(fresh.cursor ? &gc->copied_bytes : &gc->failures),
             lull_max(lull_span_bytes(fresh), 1));
    if (!fresh.cursor) return false;
    if (heap->allocate_marked)
        lull_bitmap_set(heap->marks, fresh.cursor, lull_span_bytes(fresh), true);
    *buffer = fresh;
    return true;
}

/* A black instance is never traced. */
LULL_INLINE void keep_loader(const lull_heap *heap, lull_layout layout) {
    if (heap->allocate_marked && lull_loader_in(layout))
        lull_touch_loader(heap, lull_loader_in(layout));
}

typedef struct move {
    zgc *gc;
    lull_ref from, to;
} move;

/* By the original, which nobody writes: a store into the copy may count on this. */
LULL_INLINE void remember_if_young(void *context, lull_slot *slot) {
    const move *self = context;
    if (lull_has_young_colour(lull_slot_read(slot)))
        lull_zgc_remember(self->gc, lull_moved_with(slot, self->from, self->to));
}

/* The caller holds the block. */
static lull_ref relocate_object(zgc *gc, forwarding *table, lull_ref object, lull_ref *entry,
                                lull_span *buffer) {
    lull_heap *heap = gc->heap;
    uint32_t block = lull_block_index(&heap->blocks, object);
    lull_layout layout = lull_layout_at(heap, object);
    size_t bytes = lull_bytes_of(layout, object);
    size_t most = buffer ? lull_max(bytes, heap->blocks.size / BUFFERS_PER_BLOCK) : bytes;
    lull_span makeshift = {0}, *room = buffer ? buffer : &makeshift;
    bool moves = !LULL_GET(heap->blocks.table[block].pins) &&
                 ((room->cursor && bytes <= lull_span_bytes(*room)) ||
                  refill(gc, room, object, bytes, most));
    move self = {gc, object, moves ? room->cursor : object};
    if (moves) {
        memcpy(self.to, object, bytes);
    } else {
        LULL_SET(table->is_kept, true);
        promote(heap, block);
    }
    lull_interleave("forward");
    lull_ref winner = NULL;
    if (!LULL_CAS(*entry, winner, self.to)) return winner;
    if (moves) {
        room->cursor += bytes;
        lull_count_copy(&heap->blocks, object, self.to, bytes);
    }
    lull_visit_slots(layout, object, remember_if_young, &self);
    keep_loader(heap, layout);
    return self.to;
}

/* Fails once every entry has been filled. The acquire pairs with the release in let_go. */
static bool hold(forwarding *table) {
    uint32_t holders = LULL_ACQUIRE(table->holders);
    while (holders && !LULL_CAS(table->holders, holders, holders + 1)) {
    }
    return holders;
}

/* The young marks of a kept block serve an old marking too, whose cycle then clears them. */
static void let_go(zgc *gc, forwarding *table) {
    if (__atomic_sub_fetch(&table->holders, 1, __ATOMIC_ACQ_REL)) return;
    lull_heap *heap = gc->heap;
    uint32_t block = lull_block_index(&heap->blocks, table->start);
    if (!LULL_GET(table->is_kept)) {
        lull_clear_marks(heap, block);
        lull_zgc_forget_unmarked(gc, block);
        lull_blocks_free(&heap->blocks, block);
    } else if (table->was_young && !heap->allocate_marked) {
        lull_pinned_holes_sweep(heap, block);
    }
}

/* The acquires pair with the swap in relocate_object, so the copy is whole. */
lull_ref lull_zgc_forward(zgc *gc, const zgc_generation *generation, lull_ref object,
                          lull_span *buffer) {
    uint32_t block = lull_block_index(&gc->heap->blocks, object);
    forwarding *table = generation->forwardings[block];
    if (!table) {
        if (gc->relocating == &gc->young &&
            lull_kind_of(&gc->heap->blocks, block) & gc->young.marker.kinds)
            promote(gc->heap, block);
        return object;
    }
    lull_ref *entry = entry_of(table, object), moved = LULL_ACQUIRE(*entry);
    if (moved) return moved;
    lull_interleave("hold");
    if (!hold(table)) return LULL_ACQUIRE(*entry);
    moved = relocate_object(gc, table, object, entry, buffer);
    let_go(gc, table);
    return moved;
}

/* NULL if the colour is good. */
LULL_INLINE const zgc_generation *stale_generation(const zgc *gc, lull_ref coloured) {
    const zgc_generation *generation = lull_has_young_colour(coloured) ? &gc->young : &gc->old;
    return lull_colour_of(coloured) == generation->colour ? NULL : generation;
}

lull_ref lull_zgc_remap(zgc *gc, lull_ref coloured, lull_span *buffer) {
    const zgc_generation *generation = stale_generation(gc, coloured);
    lull_ref object = lull_uncoloured(coloured);
    return generation ? lull_zgc_forward(gc, generation, object, buffer) : object;
}

/* For the verifier: it moves nothing, and gives no object's address for one that was lost. */
lull_ref lull_zgc_peek(const lull_heap *heap, lull_ref coloured) {
    const zgc_generation *generation = stale_generation(heap->state, coloured);
    lull_ref object = lull_uncoloured(coloured);
    size_t offset = (uintptr_t)object - (uintptr_t)heap->blocks.base;
    const forwarding *table = generation && offset < lull_range_bytes(&heap->blocks)
                                  ? generation->forwardings[offset >> heap->blocks.shift]
                                  : NULL;
    if (!table) return object;
    if (!(stride_of(table, object)->starts >> lull_bitmap_bit(object) & 1))
        return (char *)object + 2;
    return *entry_of(table, object) ? *entry_of(table, object) : object;
}

static void relocate_block(zgc *gc, forwarding *table, lull_span *buffer) {
    lull_ref *entry = table->entries;
    for (size_t n = 0; n < gc->heap->blocks.size / LULL_BITMAP_STRIDE; n++)
        LULL_EACH_BIT (rest, table->strides[n].starts) {
            char *object =
                table->start + n * LULL_BITMAP_STRIDE + (size_t)8 * lull_lowest_bit(rest);
            __builtin_prefetch(object + LULL_BITMAP_STRIDE);
            if (!LULL_GET(*entry)) relocate_object(gc, table, object, entry, buffer);
            entry++;
        }
    let_go(gc, table);
}

typedef struct healing {
    zgc *gc;
    lull_span *buffer;
} healing;

LULL_INLINE void heal_slot(void *context, lull_slot *slot) {
    const healing *self = context;
    lull_zgc_read(self->gc, slot, self->buffer);
}

/* Healing remembers what stays young. */
LULL_INLINE void heal_slots(void *context, lull_ref object, lull_layout layout, size_t bytes) {
    (void)bytes;
    lull_visit_slots(layout, object, heal_slot, context);
    keep_loader(((healing *)context)->gc->heap, layout);
}

static void promote_in_place(zgc *gc, uint32_t block, lull_span *buffer) {
    lull_heap *heap = gc->heap;
    promote(heap, block);
    lull_visit_marked(heap, block, heal_slots, &(healing){gc, buffer});
    if (!heap->allocate_marked) lull_clear_marks(heap, block);
    LULL_ADD(gc->promoted_in_place_bytes, heap->blocks.size);
}

size_t lull_zgc_relocate_step(void *context, unsigned worker, bool alone) {
    (void)alone;
    zgc *gc = context;
    zgc_generation *generation = gc->relocating;
    size_t index = 0;
    if (!lull_cursor_claim(&generation->relocation, 1, &index)) return 0;
    uint32_t block = generation->pages[index].block;
    if (generation->forwardings[block])
        relocate_block(gc, generation->forwardings[block], &gc->copiers[worker].buffer);
    else if (generation == &gc->young)
        promote_in_place(gc, block, &gc->copiers[worker].buffer);
    if (generation == &gc->young) LULL_SUB(gc->young_bytes, gc->heap->blocks.size);
    return 1;
}
