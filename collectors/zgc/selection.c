/* Which blocks are freed, and which are relocated. A marking has just ended, so each step also
 * drops the generation's last forwarding tables. */
#include "zgc.h"

enum { BLOCKS_PER_STEP = 8, SHORT_SHARE = 16, SHORT_LIMIT_PERCENT = 5 };

/* When memory is short, less garbage is worth the copying. */
static bool is_sparse(const zgc *gc, size_t live_bytes) {
    const lull_blocks *blocks = &gc->heap->blocks;
    bool is_short = lull_free_bytes(blocks) + LULL_GET(gc->young_bytes) <
                    LULL_GET(blocks->committed) / SHORT_SHARE;
    size_t limit = lull_min(gc->fragmentation_limit, is_short ? SHORT_LIMIT_PERCENT : 100);
    return (blocks->size - live_bytes) * 100 > blocks->size * limit;
}

static void add_page(zgc_generation *generation, zgc_page page, size_t live_bytes) {
    generation->pages[LULL_ADD(generation->page_count, 1)] = page;
    if (page.is_sparse)
        LULL_ADD(generation->garbage_bytes, generation->marker.heap->blocks.size - live_bytes);
}

static void consider_young(zgc *gc, uint32_t block) {
    lull_blocks *blocks = &gc->heap->blocks;
    if (!(lull_kind_of(blocks, block) & gc->young.marker.kinds)) return;
    size_t live =
        lull_bitmap_bytes_set(gc->heap->marks, lull_block_start(blocks, block), blocks->size);
    if (live) {
        add_page(&gc->young, (zgc_page){block, is_sparse(gc, live)}, live);
    } else {
        lull_blocks_free(blocks, block);
        LULL_SUB(gc->young_bytes, blocks->size);
    }
}

/* A reference to what was promoted during the marking may still be stale from that, and could not
 * be followed through a second move. */
static void consider_old(void *context, uint32_t block, size_t live_bytes) {
    zgc *gc = context;
    const lull_block *entry = &gc->heap->blocks.table[block];
    if (!(lull_kind_of(&gc->heap->blocks, block) & LULL_BLOCK_LARGE) && !entry->packed &&
        !LULL_GET(entry->pins) && entry->born <= gc->snapshot_clock && is_sparse(gc, live_bytes))
        add_page(&gc->old, (zgc_page){block, true}, live_bytes);
}

static void sweep_old(zgc *gc, uint32_t block) {
    lull_sweep_block(&gc->sweep, block, consider_old, gc);
}

LULL_INLINE size_t select_blocks(zgc *gc, zgc_generation *generation,
                                 void (*consider)(zgc *gc, uint32_t block)) {
    size_t first = 0, count = lull_cursor_claim(&generation->cursor, BLOCKS_PER_STEP, &first);
    for (uint32_t block = (uint32_t)first; block < first + count; block++) {
        generation->forwardings[block] = NULL;
        consider(gc, block);
    }
    return count;
}

size_t lull_zgc_select_young(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    return select_blocks(context, &((zgc *)context)->young, consider_young);
}

size_t lull_zgc_select_old(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    return select_blocks(context, &((zgc *)context)->old, sweep_old);
}
