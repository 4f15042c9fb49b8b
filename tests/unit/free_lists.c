/* Free lists, against a map of what each word of the heap holds. */
#include "support/unit_kit.h"
#include <lull/kit/free_lists.h>
#include <string.h>

enum { BLOCKS = 16, BLOCK_WORDS = 512, WORDS = BLOCKS * BLOCK_WORDS, MIN_HOLE_WORDS = 3 };
enum { FREE, LIVE, TAKEN };

typedef struct space {
    lull_free_lists lists;
    lull_heap *heap;
    uint64_t *memory;
    uint8_t model[WORDS];
} space;

static void open_space(space *old, lull_heap *heap) {
    *old = (space){.heap = heap, .memory = (uint64_t *)heap->blocks.base};
    assert_true(lull_free_lists_init(&old->lists, heap));
    for (unsigned i = 0; i < BLOCKS; i++) lull_blocks_take_old(&heap->blocks);
}

/* An object's words hold their own numbers, so that a hole written over one shows. */
static void occupy(space *old, size_t first, size_t words, uint8_t use) {
    for (size_t word = first; word < first + words; word++) {
        assert_int_equal(old->model[word], FREE);
        old->model[word] = use;
        old->memory[word] = word;
    }
}

static void keep_alive(space *old, size_t first, size_t words) {
    occupy(old, first, words, LIVE);
    lull_bitmap_set(old->heap->marks, &old->memory[first], words * 8, false);
}

static void sweep_a_random_heap(space *old, uint64_t *seed) {
    lull_free_lists_clear(&old->lists);
    memset(old->model, FREE, sizeof old->model);
    LULL_DECLARE_USED(old->memory, WORDS * 8);
    for (uint32_t block = 0; block < BLOCKS; block++) {
        size_t longest = random_between(seed, 2, 60), live_percent = random_between(seed, 5, 100);
        for (size_t at = 0, words; at + (words = random_between(seed, 2, longest)) <= BLOCK_WORDS;
             at += words)
            if (random_between(seed, 1, 100) <= live_percent)
                keep_alive(old, block * BLOCK_WORDS + at, words);
        lull_free_lists_sweep(&old->lists, block);
    }
    assert_int_equal(lull_bitmap_bytes_set(old->heap->marks, (char *)old->memory, WORDS * 8), 0);
}

static size_t free_words_from(const space *old, size_t first) {
    size_t word = first, end = (first / BLOCK_WORDS + 1) * BLOCK_WORDS;
    while (word < end && old->model[word] == FREE) word++;
    return word - first;
}

static size_t bytes_in_holes(const space *old) {
    size_t bytes = 0;
    for (size_t word = 0, run; word < WORDS; word += lull_max(run, 1))
        if ((run = free_words_from(old, word)) >= MIN_HOLE_WORDS) bytes += run * 8;
    return bytes;
}

static size_t first_word(const space *old, lull_span span) {
    return (size_t)((uint64_t *)span.cursor - old->memory);
}

static void assert_used_up_and_intact(const space *old) {
    assert_int_equal(bytes_in_holes(old), 0);
    assert_int_equal(old->lists.bytes, 0);
    for (size_t word = 0; word < WORDS; word++)
        if (old->model[word] != FREE) assert_int_equal(old->memory[word], word);
}

static void each_run_of_dead_objects_is_one_hole(void **state) {
    space old;
    open_space(&old, *state);
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 100; round++) {
        sweep_a_random_heap(&old, &seed);
        assert_int_equal(old.lists.bytes, bytes_in_holes(&old));
        for (lull_span hole;
             (hole = lull_free_lists_take(&old.lists, 0, (lull_span){0}, 16)).cursor;) {
            size_t first = first_word(&old, hole), words = lull_span_bytes(hole) / 8;
            assert_true(first % BLOCK_WORDS == 0 || old.model[first - 1] == LIVE);
            assert_int_equal(words, free_words_from(&old, first));
            occupy(&old, first, words, TAKEN);
        }
        assert_used_up_and_intact(&old);
    }
}

/* As an evacuation does: bump through `span`, and trade it in when it is too short. */
static bool allocate(space *old, unsigned worker, lull_span *span, size_t words) {
    if (lull_span_bytes(*span) < words * 8)
        *span = lull_free_lists_take(&old->lists, worker, *span, words * 8);
    if (!span->cursor) return false;
    assert_in_range(lull_span_bytes(*span) / 8, words,
                    free_words_from(old, first_word(old, *span)));
    occupy(old, first_word(old, *span), words, TAKEN);
    span->cursor += words * 8;
    return true;
}

static void workers_never_overlap_and_lose_no_hole(void **state) {
    space old;
    open_space(&old, *state);
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 100; round++) {
        sweep_a_random_heap(&old, &seed);
        lull_span spans[2] = {0};
        for (unsigned object = 0; object < 200; object++) {
            unsigned worker = (unsigned)random_between(&seed, 0, 1);
            allocate(&old, worker, &spans[worker], random_between(&seed, 2, object % 8 ? 12 : 150));
        }
        for (unsigned worker = 0; worker < 2; worker++)
            while (allocate(&old, worker, &spans[worker], MIN_HOLE_WORDS)) {
            }
        assert_used_up_and_intact(&old);
    }
}

static void a_hole_that_was_passed_over_is_used_later(void **state) {
    space old;
    open_space(&old, *state);
    keep_alive(&old, 5, 7);
    keep_alive(&old, 44, BLOCK_WORDS - 44);
    lull_free_lists_sweep(&old.lists, 0);
    assert_null(lull_free_lists_take(&old.lists, 0, (lull_span){0}, 264).cursor);
    assert_ptr_equal(lull_free_lists_take(&old.lists, 0, (lull_span){0}, 256).cursor,
                     &old.memory[12]);
    assert_ptr_equal(lull_free_lists_take(&old.lists, 0, (lull_span){0}, 40).cursor,
                     &old.memory[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(each_run_of_dead_objects_is_one_hole, "heap=64k block-size=4k workers=2"),
        IDLE_HEAP_TEST(workers_never_overlap_and_lose_no_hole, "heap=64k block-size=4k workers=2"),
        IDLE_HEAP_TEST(a_hole_that_was_passed_over_is_used_later,
                       "heap=64k block-size=4k workers=2"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
