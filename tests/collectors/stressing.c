/* The options that put a collector under stress. */
#include "support/shapes.h"

static void every_nth_allocation_collects(void **state) {
    scene *s = scene_open(*state, "stress-every=10");
    for (int i = 0; i < 100; i++) new_vector(s, 1);
    assert_int_equal(count_events(s, NULL, "stress"), 10);
    scene_close(s);
}

static void cycles_run_without_being_asked(void **state) {
    scene *s = scene_open(*state, "stress-cycles");
    for (int i = 0; i < PATIENCE && collections(s).concurrent < 3; i++) {
        lull_enter_blocking(s->m);
        lull_sleep(LULL_MILLISECOND);
        lull_leave_blocking(s->m);
    }
    assert_true(collections(s).concurrent >= 3);
    scene_close(s);
}

static void failures_are_injected_into_an_empty_heap(void **state) {
    scene *s = scene_open(*state, "stress-failures=3");
    for (int i = 0; i < 6; i++) {
        lull_root_set(s->m, &s->roots[KEPT], new_vector(s, 1));
        lull_collect(s->m, LULL_COLLECT_YOUNG);
    }
    assert_int_equal(count_events(s, NULL, is_g1(s) ? "evacuation-failure" : "promotion-failure"),
                     2);
    scene_close(s);
}

__attribute__((no_sanitize("address"))) static uint8_t peek(const volatile uint8_t *freed) {
    return *freed;
}

static void what_is_freed_is_poisoned(void **state) {
    scene *s = scene_open(*state, "poison");
    const lull_collection kinds[] = {LULL_COLLECT_YOUNG, LULL_COLLECT_FULL};
    for (size_t i = 0; i < LULL_COUNT_OF(kinds); i++) {
        const uint8_t *unrooted = (const uint8_t *)new_vector(s, 1);
        lull_collect(s->m, kinds[i]);
        assert_int_equal(peek(unrooted), LULL_POISON_BYTE);
    }
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(every_nth_allocation_collects), ON_BOTH(cycles_run_without_being_asked),
        ON_BOTH(failures_are_injected_into_an_empty_heap), ON_BOTH(what_is_freed_is_poisoned)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
