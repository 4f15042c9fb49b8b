/* What only a marking can release brings one, though the old generation never fills. */
#include "support/everywhere.h"

#define ON_ALL(test) ON_BOTH(test), ON("onthefly", test)

enum { HEAPFULS = 40 };

static uint64_t markings(const scene *s) { return collections(s).concurrent + collections(s).full; }

static void idle(scene *s) {
    lull_enter_blocking(s->m);
    lull_sleep(LULL_MILLISECOND);
    lull_leave_blocking(s->m);
}

static scene *open_with_dead_old_referent(const char *collector) {
    scene *s = scene_open_bare(named(collector), "heap=1m block-size=16k", "");
    set_root(s, KEPT, new_node(s, 1));
    set_root(s, SUBJECT, new_reference(s, LULL_WEAK, rooted(s, KEPT)));
    make_old(s);
    set_root(s, KEPT, NULL);
    return s;
}

static void young_garbage_alone_clears_an_old_weak_reference(void **state) {
    scene *s = open_with_dead_old_referent(*state);
    make_garbage(s, HEAPFULS * LULL_MIB);
    finish_cycle(s);
    assert_true(is_cleared(s, rooted(s, SUBJECT)));
    scene_close(s);
}

static void so_does_time_alone(void **state) {
    scene *s = open_with_dead_old_referent(*state);
    for (int i = 0; i < PATIENCE && !is_cleared(s, rooted(s, SUBJECT)); i++) idle(s);
    assert_true(is_cleared(s, rooted(s, SUBJECT)));
    assert_int_equal(collections(s).full, 1);
    scene_close(s);
}

static void an_idle_heap_shrinks_after_a_spike(void **state) {
    scene *s = scene_open_bare(named(*state), "heap=32m initial-heap=512k block-size=16k", "");
    assert_true(list_grow(s, KEPT, 2 * LULL_MIB / sizeof(node)));
    make_old(s);
    set_root(s, KEPT, NULL);
    make_garbage(s, 64 * LULL_KIB); /* The spike's last cycle and the full collection make two. */
    for (int i = 0; i < PATIENCE && lull_stats_read(s->heap).committed_bytes > LULL_MIB; i++)
        idle(s);
    assert_in_range(lull_stats_read(s->heap).committed_bytes, 0, LULL_MIB);
    scene_close(s);
}

/* The cycle's thread gives pages back, and the compaction needs some of them. */
static void a_compaction_beside_the_shrinking_loses_nothing(void **state) {
    enum { NODES = 40000, SPIKE = 400000, ROUNDS = SANITIZED ? 1 : 8 };
    scene *s = scene_open_bare(named(*state), "heap=512m initial-heap=8m", "");
    for (int round = 0; round < ROUNDS; round++) {
        set_root(s, KEPT, NULL);
        assert_true(list_grow(s, SCRATCH, SPIKE) && list_grow(s, KEPT, NODES));
        run_cycle(s);
        set_root(s, SCRATCH, NULL);
        size_t before = lull_stats_read(s->heap).committed_bytes;
        run_cycle(s);
        for (int i = 0; i < 10 * PATIENCE && lull_stats_read(s->heap).committed_bytes >= before;
             i++)
            lull_poll(s->m);
        make_old(s);
        assert_list(s, KEPT, NODES);
    }
    scene_close(s);
}

static void with_nothing_to_gain_there_is_no_marking(void **state) {
    scene *s = scene_open_bare(named(*state), "heap=2m block-size=16k eden=64k", "");
    make_garbage(s, HEAPFULS * s->heap->blocks.capacity);
    assert_int_equal(markings(s), 0);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(young_garbage_alone_clears_an_old_weak_reference),
        ON("serial", young_garbage_alone_clears_an_old_weak_reference),
        ON_ALL(so_does_time_alone),
        ON_ALL(an_idle_heap_shrinks_after_a_spike),
        ON_BOTH(a_compaction_beside_the_shrinking_loses_nothing),
        ON_BOTH(with_nothing_to_gain_there_is_no_marking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
