/* Finding the free lines of blocks, and listing the blocks that have any. */
#include "spaces/lines.h"
#include <lull/kit/verifier.h>
#include <string.h>

enum { LINES_PER_WORD = LULL_BITMAP_STRIDE / LULL_LINE_BYTES, BITS_PER_LINE = 64 / LINES_PER_WORD };

/* A bit for each word that is in use. */
LULL_INLINE uint64_t used_at(const lull_lines *lines, const char *address) {
    return *lull_bitmap_word(lines->occupancy, address) ^ (lines->is_counted ? UINT64_MAX : 0);
}

LULL_INLINE bool is_free(uint64_t used, unsigned line) {
    return !(used >> line * BITS_PER_LINE & ((1U << BITS_PER_LINE) - 1));
}

/* Subtracting one from each line's bits borrows only where they are all clear. */
LULL_INLINE bool has_free_line(uint64_t used) {
    uint64_t ones = UINT64_MAX / LULL_LINE_BITS;
    return (used - ones) & ~used & ones << (BITS_PER_LINE - 1);
}

LULL_INLINE bool is_free_at(const lull_lines *lines, const char *line) {
    return is_free(used_at(lines, line), (uintptr_t)line / LULL_LINE_BYTES % LINES_PER_WORD);
}

lull_span lull_next_hole(const lull_lines *lines, lull_span *unsearched) {
    char *at = unsearched->cursor;
    while (at < unsearched->limit && !is_free_at(lines, at))
        at += has_free_line(used_at(lines, at))
                  ? LULL_LINE_BYTES
                  : LULL_BITMAP_STRIDE - (uintptr_t)at % LULL_BITMAP_STRIDE;
    lull_span hole = {at, at};
    while (hole.limit < unsearched->limit && is_free_at(lines, hole.limit))
        hole.limit += LULL_LINE_BYTES;
    unsearched->cursor = hole.limit;
    return hole;
}

static lull_block_lines count_lines(const lull_lines *lines, uint32_t block, size_t live_bytes) {
    const lull_blocks *blocks = &lines->heap->blocks;
    lull_span rest = lull_block_span(blocks, block);
    lull_block_lines found = {(uint32_t)live_bytes};
    uint32_t run = 0;
    for (const char *at = rest.cursor; at < rest.limit; at += LULL_BITMAP_STRIDE) {
        uint64_t used = used_at(lines, at);
        if (!has_free_line(used)) {
            run = 0;
            continue;
        }
        for (unsigned line = 0; line < LINES_PER_WORD; line++) {
            run = (run + 1) * is_free(used, line);
            found.free_lines += run > 0;
            found.holes += run == 1;
            found.longest_hole = (uint32_t)lull_max(found.longest_hole, run);
        }
    }
    while (blocks->poison && rest.cursor < rest.limit) {
        lull_span hole = lull_next_hole(lines, &rest);
        lull_discard(blocks, hole.cursor, lull_span_bytes(hole));
    }
    return found;
}

static uint32_t *list_of(const lull_lines *lines, unsigned home, unsigned size_class) {
    return &lines->lists[home * LULL_LINE_CLASSES + size_class];
}

static uint32_t *list_for(const lull_lines *lines, uint32_t block) {
    unsigned size_class = lines->is_counted ? lull_log2(lines->blocks[block].longest_hole) : 0;
    return list_of(lines, lull_home_of(&lines->heap->blocks, block),
                   (unsigned)lull_min(size_class, LULL_LINE_CLASSES - 1));
}

/* These two are for the holder of the lock, or a pause's leader. */
static void link_block(lull_lines *lines, uint32_t block) {
    lull_block_lines *self = &lines->blocks[block];
    uint32_t *first = list_for(lines, block);
    self->is_listed = true;
    self->previous = 0;
    if ((self->next = *first)) lines->blocks[self->next - 1].previous = block + 1;
    *first = block + 1;
    LULL_SET(lines->recyclable_bytes,
             lines->recyclable_bytes + (size_t)self->free_lines * LULL_LINE_BYTES);
}

static void unlink_block(lull_lines *lines, uint32_t block) {
    lull_block_lines *self = &lines->blocks[block];
    if (!self->is_listed) return;
    self->is_listed = false;
    *(self->previous ? &lines->blocks[self->previous - 1].next : list_for(lines, block)) =
        self->next;
    if (self->next) lines->blocks[self->next - 1].previous = self->previous;
    LULL_SET(lines->recyclable_bytes,
             lines->recyclable_bytes - (size_t)self->free_lines * LULL_LINE_BYTES);
}

uint32_t lull_lines_take_listed(lull_lines *lines, size_t bytes, unsigned homes) {
    lull_blocks *blocks = &lines->heap->blocks;
    unsigned home = blocks->homes > 1 ? lull_find_home(blocks) : 0;
    bool needs_several = lines->is_counted && bytes > LULL_LINE_BYTES;
    unsigned least = needs_several ? lull_log2((bytes - 1) / LULL_LINE_BYTES) + 1 : 0;
    uint32_t first = 0;
    lull_lock_take(&lines->lock);
    for (unsigned n = 0; n < homes && !first; n++)
        for (unsigned size_class = least; size_class < LULL_LINE_CLASSES && !first; size_class++)
            first = *list_of(lines, (home + n) % blocks->homes, size_class);
    if (first) unlink_block(lines, first - 1);
    lull_lock_drop(&lines->lock);
    return first ? first - 1 : LULL_NO_BLOCK;
}

void lull_lines_forget(lull_lines *lines) {
    const lull_blocks *blocks = &lines->heap->blocks;
    memset(lines->blocks, 0, blocks->extent * sizeof *lines->blocks);
    memset(lines->lists, 0, (size_t)blocks->homes * LULL_LINE_CLASSES * sizeof *lines->lists);
    LULL_SET(lines->recyclable_bytes, 0);
    lines->wasted_bytes = 0;
    lines->epoch++;
}

static void note_lines(void *context, uint32_t block, size_t live_bytes) {
    lull_lines *lines = context;
    if (lull_has_lines(lines->heap, block))
        lines->blocks[block] = count_lines(lines, block, live_bytes);
}

static size_t sweep_step(void *lines, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    return lull_sweep_step(&((lull_lines *)lines)->sweep, note_lines, lines);
}

void lull_lines_sweep(lull_lines *lines, lull_pause *pause) {
    const lull_blocks *blocks = &lines->heap->blocks;
    lull_lines_forget(lines);
    lull_sweep_begin(&lines->sweep, lines->heap);
    lull_pause_share_steps(pause, "sweep", sweep_step, lines);
    for (uint32_t block = blocks->extent; block-- > 0;) {
        lull_block_lines found = lines->blocks[block];
        size_t free = (size_t)found.free_lines * LULL_LINE_BYTES;
        if (found.live_bytes) lines->wasted_bytes += blocks->size - free - found.live_bytes;
        if (free) link_block(lines, block);
    }
    lull_pause_phase(pause, "sweep");
}

void lull_lines_recycle(lull_lines *lines, uint32_t block) {
    lull_blocks *blocks = &lines->heap->blocks;
    size_t dead =
        lull_bitmap_bytes_set(lines->occupancy, lull_block_start(blocks, block), blocks->size);
    if (dead == blocks->size) {
        lull_lines_withdraw(lines, block);
        lull_blocks_free(blocks, block);
        return;
    }
    lull_block_lines found = count_lines(lines, block, blocks->size - dead);
    lull_lock_take(&lines->lock);
    unlink_block(lines, block);
    lines->blocks[block] = found;
    if ((size_t)found.free_lines * LULL_LINE_BYTES >= blocks->size / LULL_RECYCLED_SHARE)
        link_block(lines, block);
    lull_lock_drop(&lines->lock);
}

void lull_lines_unlist(lull_lines *lines, uint32_t block) {
    lull_lock_take(&lines->lock);
    unlink_block(lines, block);
    lines->blocks[block] = (lull_block_lines){0};
    lull_lock_drop(&lines->lock);
}

void lull_lines_withdraw(lull_lines *lines, uint32_t block) {
    const lull_blocks *blocks = &lines->heap->blocks;
    lull_lines_unlist(lines, block);
    lull_bitmap_clear(lines->occupancy, lull_block_start(blocks, block), blocks->size);
}

static void forget(void *lines) { lull_lines_forget(lines); }

static void declare(void *context, lull_verifier *verifier) {
    const lull_lines *lines = context;
    const lull_blocks *blocks = &lines->heap->blocks;
    for (uint32_t block = 0; block < blocks->extent; block++)
        for (lull_span rest = lull_block_span(blocks, block), hole;
             lines->blocks[block].is_listed &&
             lull_span_bytes(hole = lull_next_hole(lines, &rest));)
            lull_declare_free(verifier, hole.cursor, lull_span_bytes(hole));
}

bool lull_lines_init(lull_lines *lines, lull_heap *heap) {
    lines->heap = heap;
    lines->occupancy = heap->marks;
    lines->blocks = lull_table_new(heap, heap->blocks.count * sizeof *lines->blocks);
    lines->lists = lull_metadata_new(heap, (size_t)heap->blocks.homes * LULL_LINE_CLASSES *
                                               sizeof *lines->lists);
    return lines->blocks && lines->lists &&
           lull_space_add(heap, (lull_space){lines, &lines->recyclable_bytes, forget, declare}) &&
           lull_counter_publish(heap, "empty_block_bytes", &lines->sweep.freed_bytes);
}

bool lull_lines_init_counted(lull_lines *lines, lull_heap *heap) {
    lines->is_counted = true;
    if (!lull_lines_init(lines, heap) || !lull_bitmap_init(&lines->occupancy, heap)) return false;
    lull_table_use_densely(heap, lull_bitmap_word(lines->occupancy, heap->blocks.base), 64);
    return true;
}
