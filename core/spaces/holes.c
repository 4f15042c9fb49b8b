/* Allocating from free lists. */
#include "spaces/holes.h"

/* Before a fresh block, try this many steps of the sweep. */
enum { LAZY_STEPS = 4 };

enum { NEIGHBOUR_BYTES = 32, PLAB_BYTES = 8192 };

/* A long object's own class has holes that are too short for it, but also those that its like have
 * left. It tries so many of them, and files each miss one class lower, out of the next one's way.
 */
enum { NEAR_FIT_TRIES = 16 };

static uint32_t pop_block(const lull_free_lists *lists, lull_hole_index *index,
                          unsigned size_class) {
    lull_block_list *list = &index->by_largest_hole[size_class];
    if (list->count == 1) LULL_SET(index->occupied, index->occupied & ~(UINT64_C(1) << size_class));
    return lull_block_list_pop(&lists->heap->blocks, list);
}

static uint32_t pop_near_fit(const lull_free_lists *lists, lull_hole_index *index, size_t bytes) {
    unsigned own = class_of(bytes);
    for (int tries = 0; tries < NEAR_FIT_TRIES && index->by_largest_hole[own].count; tries++) {
        uint32_t block = pop_block(lists, index, own);
        if (lists->holes[block].largest >= bytes) return block;
        index_block(lists, index, own - 1, block);
    }
    return LULL_NO_BLOCK;
}

/* The tightest block that will do, so that the long holes are left for long objects. */
static lull_hole *take_chain_from(lull_free_lists *lists, lull_hole_index *index, size_t bytes) {
    if (!(LULL_GET(index->occupied) >> class_of(bytes))) return NULL;
    lull_hole *chain = NULL;
    lull_lock_take_as(&index->lock, INDEX_LOCK);
    uint64_t fitting = index->occupied & classes_for(bytes);
    uint64_t worthwhile = fitting & classes_for(WORTHWHILE_HOLE);
    uint32_t block =
        fitting
            ? pop_block(lists, index, worthwhile ? lull_lowest_bit(worthwhile) : lull_log2(fitting))
            : pop_near_fit(lists, index, bytes);
    if (block != LULL_NO_BLOCK) {
        const lull_block_holes *holes = &lists->holes[block];
        LULL_SUB(lists->bytes, holes->bytes);
        chain = holes->first;
        if (lists->heap->blocks.homes > 1) lull_holes_count_if_spilled(lists, holes);
    }
    lull_lock_drop(&index->lock);
    return chain;
}

static lull_hole *take_chain(lull_free_lists *lists, size_t bytes) {
    size_t home =
        lists->heap->blocks.homes > 1 ? lull_home_with_holes(lists, classes_for(bytes)) : 0;
    lull_hole_index *stripes = &lists->indexes[home * lists->stripes];
    if (lists->stripes == 1) return take_chain_from(lists, stripes, bytes);
    lull_hole *chain = NULL;
    for (unsigned own = lull_stripe(), i = 0; !chain && i < lists->stripes; i++)
        chain = take_chain_from(lists, &stripes[(own + i) % lists->stripes], bytes);
    return chain;
}

LULL_INLINE void put_in_class(lull_hole_cache *cache, unsigned size_class, lull_span span) {
    cache->bins[size_class] = make_hole(span, cache->bins[size_class]);
    cache->occupied |= UINT64_C(1) << size_class;
}

LULL_INLINE void put_in_bin(lull_hole_cache *cache, lull_span span) {
    if (lull_span_bytes(span) >= MIN_HOLE)
        put_in_class(cache, class_of(lull_span_bytes(span)), span);
}

LULL_INLINE lull_span unlink_hole(lull_hole **link) {
    lull_hole *hole = *link;
    *link = hole->next;
    __builtin_prefetch(hole->next, 1);
    LULL_DECLARE_USED(hole, hole->bytes);
    return (lull_span){(char *)hole, (char *)hole + hole->bytes};
}

LULL_INLINE lull_span pop_hole(lull_hole_cache *cache, unsigned size_class) {
    lull_span span = unlink_hole(&cache->bins[size_class]);
    if (!cache->bins[size_class]) cache->occupied &= ~(UINT64_C(1) << size_class);
    return span;
}

LULL_INLINE lull_span take_from_bins(lull_hole_cache *cache, size_t bytes) {
    uint64_t fitting = cache->occupied & classes_for(bytes);
    return fitting ? pop_hole(cache, lull_lowest_bit(fitting)) : (lull_span){0};
}

static lull_span take_near_fit(lull_hole_cache *cache, size_t bytes) {
    unsigned own = class_of(bytes);
    for (int tries = 0; bytes > MAX_EXACT && tries < NEAR_FIT_TRIES && cache->bins[own]; tries++) {
        lull_span span = pop_hole(cache, own);
        if (lull_span_bytes(span) >= bytes) return span;
        put_in_class(cache, own - 1, span);
    }
    return (lull_span){0};
}

LULL_INLINE lull_span take_from_chains(lull_free_lists *lists, lull_hole_cache *cache,
                                       size_t bytes) {
    while (cache->chain || (cache->chain = take_chain(lists, bytes))) {
        lull_span span = unlink_hole(&cache->chain);
        if (lull_span_bytes(span) >= bytes) return span;
        put_in_bin(cache, span);
    }
    return take_near_fit(cache, bytes);
}

LULL_INLINE lull_span take(lull_free_lists *lists, lull_hole_cache *cache, size_t bytes) {
    lull_span span = take_from_bins(cache, bytes);
    return span.cursor ? span : take_from_chains(lists, cache, bytes);
}

lull_span lull_free_lists_take(lull_free_lists *lists, unsigned worker, lull_span rest,
                               size_t bytes) {
    lull_hole_cache *cache = cache_at_home(lists, worker);
    put_in_bin(cache, rest);
    return take(lists, cache, bytes);
}

/* `thread` is the one that stalls for the sweep, or NULL. */
static lull_span sweep_or_grow(lull_free_lists *lists, lull_hole_cache *cache, size_t bytes,
                               lull_thread *thread) {
    lull_blocks *blocks = &lists->heap->blocks;
    if (lists->is_apart) return (lull_span){0};
    if (lull_cursor_is_finished(&lists->sweep.blocks)) {
        LULL_ADD(lists->misfit_bytes, blocks->size);
        return lull_blocks_take_old(blocks);
    }
    lull_stall stall = thread ? lull_stall_begin(thread) : (lull_stall){0};
    lull_span span = {0};
    bool sweeping = true;
    for (unsigned steps = 1; sweeping && !span.cursor; steps++) {
        sweeping = lull_free_lists_sweep_step(lists, 0, false);
        span = take_from_chains(lists, cache, bytes);
        if (!span.cursor && (steps >= LAZY_STEPS || !sweeping)) span = lull_blocks_take_old(blocks);
    }
    lull_stall_end(thread, stall, "sweep");
    return span;
}

lull_span lull_free_lists_take_or_grow(lull_free_lists *lists, unsigned worker, lull_span rest,
                                       size_t bytes) {
    lull_span hole = lull_free_lists_take(lists, worker, rest, bytes);
    return hole.cursor ? hole : sweep_or_grow(lists, cache_at_home(lists, worker), bytes, NULL);
}

LULL_INLINE lull_span cut_span(lull_free_lists *lists, lull_hole_cache *cache, size_t min_bytes,
                               size_t max_bytes, lull_thread *thread) {
    if (lull_span_bytes(cache->open) < min_bytes) {
        put_in_bin(cache, cache->open);
        /* A tight fit comes last: it would part the object from the next, which often holds it. */
        cache->open = take_from_bins(cache, min_bytes + NEIGHBOUR_BYTES);
        if (!cache->open.cursor) cache->open = take_from_chains(lists, cache, min_bytes);
        if (!cache->open.cursor) cache->open = sweep_or_grow(lists, cache, min_bytes, thread);
        if (!cache->open.cursor) cache->open = take_from_bins(cache, min_bytes);
    }
    return lull_span_cut(&cache->open, max_bytes);
}

/* Not if its block is waiting to be swept, nor if it is black and a snooping thread may get it. */
LULL_INLINE void keep_rest_of_span(const lull_free_lists *lists, lull_hole_cache *cache,
                                   lull_span rest, bool shared) {
    const lull_blocks *blocks = &lists->heap->blocks;
    if (lull_span_bytes(rest) >= MIN_HOLE &&
        LULL_GET(lull_block_at(blocks, rest.cursor)->born) > LULL_GET(lists->sweep.horizon) &&
        !(shared && lull_allocates_black_at(lists->heap, rest.cursor)))
        put_in_bin(cache, rest);
}

static lull_span cut_shared_span(lull_free_lists *lists, size_t min_bytes, size_t max_bytes,
                                 lull_thread *thread, lull_span rest) {
    lull_hole_cache *cache = cache_at_home(lists, lists->heap->settings.workers);
    lull_lock_take(&lists->refill_lock);
    keep_rest_of_span(lists, cache, rest, true);
    lull_span span = cut_span(lists, cache, min_bytes, max_bytes, thread);
    lull_lock_drop(&lists->refill_lock);
    return span;
}

lull_span lull_free_lists_refill(lull_free_lists *lists, size_t min_bytes, size_t max_bytes) {
    return cut_shared_span(lists, min_bytes, max_bytes, NULL, (lull_span){0});
}

/* NULL if a block for each thread would be too much of the heap. */
LULL_COLD static lull_hole_cache *renew_cache(const lull_free_lists *lists, lull_thread *thread) {
    lull_heap *heap = thread->heap;
    if (LULL_GET(heap->world.active_mutators) * heap->blocks.size >
        LULL_GET(heap->blocks.committed) / 32)
        return NULL;
    if (!thread->holes) thread->holes = lull_metadata_new(heap, sizeof *thread->holes);
    if (thread->holes) *thread->holes = (lull_hole_cache){.epoch = LULL_ACQUIRE(lists->epoch)};
    return thread->holes;
}

LULL_INLINE lull_span refill(lull_thread *thread, lull_span rest, size_t min_bytes,
                             size_t max_bytes) {
    const lull_heap *heap = thread->heap;
    lull_free_lists *lists = heap->free_lists;
    lull_hole_cache *cache = thread->holes;
    if (LULL_UNLIKELY(!cache || cache->epoch != LULL_GET(lists->epoch)))
        cache = renew_cache(lists, thread);
    if (cache) keep_rest_of_span(lists, cache, rest, false);
    lull_span span = cache ? cut_span(lists, cache, min_bytes, max_bytes, thread)
                           : cut_shared_span(lists, min_bytes, max_bytes, thread, rest);
    /* Until its stack is scanned, only an instance that is traced keeps the thread's loaders. */
    if (lull_span_bytes(span) && !(thread->mutator.barriers & LULL_BARRIER_SNOOP) &&
        lull_allocates_black_at(heap, span.cursor))
        lull_bitmap_set(heap->marks, span.cursor, lull_span_bytes(span), true);
    return span;
}

/* An object that gets memory of its own leaves the TLAB as it is. */
lull_span lull_free_lists_refill_thread(lull_thread *thread, size_t min_bytes, size_t max_bytes) {
    lull_span rest = max_bytes > min_bytes ? lull_take_back_span(thread) : (lull_span){0};
    return refill(thread, rest, min_bytes, max_bytes);
}

lull_span lull_free_lists_refill_plab(lull_thread *thread, lull_span rest, size_t bytes) {
    return refill(thread, rest, bytes, bytes ? lull_max(bytes, PLAB_BYTES) : 0);
}

bool lull_free_lists_admit_large(lull_heap *heap, size_t bytes) {
    LULL_ADD(heap->free_lists->misfit_bytes, bytes);
    while (!lull_blocks_have_run(&heap->blocks, lull_blocks_for(&heap->blocks, bytes)))
        for (unsigned steps = 0; steps < LAZY_STEPS; steps++)
            if (!lull_free_lists_sweep_step(heap->free_lists, 0, false)) return true;
    return true;
}

/* A block with less than this share of it in holes is not worth emptying. */
enum { SPARSE_SHARE = 8 };

/* `wanted` is the room that the objects to be moved still lack. */
static bool may_be_emptied(const lull_free_lists *lists, uint32_t block, int64_t *wanted) {
    const lull_blocks *blocks = &lists->heap->blocks;
    size_t room = lists->holes[block].bytes;
    bool may =
        *wanted <= 0 && room >= blocks->size / SPARSE_SHARE && !LULL_GET(blocks->table[block].pins);
    *wanted += (int64_t)(may ? blocks->size : 0) - (int64_t)room;
    return may;
}

uint32_t lull_free_lists_withdraw_sparse(lull_free_lists *lists, uint32_t *withdrawn) {
    lull_blocks *blocks = &lists->heap->blocks;
    uint32_t count = 0;
    int64_t wanted = 1;
    lock_indexes(lists);
    for (lull_hole_index *index = lists->indexes; index < indexes_end(lists); index++) {
        lull_block_list before[LULL_HOLE_CLASSES];
        memcpy(before, index->by_largest_hole, sizeof before);
        uint64_t occupied = index->occupied;
        empty_index(index);
        LULL_EACH_BIT (classes, occupied) {
            unsigned size_class = lull_lowest_bit(classes);
            for (lull_block_list rest = before[size_class]; rest.count;) {
                uint32_t block = lull_block_list_pop(blocks, &rest);
                if (may_be_emptied(lists, block, &wanted)) {
                    withdrawn[count++] = block;
                    LULL_SUB(lists->bytes, lists->holes[block].bytes);
                } else {
                    index_block(lists, index, size_class, block);
                }
            }
        }
    }
    unlock_indexes(lists);
    return count;
}
