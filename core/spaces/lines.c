#include "spaces/spaces.h"
#include <lull/kit/lines.h>
#include <lull/kit/verifier.h>
#include <string.h>

enum { LINES_PER_WORD = LULL_BITMAP_STRIDE / LULL_LINE_BYTES, BITS_PER_LINE = 64 / LINES_PER_WORD };

typedef struct bump {
    lull_span hole, unsearched; /* The second is the rest of the hole's block. */
} bump;

typedef struct allocator {
    uint64_t epoch;
    bump small, overflow;
    const char *missed_at; /* Where the thread's span last had too little room. */
} allocator;

LULL_INLINE bool is_free(uint64_t marks, unsigned line) {
    return !(marks >> line * BITS_PER_LINE & ((1U << BITS_PER_LINE) - 1));
}

LULL_INLINE bool is_free_at(const lull_heap *heap, const char *line) {
    return is_free(*lull_bitmap_word(heap->marks, line),
                   (uintptr_t)line / LULL_LINE_BYTES % LINES_PER_WORD);
}

/* Empty at the block's end. */
static lull_span next_hole(const lull_heap *heap, lull_span *unsearched) {
    char *at = unsearched->cursor;
    while (at < unsearched->limit && !is_free_at(heap, at)) at += LULL_LINE_BYTES;
    lull_span hole = {at, at};
    while (hole.limit < unsearched->limit && is_free_at(heap, hole.limit))
        hole.limit += LULL_LINE_BYTES;
    unsearched->cursor = hole.limit;
    return hole;
}

static void count_lines(void *context, uint32_t block, size_t live_bytes) {
    lull_lines *lines = context;
    const lull_heap *heap = lines->heap;
    if (lull_kind_of(&heap->blocks, block) & LULL_BLOCK_LARGE || heap->blocks.table[block].packed)
        return;
    lull_span rest = lull_block_span(&heap->blocks, block);
    lull_block_lines found = {(uint32_t)live_bytes};
    bool was_free = false;
    for (const uint64_t *word = lull_bitmap_word(heap->marks, rest.cursor);
         word < lull_bitmap_word(heap->marks, rest.limit); word++)
        for (unsigned line = 0; line < LINES_PER_WORD; line++) {
            found.free_lines += is_free(*word, line);
            found.holes += is_free(*word, line) & !was_free;
            was_free = is_free(*word, line);
        }
    lines->blocks[block] = found;
    while (heap->blocks.poison && rest.cursor < rest.limit) {
        lull_span hole = next_hole(heap, &rest);
        lull_discard(&heap->blocks, hole.cursor, lull_span_bytes(hole));
    }
}

static size_t sweep_step(void *lines, unsigned worker, bool alone) {
    (void)worker, (void)alone;
    return lull_sweep_step(&((lull_lines *)lines)->sweep, count_lines, lines);
}

static void forget(void *context) {
    lull_lines *lines = context;
    const lull_blocks *blocks = &lines->heap->blocks;
    memset(lines->blocks, 0, blocks->extent * sizeof *lines->blocks);
    memset(lines->recyclable, 0, blocks->homes * sizeof *lines->recyclable);
    LULL_SET(lines->recyclable_bytes, 0);
    lines->wasted_bytes = 0;
    lines->epoch++;
}

void lull_lines_sweep(lull_lines *lines, lull_pause *pause) {
    lull_blocks *blocks = &lines->heap->blocks;
    forget(lines);
    lull_sweep_begin(&lines->sweep, lines->heap);
    lull_pause_share_steps(pause, "sweep", sweep_step, lines);
    size_t recyclable = 0;
    for (uint32_t block = blocks->extent; block-- > 0;) {
        lull_block_lines found = lines->blocks[block];
        size_t free = (size_t)found.free_lines * LULL_LINE_BYTES;
        if (found.live_bytes) lines->wasted_bytes += blocks->size - free - found.live_bytes;
        if (free)
            lull_block_list_push(blocks, &lines->recyclable[lull_home_of(blocks, block)], block);
        recyclable += free;
    }
    LULL_SET(lines->recyclable_bytes, recyclable);
    lull_pause_phase(pause, "sweep");
}

bool lull_lines_admit(const lull_lines *lines, size_t bytes) {
    return lull_free_bytes(&lines->heap->blocks) >= lines->reserve_bytes + bytes;
}

static bool take_free_block(const lull_lines *lines, bump *into) {
    lull_blocks *blocks = &lines->heap->blocks;
    lull_span block =
        lull_lines_admit(lines, blocks->size) ? lull_blocks_take_old(blocks) : (lull_span){0};
    if (block.cursor) *into = (bump){block};
    return block.cursor;
}

/* From the calling thread's home, or else from any of the next `homes`. */
static bool recycle_block(lull_lines *lines, bump *into, unsigned homes) {
    lull_blocks *blocks = &lines->heap->blocks;
    unsigned home = blocks->homes > 1 ? lull_find_home(blocks) : 0;
    uint32_t block = LULL_NO_BLOCK;
    lull_lock_take(&lines->lock);
    for (unsigned n = 0; n < homes && block == LULL_NO_BLOCK; n++)
        block = lull_block_list_pop(blocks, &lines->recyclable[(home + n) % blocks->homes]);
    if (block != LULL_NO_BLOCK) {
        size_t bytes = (size_t)lines->blocks[block].free_lines * LULL_LINE_BYTES;
        LULL_SET(lines->recyclable_bytes, lines->recyclable_bytes - bytes);
        *into = (bump){.unsearched = lull_block_span(blocks, block)};
    }
    lull_lock_drop(&lines->lock);
    return block != LULL_NO_BLOCK;
}

static lull_span cut(lull_lines *lines, bump *from, size_t min_bytes, size_t max_bytes,
                     bool recycles_first) {
    const lull_heap *heap = lines->heap;
    size_t skipped = 0;
    while (lull_span_bytes(from->hole) < min_bytes) {
        skipped += lull_span_bytes(from->hole);
        from->hole = (lull_span){0};
        if (lull_span_bytes(from->unsearched)) {
            from->hole = next_hole(heap, &from->unsearched);
            LULL_DECLARE_USED(from->hole.cursor, lull_span_bytes(from->hole));
        } else if (!(recycles_first && recycle_block(lines, from, 1)) &&
                   !take_free_block(lines, from) &&
                   !recycle_block(lines, from, heap->blocks.homes)) {
            break;
        }
    }
    if (skipped >= LULL_LINE_BYTES) LULL_ADD(lines->wasted_bytes, skipped);
    return lull_span_cut(&from->hole, max_bytes);
}

lull_span lull_lines_refill(lull_lines *lines, lull_thread *thread, size_t min_bytes,
                            size_t max_bytes) {
    if (!thread->own_data &&
        !(thread->own_data = lull_metadata_new(lines->heap, sizeof(allocator))))
        return (lull_span){0};
    allocator *own = thread->own_data;
    if (own->epoch != lines->epoch) *own = (allocator){lines->epoch};
    const lull_mutator *m = &thread->mutator;
    lull_span rest = {m->cursor, m->limit};
    bool hole_goes_on =
        rest.limit && rest.limit == own->small.hole.cursor && lull_span_bytes(own->small.hole);
    /* If nothing has fitted in the span since the last miss, it is not worth keeping. */
    bool keeps_span =
        !hole_goes_on && lull_span_bytes(rest) >= LULL_LINE_BYTES && rest.cursor != own->missed_at;
    own->missed_at = rest.cursor;
    if (min_bytes > LULL_LINE_BYTES && (keeps_span || min_bytes == max_bytes))
        return cut(lines, &own->overflow, min_bytes, min_bytes, false);
    if (hole_goes_on && min_bytes < max_bytes)
        own->small.hole.cursor = lull_take_back_span(thread).cursor;
    return cut(lines, &own->small, min_bytes, max_bytes, true);
}

void lull_lines_flush(lull_thread *thread, lull_flush_reason reason) {
    if (reason == LULL_FLUSH_FOR_DETACH && thread->own_data) lull_metadata_free(thread->own_data);
}

static void declare(void *context, lull_verifier *verifier) {
    const lull_lines *lines = context;
    lull_blocks *blocks = &lines->heap->blocks;
    for (unsigned home = 0; home < blocks->homes; home++)
        for (lull_block_list list = lines->recyclable[home]; list.count;)
            for (lull_span rest = lull_block_span(blocks, lull_block_list_pop(blocks, &list)), hole;
                 lull_span_bytes(hole = next_hole(lines->heap, &rest));)
                lull_declare_free(verifier, hole.cursor, lull_span_bytes(hole));
}

bool lull_lines_init(lull_lines *lines, lull_heap *heap) {
    lines->heap = heap;
    lines->blocks = lull_table_new(heap, heap->blocks.count * sizeof *lines->blocks);
    lines->recyclable = lull_metadata_new(heap, heap->blocks.homes * sizeof *lines->recyclable);
    return lines->blocks && lines->recyclable &&
           lull_space_add(heap, (lull_space){lines, &lines->recyclable_bytes, forget, declare}) &&
           lull_counter_publish(heap, "empty_block_bytes", &lines->sweep.freed_bytes);
}
