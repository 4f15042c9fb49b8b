/* Runs of pages, cut from old blocks. jemalloc's slabs are 1, 3, 5 or 7 pages long, so they pack
 * well only if they may share a block and cross from one into the next. */
#ifndef LULL_CORE_MALLOC_PAGES_H
#define LULL_CORE_MALLOC_PAGES_H

#include <lull/kit/heap.h>

#pragma GCC visibility push(hidden)

/* Longer runs share the last window. */
#define WINDOWED_LENGTHS 16

/* No spare run of some length starts outside these pages. Zeroed is empty. */
typedef struct page_window {
    size_t first, end;
} page_window;

typedef struct lull_pages {
    lull_blocks *blocks;
    unsigned shift;
    size_t per_block;
    size_t *spare_bytes; /* Gains each block that is taken, and loses each that is given back. */

    lull_lock lock;
    bool *is_spare;                           /* By page: in one of these blocks, and in no run. */
    uint32_t *used;                           /* By block: its pages that are in runs. */
    page_window windows[2][WINDOWED_LENGTHS]; /* By `in_one_block`, and by length less one. */
} lull_pages;

/* A page is no larger than a block. */
bool lull_pages_init(lull_pages *pages, lull_heap *heap, size_t page_bytes, size_t *spare_bytes);

LULL_INLINE size_t lull_page_index(const lull_pages *pages, const void *address) {
    return (size_t)((const char *)address - pages->blocks->base) >> pages->shift;
}

/* Any thread may call these. NULL if there is no room. */
char *lull_pages_take(lull_pages *pages, size_t bytes, bool in_one_block);
void lull_pages_free(lull_pages *pages, const char *start, size_t bytes);

#pragma GCC visibility pop

#endif
