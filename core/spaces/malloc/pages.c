#include "spaces/malloc/pages.h"
#include <string.h>

#define NO_PAGE SIZE_MAX

bool lull_pages_init(lull_pages *pages, lull_heap *heap, size_t page_bytes, size_t *spare_bytes) {
    lull_blocks *blocks = pages->blocks = &heap->blocks;
    pages->shift = lull_log2(page_bytes);
    pages->per_block = blocks->size / page_bytes;
    pages->spare_bytes = spare_bytes;
    /* The root tables' pages are never spare, which ends any search. */
    pages->is_spare = lull_table_new(heap, blocks->reserved_bytes / page_bytes);
    pages->used = lull_table_new(heap, (blocks->capacity >> blocks->shift) * sizeof *pages->used);
    return pages->is_spare && pages->used;
}

static void widen(page_window *window, size_t first, size_t end) {
    if (window->first >= window->end) *window = (page_window){first, end};
    *window = (page_window){lull_min(window->first, first), lull_max(window->end, end)};
}

static void make_spare(lull_pages *pages, size_t first, size_t count) {
    memset(pages->is_spare + first, true, count);
    for (size_t kind = 0; kind < LULL_COUNT_OF(pages->windows); kind++)
        for (size_t before = 0; before < WINDOWED_LENGTHS; before++)
            widen(&pages->windows[kind][before], lull_minus(first, before), first + count);
}

static size_t first_fit(const lull_pages *pages, page_window window, size_t count,
                        bool in_one_block) {
    for (size_t at = window.first; at < window.end;) {
        const bool *spare = memchr(pages->is_spare + at, true, window.end - at);
        if (!spare) break;
        at = (size_t)(spare - pages->is_spare);
        size_t to_edge = pages->per_block - at % pages->per_block;
        const bool *taken = memchr(spare, false, count);
        if (taken)
            at = (size_t)(taken - pages->is_spare);
        else if (in_one_block && count > to_edge)
            at += to_edge;
        else
            return at;
    }
    return NO_PAGE;
}

static size_t find_run(lull_pages *pages, size_t count, bool in_one_block) {
    page_window *window = &pages->windows[in_one_block][lull_min(count, WINDOWED_LENGTHS) - 1];
    size_t first = first_fit(pages, *window, count, in_one_block);
    if (count <= WINDOWED_LENGTHS) window->first = first;
    return first;
}

/* The pool's run becomes single blocks, so that each can go back by itself. */
static uint32_t take_blocks(lull_pages *pages, uint32_t run) {
    lull_blocks *blocks = pages->blocks;
    uint32_t first = lull_blocks_take_low(blocks, run);
    if (first == LULL_NO_BLOCK) return first;
    for (uint32_t index = first; index < first + run; index++) {
        blocks->table[index].head = index;
        blocks->table[index].run = 1;
        lull_block_make_old(blocks, index, 0);
    }
    LULL_DECLARE_FREE(lull_block_start(blocks, first), run * blocks->size);
    LULL_ADD(*pages->spare_bytes, run * blocks->size);
    make_spare(pages, first * pages->per_block, run * pages->per_block);
    return first;
}

static void release_unused(lull_pages *pages, size_t first_block, size_t end_block) {
    for (size_t index = first_block; index < end_block; index++) {
        if (pages->used[index]) continue;
        memset(pages->is_spare + index * pages->per_block, false, pages->per_block);
        LULL_SUB(*pages->spare_bytes, pages->blocks->size);
        lull_blocks_free(pages->blocks, (uint32_t)index);
    }
}

static char *claim_run(lull_pages *pages, size_t count, bool in_one_block) {
    size_t first = find_run(pages, count, in_one_block);
    if (first == NO_PAGE) return NULL;
    memset(pages->is_spare + first, false, count);
    for (size_t page = first; page < first + count; page++) pages->used[page / pages->per_block]++;
    return pages->blocks->base + (first << pages->shift);
}

char *lull_pages_take(lull_pages *pages, size_t bytes, bool in_one_block) {
    uint32_t run = lull_blocks_for(pages->blocks, bytes), fresh;
    lull_lock_take(&pages->lock);
    char *start = claim_run(pages, bytes >> pages->shift, in_one_block);
    if (!start && (fresh = take_blocks(pages, run)) != LULL_NO_BLOCK) {
        /* It may begin in spare pages just before the fresh blocks, and not need the last. */
        start = claim_run(pages, bytes >> pages->shift, in_one_block);
        release_unused(pages, fresh, fresh + run);
    }
    lull_lock_drop(&pages->lock);
    return start;
}

void lull_pages_free(lull_pages *pages, const char *start, size_t bytes) {
    size_t first = lull_page_index(pages, start), count = bytes >> pages->shift;
    lull_lock_take(&pages->lock);
    make_spare(pages, first, count);
    for (size_t page = first; page < first + count; page++) pages->used[page / pages->per_block]--;
    release_unused(pages, first / pages->per_block, (first + count - 1) / pages->per_block + 1);
    lull_lock_drop(&pages->lock);
}
