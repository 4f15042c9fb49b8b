/* Immix's space: blocks of lines. A line is free if nothing in it is marked, and a thread bumps
 * through each run of free lines, a hole, in a block that it has to itself. Blocks with holes are
 * recycled in address order before free ones are taken. An object of over a line that does not fit
 * in the hole goes to the thread's overflow block, so that the hole is not wasted.
 *
 * The marks are the only record of the holes, so they stay until the next marking. */
#ifndef LULL_KIT_LINES_H
#define LULL_KIT_LINES_H

#include <lull/kit/sweep.h>

#define LULL_LINE_BYTES 128

/* What the last sweep found in a block. */
typedef struct lull_block_lines {
    uint32_t live_bytes, free_lines, holes;
} lull_block_lines;

typedef struct lull_lines {
    lull_heap *heap;
    lull_sweep sweep;
    lull_block_lines *blocks;
    size_t reserve_bytes; /* Of free blocks, which mutators leave. The collector sets it. */
    size_t wasted_bytes;  /* Dead in lines that are not free, or in holes that were too small. */
    uint64_t epoch;       /* Counts the times that every thread has lost its blocks. */

    LULL_CACHE_ALIGNED lull_lock lock;
    lull_block_list *recyclable; /* One for each home. */
    size_t recyclable_bytes;
} lull_lines;

bool lull_lines_init(lull_lines *lines, lull_heap *heap);

/* After a marking, in its pause: frees the empty blocks and lists those with holes. */
void lull_lines_sweep(lull_lines *lines, lull_pause *pause);

/* For the descriptor's `refill_thread` and `flush`. They use the thread's `own_data`. */
lull_span lull_lines_refill(lull_lines *lines, lull_thread *thread, size_t min_bytes,
                            size_t max_bytes);
void lull_lines_flush(lull_thread *thread, lull_flush_reason reason);

/* Whether the free blocks have `bytes` beside the reserve. */
bool lull_lines_admit(const lull_lines *lines, size_t bytes);

#endif
