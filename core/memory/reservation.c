/* Lays out the heap's reservation and the side tables that every collector has. */
#include "heap/runtime.h"
#include <sys/mman.h>

#define SMALLEST_PAGE (4 * LULL_KIB)

static const size_t root_table_slots[LULL_ROOT_TABLES] = {
    [LULL_GLOBALS] = (size_t)1 << 24, [LULL_HANDLES] = (size_t)1 << 26};

/* For memory that will be used densely. Only huge pages that lie wholly inside it are used. A heap
 * that has yet to grow uses its two ends. */
static void prepare(const lull_heap *heap, void *start, size_t scale) {
    size_t bytes = heap->blocks.capacity / scale, used = heap->blocks.committed / scale;
    madvise(start, bytes, MADV_HUGEPAGE);
    for (size_t at = 0; heap->settings.pretouch && at < used; at += SMALLEST_PAGE)
        ((volatile char *)start)[at < used / 3 * 2 ? at : at + bytes - used] = 0;
}

static void forget_poison(void *argument) {
    const lull_blocks *blocks = argument;
    LULL_DECLARE_USED(blocks->base, blocks->capacity);
}

static bool reserve(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    blocks->size = heap->settings.block_bytes;
    blocks->poison = heap->settings.poison;
    blocks->shift = lull_log2(blocks->size);
    blocks->count = (uint32_t)(heap->settings.bytes >> blocks->shift);
    blocks->capacity = (size_t)blocks->count << blocks->shift;
    blocks->reserved_bytes = blocks->capacity;
    for (unsigned i = 0; i < LULL_ROOT_TABLES; i++)
        blocks->reserved_bytes += root_table_slots[i] * sizeof(lull_slot);

    size_t alignment = lull_max(HUGE_PAGE, blocks->size);
    char *start = lull_table_new(heap, blocks->reserved_bytes + alignment);
    if (!start) return false;
    blocks->base = (char *)lull_round_up((uintptr_t)start, alignment);
    lull_slot *slots = (lull_slot *)(blocks->base + blocks->capacity);
    for (unsigned i = 0; i < LULL_ROOT_TABLES; slots += root_table_slots[i++])
        heap->root_tables[i] = (lull_root_table){.slots = slots, .capacity = root_table_slots[i]};
    return lull_at_destroy(heap, forget_poison, blocks);
}

bool lull_blocks_init(lull_heap *heap) {
    lull_blocks *blocks = &heap->blocks;
    if (!reserve(heap) || !lull_bitmap_init(&heap->marks, heap) ||
        !lull_bitmap_init(&heap->pin_handles, heap))
        return false;
    size_t entries = blocks->reserved_bytes >> blocks->shift;
    uint8_t *kinds = lull_table_new(heap, entries);
    blocks->table = lull_table_new(heap, entries * sizeof *blocks->table);
    blocks->free = lull_metadata_new(heap, (blocks->count / 64 + 1) * sizeof *blocks->free);
    if (!kinds || !blocks->table || !blocks->free) return false;
    blocks->kinds = (uint8_t *)((uintptr_t)kinds - ((uintptr_t)blocks->base >> blocks->shift));

    lull_blocks_commit(blocks, lull_min(heap->settings.initial_bytes, blocks->capacity));
    blocks->highest_word = blocks->count / 64;
    for (uint32_t word = 0; word < blocks->highest_word; word++) blocks->free[word] = UINT64_MAX;
    blocks->free[blocks->highest_word] = (UINT64_C(1) << blocks->count % 64) - 1;

    prepare(heap, blocks->base, 1);
    prepare(heap, lull_bitmap_word(heap->marks, blocks->base), 64);
    LULL_DECLARE_FREE(blocks->base, blocks->capacity);
    return true;
}
