/* What the collectors do when the heap has no room where they need it. */
#include "support/shapes.h"

enum { OLD_NODES = 2000 };

/* Eden may take every free block, and so leave none to copy into. */
#define GREEDY_EDEN "heap=2m eden=2m"

static void a_marking_that_falls_behind_ends_in_a_compaction(void **state) {
    scene *s = scene_open(*state, "heap=1m block-size=4k eden=4k max-age=0");
    keep_old_list(s, OLD_NODES / 10);
    run_cycle_to(s, "mark");
    for (int i = 0; i < PATIENCE && collections(s).full == 1; i++) {
        set_root(s, SCRATCH, NULL);
        assert_true(list_grow(s, SCRATCH, 200));
    }
    assert_int_equal(count_events(s, "full", is_g1(s) ? "heap-full" : "concurrent-mode-failure"),
                     1);
    if (!is_g1(s)) assert_int_equal(counter(s, "concurrent_mode_failures"), 1);
    assert_list(s, KEPT, OLD_NODES / 10);
    assert_list(s, SCRATCH, 200);
    finish_cycle(s);
    assert_int_equal(count_events(s, "mark", "aborted"), 1);
    scene_close(s);
}

/* Takes all but `spare_bytes` of the free blocks for eden. SCRATCH gets one node in three from the
 * first half of them, and the second half is garbage. Returns the length of SCRATCH. */
static size_t fill_eden(scene *s, size_t spare_bytes) {
    const lull_blocks *blocks = &s->heap->blocks;
    size_t length = 0;
    for (size_t half = lull_free_bytes(blocks) / 2; lull_free_bytes(blocks) > half; length++) {
        assert_true(list_grow(s, SCRATCH, 1));
        make_garbage(s, 2 * sizeof(node));
    }
    while (lull_free_bytes(blocks) > spare_bytes) make_garbage(s, sizeof(node));
    return length;
}

/* cms compacts at once; g1 keeps what it could not copy in place, and goes on. */
static void fail_to_evacuate_eden(scene *s) {
    size_t length = fill_eden(s, 2 * s->heap->blocks.size);
    lull_collect(s->m, LULL_COLLECT_YOUNG);
    assert_int_equal(counter(s, "evacuation_failures"), 1);
    assert_int_equal(count_events(s, NULL, is_g1(s) ? "evacuation-failure" : "promotion-failure"),
                     1);
    assert_int_equal(collections(s).full, is_g1(s) ? 1 : 2);
    finish_cycle(s);
    assert_list(s, KEPT, OLD_NODES);
    assert_list(s, SCRATCH, length);
}

static void a_young_collection_without_room_loses_nothing(void **state) {
    for (int marking = 0; marking < 2; marking++) {
        scene *s = scene_open(*state, GREEDY_EDEN);
        keep_old_list(s, OLD_NODES);
        if (marking) run_cycle_to(s, "mark");
        fail_to_evacuate_eden(s);
        scene_close(s);
    }
}

static void a_mixed_collection_without_room_loses_nothing(void **state) {
    scene *s = scene_open(*state, GREEDY_EDEN " pause-target=10s");
    size_t old_length = keep_sparse_list(s, 25);
    /* g1 picks only regions that it expects to have room for: teach it that nothing survives. */
    for (int i = 0; i < 50; i++) {
        make_garbage(s, s->heap->blocks.size);
        collect(s, IN_YOUNG);
    }
    run_cycle(s);
    size_t young_length = fill_eden(s, 8 * s->heap->blocks.size);
    lull_collect(s->m, LULL_COLLECT_YOUNG);
    assert_int_equal(count_events(s, "mixed", "evacuation-failure"), 1);
    for (int pass = 0; pass < 2; pass++) {
        assert_list(s, KEPT, old_length);
        assert_list(s, SCRATCH, young_length);
        run_cycle(s);
    }
    scene_close(s);
}

static void a_humongous_object_makes_a_fragmented_heap_compact(void **state) {
    scene *s = scene_open(*state, "heap=2m eden=128k");
    size_t length = keep_sparse_list(s, 60), bytes = s->heap->blocks.capacity / 5 * 3;
    assert_true(lull_free_bytes(&s->heap->blocks) < bytes);
    set_root(s, SUBJECT, new_blob(s, bytes));
    assert_int_equal(count_events(s, "full", "large-object"), 1);
    collect(s, IN_YOUNG);
    assert_true(blob_is_intact(rooted(s, SUBJECT)));
    assert_list(s, KEPT, length);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_marking_that_falls_behind_ends_in_a_compaction),
        ON_BOTH(a_young_collection_without_room_loses_nothing),
        ON("g1", a_mixed_collection_without_room_loses_nothing),
        ON_BOTH(a_humongous_object_makes_a_fragmented_heap_compact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
