/* What becomes of the program's requests to collect, and of cycles that have no thread. */
#include "support/shapes.h"
#include <dirent.h>

enum { LENGTH = 10000 };

static void requests_can_be_ignored(void **state) {
    scene *s = scene_open_bare(named(*state), "heap=1m", "-XX:+DisableExplicitGC");
    for (lull_collection each = LULL_COLLECT_YOUNG; each <= LULL_COLLECT_FULL; each++)
        lull_collect(s->m, each);
    assert_int_equal(count_events(s, NULL, NULL), 0);
    make_garbage(s, 2 * LULL_MIB);
    assert_true(count_events(s, NULL, "allocation"));
    scene_close(s);
}

static void a_cycle_can_stand_in_for_a_full_collection(void **state) {
    scene *s = scene_open_bare(named(*state), "heap=8m verify", "-XX:+ExplicitGCInvokesConcurrent");
    assert_true(list_grow(s, KEPT, LENGTH) && list_grow(s, SCRATCH, LENGTH));
    lull_collect(s->m, LULL_COLLECT_CONCURRENT);
    set_root(s, SCRATCH, NULL);
    lull_collect(s->m, LULL_COLLECT_FULL);
    assert_int_equal(collections(s).full, 0);
    assert_in_range(collections(s).concurrent, 2, SIZE_MAX);
    assert_int_equal(lull_stats_read(s->heap).live_bytes, LENGTH * sizeof(node));
    assert_list(s, KEPT, LENGTH);
    scene_close(s);
}

static size_t count_threads(void) {
    DIR *tasks = required(opendir("/proc/self/task"), "cannot list the threads");
    size_t count = 0;
    while (readdir(tasks)) count++;
    closedir(tasks);
    return count;
}

/* No slice of so short a target can mark all of the list. */
static void incremental_marks_in_slices_on_the_mutator(void **state) {
    (void)state;
    size_t threads = count_threads(), length = 4 * (size_t)LENGTH;
    scene *s = scene_open_bare(named("incremental"), "heap=6m pause-target=50us", "");
    assert_true(list_grow(s, KEPT, length));
    for (int i = 0; i < PATIENCE && collections(s).concurrent < 3; i++) make_garbage(s, LULL_KIB);
    assert_int_equal(collections(s).concurrent, 3);
    assert_int_equal(collections(s).full, 0);
    assert_in_range(count_events(s, "mark", NULL), 2 * collections(s).concurrent, SIZE_MAX);
    for (const lull_event *event = s->events; event < s->events + s->event_count; event++)
        assert_true(event->type == LULL_EVENT_PAUSE ? event->pause.led_by_mutator
                                                    : event->type == LULL_EVENT_STALL);
    assert_int_equal(count_threads(), threads);
    assert_list(s, KEPT, length);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        /* First, while no earlier heap's thread can still be leaving. */
        cmocka_unit_test(incremental_marks_in_slices_on_the_mutator),
        ON("serial", requests_can_be_ignored),
        ON("marksweep", requests_can_be_ignored),
        ON_BOTH(requests_can_be_ignored),
        ON("incremental", a_cycle_can_stand_in_for_a_full_collection),
        ON_BOTH(a_cycle_can_stand_in_for_a_full_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
