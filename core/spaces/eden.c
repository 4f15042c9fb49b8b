/* Allocation in the young generation. */
#include "spaces/spaces.h"
#include "tracing/evacuation_on_nodes.h"

#define MOST_FOR_A_GAP (8 * LULL_KIB)

static void hold(lull_young *young, uint32_t index, unsigned kind) {
    lull_blocks *blocks = &young->heap->blocks;
    lull_set_kind(blocks, index, kind);
    lull_block_list_push(blocks, &young->blocks, index);
    LULL_ADD(young->held, (size_t)blocks->table[index].run << blocks->shift);
}

static bool has_set_size(const lull_young *young) {
    return young->fixed_eden_bytes != LULL_AUTO || young->settings.min_bytes != LULL_AUTO ||
           young->settings.min_share || lull_young_fixed_bytes(young);
}

/* Gaps that are too short stay unused until the next collection. */
static bool open_gap(lull_young *young, size_t bytes) {
    for (lull_gap *gap; bytes <= MOST_FOR_A_GAP && (gap = young->evacuator.gaps);) {
        young->evacuator.gaps = gap->next;
        if ((size_t)(gap->limit - (char *)gap) < bytes) continue;
        young->open = (lull_span){(char *)gap, gap->limit};
        return true;
    }
    return false;
}

static bool node_admits(lull_young *young) {
    return young->heap->blocks.homes == 1 || has_set_size(young) || !young->eden_used ||
           lull_nodes_admit_to_eden(&young->evacuator, young->eden_budget);
}

static void add_to_eden(lull_young *young, uint32_t index) {
    const lull_blocks *blocks = &young->heap->blocks;
    hold(young, index, LULL_BLOCK_YOUNG);
    if (young->eden_used > young->eden_budget / 2) return;
    young->evacuator.eden_middle = (uintptr_t)lull_block_end(blocks, index);
    if (blocks->numa) lull_nodes_note_older_eden(&young->evacuator, index);
    young->older_eden_bytes = young->eden_used;
}

static bool open_block(lull_young *young) {
    lull_blocks *blocks = &young->heap->blocks;
    uint32_t index = node_admits(young) ? lull_blocks_take_high(blocks) : LULL_NO_BLOCK;
    if (index == LULL_NO_BLOCK) return false;
    LULL_SET(young->eden_used, young->eden_used + lull_span_bytes(young->open));
    lull_end_block_at(young->open);
    young->open = lull_block_span(blocks, index);
    add_to_eden(young, index);
    return true;
}

/* An empty eden admits anything: collecting it would not help. */
static bool within_budget(const lull_young *young, size_t bytes) {
    size_t used = LULL_GET(young->eden_used);
    return !used || used + bytes <= LULL_GET(young->eden_budget);
}

/* Many threads get short spans, or a small eden would fill with unused ones. */
static size_t fair_share(const lull_young *young) {
    return LULL_GET(young->eden_budget) / 4 / LULL_GET(young->heap->world.active_mutators) &
           ~(size_t)7;
}

static bool is_pretenured(const lull_young *young, size_t bytes) {
    return (young->settings.pretenure_bytes && bytes >= young->settings.pretenure_bytes) ||
           (lull_young_fixed_bytes(young) && bytes > young->eden_budget);
}

/* Only young collections start cycles and check an old generation that has no fixed size, so what
 * is born old must bring them on too. */
static bool pretenuring_fills_eden(const lull_young *young) {
    return young->heap->cycle || !lull_young_fixed_bytes(young);
}

static bool admits(const lull_young *young, size_t bytes) {
    if (!is_pretenured(young, bytes) || pretenuring_fills_eden(young))
        return within_budget(young, bytes);
    return young->just_compacted || lull_young_old_room(young) >= bytes;
}

static void count_born_old(lull_young *young, size_t bytes, bool pretenured) {
    LULL_ADD(young->pretenured_bytes, bytes);
    young->just_compacted = false;
    if (pretenured && !pretenuring_fills_eden(young)) return;
    LULL_SET(young->eden_used, young->eden_used + bytes);
    LULL_ADD(young->born_old, bytes);
}

lull_span lull_young_refill(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    lull_young *young = heap->young;
    lull_span span = {0};
    bool pretenures = young->settings.pretenure_bytes && !lull_lends_spans(heap);
    /* The inline path tests only for room. */
    if (pretenures) max_bytes = lull_min(max_bytes, young->settings.pretenure_bytes & ~(size_t)7);
    lull_lock_take(&young->lock);
    if (heap->blocks.homes > 1) lull_open_at_home(&heap->blocks, &young->other_homes, &young->open);
    /* Beside a marking, a small object could be seen marked before it has a header. */
    if (pretenures && is_pretenured(young, min_bytes) && !heap->allocate_marked) {
        if (admits(young, min_bytes))
            span = lull_bump_refill(&young->pretenured, heap, min_bytes, min_bytes);
        if (span.cursor) count_born_old(young, min_bytes, true);
    } else if (within_budget(young, min_bytes) &&
               (lull_span_bytes(young->open) >= min_bytes || open_gap(young, min_bytes) ||
                open_block(young))) {
        size_t share = fair_share(young);
        span = lull_span_cut(&young->open, lull_clamp(lull_max(share, 256), min_bytes, max_bytes));
        LULL_SET(young->eden_used, young->eden_used + lull_span_bytes(span));
    }
    lull_lock_drop(&young->lock);
    return span;
}

/* It is found outside eden's lock. */
static lull_span take_whole_block(lull_young *young) {
    lull_blocks *blocks = &young->heap->blocks;
    uint32_t index =
        within_budget(young, 2 * blocks->size) ? lull_blocks_take_high(blocks) : LULL_NO_BLOCK;
    if (index == LULL_NO_BLOCK) return (lull_span){0};
    lull_lock_take(&young->lock);
    bool admitted = within_budget(young, blocks->size) && node_admits(young);
    if (admitted) {
        add_to_eden(young, index);
        LULL_SET(young->eden_used, young->eden_used + blocks->size);
    }
    lull_lock_drop(&young->lock);
    if (admitted) return lull_block_span(blocks, index);
    lull_blocks_free(blocks, index);
    return (lull_span){0};
}

/* One that has used a block's worth already wastes less than it has used. Gaps come first. */
static bool deserves_a_block(const lull_young *young, const lull_thread *thread) {
    const lull_heap *heap = young->heap;
    return LULL_GET(heap->world.active_mutators) > 1 && !young->evacuator.pinned_blocks &&
           lull_max(thread->eden.taken_bytes, fair_share(young)) >= heap->blocks.size;
}

lull_span lull_young_refill_thread(lull_thread *thread, size_t min_bytes, size_t max_bytes) {
    lull_young *young = thread->heap->young;
    struct lull_own_eden *own = &thread->eden;
    if (young->settings.pretenure_bytes || is_pretenured(young, min_bytes))
        return lull_young_refill(thread->heap, min_bytes, max_bytes);
    if (own->round != young->round) *own = (struct lull_own_eden){young->round};
    if (lull_span_bytes(own->rest) < min_bytes && deserves_a_block(young, thread))
        own->rest = take_whole_block(young);
    if (lull_span_bytes(own->rest) < min_bytes) {
        own->taken_bytes += lull_clamp(fair_share(young), min_bytes, max_bytes);
        return lull_young_refill(thread->heap, min_bytes, max_bytes);
    }
    lull_span span = lull_span_cut(&own->rest, max_bytes);
    lull_end_block_at(own->rest); /* So that the rest can simply be forgotten. */
    return span;
}

bool lull_young_admit_large(lull_heap *heap, size_t bytes) {
    lull_young *young = heap->young;
    lull_lock_take(&young->lock);
    bool admitted = admits(young, bytes);
    lull_lock_drop(&young->lock);
    return admitted;
}

void lull_young_adopt_large(lull_heap *heap, lull_ref object) {
    lull_young *young = heap->young;
    size_t size = lull_size_at(heap, object), bytes = lull_round_up(size, heap->blocks.size);
    lull_lock_take(&young->lock);
    if (is_pretenured(young, size) || lull_has_slots(lull_layout_at(heap, object))) {
        count_born_old(young, bytes, is_pretenured(young, size));
        lull_adopt_large_old(heap, object);
    } else {
        LULL_SET(young->eden_used, young->eden_used + bytes);
        young->unfilled += bytes - size;
        hold(young, lull_block_index(&heap->blocks, object), LULL_BLOCK_YOUNG | LULL_BLOCK_LARGE);
    }
    lull_lock_drop(&young->lock);
}

void lull_young_count_born_old(lull_young *young, size_t bytes) {
    lull_lock_take(&young->lock);
    count_born_old(young, bytes, false);
    lull_lock_drop(&young->lock);
}

void lull_young_overdraw(lull_young *young, size_t bytes) {
    lull_lock_take(&young->lock);
    LULL_SET(young->eden_budget, lull_max(young->eden_budget, young->eden_used + bytes));
    lull_lock_drop(&young->lock);
}

char *lull_young_pack(lull_heap *heap, bool has_slots, size_t bytes) {
    lull_young *young = heap->young;
    lull_lock_take(&young->lock);
    bool pretenured = is_pretenured(young, bytes);
    char *start = (pretenured || has_slots || young->in_place_left) && admits(young, bytes)
                      ? lull_pack_take(heap, bytes)
                      : NULL;
    if (start) count_born_old(young, bytes, pretenured);
    lull_lock_drop(&young->lock);
    return start;
}
