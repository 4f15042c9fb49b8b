/* Giving pages back must spare whatever shares a page with them. */
#include "memory/memory.h"
#include "support/unit_kit.h"
#include <string.h>

#define LARGE_PAGE (64 * LULL_KIB)

static void a_wipe_ends_at_its_last_byte(void **state) {
    char *table = lull_table_new(*state, 3 * LARGE_PAGE);
    for (size_t bytes = 1; bytes < 3 * LARGE_PAGE; bytes *= 2) {
        memset(table, 1, 3 * LARGE_PAGE);
        lull_table_wipe(table, bytes);
        assert_ptr_equal(memchr(table, 1, 3 * LARGE_PAGE), table + bytes);
    }
}

/* Only where a page is larger than a block can this fail. */
static void releasing_free_blocks_spares_their_neighbours(void **state) {
    lull_blocks *blocks = &((lull_heap *)*state)->blocks;
    for (uint32_t index = 0; index < blocks->count; index++) {
        assert_int_equal(lull_blocks_take_low(blocks, 1), index);
        LULL_DECLARE_USED(lull_block_start(blocks, index), blocks->size);
        memset(lull_block_start(blocks, index), 1, blocks->size);
    }
    uint32_t freed = (uint32_t)(LARGE_PAGE / blocks->size) + 1;
    for (uint32_t index = 0; index < freed; index++) lull_blocks_free(blocks, index);
    lull_blocks_release(blocks, 0, blocks->count);
    assert_null(memchr(lull_block_start(blocks, freed), 0, (blocks->count - freed) * blocks->size));
    LULL_DECLARE_USED(blocks->base, blocks->size);
    assert_int_equal(*blocks->base, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IDLE_HEAP_TEST(a_wipe_ends_at_its_last_byte, "heap=1m"),
        IDLE_HEAP_TEST(releasing_free_blocks_spares_their_neighbours, "heap=256k block-size=4k"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
