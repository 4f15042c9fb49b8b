#include <lull/kit/heap.h>
#include <string.h>

bool lull_bitmap_init(lull_bitmap *bitmap, lull_heap *heap) {
    size_t described = heap->blocks.reserved_bytes;
    uint64_t *words = lull_side_table_new(heap, described / 64, described);
    bitmap->words = (uint64_t *)((uintptr_t)words - (uintptr_t)heap->blocks.base / 64);
    return words;
}

size_t lull_bitmap_bytes_set(lull_bitmap bitmap, const char *start, size_t bytes) {
    const uint64_t *words = lull_bitmap_word(bitmap, start);
    size_t bits = 0;
    for (size_t i = 0; i < bytes / LULL_BITMAP_STRIDE; i++)
        bits += (size_t)__builtin_popcountll(words[i]);
    return bits * 8;
}

void lull_bitmap_clear(lull_bitmap bitmap, const char *start, size_t bytes) {
    memset(lull_bitmap_word(bitmap, start), 0, bytes / 64);
}
