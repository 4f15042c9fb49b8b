/* The pool of free blocks. */
#include "memory/numa/numa.h"
#include "memory/pool.h"
#include <string.h>

/* A run is long from so many blocks, up to this share of the heap; and so much may be spared. */
enum { LEAST_LONG_RUN = 16, LONGEST_RUN_SHARE = 16, SPARED_SHARE = 4 };

enum { EXTENT_AHEAD = 4 };

void lull_blocks_take_locked(lull_blocks *blocks, uint32_t first, uint32_t run) {
    for (uint32_t index = first; index < first + run; index++) {
        if (has_bit(blocks->free, index)) {
            unlist(blocks, index);
        } else {
            flip_bit(blocks->vacant, index);
            blocks->owed++;
        }
        blocks->table[index].head = first;
        blocks->table[index].run = first + run - index;
        lull_set_kind(blocks, index, index == first ? LULL_BLOCK_RESERVED : LULL_BLOCK_TAIL);
    }
    LULL_SET(blocks->free_count, blocks->free_count - run);
    LULL_DECLARE_USED(lull_block_start(blocks, first), (size_t)run << blocks->shift);
}

uint32_t lull_blocks_find_in(const lull_blocks *blocks, block_range range, uint32_t run) {
    return run ? find_run(blocks, range, run, ANY) : find_last(blocks, range, ANY);
}

static uint32_t take_placed(lull_blocks *blocks, uint32_t run) {
    uint32_t length = (uint32_t)lull_max(run, 1);
    lull_lock_take(&blocks->lock);
    uint32_t first = lull_numa_choose_blocks(blocks->numa, run);
    if (first != LULL_NO_BLOCK) lull_blocks_take_locked(blocks, first, length);
    lull_lock_drop(&blocks->lock);
    if (first != LULL_NO_BLOCK) lull_numa_touch_blocks(blocks->numa, first, length);
    return first;
}

uint32_t lull_blocks_take_high(lull_blocks *blocks) {
    if (blocks->numa) return take_placed(blocks, 0);
    uint32_t index = LULL_NO_BLOCK;
    lull_lock_take(&blocks->lock);
    if (blocks->free_count) {
        while (!blocks->free[blocks->highest_word]) blocks->highest_word--;
        block_range all = {blocks->lowest_word * 64, blocks->highest_word * 64 + 64};
        index = find_last(blocks, all, blocks->free_unspared_count ? UNSPARED : ANY);
        lull_blocks_take_locked(blocks, index, 1);
    }
    lull_lock_drop(&blocks->lock);
    return index;
}

static uint32_t first_fit(lull_blocks *blocks, uint32_t run, choice among) {
    if (blocks->free_count < run || (among == UNSPARED && blocks->free_unspared_count < run))
        return LULL_NO_BLOCK;
    while (!blocks->free[blocks->lowest_word]) blocks->lowest_word++;
    return find_run(blocks, (block_range){blocks->lowest_word * 64, blocks->extent}, run, among);
}

/* With room for its successor, which a program makes before it drops this one. */
static void spare(lull_blocks *blocks, uint32_t run) {
    uint32_t first = first_fit(blocks, 2 * run, UNSPARED);
    if (first == LULL_NO_BLOCK || blocks->spared_count + 2 * run > blocks->extent / SPARED_SHARE)
        return;
    for (uint32_t index = first; index < first + 2 * run; index++) flip_bit(blocks->spared, index);
    blocks->spared_count += 2 * run;
    blocks->free_unspared_count -= 2 * run;
}

/* Of blocks that have been taken. */
static void stop_sparing(lull_blocks *blocks, uint32_t first, uint32_t run) {
    for (uint32_t index = first; index < first + run; index++) {
        blocks->spared_count -= has_bit(blocks->spared, index);
        blocks->spared[index / 64] &= ~(UINT64_C(1) << index % 64);
    }
}

static bool is_long_run(const lull_blocks *blocks, uint32_t run) {
    return run >= LEAST_LONG_RUN && run <= blocks->extent / LONGEST_RUN_SHARE;
}

static uint32_t choose_low(lull_blocks *blocks, uint32_t run) {
    bool is_long = is_long_run(blocks, run);
    if (is_long && first_fit(blocks, 2 * run, SPARED) == LULL_NO_BLOCK) spare(blocks, run);
    uint32_t first = first_fit(blocks, run, is_long ? SPARED : UNSPARED);
    return first == LULL_NO_BLOCK ? first_fit(blocks, run, ANY) : first;
}

uint32_t lull_blocks_take_low(lull_blocks *blocks, uint32_t run) {
    if (blocks->numa) return take_placed(blocks, run);
    lull_lock_take(&blocks->lock);
    uint32_t first = choose_low(blocks, run);
    if (first != LULL_NO_BLOCK) lull_blocks_take_locked(blocks, first, run);
    lull_lock_drop(&blocks->lock);
    return first;
}

bool lull_blocks_have_run(lull_blocks *blocks, uint32_t run) {
    lull_lock_take(&blocks->lock);
    bool found = first_fit(blocks, run, ANY) != LULL_NO_BLOCK;
    lull_lock_drop(&blocks->lock);
    return found;
}

void lull_blocks_take_at(lull_blocks *blocks, uint32_t index, uint32_t run) {
    lull_lock_take(&blocks->lock);
    lull_blocks_take_locked(blocks, index, run);
    /* What a compaction puts here may stay for good, so room must be spared elsewhere. */
    if (!is_long_run(blocks, run)) stop_sparing(blocks, index, run);
    lull_lock_drop(&blocks->lock);
    if (blocks->numa) lull_numa_touch_blocks(blocks->numa, index, run);
}

void lull_discard(const lull_blocks *blocks, void *start, size_t bytes) {
    if (blocks->poison) {
        LULL_DECLARE_USED(start, bytes);
        memset(start, LULL_POISON_BYTE, bytes);
    }
    LULL_DECLARE_FREE(start, bytes);
}

void lull_blocks_free(lull_blocks *blocks, uint32_t index) {
    uint32_t run = blocks->table[index].run, last = index + run - 1;
    lull_discard(blocks, lull_block_start(blocks, index), (size_t)run << blocks->shift);
    lull_lock_take(&blocks->lock);
    for (uint32_t each = index; each <= last; each++) {
        lull_set_kind(blocks, each, 0);
        lull_block *block = &blocks->table[each];
        block->packed = block->is_crowded = false;
        block->starts[0] = block->starts[1] = block->sharers = 0;
        flip_bit(blocks->free, each);
        blocks->free_unspared_count += !has_bit(blocks->spared, each);
    }
    if (index / 64 < blocks->lowest_word) blocks->lowest_word = index / 64;
    if (last / 64 > blocks->highest_word) blocks->highest_word = last / 64;
    LULL_SET(blocks->free_count, blocks->free_count + run);
    lull_lock_drop(&blocks->lock);
}

void lull_blocks_extend(lull_blocks *blocks, uint32_t extent) {
    if (extent <= blocks->extent) return;
    for (uint32_t index = blocks->extent; index < extent; index += 64 - index % 64)
        blocks->free[index / 64] |= UINT64_MAX << index % 64;
    blocks->free[extent / 64] &= (UINT64_C(1) << extent % 64) - 1;
    blocks->free_unspared_count += extent - blocks->extent;
    if (blocks->extent / 64 < blocks->lowest_word) blocks->lowest_word = blocks->extent / 64;
    blocks->highest_word = extent / 64;
    LULL_DECLARE_FREE(lull_block_start(blocks, blocks->extent), (size_t)(extent - blocks->extent)
                                                                    << blocks->shift);
    LULL_SET(blocks->extent, extent);
}

void lull_blocks_commit(lull_blocks *blocks, size_t bytes) {
    lull_lock_take(&blocks->lock);
    uint32_t count =
        lull_blocks_for(blocks, lull_max(bytes, blocks->committed - lull_free_bytes(blocks)));
    /* Eden lies at the top, and leaves its pages behind when that moves; so it seldom does. */
    if (count > blocks->extent)
        lull_blocks_extend(blocks, (uint32_t)lull_min(EXTENT_AHEAD * count,
                                                      lull_blocks_for(blocks, blocks->capacity)));
    LULL_SET(blocks->free_count,
             blocks->free_count + count - lull_blocks_for(blocks, blocks->committed));
    LULL_SET(blocks->committed, (size_t)count << blocks->shift);
    lull_lock_drop(&blocks->lock);
}

void lull_block_make_old(lull_blocks *blocks, uint32_t index, unsigned also) {
    LULL_SET(blocks->table[index].born, LULL_ADD(blocks->clock, 1) + 1);
    lull_set_kind(blocks, index, LULL_BLOCK_OLD | also);
}

lull_span lull_blocks_take_old(lull_blocks *blocks) {
    uint32_t index = lull_blocks_take_low(blocks, 1);
    if (index == LULL_NO_BLOCK) return (lull_span){0};
    lull_block_make_old(blocks, index, 0);
    return lull_block_span(blocks, index);
}

/* A pause's kind of black comes first, so that no marker finds the block old and unmarked. */
void lull_blocks_adopt_old(lull_heap *heap, void *start, size_t bytes, unsigned also) {
    if (heap->allocate_marked) lull_bitmap_set(heap->marks, start, bytes, true);
    lull_block_make_old(&heap->blocks, lull_block_index(&heap->blocks, start), also);
    if (lull_allocates_black_at(heap, start)) lull_bitmap_set(heap->marks, start, bytes, true);
}

void lull_adopt_large_old(lull_heap *heap, lull_ref object) {
    lull_blocks_adopt_old(heap, object, LULL_MIN_OBJECT_BYTES, LULL_BLOCK_LARGE);
}

/* More births than any one cycle sees. The clock jumps past the limit in one step, so no block can
 * be born on the wrong side of it. */
#define BIRTHS_PER_CYCLE (UINT64_C(1) << 28)

void lull_blocks_allocate_black(lull_blocks *blocks) {
    LULL_SET(blocks->black_until, LULL_GET(blocks->clock) + BIRTHS_PER_CYCLE);
}

uint64_t lull_blocks_allocate_white(lull_blocks *blocks) {
    LULL_ADD(blocks->clock, BIRTHS_PER_CYCLE);
    return LULL_GET(blocks->black_until);
}
