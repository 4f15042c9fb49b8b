/* Where each object goes. The objects that start in one stride of the mark bitmap move together,
 * so one table entry and a count of mark bits give any object's new address. Only the place at
 * which a block's objects are split between two others takes a look at the objects.
 *
 * Workers find those places for one segment of the heap each. One thread then deals out the blocks,
 * and workers fill in the table. */
#include "memory/numa/numa.h"
#include "tracing/compaction.h"

enum { DENSITIES = 64 };

/* Each segment's objects start in a fresh block, which wastes half of one. */
enum { SEGMENT_BLOCKS = 128 };

static size_t density_of(const lull_blocks *blocks, const lull_block_plan *plan) {
    return lull_min((size_t)plan->live_bytes * DENSITIES >> blocks->shift, DENSITIES - 1);
}

static void count_live(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    const lull_compactor *self = context;
    const lull_heap *heap = self->heap;
    const lull_blocks *blocks = &heap->blocks;
    for (uint32_t index = (uint32_t)first; index < end; index++) {
        unsigned kind = lull_kind_of(blocks, index);
        const char *start = lull_block_start(blocks, index);
        size_t live =
            kind & IN_A_SPACE ? lull_bitmap_bytes_set(heap->marks, start, blocks->size) : 0;
        self->plans[index] =
            (lull_block_plan){(uint32_t)(live && kind & LULL_BLOCK_LARGE ? blocks->size : live)};
    }
}

static void fix_fullest_blocks(lull_compactor *self, unsigned dead_wood) {
    lull_blocks *blocks = &self->heap->blocks;
    size_t garbage[DENSITIES] = {0}, least = DENSITIES;
    for (const lull_block_plan *plan = self->plans; plan < self->plans + blocks->extent; plan++)
        if (plan->live_bytes) garbage[density_of(blocks, plan)] += blocks->size - plan->live_bytes;
    size_t allowed = lull_minus(blocks->committed, self->marker->marked_bytes) / 100 * dead_wood;
    while (least && garbage[least - 1] <= allowed) allowed -= garbage[--least];
    for (uint32_t index = 0; index < blocks->extent; index++)
        if (self->plans[index].live_bytes && density_of(blocks, &self->plans[index]) >= least)
            lull_set_kind(blocks, index, lull_kind_of(blocks, index) | LULL_BLOCK_FIXED);
}

typedef struct planner {
    lull_compactor *compactor;
    uint32_t frontier; /* No block from here on has been given anything. */
    char *room;
} planner;

static char *next_run(planner *plan, uint32_t run, uint32_t outcome) {
    const lull_blocks *blocks = &plan->compactor->heap->blocks;
    for (uint32_t length = 0; length < run; plan->frontier++)
        length = is_fixed(blocks, plan->frontier) ? 0 : length + 1;
    uint32_t first = plan->frontier - run;
    plan->compactor->plans[first].outcome = outcome;
    LULL_DECLARE_USED(lull_block_start(blocks, first), (size_t)run << blocks->shift);
    return lull_block_start(blocks, first);
}

/* The last object that is the first of its stride, and before which all fits in `room`. The block
 * has more than that in it. */
static void find_split(const lull_heap *heap, lull_span block, size_t room, lull_block_plan *plan) {
    char *at = block.cursor;
    size_t before = 0;
    for (; before + live_in(heap, at) <= room; at += LULL_BITMAP_STRIDE)
        before += live_in(heap, at);
    /* Back to an edge that no object can straddle. */
    while (at > block.cursor && lull_bitmap_test(heap->marks, at) &&
           lull_bitmap_test(heap->marks, at - 8))
        before -= live_in(heap, at -= LULL_BITMAP_STRIDE);
    char *split = at;
    plan->bytes_before_split = (uint32_t)before;
    while (before <= room) {
        at = lull_bitmap_find(heap->marks, at, block.limit, true);
        if (stride_of(at) != stride_of(split)) {
            split = at;
            plan->bytes_before_split = (uint32_t)before;
        }
        size_t bytes = lull_size_at(heap, at);
        before += bytes;
        at += bytes;
    }
    plan->split = (uint32_t)(split - block.cursor);
}

static bool has_small_objects_to_move(const lull_compactor *self, uint32_t index) {
    const lull_blocks *blocks = &self->heap->blocks;
    return moves(self, index) && !(lull_kind_of(blocks, index) & LULL_BLOCK_LARGE) &&
           !blocks->table[index].packed;
}

static void split_blocks(const lull_compactor *self, size_t first, size_t end) {
    const lull_blocks *blocks = &self->heap->blocks;
    size_t room = 0;
    for (uint32_t index = (uint32_t)first; index < end; index++) {
        if (self->keeps_to_nodes && index && blocks->nodes[index] != blocks->nodes[index - 1])
            room = 0;
        if (!has_small_objects_to_move(self, index)) continue;
        lull_block_plan *plan = &self->plans[index];
        plan->opens_room = plan->live_bytes > room;
        /* Giving up a sliver is what lets blocks that are already compact stay where they are. */
        if (plan->opens_room && room >= blocks->size / 64)
            find_split(self->heap, lull_block_span(blocks, index), room, plan);
        room =
            (plan->opens_room ? blocks->size : room) + plan->bytes_before_split - plan->live_bytes;
    }
}

static void split_segments(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    const lull_compactor *self = context;
    split_blocks(self, first * SEGMENT_BLOCKS,
                 lull_min(end * SEGMENT_BLOCKS, self->heap->blocks.extent));
}

static void plan_small_objects(planner *plan, uint32_t index) {
    lull_block_plan *entry = &plan->compactor->plans[index];
    entry->rooms[0] = plan->room;
    entry->rooms[1] = entry->opens_room ? next_run(plan, 1, SMALL_OBJECTS) : plan->room;
    entry->last_destination = lull_block_index(&plan->compactor->heap->blocks, entry->rooms[1]);
    plan->room = entry->rooms[1] + entry->live_bytes - entry->bytes_before_split;
}

/* What starts in `part`, which ends at a stride's edge, goes to `room`. */
static void place(const lull_compactor *self, lull_span part, const char *room) {
    uintptr_t to = (uintptr_t)room - marked_before(self, part.cursor);
    for (char *at = stride_of(part.cursor); at < part.limit; at += LULL_BITMAP_STRIDE) {
        *destination_of(self, at) = to;
        to += live_in(self->heap, at);
    }
}

static void fill_in_destinations(void *context, unsigned worker, size_t first, size_t end) {
    (void)worker;
    const lull_compactor *self = context;
    for (uint32_t index = (uint32_t)first; index < end; index++) {
        if (!has_small_objects_to_move(self, index)) continue;
        const lull_block_plan *plan = &self->plans[index];
        lull_span block = lull_block_span(&self->heap->blocks, index);
        char *split = block.cursor + plan->split;
        place(self, (lull_span){block.cursor, stride_of(split)}, plan->rooms[0]);
        place(self, (lull_span){split, block.limit}, plan->rooms[1]);
    }
}

static void plan_large_object(planner *plan, uint32_t index) {
    const lull_compactor *self = plan->compactor;
    const lull_blocks *blocks = &self->heap->blocks;
    uint32_t run = blocks->table[index].run;
    *destination_of(self, lull_block_start(blocks, index)) =
        (uintptr_t)next_run(plan, run, LARGE + run);
    self->plans[index].last_destination = plan->frontier - 1;
}

/* The blocks of packs that objects tie together, from `first` on. */
static uint32_t chain_end(const lull_compactor *self, uint32_t first) {
    const lull_blocks *blocks = &self->heap->blocks;
    uint32_t end = first + 1;
    while (end < blocks->extent && blocks->table[end].packed &&
           lull_packed_object(blocks, end, 0) != lull_block_start(blocks, end) &&
           lull_bitmap_test(self->heap->marks, lull_block_start(blocks, end)))
        end++;
    return end;
}

static bool is_live_pack(const lull_compactor *self, uint32_t index) {
    return self->heap->blocks.table[index].packed && self->plans[index].live_bytes;
}

static void fix_whole_chains(lull_compactor *self) {
    lull_blocks *blocks = &self->heap->blocks;
    for (uint32_t first = 0, end; first < blocks->extent; first = end) {
        end = is_live_pack(self, first) ? chain_end(self, first) : first + 1;
        bool fixed = false;
        for (uint32_t index = first; index < end; index++) fixed |= is_fixed(blocks, index);
        for (uint32_t index = first; fixed && end - first > 1 && index < end; index++)
            lull_set_kind(blocks, index, lull_kind_of(blocks, index) | LULL_BLOCK_FIXED);
    }
}

/* A chain moves as it is, a block at a time. Each waits for all before it, since they update the
 * objects that reach into it. Returns the chain's last block. */
static uint32_t plan_chain(planner *plan, uint32_t first) {
    const lull_compactor *self = plan->compactor;
    const lull_blocks *blocks = &self->heap->blocks;
    uint32_t end = chain_end(self, first);
    char *to = next_run(plan, end - first, PACKED);
    for (uint32_t index = first; index < end; index++) {
        lull_block_plan *target = &self->plans[lull_block_index(blocks, to)];
        target->outcome = PACKED;
        target->starts[0] = blocks->table[index].starts[0];
        target->starts[1] = blocks->table[index].starts[1];
        self->plans[index].last_destination = index;
        for (size_t at = 0; at < blocks->size; at += LULL_BITMAP_STRIDE, to += LULL_BITMAP_STRIDE)
            *destination_of(self, lull_block_start(blocks, index) + at) = (uintptr_t)to;
    }
    return end - 1;
}

static bool keeps_to_nodes(const lull_compactor *self) {
    const lull_blocks *blocks = &self->heap->blocks;
    if (!blocks->numa) return false;
    size_t live[LULL_MAX_NODES] = {0};
    for (uint32_t index = 0; index < blocks->extent; index++) {
        bool is_tail = lull_kind_of(blocks, index) & LULL_BLOCK_TAIL;
        live[blocks->nodes[index]] +=
            self->plans[is_tail ? blocks->table[index].head : index].live_bytes;
    }
    return lull_numa_compacts_each_node(blocks->numa, live);
}

/* Objects slide to the start of their own node's range, and no further. */
static void enter_range_of(planner *plan, uint32_t index) {
    const lull_blocks *blocks = &plan->compactor->heap->blocks;
    uint32_t first = blocks->numa->ranges[blocks->nodes[index]].first;
    if (plan->frontier < first) plan->frontier = first;
}

bool lull_plan_compaction(lull_compactor *self, unsigned dead_wood, bool wastes_nothing) {
    const lull_blocks *blocks = &self->heap->blocks;
    share_blocks(self, BITMAP_GRAIN, count_live);
    if (dead_wood) fix_fullest_blocks(self, dead_wood);
    if (self->heap->packs) fix_whole_chains(self);
    planner plan = {self};
    self->keeps_to_nodes = keeps_to_nodes(self);
    if (wastes_nothing)
        split_blocks(self, 0, blocks->extent);
    else
        lull_share_range(self->heap, self->marker->workers, blocks->extent / SEGMENT_BLOCKS + 1, 1,
                         split_segments, self);
    for (uint32_t index = 0; index < blocks->extent; index++) {
        if (!moves(self, index)) continue;
        if (self->keeps_to_nodes) enter_range_of(&plan, index);
        if (lull_kind_of(blocks, index) & LULL_BLOCK_LARGE)
            plan_large_object(&plan, index);
        else if (blocks->table[index].packed)
            index = plan_chain(&plan, index);
        else
            plan_small_objects(&plan, index);
    }
    share_blocks(self, BITMAP_GRAIN, fill_in_destinations);
    return plan.frontier;
}
