/* One pass over every slot of the marked objects, the large ones and the root tables, beside the
 * mutators and shared by any number of threads. It leaves condemned blocks out. */
#ifndef LULL_KIT_SLOT_SCAN_H
#define LULL_KIT_SLOT_SCAN_H

#include <lull/kit/sweep.h>

#define LULL_ROOT_SLOTS_PER_STEP 2048

/* The cursor counts through the heap's blocks, and then through pieces of each root table. */
typedef struct lull_slot_scan {
    lull_cursor cursor;
    uint32_t blocks;
} lull_slot_scan;

/* Returns how many steps it will take. */
LULL_INLINE size_t lull_slot_scan_begin(lull_slot_scan *scan, const lull_heap *heap) {
    size_t slots = 0;
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++)
        slots = lull_max(slots, LULL_GET(heap->root_tables[table].used));
    scan->blocks = LULL_GET(heap->blocks.extent);
    scan->cursor = (lull_cursor){0, scan->blocks + slots / LULL_ROOT_SLOTS_PER_STEP + 1};
    return scan->cursor.end;
}

typedef struct lull_slot_visit {
    lull_slot_visitor *visit;
    void *context;
} lull_slot_visit;

LULL_INLINE void lull_visit_slots_of(void *how, lull_ref object, lull_layout layout, size_t bytes) {
    (void)bytes;
    lull_visit_slots(layout, object, ((lull_slot_visit *)how)->visit,
                     ((lull_slot_visit *)how)->context);
}

/* Of a large object, only the part that lies in this block, so that a step stays short. */
LULL_INLINE void lull_visit_block_slots(const lull_heap *heap, uint32_t block,
                                        lull_slot_visitor *visit, void *context) {
    const lull_blocks *blocks = &heap->blocks;
    uint32_t head =
        lull_kind_of(blocks, block) & LULL_BLOCK_TAIL ? blocks->table[block].head : block;
    unsigned kind = lull_kind_of(blocks, head);
    if ((kind & (LULL_BLOCK_OLD | LULL_BLOCK_CONDEMNED)) != LULL_BLOCK_OLD) return;
    if (!(kind & LULL_BLOCK_LARGE)) {
        /* Otherwise its run has just become a pack, and holds nothing older. */
        if (block == head)
            lull_visit_marked(heap, block, lull_visit_slots_of, &(lull_slot_visit){visit, context});
        return;
    }
    lull_ref object = lull_block_start(blocks, head);
    lull_layout layout = lull_layout_at(heap, object);
    if (block == head) lull_visit_fields(layout, object, visit, context);
    lull_slots slots = lull_elements_of(layout, object);
    lull_span part = lull_block_span(blocks, block);
    if (slots.first < (lull_slot *)part.cursor) slots.first = (lull_slot *)part.cursor;
    if (slots.end > (lull_slot *)part.limit) slots.end = (lull_slot *)part.limit;
    lull_visit_range(slots, visit, context);
}

/* Returns 1, or 0 at the end. */
LULL_INLINE size_t lull_slot_scan_step(lull_slot_scan *scan, const lull_heap *heap,
                                       lull_slot_visitor *visit, void *context) {
    size_t index = 0;
    if (!lull_cursor_claim(&scan->cursor, 1, &index)) return 0;
    if (index < scan->blocks) {
        lull_visit_block_slots(heap, (uint32_t)index, visit, context);
        return 1;
    }
    size_t first = (index - scan->blocks) * LULL_ROOT_SLOTS_PER_STEP;
    for (unsigned table = 0; table < LULL_ROOT_TABLES; table++) {
        lull_slots slots = lull_root_table_slots(heap, table);
        size_t used = (size_t)(slots.end - slots.first);
        lull_visit_range(
            (lull_slots){slots.first + lull_min(first, used),
                         slots.first + lull_min(first + LULL_ROOT_SLOTS_PER_STEP, used)},
            visit, context);
    }
    return 1;
}

#endif
