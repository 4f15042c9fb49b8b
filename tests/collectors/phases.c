/* Things that may happen at any point of a concurrent cycle, made to happen at each. */
#include "support/shapes.h"
#include <string.h>

/* Gets the scene with its cycle held and a list of `length` in KEPT, and disposes of it. */
typedef void interruption(scene *s, size_t length);

/* g1 clears marks in so few steps, and cms has so little to preclean, that only the start of those
 * phases is sure to be seen. */
static bool has_many_steps(const char *point) {
    return !is_pause(point) && strcmp(point, "preclean") != 0 && strcmp(point, "clear") != 0;
}

static void interrupt_at_each_point(const char *collector, interruption *interrupt) {
    for (size_t index = 0, more = true; more; index++) {
        scene *s = scene_open(collector, "heap=2m eden=128k");
        const char *point = cycle_points(s)[index];
        more = cycle_points(s)[index + 1] != NULL;
        print_message("at %s\n", point);
        size_t length = keep_sparse_list(s, 30);
        run_cycle_to(s, point);
        if (has_many_steps(point)) run_cycle_to(s, point);
        interrupt(s, length);
    }
}

static void allocate_and_collect(scene *s, size_t length) {
    uint64_t young_before = collections(s).young;
    size_t added = 0;
    for (; added < PATIENCE && collections(s).young < young_before + 3; added++) {
        assert_true(list_grow(s, KEPT, 1));
        make_garbage(s, 8 * sizeof(node));
    }
    assert_int_equal(collections(s).young, young_before + 3);
    assert_int_equal(collections(s).concurrent, 0);
    finish_cycle(s);
    assert_int_equal(collections(s).concurrent, 1);
    assert_int_equal(collections(s).full, 1);
    collect(s, IN_MIXED);
    assert_list(s, KEPT, length + added);
    scene_close(s);
}

static void mutators_make_progress_at_each_point(void **state) {
    interrupt_at_each_point(*state, allocate_and_collect);
}

static void compact(scene *s, size_t length) {
    collect(s, IN_FULL);
    assert_int_equal(lull_stats_read(s->heap).live_bytes, length * sizeof(node));
    /* The aborted cycle has yet to unwind, and must not disturb what comes after. */
    assert_true(list_grow(s, KEPT, 100));
    collect(s, IN_YOUNG);
    finish_cycle(s);
    assert_int_equal(collections(s).concurrent, 0);
    run_cycle(s);
    assert_list(s, KEPT, length + 100);
    scene_close(s);
}

static void a_full_collection_aborts_the_cycle_at_each_point(void **state) {
    interrupt_at_each_point(*state, compact);
}

static void destroy(scene *s, size_t length) {
    lull_error error;
    assert_false(lull_heap_destroy(s->heap, &error));
    assert_int_equal(error.status, LULL_INVALID);
    assert_list(s, KEPT, length);
    assert_int_equal(collections(s).concurrent, 0);
    scene_destroy(s);
}

static void a_heap_can_be_destroyed_at_each_point(void **state) {
    interrupt_at_each_point(*state, destroy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(mutators_make_progress_at_each_point),
        ON_BOTH(a_full_collection_aborts_the_cycle_at_each_point),
        ON_BOTH(a_heap_can_be_destroyed_at_each_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
