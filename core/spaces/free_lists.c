/* Sweeping blocks into free lists. */
#include "spaces/holes.h"
#include <lull/kit/verifier.h>

enum { BRIDGE_BLOCKS_PER_MUTATOR = 16 };

bool lull_free_lists_init_apart(lull_free_lists *lists, lull_heap *heap) {
    lists->heap = heap;
    lists->sweep.heap = heap;
    lists->is_apart = lists != heap->free_lists;
    lists->caches = lull_metadata_new(heap, cache_count(heap) * sizeof *lists->caches);
    lists->holes =
        lull_side_table_new(heap, heap->blocks.count * sizeof *lists->holes, heap->blocks.capacity);
    lists->stripes = lull_stripes_for(heap->settings.workers / heap->blocks.homes);
    lists->indexes = lull_metadata_new(heap, (size_t)heap->blocks.homes * lists->stripes *
                                                 sizeof *lists->indexes);
    return lists->caches && lists->holes && lists->indexes;
}

static void forget(void *lists) { lull_free_lists_clear(lists); }
static void declare(void *lists, lull_verifier *verifier) {
    lull_free_lists_declare(lists, verifier);
}

bool lull_free_lists_init(lull_free_lists *lists, lull_heap *heap) {
    heap->free_lists = lists;
    return lull_free_lists_init_apart(lists, heap) &&
           lull_space_add(heap, (lull_space){lists, &lists->bytes, forget, declare}) &&
           lull_counter_publish(heap, "empty_block_bytes", &lists->sweep.freed_bytes) &&
           lull_counter_publish(heap, "holes", &lists->hole_count) &&
           lull_counter_publish(heap, "hole_bytes", &lists->hole_bytes) &&
           lull_counter_publish(heap, "small_hole_bytes", &lists->small_hole_bytes) &&
           lull_counter_publish(heap, "sliver_bytes", &lists->sliver_bytes);
}

static void forget_holes(lull_free_lists *lists) {
    memset(lists->caches, 0, cache_count(lists->heap) * sizeof *lists->caches);
    for (lull_hole_index *index = lists->indexes; index < indexes_end(lists); index++)
        empty_index(index);
    LULL_SET(lists->bytes, 0);
    LULL_SET(lists->misfit_bytes, 0);
    /* Pairs with the acquire of a thread that empties its cache: it then sees the horizon. */
    LULL_RELEASE(lists->epoch, lists->epoch + 1);
}

void lull_free_lists_clear(lull_free_lists *lists) {
    forget_holes(lists);
    lists->sweep.horizon = 0;
    lists->sweep.blocks = (lull_cursor){0};
    LULL_SET(lists->heap->unswept_garbage, 0);
}

void lull_free_lists_begin_sweep(lull_free_lists *lists) {
    lull_free_lists_clear(lists);
    lull_sweep_begin(&lists->sweep, lists->heap);
}

void lull_free_lists_begin_lazy_sweep(lull_free_lists *lists, size_t marked_bytes) {
    lull_free_lists_begin_sweep(lists);
    LULL_SET(lists->heap->unswept_garbage, lull_minus(lull_used_bytes(lists->heap), marked_bytes));
}

void lull_free_lists_finish_sweep(lull_free_lists *lists, lull_pause *pause) {
    if (!lull_cursor_is_finished(&lists->sweep.blocks))
        lull_pause_share_steps_until(pause, "sweep", lull_free_lists_sweep_step, lists, UINT64_MAX);
}

void lull_free_lists_collect(lull_free_lists *lists, lull_compactor *compactor, lull_pause *pause,
                             bool lazily) {
    lull_marker *marker = compactor->marker;
    if (pause->is_last_resort) {
        lull_compact(compactor, pause);
        return;
    }
    lull_marker_begin(marker, LULL_BLOCK_OLD);
    lull_marker_finish_fully(marker, pause);
    lull_free_lists_begin_lazy_sweep(lists, marker->marked_bytes);
    if (!lazily) lull_free_lists_finish_sweep(lists, pause);
    /* With so little free, moving objects would not help. */
    pause->did_its_utmost = marker->marked_bytes > lists->heap->blocks.capacity / 32 * 31;
}

double lull_free_lists_usable_share(const lull_free_lists *lists) {
    uint64_t small = LULL_GET(lists->small_hole_bytes);
    uint64_t usable =
        LULL_GET(lists->sweep.freed_bytes) + lull_minus(LULL_GET(lists->hole_bytes), small) + 1;
    return (double)usable / (double)(usable + small + LULL_GET(lists->sliver_bytes));
}

void lull_free_lists_sweep(lull_free_lists *lists, uint32_t block) {
    lull_heap *heap = lists->heap;
    lull_block_holes found = {0};
    lull_hole **link = &found.first;
    size_t count = 0, small = 0, slivers = 0;
    char *end = lull_block_end(&heap->blocks, block);
    for (lull_span run = {NULL, lull_block_start(&heap->blocks, block)}; run.limit < end;) {
        run.cursor = lull_bitmap_find(heap->marks, run.limit, end, false);
        run.limit = lull_bitmap_find(heap->marks, run.cursor, end, true);
        if (lull_span_bytes(run) < MIN_HOLE) {
            slivers += lull_span_bytes(run);
            continue;
        }
        count++;
        small += lull_span_bytes(run) < SMALL_HOLE ? lull_span_bytes(run) : 0;
        if (heap->blocks.poison) lull_discard(&heap->blocks, run.cursor, lull_span_bytes(run));
        *link = make_hole(run, NULL);
        link = &(*link)->next;
        found.bytes += lull_span_bytes(run);
        found.largest = lull_max(found.largest, lull_span_bytes(run));
    }
    lull_clear_marks(heap, block);
    LULL_ADD(lists->sliver_bytes, slivers);
    if (!found.largest) return;
    LULL_ADD(lists->hole_count, count);
    LULL_ADD(lists->hole_bytes, found.bytes);
    LULL_ADD(lists->small_hole_bytes, small);
    lull_hole_index *index = &lists->indexes[lull_home_of(&heap->blocks, block) * lists->stripes +
                                             block % lists->stripes];
    lull_lock_take_as(&index->lock, INDEX_LOCK);
    lists->holes[block] = found;
    index_block(lists, index, class_of(found.largest), block);
    LULL_ADD(lists->bytes, found.bytes);
    lull_lock_drop(&index->lock);
}

static void sweep_block(void *context, uint32_t block, size_t live_bytes) {
    (void)live_bytes;
    lull_free_lists *lists = context;
    lull_heap *heap = lists->heap;
    unsigned large = lull_kind_of(&heap->blocks, block) & LULL_BLOCK_LARGE;
    lull_block_make_old(&heap->blocks, block, large); /* Now it is past the sweep's horizon. */
    if (large || heap->blocks.table[block].packed)
        lull_clear_marks(heap, block);
    else
        lull_free_lists_sweep(lists, block);
}

/* A block that was listed is in no thread's hands, so it can be swept at once. Some are, to tide
 * the mutators over the handshake. */
void lull_free_lists_retire(lull_free_lists *lists) {
    lull_heap *heap = lists->heap;
    lull_block_list bridge = {0};
    size_t wanted =
        BRIDGE_BLOCKS_PER_MUTATOR * lull_min(LULL_GET(heap->world.active_mutators), heap->cores);
    /* Before the handshake, so that no thread sees the last sweep's end with the next's start. */
    LULL_SET(lists->sweep.blocks.end, 0);
    lull_lock_take(&lists->refill_lock);
    lock_indexes(lists);
    for (size_t i = 0, count = (size_t)(indexes_end(lists) - lists->indexes); i < count; i++) {
        lull_block_list *first = lists->indexes[i].by_largest_hole;
        for (lull_block_list *list = first + LULL_HOLE_CLASSES; list-- > first;)
            while (list->count && bridge.count < wanted * (i + 1) / count)
                lull_block_list_push(&heap->blocks, &bridge,
                                     lull_block_list_pop(&heap->blocks, list));
    }
    LULL_SET(lists->sweep.horizon, lull_packs_turn_white(heap));
    forget_holes(lists);
    unlock_indexes(lists);
    lull_lock_drop(&lists->refill_lock);
    while (bridge.count)
        lull_sweep_block(&lists->sweep, lull_block_list_pop(&heap->blocks, &bridge), sweep_block,
                         lists);
}

void lull_free_lists_open_sweep(lull_free_lists *lists) {
    lull_cursor *cursor = &lists->sweep.blocks;
    LULL_SET(cursor->next, 0);
    /* Pairs with the acquire in lull_cursor_is_finished. */
    LULL_RELEASE(cursor->end, LULL_GET(lists->heap->blocks.extent));
}

size_t lull_free_lists_sweep_step(void *context, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    lull_free_lists *lists = context;
    size_t covered = lull_sweep_step(&lists->sweep, sweep_block, lists);
    if (!covered) LULL_SET(lists->heap->unswept_garbage, 0);
    return covered;
}

static void declare_chain(lull_verifier *verifier, const lull_hole *hole) {
    for (; hole; hole = hole->next) lull_declare_free(verifier, hole, hole->bytes);
}

static void declare_cache(lull_verifier *verifier, const lull_hole_cache *cache) {
    declare_chain(verifier, cache->chain);
    for (unsigned size_class = 0; size_class < LULL_HOLE_CLASSES; size_class++)
        declare_chain(verifier, cache->bins[size_class]);
}

void lull_free_lists_declare(const lull_free_lists *lists, lull_verifier *verifier) {
    lull_heap *heap = lists->heap;
    verifier->marked_until = lists->sweep.horizon;
    for (const lull_hole_index *index = lists->indexes; index < indexes_end(lists); index++)
        for (unsigned size_class = 0; size_class < LULL_HOLE_CLASSES; size_class++)
            for (lull_block_list list = index->by_largest_hole[size_class]; list.count;)
                declare_chain(verifier,
                              lists->holes[lull_block_list_pop(&heap->blocks, &list)].first);
    for (unsigned worker = 0; worker < cache_count(heap); worker++)
        declare_cache(verifier, &lists->caches[worker]);
    LULL_EACH_THREAD (thread, heap)
        if (thread->holes && thread->holes->epoch == lists->epoch)
            declare_cache(verifier, thread->holes);
}
