/* Giving free blocks' pages back: to shrink the heap, or to have as many at other addresses. */
#include "memory/pool.h"
#include <sys/mman.h>

/* Returns where the pages begin. A page may be larger than a block, and the kernel would discard
 * all of the last one. */
static size_t drop_pages(const lull_blocks *blocks, uint32_t first, uint32_t end) {
    size_t page = lull_page_bytes(), from = lull_round_up((size_t)first << blocks->shift, page),
           to = ((size_t)end << blocks->shift) / page * page;
    if (from < to) madvise(blocks->base + from, to - from, MADV_DONTNEED);
    return from;
}

void lull_blocks_release(lull_blocks *blocks, uint32_t first, uint32_t end) {
    lull_lock_take(&blocks->lock);
    while ((first = find(blocks, first, end, ANY, true)) < end) {
        uint32_t after = find(blocks, first, end, ANY, false);
        size_t from = drop_pages(blocks, first, after);
        LULL_SET(blocks->populated, lull_min(LULL_GET(blocks->populated), from));
        if (blocks->numa) lull_numa_forget_blocks(blocks->numa, first, after);
        first = after;
    }
    lull_lock_drop(&blocks->lock);
}

bool lull_vacancies_init(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    blocks->vacant = lull_metadata_new(heap, (blocks->count / 64 + 1) * sizeof *blocks->vacant);
    for (uint32_t index = blocks->count / 2; blocks->vacant && index < blocks->count; index++)
        flip_bit(blocks->vacant, index);
    return blocks->vacant;
}

/* From the top, which is how the heap comes back to its own addresses. */
static void repay_locked(lull_blocks *blocks) {
    for (uint32_t end = blocks->extent, first; blocks->owed; end = first) {
        first = end = find_last(blocks, (block_range){0, end}, ANY) + 1;
        for (; blocks->owed && first && has_bit(blocks->free, first - 1); blocks->owed--) {
            unlist(blocks, --first);
            flip_bit(blocks->vacant, first);
        }
        drop_pages(blocks, first, end);
    }
}

void lull_blocks_repay(lull_blocks *blocks) {
    lull_lock_take(&blocks->lock);
    repay_locked(blocks);
    lull_lock_drop(&blocks->lock);
}

/* Else the kernel would in time fill the gaps, to make huge pages of them again. */
static void stop_filling_gaps(const lull_blocks *blocks) {
    madvise(blocks->base, lull_range_bytes(blocks), MADV_NOHUGEPAGE);
}

uint32_t lull_blocks_take_remapped(lull_blocks *blocks, uint32_t run) {
    if (!blocks->vacant) return LULL_NO_BLOCK;
    lull_lock_take(&blocks->lock);
    uint32_t first = blocks->free_count < run
                         ? LULL_NO_BLOCK
                         : find_run(blocks, (block_range){0, blocks->count}, run, FREE_OR_VACANT);
    if (first != LULL_NO_BLOCK) {
        if (!lull_has_remapped(blocks)) stop_filling_gaps(blocks);
        LULL_SET(blocks->extent, (uint32_t)lull_max(blocks->extent, first + run));
        lull_blocks_take_locked(blocks, first, run);
        repay_locked(blocks);
    }
    lull_lock_drop(&blocks->lock);
    return first;
}
