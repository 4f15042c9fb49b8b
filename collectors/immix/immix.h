/* Immix: mark-region, with opportunistic evacuation. Every collection stops the world.
 *
 * 1. If the heap is fragmented, the blocks that had the most holes become candidates, as many as
 *    the free blocks are likely to have room for.
 * 2. All workers mark. What they meet in a candidate they copy, while there is room.
 * 3. The sweep frees the empty blocks, and recycles those with free lines.
 *
 * With sticky marks, most collections leave the marks as they are, and so trace only what is new:
 * from the roots, and from the marked objects that new ones have been stored into. */
#ifndef LULL_IMMIX_H
#define LULL_IMMIX_H

#include <lull/kit/barriers.h>
#include <lull/kit/compactor.h>
#include <lull/kit/lines.h>

#pragma GCC visibility push(hidden)

typedef struct immix_copier {
    LULL_CACHE_ALIGNED lull_span buffer;
} immix_copier;

typedef struct immix {
    lull_lines lines;
    lull_marker marker;
    lull_compactor compactor;
    lull_barriers barriers;
    uint64_t is_sticky, defragments, headroom_percent; /* The options. */

    bool marks_are_whole;    /* All that is old is marked. */
    size_t room_after_trace; /* Of the whole heap, the last time. */
    size_t room_after_sweep;
    size_t refused_bytes;  /* Since then, for an object that few holes could hold. */
    immix_copier *copiers; /* One for each worker. */
    uint64_t defragmentations, evacuated_blocks;
} immix;

/* Steps 1 and 3's part in an evacuation. The first returns whether there are any candidates. */
bool lull_immix_begin_evacuation(immix *gc);
void lull_immix_end_evacuation(immix *gc);

#pragma GCC visibility pop

#endif
