/* A heap grows from its initial size to its maximum, shrinks, and gives idle memory back. */
#include "support/shapes.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LIVE ((SANITIZED ? 1 : 3) * LULL_MIB)

static size_t committed(const scene *s) { return lull_stats_read(s->heap).committed_bytes; }

static size_t resident_bytes(const scene *s) {
    const lull_blocks *blocks = &s->heap->blocks;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = blocks->capacity / page, resident = 0;
    unsigned char *states = required(malloc(pages), "no memory");
    assert_int_equal(mincore(blocks->base, pages * page, states), 0);
    for (size_t i = 0; i < pages; i++) resident += states[i] & 1;
    free(states);
    return resident * page;
}

static void grow_and_shrink(scene *s) {
    size_t initial = committed(s);
    assert_in_range(initial, 256 * LULL_KIB, 320 * LULL_KIB);
    assert_true(list_grow(s, SCRATCH, 100));
    make_garbage(s, 4 * initial);
    assert_int_equal(committed(s), initial);
    for (int round = SANITIZED; round < 2; round++) {
        assert_true(list_grow(s, KEPT, LIVE / sizeof(node)));
        lull_collect(s->m, LULL_COLLECT_FULL);
        assert_in_range(committed(s), 2 * LIVE, 7 * LIVE);
        assert_in_range(resident_bytes(s), LIVE - sizeof(node), SIZE_MAX);
        assert_list(s, KEPT, LIVE / sizeof(node));

        set_root(s, KEPT, NULL);
        lull_collect(s->m, LULL_COLLECT_FULL);
        assert_int_equal(committed(s), initial);
        assert_in_range(resident_bytes(s), 1, initial);
        assert_list(s, SCRATCH, 100);
    }
}

static void it_follows_the_live_data(void **state) {
    const char *const sizes[] = {"heap=33333333 initial-heap=300001", "heap=32m initial-heap=256k"};
    for (size_t i = 0; i < (SANITIZED ? 1 : LULL_COUNT_OF(sizes)); i++) {
        scene *s = scene_open_bare(named(*state), "block-size=16k", sizes[i]);
        grow_and_shrink(s);
        scene_close(s);
    }
}

static void memory_runs_out_only_at_the_maximum(void **state) {
    (void)state;
    for (const lull_collector *const *each = lull_collectors(); *each; each++) {
        print_message("%s: ", lull_collector_name(*each));
        scene *s = scene_open_bare(*each, "heap=1000001 initial-heap=140001 block-size=16k", "");
        set_root(s, SCRATCH, new_blob(s, 300000));
        assert_false(list_grow(s, KEPT, SIZE_MAX));
        assert_int_equal(lull_last_error(s->m)->status, LULL_OUT_OF_MEMORY);
        assert_int_equal(committed(s), 1000001 / (16 * LULL_KIB) * 16 * LULL_KIB);
        assert_true(blob_is_intact(rooted(s, SCRATCH)));
        scene_close(s);
    }
}

static void a_heap_without_an_initial_size_keeps_its_memory(void **state) {
    scene *s = scene_open_bare(named(*state), "heap=4m pretouch", "");
    collect(s, IN_FULL);
    assert_int_equal(committed(s), 4 * LULL_MIB);
    assert_int_equal(resident_bytes(s), 4 * LULL_MIB);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON("marksweep", it_follows_the_live_data),
        ON("semispace", it_follows_the_live_data),
        ON("markcompact", it_follows_the_live_data),
        ON("refcount", it_follows_the_live_data),
        ON("incremental", it_follows_the_live_data),
        ON("serial", it_follows_the_live_data),
        ON("parnew", it_follows_the_live_data),
        ON("parallel", it_follows_the_live_data),
        ON_BOTH(it_follows_the_live_data),
        cmocka_unit_test(memory_runs_out_only_at_the_maximum),
        ON("serial", a_heap_without_an_initial_size_keeps_its_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
