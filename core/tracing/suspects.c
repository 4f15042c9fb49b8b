#include "tracing/suspects.h"
#include "tracing/tracing.h"

/* A mark covers its whole object, but for one that has a run. A root table is not old. */
static bool has_unmarked_holder(const lull_heap *heap, const lull_slot *slot) {
    const lull_blocks *blocks = &heap->blocks;
    unsigned kind = lull_kind_at(blocks, slot);
    if (kind & (LULL_BLOCK_LARGE | LULL_BLOCK_TAIL))
        return !lull_bitmap_test(heap->marks,
                                 lull_block_start(blocks, lull_block_at(blocks, slot)->head));
    return kind & LULL_BLOCK_OLD && !lull_bitmap_test(heap->marks, slot);
}

static bool is_suspect(const lull_heap *heap, const lull_slot *slot) {
    return has_unmarked_holder(heap, slot) && lull_is_object(slot->raw) &&
           lull_kind_at(&heap->blocks, slot->raw) & LULL_BLOCK_CONDEMNED &&
           lull_header_age(lull_header_of(slot->raw));
}

void lull_set_suspects_aside(lull_heap *heap, lull_packet *slots, lull_packet **suspects) {
    size_t kept = 0;
    for (size_t i = 0; i < slots->count; i++) {
        const lull_slot *slot = (const lull_slot *)slots->items[i];
        if (is_suspect(heap, slot))
            lull_chain_append(heap, suspects, slot);
        else
            slots->items[kept++] = (uintptr_t)slot;
    }
    slots->count = kept;
}

static bool has_marked_holder(lull_heap *heap, uintptr_t slot) {
    return !has_unmarked_holder(heap, (const lull_slot *)slot);
}

void lull_forget_unmarked_holders(lull_queue *remembered) {
    lull_queue_filter(remembered, has_marked_holder);
}

typedef struct greying {
    lull_heap *heap;
    lull_packet **log;
} greying;

LULL_INLINE void grey_slot(void *context, lull_slot *slot) {
    const greying *self = context;
    if (lull_is_object(slot->raw) && lull_is_unmarked_old(self->heap, slot->raw))
        lull_log_append(self->log, &self->heap->marker->inbox, slot->raw);
}

void lull_grey_referents_of(lull_heap *heap, lull_packet **log, lull_ref object) {
    lull_visit_slots(lull_layout_at(heap, object), object, grey_slot, &(greying){heap, log});
}

void lull_grey_referents_in(lull_heap *heap, uint32_t block) {
    /* A large object is young only if it has no slots. */
    if (lull_kind_of(&heap->blocks, block) & LULL_BLOCK_LARGE) return;
    lull_packet *log = NULL;
    for (lull_span rest = lull_block_span(&heap->blocks, block);
         rest.cursor < rest.limit && lull_header_of(rest.cursor) != LULL_END_OF_BLOCK;
         rest.cursor += lull_size_at(heap, rest.cursor))
        lull_grey_referents_of(heap, &log, rest.cursor);
    lull_log_flush(&log, &heap->marker->inbox);
}
