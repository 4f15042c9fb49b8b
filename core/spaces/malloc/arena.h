/* A jemalloc arena that takes its extents from the heap, and gives out cells that each lie inside
 * one block.
 *
 * The caller lets in one thread at a time, with a lull_lock or a pause. jemalloc holds the arena's
 * mutexes while it calls a hook, and `lull check` may switch threads at the hook's locks: a second
 * thread must then wait where the scheduler can see it, and not on such a mutex. */
#ifndef LULL_CORE_MALLOC_ARENA_H
#define LULL_CORE_MALLOC_ARENA_H

#include <lull/kit/heap.h>

#pragma GCC visibility push(hidden)

typedef struct lull_cell_arena lull_cell_arena;

/* It is destroyed with the heap. `spare_bytes` follows the blocks that it takes and gives back. */
lull_cell_arena *lull_cell_arena_new(lull_heap *heap, size_t *spare_bytes, lull_error *error);

/* `bytes` is at most half a block. NULL if there is no room. */
void *lull_cell_arena_take(lull_cell_arena *arena, size_t bytes);
void lull_cell_arena_free(lull_cell_arena *arena, void *cell);

#pragma GCC visibility pop

#endif
