/* The arena keeps no unused pages. It never splits or merges an extent, gets each at the size that
 * it needs, and hands each back as soon as it is empty. */
#include "spaces/malloc/arena.h"
#include "memory/numa/numa.h"
#include "spaces/malloc/pages.h"
#include <errno.h>
#include <jemalloc/jemalloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* From this many pages on, jemalloc gives a cell an extent of its own, at a random offset unless it
 * is aligned to a page. A replay needs the same addresses. */
enum { LONE_CELL_PAGES = 4 };

/* A cell that crosses a block's edge can hold no object. It stays allocated, so that jemalloc does
 * not offer it again, until the rest of its extent is free. */
typedef struct parked_cell {
    struct parked_cell *next;
} parked_cell;

typedef struct page_entry {
    uint32_t head;      /* The first page of the extent, whose entry has the other two. */
    uint32_t cells_out; /* Not counting the other_homes ones. */
    parked_cell *other_homes;
} page_entry;

struct lull_cell_arena {
    extent_hooks_t hooks; /* First: it is all the context that a hook gets. */
    unsigned index;
    bool closing, is_profiled, pads_lone_cells;
    size_t page_bytes;
    size_t wanted_bytes; /* Of the cell that is being allocated. */
    page_entry *entries;
    lull_pages pages;
    unsigned home;
    lull_cell_arena **by_home; /* NULL unless each home has an arena, and this is the first. */
};

/* The arena's own records. jemalloc would map them itself, but would never unmap them. */
static void *map_metadata(size_t bytes, size_t alignment) {
    char *mapped = lull_map(bytes + alignment);
    if (!mapped) return NULL;
    size_t lead = lull_round_up((uintptr_t)mapped, alignment) - (uintptr_t)mapped;
    if (lead) munmap(mapped, lead);
    munmap(mapped + lead + bytes, alignment - lead);
    return mapped + lead;
}

static void *at_home(const lull_cell_arena *arena, void *metadata, size_t bytes) {
    const lull_numa *numa = arena->pages.blocks->numa;
    if (!metadata || !numa || lull_numa_bind_to(numa, metadata, bytes, arena->home))
        return metadata;
    munmap(metadata, bytes);
    return NULL;
}

// NOLINTBEGIN(readability-non-const-parameter): jemalloc fixes the signature.
static void *take_extent(extent_hooks_t *hooks, void *address, size_t bytes, size_t alignment,
                         bool *zero, bool *commit, unsigned index) {
    (void)index;
    lull_cell_arena *arena = (lull_cell_arena *)hooks;
    /* With opt.retain, jemalloc first asks for 2 MiB or more to keep, uncommitted. If that is
     * refused, it asks for just what it needs. */
    if (!*commit || address) return NULL;
    /* Only metadata is aligned to huge pages. */
    if (alignment > arena->page_bytes) return at_home(arena, map_metadata(bytes, alignment), bytes);
    /* An extent of cells this large has so few that an edge could spoil them all. */
    bool in_one_block =
        arena->wanted_bytes > arena->page_bytes && bytes <= arena->pages.blocks->size;
    char *start = lull_pages_take(&arena->pages, bytes, in_one_block);
    if (!start) return NULL;
    size_t head = lull_page_index(&arena->pages, start);
    for (size_t page = head; page < head + bytes / arena->page_bytes; page++)
        arena->entries[page] = (page_entry){(uint32_t)head};
    if (*zero) memset(start, 0, bytes);
    return start;
}
// NOLINTEND(readability-non-const-parameter)

/* Returns false, which is success. */
static bool free_extent(extent_hooks_t *hooks, void *start, size_t bytes, bool committed,
                        unsigned index) {
    (void)committed, (void)index;
    lull_cell_arena *arena = (lull_cell_arena *)hooks;
    const lull_blocks *blocks = arena->pages.blocks;
    if ((uintptr_t)start - (uintptr_t)blocks->base >= blocks->capacity)
        return munmap(start, bytes) != 0;
    if (!arena->closing) lull_pages_free(&arena->pages, start, bytes);
    return false;
}

/* Returns an errno. */
static int control(const lull_cell_arena *arena, const char *name, void *value, size_t bytes) {
    char command[64];
    snprintf(command, sizeof command, "arena.%u.%s", arena->index, name);
    return mallctl(command, NULL, NULL, value, bytes);
}

/* jemalloc holds a mutex of the whole process meanwhile, so the hook must take no lock. The blocks
 * go with the reservation. */
static void destroy(void *argument) {
    lull_cell_arena *arena = argument;
    arena->closing = true;
    control(arena, "destroy", NULL, 0);
}

static bool create(lull_cell_arena *arena, lull_heap *heap) {
    arena->hooks = (extent_hooks_t){.alloc = take_extent, .dalloc = free_extent};
    extent_hooks_t *hooks = &arena->hooks;
    size_t size = sizeof arena->index;
    errno = mallctl("arenas.create", &arena->index, &size, &hooks, sizeof(extent_hooks_t *));
    if (errno) return false;
    if (!lull_at_destroy(heap, destroy, arena)) {
        destroy(arena);
        return false;
    }
    ssize_t at_once = 0;
    errno = control(arena, "dirty_decay_ms", &at_once, sizeof at_once);
    if (!errno) errno = control(arena, "muzzy_decay_ms", &at_once, sizeof at_once);
    return !errno;
}

static lull_cell_arena *new_arena(lull_heap *heap, unsigned home, size_t *spare_bytes,
                                  lull_error *error) {
    lull_cell_arena *arena = lull_metadata_new(heap, sizeof *arena);
    size_t page = 0, size = sizeof page;
    if (!arena || (errno = mallctl("arenas.page", &page, &size, NULL, 0))) return NULL;
    if (heap->blocks.size < page) {
        lull_fail(error, LULL_INVALID, "block-size must be at least jemalloc's page of %s",
                  lull_format_size(page).text);
        return NULL;
    }
    arena->page_bytes = page;
    arena->home = home;
    mallctl("opt.prof", &arena->is_profiled, &(size_t){sizeof arena->is_profiled}, NULL, 0);
    mallctl("opt.cache_oblivious", &arena->pads_lone_cells, &(size_t){sizeof(bool)}, NULL, 0);
    arena->entries = lull_side_table_new(heap, heap->blocks.capacity / page * sizeof(page_entry),
                                         heap->blocks.capacity);
    bool ready = arena->entries && lull_pages_init(&arena->pages, heap, page, spare_bytes) &&
                 create(arena, heap);
    return ready ? arena : NULL;
}

lull_cell_arena *lull_cell_arena_new(lull_heap *heap, size_t *spare_bytes, lull_error *error) {
    uint64_t homes = heap->blocks.numa ? heap->blocks.numa->memory_nodes : 1;
    lull_cell_arena *first = new_arena(heap, lull_lowest_bit(homes), spare_bytes, error);
    if (!first || heap->blocks.homes == 1) return first;
    first->by_home = lull_metadata_new(heap, heap->blocks.homes * sizeof(lull_cell_arena *));
    if (!first->by_home) return NULL;
    first->by_home[first->home] = first;
    LULL_EACH_BIT (rest, homes & (homes - 1)) {
        unsigned home = lull_lowest_bit(rest);
        if (!(first->by_home[home] = new_arena(heap, home, spare_bytes, error))) return NULL;
    }
    return first;
}

static page_entry *extent_of(const lull_cell_arena *arena, const void *cell) {
    return &arena->entries[arena->entries[lull_page_index(&arena->pages, cell)].head];
}

/* A cell that jemalloc's profiler samples would take several pages. */
static void *allocate_unsampled(const lull_cell_arena *arena, size_t bytes, int flags) {
    if (LULL_LIKELY(!arena->is_profiled)) return mallocx(bytes, flags);
    bool was_active = false;
    mallctl("thread.prof.active", &was_active, &(size_t){sizeof(bool)}, &(bool){false},
            sizeof(bool));
    void *cell = mallocx(bytes, flags);
    mallctl("thread.prof.active", NULL, NULL, &was_active, sizeof(bool));
    return cell;
}

/* jemalloc fills one slab before it turns to another, so parking is followed by a cell from the
 * same extent unless that already has one out. */
static void *take_cell(lull_cell_arena *arena, size_t bytes) {
    const lull_blocks *blocks = arena->pages.blocks;
    int flags = MALLOCX_ARENA(arena->index) | MALLOCX_TCACHE_NONE;
    if (bytes >= LONE_CELL_PAGES * arena->page_bytes) flags |= MALLOCX_LG_ALIGN(arena->pages.shift);
    arena->wanted_bytes = bytes;
    /* The page that jemalloc adds for that offset is the cell's last, or two halves of a block
     * would not fit in one. */
    size_t padding = arena->pads_lone_cells && bytes > LONE_CELL_PAGES * arena->page_bytes
                         ? arena->page_bytes
                         : 0;
    for (char *cell; (cell = allocate_unsampled(arena, bytes - padding, flags));) {
        page_entry *extent = extent_of(arena, cell);
        if (lull_block_index(blocks, cell) == lull_block_index(blocks, cell + bytes - 1)) {
            extent->cells_out++;
            return cell;
        }
        parked_cell *other_homes = (parked_cell *)cell;
        LULL_DECLARE_USED(other_homes, sizeof *other_homes);
        other_homes->next = extent->other_homes;
        extent->other_homes = other_homes;
    }
    return NULL;
}

void *lull_cell_arena_take(lull_cell_arena *arena, size_t bytes) {
    if (!arena->by_home) return take_cell(arena, bytes);
    const lull_blocks *blocks = arena->pages.blocks;
    unsigned home = lull_find_home(blocks);
    for (unsigned i = 0; i < blocks->numa->memory_node_count; i++) {
        void *cell = take_cell(arena->by_home[blocks->numa->nearest[home][i]], bytes);
        if (cell && i) lull_numa_count_spill(blocks->numa, home, bytes);
        if (cell) return cell;
    }
    return NULL;
}

/* That of the cell's node, unless another has spilled there. */
static lull_cell_arena *owner_of(const lull_cell_arena *first, const void *cell) {
    const lull_blocks *blocks = first->pages.blocks;
    uint32_t block = lull_block_index(blocks, cell);
    const uint8_t *home = blocks->numa->nearest[blocks->nodes[block]];
    while (!first->by_home[*home]->pages.used[block]) home++;
    return first->by_home[*home];
}

void lull_cell_arena_free(lull_cell_arena *arena, void *cell) {
    if (LULL_UNLIKELY(arena->by_home)) arena = owner_of(arena, cell);
    page_entry *extent = extent_of(arena, cell);
    extent->cells_out--;
    while (!extent->cells_out && extent->other_homes) {
        parked_cell *other_homes = extent->other_homes;
        extent->other_homes = other_homes->next;
        LULL_DECLARE_FREE(other_homes, sizeof *other_homes);
        dallocx(other_homes, MALLOCX_TCACHE_NONE);
    }
    dallocx(cell, MALLOCX_TCACHE_NONE);
}
