/* Lays out the heap's reservation and the side tables that every collector has. */
#include "memory/numa/numa.h"
#include <sys/mman.h>

#define SMALLEST_PAGE (4 * LULL_KIB)

/* A host with a model of its own has roots of its own, and may have few addresses to spare. */
static const size_t root_table_slots[LULL_ROOT_TABLES] = {
    [LULL_GLOBALS] = (size_t)1 << (LULL_HOSTED_MODEL ? 18 : 24),
    [LULL_HANDLES] = (size_t)1 << (LULL_HOSTED_MODEL ? 20 : 26)};

/* A heap that has yet to grow uses the two ends of each range. Free blocks are poisoned. */
__attribute__((no_sanitize_address)) static void touch(const lull_blocks *blocks, char *start,
                                                       size_t scale, block_range range) {
    size_t bytes = ((size_t)(range.end - range.first) << blocks->shift) / scale;
    size_t used =
        (size_t)((double)blocks->committed / (double)lull_extent_bytes(blocks) * (double)bytes);
    start += ((size_t)range.first << blocks->shift) / scale;
    for (size_t at = 0; at < used; at += SMALLEST_PAGE)
        ((volatile char *)start)[at < used / 3 * 2 ? at : at + bytes - used] = 0;
}

/* For memory that will be used densely. Only huge pages that lie wholly inside it are used. */
static void prepare(const lull_heap *heap, void *start, size_t scale) {
    const lull_blocks *blocks = &heap->blocks;
    madvise(start, blocks->capacity / scale, MADV_HUGEPAGE);
    if (!heap->settings.pretouch) return;
    if (!blocks->numa) touch(blocks, start, scale, (block_range){0, blocks->extent});
    for (unsigned node = 0; blocks->numa && node < blocks->numa->map.count; node++)
        touch(blocks, start, scale, blocks->numa->ranges[node]);
}

/* A heap that sizes itself is often too small to fill a huge page of the table. */
void lull_table_use_densely(const lull_heap *heap, void *table, size_t scale) {
    if (!heap->sizes_itself) prepare(heap, table, scale);
}

static void forget_poison(void *argument) {
    const lull_blocks *blocks = argument;
    LULL_DECLARE_USED(blocks->base, lull_extent_bytes(blocks));
}

/* A heap that sizes itself has addresses to spare anyway, and on nodes each address has its home.
 */
static bool remaps_pages(const lull_heap *heap) {
    return heap->collector->remaps_pages && !heap->sizes_itself && !heap->parts.numa;
}

static bool reserve(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    blocks->size = heap->settings.block_bytes;
    blocks->watch_floor = UINTPTR_MAX;
    blocks->poison = heap->settings.poison;
    blocks->shift = lull_log2(blocks->size);
    blocks->capacity = heap->settings.bytes >> blocks->shift << blocks->shift;
    blocks->count = lull_blocks_for(blocks, blocks->capacity) * (remaps_pages(heap) ? 2 : 1);
    blocks->reserved_bytes = lull_range_bytes(blocks);
    for (unsigned i = 0; i < LULL_ROOT_TABLES; i++)
        blocks->reserved_bytes += root_table_slots[i] * sizeof(lull_slot);

    size_t alignment = lull_max(HUGE_PAGE, blocks->size);
    char *start = lull_table_new(heap, blocks->reserved_bytes + alignment);
    if (!start) return false;
    blocks->base = (char *)lull_round_up((uintptr_t)start, alignment);
    lull_slot *slots = (lull_slot *)(blocks->base + lull_range_bytes(blocks));
    for (unsigned i = 0; i < LULL_ROOT_TABLES; slots += root_table_slots[i++])
        heap->root_tables[i] = (lull_root_table){.slots = slots, .capacity = root_table_slots[i]};
    lull_numa *numa = heap->parts.numa;
    return lull_at_destroy(heap, forget_poison, blocks) && (!numa || lull_numa_divide_heap(numa));
}

bool lull_blocks_init(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    if (!reserve(heap) || !lull_bitmap_init(&heap->marks, heap) ||
        !lull_bitmap_init(&heap->pin_handles, heap))
        return false;
    size_t entries = blocks->reserved_bytes >> blocks->shift;
    uint16_t *kinds = lull_side_table_new(heap, entries * sizeof *kinds, blocks->reserved_bytes);
    blocks->table =
        lull_side_table_new(heap, entries * sizeof *blocks->table, blocks->reserved_bytes);
    if (!kinds || !blocks->table || !lull_pools_init(heap)) return false;
    if (remaps_pages(heap) && !lull_vacancies_init(heap)) return false;
    blocks->kinds =
        (uint16_t *)((uintptr_t)kinds - ((uintptr_t)blocks->base >> blocks->shift) * sizeof *kinds);

    /* Each node has its own range of the whole reservation. */
    if (!heap->sizes_itself || blocks->numa)
        lull_blocks_extend(blocks, lull_blocks_for(blocks, blocks->capacity));
    lull_blocks_commit(blocks, lull_min(heap->settings.initial_bytes, blocks->capacity));

    prepare(heap, blocks->base, 1);
    lull_table_use_densely(heap, lull_bitmap_word(heap->marks, blocks->base), 64);
    return true;
}
