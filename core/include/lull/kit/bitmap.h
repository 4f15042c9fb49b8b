/* One bit for each word of the heap and the root tables. Accesses are atomic but unordered.
 *
 * A mark covers the object's whole extent, so free runs, live bytes and a compaction's addresses
 * all come from the bitmap without touching an object. A large object marks only its first words.
 */
#ifndef LULL_KIT_BITMAP_H
#define LULL_KIT_BITMAP_H

#include <lull/kit/base.h>

/* The bytes that one word of a bitmap describes. */
#define LULL_BITMAP_STRIDE ((size_t)512)

typedef struct lull_bitmap {
    uint64_t *words; /* Biased: indexed by address / LULL_BITMAP_STRIDE. */
} lull_bitmap;

bool lull_bitmap_init(lull_bitmap *bitmap, lull_heap *heap);

LULL_INLINE uint64_t *lull_bitmap_word(lull_bitmap bitmap, const void *address) {
    return &bitmap.words[(uintptr_t)address / LULL_BITMAP_STRIDE];
}

LULL_INLINE unsigned lull_bitmap_bit(const void *address) { return (uintptr_t)address / 8 % 64; }

LULL_INLINE bool lull_bitmap_test(lull_bitmap bitmap, const void *address) {
    return LULL_GET(*lull_bitmap_word(bitmap, address)) >> lull_bitmap_bit(address) & 1;
}

/* Returns the word as it was. `shared` says that another thread may be setting bits in it. */
// NOLINTNEXTLINE(readability-non-const-parameter): the check cannot see atomic stores.
LULL_INLINE uint64_t lull_bits_set(uint64_t *word, uint64_t bits, bool shared) {
    /* A marker sets a key's mark and then looks for weak vectors that wait for it. */
    if (shared)
        return __atomic_fetch_or(word, bits,
                                 LULL_HOSTED_MODEL ? __ATOMIC_SEQ_CST : __ATOMIC_RELAXED);
    uint64_t before = LULL_GET(*word);
    LULL_SET(*word, before | bits);
    return before;
}

/* Sets the bits of `bytes` > 0 from `start`. Returns whether the first was clear. */
LULL_INLINE bool lull_bitmap_set(lull_bitmap bitmap, const void *start, size_t bytes, bool shared) {
    uint64_t *word = lull_bitmap_word(bitmap, start);
    unsigned first = lull_bitmap_bit(start);
    size_t end = first + bytes / 8;
    uint64_t bits = ~UINT64_C(0) << first;
    if (LULL_LIKELY(end <= 64))
        return !(lull_bits_set(word, bits & ~UINT64_C(0) >> (64 - end), shared) >> first & 1);
    bool was_clear = !(lull_bits_set(word, bits, shared) >> first & 1);
    for (end -= 64; end > 64; end -= 64) LULL_SET(*++word, ~UINT64_C(0));
    lull_bits_set(word + 1, ~UINT64_C(0) >> (64 - end), shared);
    return was_clear;
}

/* The first address in [from, end) whose bit equals `set`, or `end`, which is a stride's edge. */
LULL_INLINE char *lull_bitmap_find(lull_bitmap bitmap, char *from, char *end, bool set) {
    if (from >= end) return end;
    uint64_t flip = set ? 0 : ~UINT64_C(0);
    uint64_t bits = (LULL_GET(*lull_bitmap_word(bitmap, from)) ^ flip) >> lull_bitmap_bit(from);
    while (!bits) {
        from += LULL_BITMAP_STRIDE - (uintptr_t)from % LULL_BITMAP_STRIDE;
        if (from == end) return end;
        bits = LULL_GET(*lull_bitmap_word(bitmap, from)) ^ flip;
    }
    return from + (size_t)8 * lull_lowest_bit(bits);
}

/* These take whole strides, which nobody else is writing. */
size_t lull_bitmap_bytes_set(lull_bitmap bitmap, const char *start, size_t bytes);
void lull_bitmap_clear(lull_bitmap bitmap, const char *start, size_t bytes);

#endif
