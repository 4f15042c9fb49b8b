/* The batches of free cells between the arena and the threads. */
#include "spaces/malloc/arena.h"
#include <lull/kit/malloc_space.h>
#include <lull/kit/verifier.h>

#define MAX_BATCH_BYTES (8 * LULL_KIB)

/* Each thread may hold a batch of each class, so a small heap has small batches. */
enum { BATCHES_PER_HEAP = 1024, MAX_BATCH_CELLS = 128 };

static void declare(void *space, lull_verifier *verifier) { lull_malloc_declare(space, verifier); }

bool lull_malloc_space_init(lull_malloc_space *space, lull_heap *heap, lull_error *error) {
    size_t batch_bytes = lull_min(heap->blocks.capacity / BATCHES_PER_HEAP, MAX_BATCH_BYTES);
    for (size_t bytes = LULL_CELL_ALIGNMENT; !lull_is_large(&heap->blocks, bytes);
         bytes += lull_max(LULL_CELL_ALIGNMENT, ((size_t)1 << lull_log2(bytes)) / 4))
        space->recycled[lull_cell_class(bytes)] = (lull_recycled_cells){
            .batch_count = (uint32_t)lull_clamp(batch_bytes / bytes, 1, MAX_BATCH_CELLS),
            .cell_bytes = bytes};
    space->heap = heap;
    space->arena = lull_cell_arena_new(heap, &space->spare_bytes, error);
    return space->arena &&
           lull_space_add(heap, (lull_space){space, &space->spare_bytes, .declare = declare});
}

/* To AddressSanitizer a free cell is off limits, links and all. */
LULL_INLINE lull_free_cell links_of(const lull_free_cell *cell) {
    LULL_DECLARE_USED((void *)cell, sizeof *cell);
    lull_free_cell links = *cell;
    LULL_DECLARE_FREE((void *)cell, sizeof *cell);
    return links;
}

LULL_INLINE lull_free_cell *linked(void *memory, lull_free_cell links) {
    lull_free_cell *cell = memory;
    LULL_DECLARE_USED(cell, sizeof *cell);
    *cell = links;
    LULL_DECLARE_FREE(cell, sizeof *cell);
    return cell;
}

/* Returns how many cells there were. */
static size_t release_batch(lull_malloc_space *space, lull_free_cell *cell) {
    size_t count = 0;
    for (lull_free_cell *next; cell; cell = next, count++) {
        next = links_of(cell).next;
        __builtin_prefetch(next);
        lull_cell_arena_free(space->arena, cell);
    }
    return count;
}

/* Returns the bytes in it; 0 if there is none. */
static size_t take_recycled(lull_malloc_space *space, lull_recycled_cells *from,
                            lull_free_cell **batch) {
    size_t count = from->full ? from->batch_count : from->open_count;
    if (from->full) {
        *batch = from->full;
        from->full = links_of(from->full).next_batch;
    } else {
        *batch = from->open;
        from->open = NULL;
        from->open_count = 0;
    }
    space->recycled_bytes -= count * from->cell_bytes;
    return count * from->cell_bytes;
}

/* Linked in the arena's order, which is that of their addresses. */
static size_t take_fresh(lull_malloc_space *space, const lull_recycled_cells *like,
                         lull_free_cell **batch) {
    void *cells[MAX_BATCH_CELLS];
    size_t count = 0;
    while (count < like->batch_count &&
           (cells[count] = lull_cell_arena_take(space->arena, like->cell_bytes)))
        count++;
    for (size_t i = count; i-- > 0;) *batch = linked(cells[i], (lull_free_cell){*batch});
    return count * like->cell_bytes;
}

void lull_malloc_trim(lull_malloc_space *space) {
    for (lull_recycled_cells *each = space->recycled; space->recycled_bytes; each++)
        for (lull_free_cell *batch; take_recycled(space, each, &batch);)
            release_batch(space, batch);
}

size_t lull_malloc_refill(lull_malloc_space *space, lull_malloc_cache *cache, size_t bytes) {
    lull_recycled_cells *recycled = &space->recycled[lull_cell_class(bytes)];
    lull_free_cell **batch = &cache->cells[lull_cell_class(bytes)];
    lull_lock_take(&space->lock);
    /* Recycled cells are of any node, whereas each arena is of one. */
    if (space->heap->blocks.homes > 1) lull_malloc_trim(space);
    size_t taken = take_recycled(space, recycled, batch);
    if (!taken) taken = take_fresh(space, recycled, batch);
    if (!taken) {
        lull_malloc_trim(space);
        taken = take_fresh(space, recycled, batch);
    }
    LULL_SUB(space->spare_bytes, taken);
    lull_lock_drop(&space->lock);
    return taken;
}

void lull_malloc_flush(lull_malloc_space *space, lull_malloc_cache *cache) {
    lull_lock_take(&space->lock);
    for (unsigned size_class = 0; size_class < LULL_CELL_CLASSES; size_class++) {
        size_t count = release_batch(space, cache->cells[size_class]);
        if (count) LULL_ADD(space->spare_bytes, count * space->recycled[size_class].cell_bytes);
        cache->cells[size_class] = NULL;
    }
    lull_lock_drop(&space->lock);
}

void lull_malloc_free(lull_malloc_space *space, lull_ref object, size_t bytes) {
    lull_recycled_cells *to = &space->recycled[lull_cell_class(bytes)];
    lull_discard(&space->heap->blocks, object, bytes);
    LULL_SET(space->spare_bytes, space->spare_bytes + to->cell_bytes);
    if (LULL_UNLIKELY(space->recycled_bytes >= space->recycling_limit)) {
        lull_cell_arena_free(space->arena, object);
        return;
    }
    space->recycled_bytes += to->cell_bytes;
    to->open = linked(object, (lull_free_cell){to->open, to->full});
    if (LULL_LIKELY(++to->open_count < to->batch_count)) return;
    to->full = to->open;
    to->open = NULL;
    to->open_count = 0;
}

static void declare_batch(const lull_free_cell *cell, size_t bytes, lull_verifier *verifier) {
    for (; cell; cell = links_of(cell).next) lull_declare_free(verifier, cell, bytes);
}

void lull_malloc_declare(const lull_malloc_space *space, lull_verifier *verifier) {
    for (const lull_recycled_cells *each = space->recycled;
         each < space->recycled + LULL_CELL_CLASSES; each++) {
        declare_batch(each->open, each->cell_bytes, verifier);
        for (const lull_free_cell *batch = each->full; batch; batch = links_of(batch).next_batch)
            declare_batch(batch, each->cell_bytes, verifier);
    }
}

void lull_malloc_declare_cache(const lull_malloc_space *space, const lull_malloc_cache *cache,
                               lull_verifier *verifier) {
    for (unsigned size_class = 0; size_class < LULL_CELL_CLASSES; size_class++)
        declare_batch(cache->cells[size_class], space->recycled[size_class].cell_bytes, verifier);
}
