/* Bumping through holes: for mutators, and for a pause's copiers. */
#include "spaces/lines.h"

/* Anything longer is kept apart from small objects, or its hole would be too short for the next. */
enum { COPIER_SPAN_BYTES = 8 * LULL_LINE_BYTES };

bool lull_lines_admit(const lull_lines *lines, size_t bytes) {
    return lull_free_bytes(&lines->heap->blocks) >= lines->reserve_bytes + bytes;
}

/* In a counted space, what a bump holds is not dead. A hole is whole lines. */
static void open_hole(const lull_lines *lines, lull_line_bump *bump) {
    lull_span hole = bump->hole = lull_next_hole(lines, &bump->unsearched);
    LULL_DECLARE_USED(hole.cursor, lull_span_bytes(hole));
    for (char *line = hole.cursor; lines->is_counted && line < hole.limit; line += LULL_LINE_BYTES)
        *lull_bitmap_word(lines->occupancy, line) &= ~(LULL_LINE_BITS << lull_bitmap_bit(line));
}

static void close_hole(const lull_lines *lines, lull_line_bump *bump) {
    if (lines->is_counted && lull_span_bytes(bump->hole))
        lull_bitmap_set(lines->occupancy, bump->hole.cursor, lull_span_bytes(bump->hole), false);
    bump->hole = (lull_span){0};
}

static void leave_block(lull_lines *lines, lull_line_bump *bump) {
    lull_blocks *blocks = &lines->heap->blocks;
    close_hole(lines, bump);
    if (lines->is_counted && bump->unsearched.limit)
        lull_lines_recycle(lines, lull_block_index(blocks, bump->unsearched.limit - 1));
    bump->unsearched = (lull_span){0};
}

static bool take_free_block(const lull_lines *lines, lull_line_bump *into, bool from_reserve) {
    lull_blocks *blocks = &lines->heap->blocks;
    if (!from_reserve && !lull_lines_admit(lines, blocks->size)) return false;
    lull_span block = lull_blocks_take_old(blocks);
    *into = (lull_line_bump){block, {block.limit, block.limit}};
    return block.cursor;
}

static bool recycle_block(lull_lines *lines, lull_line_bump *into, size_t bytes, unsigned homes) {
    uint32_t block = lull_lines_take_listed(lines, bytes, homes);
    if (block != LULL_NO_BLOCK) into->unsearched = lull_block_span(&lines->heap->blocks, block);
    return block != LULL_NO_BLOCK;
}

/* The reserve is for copiers, and only a counted space has those. */
static lull_span cut(lull_lines *lines, lull_line_bump *from, size_t min_bytes, size_t max_bytes,
                     bool recycles_first) {
    size_t skipped = 0;
    while (lull_span_bytes(from->hole) < min_bytes) {
        skipped += lull_span_bytes(from->hole);
        close_hole(lines, from);
        if (lull_span_bytes(from->unsearched)) {
            open_hole(lines, from);
            continue;
        }
        leave_block(lines, from);
        if (!(recycles_first && recycle_block(lines, from, min_bytes, 1)) &&
            !take_free_block(lines, from, false) &&
            !recycle_block(lines, from, min_bytes, lines->heap->blocks.homes) &&
            !(lines->is_counted && take_free_block(lines, from, true)))
            break;
    }
    if (skipped >= LULL_LINE_BYTES) LULL_ADD(lines->wasted_bytes, skipped);
    return lull_span_cut(&from->hole, max_bytes);
}

lull_span lull_lines_refill(lull_lines *lines, lull_thread *thread, size_t min_bytes,
                            size_t max_bytes) {
    if (!thread->own_data &&
        !(thread->own_data = lull_metadata_new(lines->heap, sizeof(lull_line_allocator))))
        return (lull_span){0};
    lull_line_allocator *own = thread->own_data;
    if (own->epoch != lines->epoch) *own = (lull_line_allocator){lines->epoch};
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

/* The span was cut from the front of one bump's hole, and the two have different blocks. */
static void take_back(const lull_lines *lines, lull_line_allocator *own, lull_span rest) {
    if (!lull_span_bytes(rest)) return;
    uintptr_t to_end = (uintptr_t)own->small.unsearched.limit - (uintptr_t)rest.limit;
    bool is_small = to_end < lines->heap->blocks.size;
    (is_small ? &own->small : &own->overflow)->hole.cursor = rest.cursor;
}

lull_span lull_lines_refill_copier(lull_lines *lines, lull_line_allocator *own, lull_span rest,
                                   size_t bytes) {
    take_back(lines, own, rest);
    if (bytes > lull_clamp(lull_span_bytes(own->small.hole), LULL_LINE_BYTES, COPIER_SPAN_BYTES))
        return cut(lines, &own->overflow, bytes, bytes, true);
    return cut(lines, &own->small, bytes, COPIER_SPAN_BYTES, true);
}

void lull_lines_end_copying(lull_lines *lines, lull_line_allocator *own, lull_span rest) {
    take_back(lines, own, rest);
    leave_block(lines, &own->small);
    leave_block(lines, &own->overflow);
}
