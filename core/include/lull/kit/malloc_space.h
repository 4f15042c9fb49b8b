/* A space whose objects are allocated and freed one by one, by a jemalloc arena of the heap's own.
 * The arena's extents are pages of old blocks, and a block goes back to the pool with its last one.
 *
 * An object lies in a cell: memory of one size class, aligned to 16 bytes, inside one block. Cells
 * travel in batches, so that most allocations and frees take no lock:
 *
 *     arena -> a thread's cache -> in use -> recycled -> a thread's cache, or the arena
 *
 * jemalloc's own thread caches will not do. A process can have only 4094 explicit ones, and the
 * thread that frees, a pause's leader, is not the one that will allocate. */
#ifndef LULL_KIT_MALLOC_SPACE_H
#define LULL_KIT_MALLOC_SPACE_H

#include <lull/kit/heap.h>

#define LULL_CELL_ALIGNMENT 16

/* Enough for half of the largest block. */
#define LULL_CELL_CLASSES 76

typedef struct lull_free_cell {
    struct lull_free_cell *next;
    struct lull_free_cell *next_batch; /* In the first cell of a full batch. */
} lull_free_cell;

/* One thread's. Zeroed is empty. */
typedef struct lull_malloc_cache {
    lull_free_cell *cells[LULL_CELL_CLASSES];
} lull_malloc_cache;

typedef struct lull_recycled_cells {
    lull_free_cell *open, *full;
    uint32_t open_count, batch_count;
    size_t cell_bytes;
} lull_recycled_cells;

typedef struct lull_malloc_space {
    lull_heap *heap;
    struct lull_cell_arena *arena;
    size_t recycling_limit; /* What is freed beyond this many bytes goes straight to the arena. */

    LULL_CACHE_ALIGNED lull_lock lock; /* For the rest, and the arena. A pause needs none. */
    size_t spare_bytes;                /* Of the space's blocks: neither in use nor in a cache. */
    size_t recycled_bytes;             /* Of that. */
    lull_recycled_cells recycled[LULL_CELL_CLASSES];
} lull_malloc_space;

/* If it fails without filling `error`, errno is the cause. */
bool lull_malloc_space_init(lull_malloc_space *space, lull_heap *heap, lull_error *error);

/* jemalloc's classes: multiples of 16 up to 128, and then four for each doubling. */
LULL_INLINE unsigned lull_cell_class(size_t bytes) {
    unsigned doubling = lull_log2((bytes - 1) | 64);
    return 4 * (doubling - 6) + (unsigned)((bytes - 1) >> (doubling - 2));
}

/* Memory for a small object, or NULL if the cache has no cell of its class. */
LULL_INLINE char *lull_malloc_take(lull_malloc_cache *cache, size_t bytes) {
    lull_free_cell **first = &cache->cells[lull_cell_class(bytes)], *cell = *first;
    if (LULL_UNLIKELY(!cell)) return NULL;
    LULL_DECLARE_USED(cell, bytes);
    *first = cell->next;
    __builtin_prefetch(*first, 1);
    return (char *)cell;
}

/* After lull_malloc_take has failed, on any thread. Returns the bytes that it put in the cache, or
 * 0 if the heap has no room. */
size_t lull_malloc_refill(lull_malloc_space *space, lull_malloc_cache *cache, size_t bytes);

/* Gives a cache's cells back to the arena. On its thread, or in a pause. */
void lull_malloc_flush(lull_malloc_space *space, lull_malloc_cache *cache);

/* Frees a small object of `bytes`. In a pause, on one thread. */
void lull_malloc_free(lull_malloc_space *space, lull_ref object, size_t bytes);

/* Gives the recycled cells back to the arena. In a pause. */
void lull_malloc_trim(lull_malloc_space *space);

/* Tells the verifier which cells are recycled, which it asks by itself, or in a cache. */
void lull_malloc_declare(const lull_malloc_space *space, lull_verifier *verifier);
void lull_malloc_declare_cache(const lull_malloc_space *space, const lull_malloc_cache *cache,
                               lull_verifier *verifier);

#endif
