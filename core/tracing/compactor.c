/* 1. Mark, in parallel.
 * 2. Plan. The objects that start in one stride of the mark bitmap move together, so one table
 * entry and a count of mark bits give any object's new address.
 * 3. Update every reference, in parallel.
 * 4. Slide, in address order. No object's destination is above it, so none is overwritten unmoved.
 * 5. Rebuild the block table. */
#include <lull/kit/compactor.h>
#include <string.h>

/* An outcome is one of these, or the length of the large run that starts there, plus LARGE. */
enum { NOTHING, SMALL_OBJECTS, LARGE };

#define IN_A_SPACE (LULL_BLOCK_YOUNG | LULL_BLOCK_OLD)

bool lull_compactor_init(lull_compactor *compactor, lull_marker *marker) {
    lull_heap *heap = marker->heap;
    size_t strides = heap->blocks.capacity / LULL_BITMAP_STRIDE;
    *compactor = (lull_compactor){heap, marker, lull_table_new(heap, strides * sizeof(uintptr_t)),
                                  lull_table_new(heap, heap->blocks.count * sizeof(uint32_t))};
    return compactor->destinations && compactor->outcomes;
}

/* A run that a mutator is still zeroing stays where it is, like a pinned one. */
static bool is_fixed(const lull_blocks *blocks, uint32_t index) {
    if (lull_kind_of(blocks, index) & LULL_BLOCK_TAIL) index = blocks->table[index].head;
    return lull_kind_of(blocks, index) & (LULL_BLOCK_FIXED | LULL_BLOCK_RESERVED);
}

static void prepare_blocks(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    for (uint32_t index = 0; index < blocks->count; index++) {
        unsigned kind = lull_kind_of(blocks, index);
        if (!(kind & IN_A_SPACE)) continue;
        lull_clear_marks(heap, index);
        if (blocks->table[index].pins) lull_set_kind(blocks, index, kind | LULL_BLOCK_FIXED);
    }
}

LULL_INLINE uintptr_t *destination_of(const lull_compactor *self, const void *object) {
    return &self->destinations[(size_t)((const char *)object - self->heap->blocks.base) /
                               LULL_BITMAP_STRIDE];
}

LULL_INLINE size_t marked_before(const lull_compactor *self, const void *object) {
    uint64_t below = (UINT64_C(1) << lull_bitmap_bit(object)) - 1;
    return 8 * (size_t)__builtin_popcountll(*lull_bitmap_word(self->heap->marks, object) & below);
}

LULL_INLINE lull_ref new_address(const lull_compactor *self, lull_ref object) {
    return (lull_ref)(*destination_of(self, object) + marked_before(self, object));
}

LULL_INLINE lull_ref forwarded(const lull_compactor *self, lull_ref value) {
    bool stays =
        !lull_is_object(value) || lull_kind_at(&self->heap->blocks, value) & LULL_BLOCK_FIXED;
    return stays ? value : new_address(self, value);
}

typedef struct planner {
    lull_compactor *compactor;
    uint32_t frontier; /* No block from here on has been given anything. */
    lull_span room;
    char *group; /* The first object of the stride in hand. */
    size_t group_bytes;
} planner;

static char *next_run(planner *plan, uint32_t run, uint32_t outcome) {
    const lull_blocks *blocks = &plan->compactor->heap->blocks;
    for (uint32_t length = 0; length < run; plan->frontier++)
        length = is_fixed(blocks, plan->frontier) ? 0 : length + 1;
    uint32_t first = plan->frontier - run;
    plan->compactor->outcomes[first] = outcome;
    LULL_DECLARE_USED(lull_block_start(blocks, first), (size_t)run << blocks->shift);
    return lull_block_start(blocks, first);
}

static void place_group(planner *plan) {
    if (!plan->group_bytes) return;
    if (plan->group_bytes > lull_span_bytes(plan->room)) {
        plan->room.cursor = next_run(plan, 1, SMALL_OBJECTS);
        plan->room.limit = plan->room.cursor + plan->compactor->heap->blocks.size;
    }
    *destination_of(plan->compactor, plan->group) =
        (uintptr_t)plan->room.cursor - marked_before(plan->compactor, plan->group);
    plan->room.cursor += plan->group_bytes;
    plan->group_bytes = 0;
}

LULL_INLINE void plan_object(void *context, lull_ref object, const lull_type *type, size_t bytes) {
    (void)type;
    planner *plan = context;
    const lull_blocks *blocks = &plan->compactor->heap->blocks;
    if (((uintptr_t)object ^ (uintptr_t)plan->group) >= LULL_BITMAP_STRIDE) {
        place_group(plan);
        plan->group = object;
    }
    if (lull_is_large(blocks, bytes)) {
        uint32_t run = lull_blocks_for(blocks, bytes);
        *destination_of(plan->compactor, object) = (uintptr_t)next_run(plan, run, LARGE + run);
    } else {
        plan->group_bytes += bytes;
    }
}

static bool moves(const lull_blocks *blocks, uint32_t index) {
    return lull_kind_of(blocks, index) & IN_A_SPACE && !is_fixed(blocks, index);
}

static void plan_moves(lull_compactor *self) {
    const lull_blocks *blocks = &self->heap->blocks;
    planner plan = {self};
    for (uint32_t index = 0; index < blocks->count; index++)
        if (moves(blocks, index)) lull_visit_marked(self->heap, index, plan_object, &plan);
    place_group(&plan);
}

LULL_INLINE void update_slot(void *self, lull_slot *slot) {
    slot->raw = forwarded(self, slot->raw);
}

LULL_INLINE void update_object(void *self, lull_ref object, const lull_type *type, size_t bytes) {
    (void)bytes;
    lull_visit_slots(type, object, update_slot, self);
}

static void update_task(void *context, unsigned worker) {
    (void)worker;
    lull_compactor *self = context;
    const lull_blocks *blocks = &self->heap->blocks;
    for (uint32_t index; (index = LULL_ADD(self->next_block, 1)) < blocks->count;)
        if (lull_kind_of(blocks, index) & IN_A_SPACE)
            lull_visit_marked(self->heap, index, update_object, self);
}

static void update_references(lull_compactor *self) {
    lull_heap *heap = self->heap;
    self->next_block = 0;
    lull_run_parallel(heap, (unsigned)heap->settings.workers, update_task, self);
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        lull_visit_range(lull_root_table_slots(heap, table), update_slot, self);
    LULL_EACH_THREAD (thread, heap) {
        for (lull_root *root = thread->root_base; root != thread->mutator.root_top; root++)
            root->raw = forwarded(self, root->raw);
    }
}

LULL_INLINE void slide_object(void *self, lull_ref object, const lull_type *type, size_t bytes) {
    (void)type;
    lull_ref to = new_address(self, object);
    if (to != object) memmove(to, object, bytes);
}

/* The blocks pass through the pool with their objects in them, so it must not poison them. */
static void free_what_moved(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    blocks->poison = false;
    for (uint32_t index = 0; index < blocks->count; index++) {
        unsigned kind = lull_kind_of(blocks, index);
        if (!(kind & IN_A_SPACE)) continue;
        lull_clear_marks(heap, index);
        if (kind & LULL_BLOCK_FIXED)
            lull_block_make_old(blocks, index, kind & LULL_BLOCK_LARGE);
        else
            lull_blocks_free(blocks, index);
    }
    blocks->poison = heap->settings.poison;
}

static void rebuild_blocks(lull_compactor *self) {
    lull_blocks *blocks = &self->heap->blocks;
    free_what_moved(self->heap);
    for (uint32_t index = 0; index < blocks->count; index++) {
        uint32_t outcome = self->outcomes[index];
        self->outcomes[index] = NOTHING;
        if (outcome != NOTHING) {
            lull_blocks_take_at(blocks, index, outcome > LARGE ? outcome - LARGE : 1);
            lull_block_make_old(blocks, index, outcome > LARGE ? LULL_BLOCK_LARGE : 0);
        } else if (blocks->poison && !lull_kind_of(blocks, index)) {
            lull_discard(blocks, lull_block_start(blocks, index), blocks->size);
        }
    }
}

void lull_compact(lull_compactor *compactor, lull_pause *pause) {
    lull_heap *heap = compactor->heap;
    pause->event.kind = "full";
    pause->did_its_utmost = true;
    pause->event.pause.workers = (uint16_t)heap->settings.workers;
    pause->event.pause.predicted_ns = 0;
    heap->allocate_marked = heap->logs_lost = false;

    prepare_blocks(heap);
    lull_marker_begin(compactor->marker, IN_A_SPACE);
    lull_marker_finish(compactor->marker);
    lull_pause_phase(pause, "mark");

    plan_moves(compactor);
    update_references(compactor);
    for (uint32_t index = 0; index < heap->blocks.count; index++)
        if (moves(&heap->blocks, index)) lull_visit_marked(heap, index, slide_object, compactor);
    rebuild_blocks(compactor);
    lull_pause_phase(pause, "compact");

    LULL_SET(heap->stats.live_bytes, compactor->marker->marked_bytes);
    LULL_ADD(heap->stats.collections.full, 1);
}
