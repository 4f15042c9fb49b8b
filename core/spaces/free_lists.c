#include <lull/kit/free_lists.h>
#include <lull/kit/verifier.h>
#include <string.h>

enum {
    MIN_HOLE = 24,         /* A smaller one waits until a neighbour dies. */
    MAX_EXACT = 256,       /* Up to here each size has a class; then each power of two has. */
    WORTHWHILE_HOLE = 512, /* Blocks with only smaller holes are slow to fill, and go last. */
};

typedef struct lull_block_holes {
    lull_hole *first;
    size_t bytes;
} lull_block_holes;

static unsigned class_of(size_t bytes) {
    if (bytes <= MAX_EXACT) return (unsigned)bytes / 8;
    return MAX_EXACT / 8 + 1 + lull_log2(bytes) - lull_log2(MAX_EXACT);
}

/* The classes in which every hole has room for `bytes`. */
static uint64_t classes_for(size_t bytes) { return ~UINT64_C(0) << (class_of(bytes - 8) + 1); }

static size_t cache_count(const lull_heap *heap) { return heap->settings.workers + 1; }

bool lull_free_lists_init(lull_free_lists *lists, lull_heap *heap) {
    lists->heap = heap;
    heap->listed_bytes = &lists->bytes;
    lists->caches = lull_metadata_new(heap, cache_count(heap) * sizeof *lists->caches);
    lists->holes = lull_table_new(heap, heap->blocks.count * sizeof *lists->holes);
    return lists->caches && lists->holes;
}

void lull_free_lists_clear(lull_free_lists *lists) {
    memset(lists->caches, 0, cache_count(lists->heap) * sizeof *lists->caches);
    memset(lists->by_largest_hole, 0, sizeof lists->by_largest_hole);
    lists->occupied = lists->bytes = 0;
    lists->open = (lull_span){0};
    lists->sweep = (lull_sweep){0};
}

void lull_free_lists_begin_sweep(lull_free_lists *lists) {
    lull_free_lists_clear(lists);
    lull_sweep_begin(&lists->sweep, lists->heap);
}

LULL_INLINE lull_hole *make_hole(lull_span span, lull_hole *next) {
    lull_hole *hole = (lull_hole *)span.cursor;
    LULL_DECLARE_FREE(hole, lull_span_bytes(span));
    LULL_DECLARE_USED(hole, sizeof *hole);
    *hole = (lull_hole){next, lull_span_bytes(span)};
    return hole;
}

void lull_free_lists_sweep(lull_free_lists *lists, uint32_t block) {
    lull_heap *heap = lists->heap;
    lull_block_holes found = {0};
    lull_hole **link = &found.first;
    size_t largest = 0;
    char *end = lull_block_end(&heap->blocks, block);
    for (lull_span run = {NULL, lull_block_start(&heap->blocks, block)}; run.limit < end;) {
        run.cursor = lull_bitmap_find(heap->marks, run.limit, end, false);
        run.limit = lull_bitmap_find(heap->marks, run.cursor, end, true);
        if (lull_span_bytes(run) < MIN_HOLE) continue;
        if (heap->blocks.poison) lull_discard(&heap->blocks, run.cursor, lull_span_bytes(run));
        *link = make_hole(run, NULL);
        link = &(*link)->next;
        found.bytes += lull_span_bytes(run);
        largest = lull_max(largest, lull_span_bytes(run));
    }
    lull_clear_marks(heap, block);
    if (!largest) return;
    lull_lock_take(&lists->lock);
    lists->holes[block] = found;
    lull_block_list_push(&heap->blocks, &lists->by_largest_hole[class_of(largest)], block);
    lists->occupied |= UINT64_C(1) << class_of(largest);
    LULL_SET(lists->bytes, lists->bytes + found.bytes);
    lull_lock_drop(&lists->lock);
}

static void sweep_block(void *context, uint32_t block, size_t live_bytes) {
    (void)live_bytes;
    lull_free_lists *lists = context;
    lull_heap *heap = lists->heap;
    unsigned large = lull_kind_of(&heap->blocks, block) & LULL_BLOCK_LARGE;
    lull_block_make_old(&heap->blocks, block, large); /* Now it is past the sweep's horizon. */
    if (large)
        lull_clear_marks(heap, block);
    else
        lull_free_lists_sweep(lists, block);
}

size_t lull_free_lists_sweep_step(void *context, unsigned lane, bool alone) {
    (void)lane, (void)alone;
    lull_free_lists *lists = context;
    return lull_sweep_step(&lists->sweep, sweep_block, lists);
}

/* The tightest block that will do, so that the long holes are left for long objects. */
static lull_hole *take_chain(lull_free_lists *lists, size_t bytes) {
    lull_hole *chain = NULL;
    lull_lock_take(&lists->lock);
    uint64_t fitting = lists->occupied & classes_for(bytes);
    uint64_t worthwhile = fitting & classes_for(WORTHWHILE_HOLE);
    if (fitting) {
        unsigned size_class = worthwhile ? lull_lowest_bit(worthwhile) : lull_log2(fitting);
        lull_block_list *list = &lists->by_largest_hole[size_class];
        const lull_block_holes *holes =
            &lists->holes[lull_block_list_pop(&lists->heap->blocks, list)];
        if (!list->count) lists->occupied &= ~(UINT64_C(1) << size_class);
        LULL_SET(lists->bytes, lists->bytes - holes->bytes);
        chain = holes->first;
    }
    lull_lock_drop(&lists->lock);
    return chain;
}

LULL_INLINE void put_in_bin(lull_hole_cache *cache, lull_span span) {
    if (lull_span_bytes(span) < MIN_HOLE) return;
    unsigned size_class = class_of(lull_span_bytes(span));
    cache->bins[size_class] = make_hole(span, cache->bins[size_class]);
    cache->occupied |= UINT64_C(1) << size_class;
}

LULL_INLINE lull_span unlink_hole(lull_hole **link) {
    lull_hole *hole = *link;
    *link = hole->next;
    __builtin_prefetch(hole->next, 1);
    LULL_DECLARE_USED(hole, hole->bytes);
    return (lull_span){(char *)hole, (char *)hole + hole->bytes};
}

lull_span lull_free_lists_take(lull_free_lists *lists, unsigned worker, lull_span rest,
                               size_t bytes) {
    lull_hole_cache *cache = &lists->caches[worker];
    put_in_bin(cache, rest);
    uint64_t fitting = cache->occupied & classes_for(bytes);
    if (fitting) {
        unsigned size_class = lull_lowest_bit(fitting);
        lull_span span = unlink_hole(&cache->bins[size_class]);
        if (!cache->bins[size_class]) cache->occupied &= ~(UINT64_C(1) << size_class);
        return span;
    }
    while (cache->chain || (cache->chain = take_chain(lists, bytes))) {
        lull_span span = unlink_hole(&cache->chain);
        if (lull_span_bytes(span) >= bytes) return span;
        put_in_bin(cache, span);
    }
    return (lull_span){0};
}

lull_span lull_free_lists_take_or_grow(lull_free_lists *lists, unsigned worker, lull_span rest,
                                       size_t bytes) {
    lull_span hole = lull_free_lists_take(lists, worker, rest, bytes);
    while (!hole.cursor && lull_free_lists_sweep_step(lists, worker, false))
        hole = lull_free_lists_take(lists, worker, (lull_span){0}, bytes);
    return hole.cursor ? hole : lull_blocks_take_old(&lists->heap->blocks);
}

lull_span lull_free_lists_refill(lull_free_lists *lists, size_t min_bytes, size_t max_bytes) {
    lull_lock_take(&lists->refill_lock);
    if (lull_span_bytes(lists->open) < min_bytes)
        lists->open = lull_free_lists_take_or_grow(lists, (unsigned)lists->heap->settings.workers,
                                                   lists->open, min_bytes);
    lull_span span = lists->open;
    if (lull_span_bytes(span) > max_bytes) span.limit = span.cursor + max_bytes;
    lists->open.cursor = span.limit;
    lull_lock_drop(&lists->refill_lock);
    return span;
}

static void declare_chain(lull_verifier *verifier, const lull_hole *hole) {
    for (; hole; hole = hole->next) lull_declare_free(verifier, hole, hole->bytes);
}

void lull_free_lists_declare(const lull_free_lists *lists, lull_verifier *verifier) {
    const lull_heap *heap = lists->heap;
    verifier->marked_until = lists->sweep.horizon;
    for (unsigned size_class = 0; size_class < LULL_HOLE_CLASSES; size_class++) {
        lull_block_list list = lists->by_largest_hole[size_class];
        while (list.count)
            declare_chain(verifier,
                          lists->holes[lull_block_list_pop(&lists->heap->blocks, &list)].first);
        for (unsigned worker = 0; worker < cache_count(heap); worker++)
            declare_chain(verifier, lists->caches[worker].bins[size_class]);
    }
    for (unsigned worker = 0; worker < cache_count(heap); worker++)
        declare_chain(verifier, lists->caches[worker].chain);
}
