/* The mark bitmap, against an array of flags. */
#include "support/unit_kit.h"
#include <string.h>

enum { STRIDES = 16, WORDS = STRIDES * 64, BYTES = WORDS * 8 };

static void assert_matches(lull_bitmap bitmap, char *base, const bool *model) {
    size_t next[2] = {WORDS, WORDS}, set = 0;
    for (size_t word = WORDS; word-- > 0;) {
        char *at = base + word * 8;
        next[model[word]] = word;
        set += model[word];
        assert_int_equal(lull_bitmap_test(bitmap, at), model[word]);
        assert_ptr_equal(lull_bitmap_find(bitmap, at, base + BYTES, false), base + next[0] * 8);
        assert_ptr_equal(lull_bitmap_find(bitmap, at, base + BYTES, true), base + next[1] * 8);
    }
    assert_int_equal(lull_bitmap_bytes_set(bitmap, base, BYTES), set * 8);
    assert_int_equal(lull_bitmap_bytes_set(bitmap, base + BYTES, BYTES), 0);
}

static void random_sets_and_clears_match_the_model(void **state) {
    const lull_heap *heap = *state;
    char *base = heap->blocks.base;
    bool model[WORDS] = {0};
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 1000; round++) {
        size_t first = random_between(&seed, 0, WORDS - 1);
        size_t words = random_between(&seed, 1, round % 3 ? 8 : 200);
        if (round % 5 == 0) words += 64 - (first + words) % 64; /* Ends on a stride's edge. */
        words = lull_min(words, WORDS - first);
        assert_int_equal(lull_bitmap_set(heap->marks, base + first * 8, words * 8, round % 2),
                         !model[first]);
        memset(&model[first], true, words);
        assert_matches(heap->marks, base, model);

        size_t stride = random_between(&seed, 0, STRIDES - 1);
        size_t cleared = 64 * lull_min(random_between(&seed, 0, 4), STRIDES - stride);
        lull_bitmap_clear(heap->marks, base + stride * LULL_BITMAP_STRIDE, cleared * 8);
        memset(&model[stride * 64], false, cleared);
    }
}

enum { MARKERS = 4, OBJECTS = 40000, OBJECT_BYTES = 24 };

typedef struct marking {
    const lull_heap *heap;
    unsigned wins[OBJECTS];
} marking;

static void mark_everything(void *context, unsigned racer) {
    marking *shared = context;
    for (size_t i = 0; i < OBJECTS; i++) {
        size_t object = i ^ racer; /* Neighbours in another order, to contend for their word. */
        char *at = shared->heap->blocks.base + object * OBJECT_BYTES;
        if (lull_bitmap_set(shared->heap->marks, at, OBJECT_BYTES, true))
            LULL_ADD(shared->wins[object], 1);
    }
}

static void racing_markers_win_each_object_once(void **state) {
    marking shared = {*state};
    race(MARKERS, mark_everything, &shared);
    assert_each_once(shared.wins, OBJECTS);
    const lull_blocks *blocks = &shared.heap->blocks;
    assert_int_equal(lull_bitmap_bytes_set(shared.heap->marks, blocks->base, blocks->capacity),
                     OBJECTS * OBJECT_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(random_sets_and_clears_match_the_model, "heap=1m"),
        IDLE_HEAP_TEST(racing_markers_win_each_object_once, "heap=1m"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
