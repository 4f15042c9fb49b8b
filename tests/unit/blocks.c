/* The pool of blocks, against a table of who holds each. */
#include "memory/pool.h"
#include "support/unit_kit.h"

enum { MAX_BLOCKS = 256 };

typedef struct model {
    uint32_t count;
    uint32_t head[MAX_BLOCKS]; /* LULL_NO_BLOCK for a free block. */
} model;

static uint32_t lowest_run(const model *pool, uint32_t run) {
    for (uint32_t index = 0, length = 0; index < pool->count; index++) {
        length = pool->head[index] == LULL_NO_BLOCK ? length + 1 : 0;
        if (length == run) return index + 1 - run;
    }
    return LULL_NO_BLOCK;
}

static uint32_t highest_free(const model *pool) {
    for (uint32_t index = pool->count; index-- > 0;)
        if (pool->head[index] == LULL_NO_BLOCK) return index;
    return LULL_NO_BLOCK;
}

static void assert_took(model *pool, uint32_t first, uint32_t expected, uint32_t run) {
    assert_int_equal(first, expected);
    for (uint32_t i = 0; first != LULL_NO_BLOCK && i < run; i++) pool->head[first + i] = first;
}

static void free_or_take(lull_blocks *blocks, model *pool, uint32_t index) {
    uint32_t head = pool->head[index];
    if (head == LULL_NO_BLOCK) {
        lull_blocks_take_at(blocks, index, 1);
        pool->head[index] = index;
        return;
    }
    lull_blocks_free(blocks, head);
    for (uint32_t i = head; i < pool->count && pool->head[i] == head; i++)
        pool->head[i] = LULL_NO_BLOCK;
}

static void assert_matches(const lull_blocks *blocks, const model *pool) {
    size_t free_blocks = 0, unspared = 0;
    for (uint32_t index = 0; index < pool->count; index++) {
        unsigned kind = lull_kind_at(blocks, lull_block_end(blocks, index) - 1);
        if (pool->head[index] == LULL_NO_BLOCK) {
            assert_int_equal(kind, 0);
            free_blocks++;
            unspared += !(blocks->pools->spared[index / 64] >> index % 64 & 1);
        } else {
            assert_int_equal(kind,
                             pool->head[index] == index ? LULL_BLOCK_RESERVED : LULL_BLOCK_TAIL);
            assert_int_equal(blocks->table[index].head, pool->head[index]);
        }
    }
    assert_int_equal(lull_free_bytes(blocks), free_blocks * blocks->size);
    assert_int_equal(blocks->pools->listed_unspared, unspared);
}

static void takes_and_frees_match_the_model(void **state) {
    lull_blocks *blocks = &((lull_heap *)*state)->blocks;
    model pool = {blocks->count};
    for (uint32_t index = 0; index < MAX_BLOCKS; index++) pool.head[index] = LULL_NO_BLOCK;
    uint64_t seed = test_seed();
    for (unsigned step = 0; step < 8000; step++) {
        bool filling = step / 500 % 2 == 0; /* So that the pool is both exhausted and scattered. */
        uint64_t move = random_between(&seed, 0, filling ? 2 : 20);
        uint32_t run = (uint32_t)random_between(&seed, 1, step % 4 ? 3 : 100);
        if (move == 0)
            assert_took(&pool, lull_blocks_take_high(blocks), highest_free(&pool), 1);
        else if (move == 1)
            assert_took(&pool, lull_blocks_take_low(blocks, run), lowest_run(&pool, run), run);
        else
            free_or_take(blocks, &pool, (uint32_t)random_between(&seed, 0, pool.count - 1));
        assert_matches(blocks, &pool);
    }
}

static void a_long_run_finds_room_where_the_last_one_was(void **state) {
    lull_blocks *blocks = &((lull_heap *)*state)->blocks;
    lull_blocks_free(blocks, lull_blocks_take_low(blocks, 32));
    while (blocks->free_count > 64) lull_blocks_take_low(blocks, 1);
    for (uint32_t index = 64; index < blocks->count; index += 2) lull_blocks_free(blocks, index);
    for (unsigned turn = 0; turn < 100; turn++) lull_blocks_take_low(blocks, 1);
    assert_int_equal(lull_blocks_take_low(blocks, 32), 0);
    assert_int_equal(lull_blocks_take_low(blocks, 32), 32);
}

static void spared_blocks_are_taken_when_no_other_is_free(void **state) {
    lull_blocks *blocks = &((lull_heap *)*state)->blocks;
    lull_blocks_free(blocks, lull_blocks_take_low(blocks, 32));
    for (uint32_t taken = 0; taken < blocks->count; taken++) {
        uint32_t index =
            taken % 2 ? lull_blocks_take_high(blocks) : lull_blocks_take_low(blocks, 1);
        assert_in_range(index, 0, blocks->count - 1);
        assert_int_equal(index < 64, taken >= blocks->count - 64);
    }
}

/* More rounds than there are blocks to spare, if those that are filled still counted. */
static void room_is_spared_again_after_a_compaction_has_filled_it(void **state) {
    lull_blocks *blocks = &((lull_heap *)*state)->blocks;
    for (uint32_t first = 0; first < blocks->count / 2; first += 64) {
        assert_int_equal(lull_blocks_take_low(blocks, 32), first);
        lull_blocks_free(blocks, first);
        assert_int_equal(lull_blocks_take_low(blocks, 1), first + 64);
        lull_blocks_free(blocks, first + 64);
        for (uint32_t i = 0; i < 64; i++) lull_blocks_take_at(blocks, first + i, 1);
    }
}

typedef struct sharing {
    lull_blocks *blocks;
    unsigned holders[MAX_BLOCKS], clashes;
} sharing;

static void take_and_free(void *context, unsigned racer) {
    sharing *shared = context;
    for (unsigned round = 0; round < 10000; round++) {
        uint32_t run = racer ? racer : 1;
        uint32_t first = racer ? lull_blocks_take_low(shared->blocks, run)
                               : lull_blocks_take_high(shared->blocks);
        if (first == LULL_NO_BLOCK) continue;
        for (uint32_t i = first; i < first + run; i++)
            if (LULL_ADD(shared->holders[i], 1)) LULL_ADD(shared->clashes, 1);
        for (uint32_t i = first; i < first + run; i++) LULL_SUB(shared->holders[i], 1);
        lull_blocks_free(shared->blocks, first);
    }
}

static void no_two_threads_hold_one_block(void **state) {
    sharing shared = {&((lull_heap *)*state)->blocks};
    race(4, take_and_free, &shared);
    assert_int_equal(shared.clashes, 0);
    assert_int_equal(lull_free_bytes(shared.blocks), shared.blocks->capacity);
    assert_int_equal(lull_blocks_take_low(shared.blocks, shared.blocks->count), 0);
}

int main(void) {
    /* Part of a word of the pool's bitmap, whole words, and both. */
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(takes_and_frees_match_the_model, "heap=64k block-size=8k"),
        IDLE_HEAP_TEST(takes_and_frees_match_the_model, "heap=512k block-size=4k"),
        IDLE_HEAP_TEST(takes_and_frees_match_the_model, "heap=804k block-size=4k"),
        IDLE_HEAP_TEST(a_long_run_finds_room_where_the_last_one_was, "heap=4m block-size=4k"),
        IDLE_HEAP_TEST(spared_blocks_are_taken_when_no_other_is_free, "heap=4m block-size=4k"),
        IDLE_HEAP_TEST(room_is_spared_again_after_a_compaction_has_filled_it,
                       "heap=4m block-size=4k"),
        IDLE_HEAP_TEST(no_two_threads_hold_one_block, "heap=64k block-size=8k"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
