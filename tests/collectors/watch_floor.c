/* A store skips the barrier for a referent below the floor, so no watched block may lie there. */
#include "support/shapes.h"
#include <lull/kit/remsets.h>

enum { SPARSE_PERCENT = 25, ROUNDS = 4 };

static bool is_above_floor(const scene *s, const void *address) {
    return (uintptr_t)address >= LULL_GET(*s->m->watch_floor);
}

static void assert_floor_holds(const scene *s) {
    const lull_blocks *blocks = &s->heap->blocks;
    for (uint32_t index = 0; index < blocks->count; index++)
        if (lull_kind_of(blocks, index) & s->m->watched_kinds)
            assert_true(is_above_floor(s, lull_block_start(blocks, index)));
}

/* Eden is at the top of the heap, with the survivors below it; a large object is at the bottom. */
static void churn(scene *s) {
    for (unsigned round = 0; round < ROUNDS; round++) {
        assert_floor_holds(s);
        make_garbage(s, random_between(&s->random, 64, 200) * LULL_KIB);
        set_root(s, SUBJECT,
                 round % 2 ? (lull_ref)new_blob(s, 2 * s->heap->blocks.size - sizeof(blob))
                           : new_node(s, round));
        assert_floor_holds(s);
        lull_collect(s->m, LULL_COLLECT_YOUNG);
    }
    assert_floor_holds(s);
}

static void no_watched_block_lies_below_it_at_any_point_of_a_cycle(void **state) {
    scene *s = scene_open(*state, "verify=off");
    size_t length = keep_sparse_list(s, SPARSE_PERCENT);
    churn(s);
    for (const char *const *point = cycle_points(s); *point; point++) {
        run_cycle_to(s, *point);
        churn(s);
    }
    finish_cycle(s);
    churn(s);
    assert_list(s, KEPT, length);
    scene_close(s);
}

static void it_rises_above_the_old_generation_after_a_cycle(void **state) {
    scene *s = scene_open(*state, "verify=off");
    keep_sparse_list(s, SPARSE_PERCENT);
    collect(s, IN_CYCLE);
    collect(s, IN_MIXED);
    assert_false(is_above_floor(s, rooted(s, KEPT)));
    scene_close(s);
}

static void watch(scene *s, unsigned kinds) {
    lull_pause pause;
    lull_pause_begin(&pause, lull_thread_of(s->m), "request");
    lull_set_barriers(s->heap, 0, kinds);
    lull_pause_end(&pause);
}

/* As a plug-in may. */
static void it_falls_for_blocks_that_were_tracked_before_they_were_watched(void **state) {
    scene *s = scene_open(*state, "verify=off");
    keep_old_list(s, 1);
    uint32_t block = lull_block_index(&s->heap->blocks, rooted(s, KEPT));
    watch(s, LULL_BLOCK_YOUNG);
    lull_remsets_track(s->heap->remsets, block);
    collect(s, IN_YOUNG);
    watch(s, LULL_BLOCK_YOUNG | LULL_BLOCK_TRACKED);
    assert_floor_holds(s);
    lull_remsets_untrack(s->heap->remsets, block);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(no_watched_block_lies_below_it_at_any_point_of_a_cycle),
        ON_BOTH(it_rises_above_the_old_generation_after_a_cycle),
        ON("g1", it_falls_for_blocks_that_were_tracked_before_they_were_watched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
