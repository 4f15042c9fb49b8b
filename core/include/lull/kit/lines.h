/* Immix's space: blocks of lines. A line is free if nothing in it is in use, and a thread bumps
 * through each run of free lines, a hole, in a block that it has to itself. Blocks with holes are
 * recycled before free ones are taken. An object of over a line that does not fit in the hole goes
 * to the thread's overflow block, so that the hole is not wasted.
 *
 * In a traced space, what is marked is in use, so the marks stay until the next marking; and blocks
 * are recycled in address order. In a counted one, all is in use until it is noted as dead; pauses
 * copy into it, and blocks are recycled by the length of their longest hole. */
#ifndef LULL_KIT_LINES_H
#define LULL_KIT_LINES_H

#include <lull/kit/sweep.h>

#define LULL_LINE_BYTES 128
#define LULL_LINE_BITS ((UINT64_C(1) << LULL_LINE_BYTES / 8) - 1)
#define LULL_LINE_CLASSES 24

/* A pause would spend longer on finding fewer lines than this share of a block than on filling
 * them. */
#define LULL_RECYCLED_SHARE 16

/* What was last found in a block. */
typedef struct lull_block_lines {
    uint32_t live_bytes, free_lines, holes, longest_hole;
    uint32_t died_bytes;     /* Since then. */
    uint32_t previous, next; /* In its list: one more than a block's index, or 0. */
    bool is_listed;
} lull_block_lines;

typedef struct lull_line_bump {
    lull_span hole, unsearched; /* The second is the rest of the hole's block. */
} lull_line_bump;

/* One thread's. Zeroed is empty. */
typedef struct lull_line_allocator {
    uint64_t epoch;
    lull_line_bump small, overflow;
    const char *missed_at; /* Where the thread's span last had too little room. */
} lull_line_allocator;

typedef struct lull_lines {
    lull_heap *heap;
    bool is_counted;
    lull_bitmap occupancy; /* The marks; or, if it is counted, a bit for each dead word. */
    lull_sweep sweep;
    lull_block_lines *blocks;
    size_t
        reserve_bytes;   /* Of free blocks, which are taken last or never. The collector sets it. */
    size_t wasted_bytes; /* Dead in lines that are not free, or in holes that were too small. */
    uint64_t epoch;      /* Counts the times that every thread has lost its blocks. */

    LULL_CACHE_ALIGNED lull_lock lock;
    uint32_t *lists; /* LULL_LINE_CLASSES for each home. */
    size_t recyclable_bytes;
} lull_lines;

bool lull_lines_init(lull_lines *lines, lull_heap *heap);
bool lull_lines_init_counted(lull_lines *lines, lull_heap *heap);

/* Whether the block is an old one of small objects. */
LULL_INLINE bool lull_has_lines(const lull_heap *heap, uint32_t block) {
    return (lull_kind_of(&heap->blocks, block) & (LULL_BLOCK_OLD | LULL_BLOCK_LARGE)) ==
               LULL_BLOCK_OLD &&
           !heap->blocks.table[block].packed;
}

/* Whether the free blocks have `bytes` beside the reserve. */
bool lull_lines_admit(const lull_lines *lines, size_t bytes);

/* Empties the lists. In a pause; a compaction calls it. */
void lull_lines_forget(lull_lines *lines);

/* A traced space's, after a marking, in its pause: frees the empty blocks and lists those with
 * holes. */
void lull_lines_sweep(lull_lines *lines, lull_pause *pause);

/* For the descriptor's `refill_thread` and `flush`, in a traced space. They use the thread's
 * `own_data`. */
lull_span lull_lines_refill(lull_lines *lines, lull_thread *thread, size_t min_bytes,
                            size_t max_bytes);
void lull_lines_flush(lull_thread *thread, lull_flush_reason reason);

/* The rest are for a counted space. As a lull_refill_hook; and before the pause ends. */
lull_span lull_lines_refill_copier(lull_lines *lines, lull_line_allocator *own, lull_span rest,
                                   size_t bytes);
void lull_lines_end_copying(lull_lines *lines, lull_line_allocator *own, lull_span rest);

/* Returns whether the block is now worth recycling: enough of it has died since the last time. */
LULL_INLINE bool lull_lines_note_death(const lull_lines *lines, lull_ref object, size_t bytes,
                                       bool shared) {
    const lull_blocks *blocks = &lines->heap->blocks;
    lull_block_lines *block = &lines->blocks[lull_block_index(blocks, object)];
    lull_bitmap_set(lines->occupancy, object, bytes, shared);
    uint32_t died = (uint32_t)bytes + (shared ? LULL_ADD(block->died_bytes, (uint32_t)bytes)
                                              : LULL_GET(block->died_bytes));
    if (!shared) LULL_SET(block->died_bytes, died);
    return died >= lull_min(block->live_bytes, blocks->size / LULL_RECYCLED_SHARE);
}

/* These are for any thread, and a block that no other is using. The first lists the block by its
 * holes, or frees it if all of it is dead. The last comes before the collector frees one itself. */
void lull_lines_recycle(lull_lines *lines, uint32_t block);
void lull_lines_unlist(lull_lines *lines, uint32_t block);
void lull_lines_withdraw(lull_lines *lines, uint32_t block);

#endif
