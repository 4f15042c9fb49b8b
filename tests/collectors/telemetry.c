/* The events that real collections leave. */
#include "support/shapes.h"
#include <string.h>

static void assert_accounted_for(const lull_event *event) {
    assert_non_null(event->cause);
    assert_in_range(event->pause.phase_count, 1, LULL_MAX_PHASES);
    uint64_t ns = event->pause.safepoint_ns;
    for (uint32_t i = 0; i < event->pause.phase_count; i++) ns += event->pause.phases[i].ns;
    assert_int_equal(ns, event->duration_ns);
}

static void a_pause_is_its_time_to_safepoint_and_its_phases(void **state) {
    scene *s = scene_open(*state, "");
    keep_sparse_list(s, 25);
    for (collection_way way = IN_YOUNG; way < WAYS; way++) collect(s, way);
    assert_int_equal(count_events(s, "full", "request"), 2);
    assert_int_equal(count_events(s, "mixed", "request"), collections(s).mixed);
    assert_true(count_events(s, "young", "allocation") > 0);
    for (size_t i = 0; i < s->event_count; i++)
        if (s->events[i].type == LULL_EVENT_PAUSE) assert_accounted_for(&s->events[i]);
    scene_close(s);
}

/* By time, since two threads' events may enter the ring in either order. */
static const lull_event *first_of(const scene *s, const char *kind) {
    const lull_event *first = NULL;
    for (const lull_event *event = s->events; event < s->events + s->event_count; event++)
        if (strcmp(event->kind, kind) == 0 && (!first || event->start_ns < first->start_ns))
            first = event;
    return required((void *)first, kind);
}

static void the_steps_of_a_cycle_come_in_order(void **state) {
    scene *s = scene_open(*state, "");
    keep_sparse_list(s, 25);
    run_cycle(s);
    assert_int_equal(count_events(s, NULL, "aborted"), 0);
    const lull_event *previous = first_of(s, "initial-mark");
    assert_int_equal(previous->type, LULL_EVENT_PAUSE);
    uint32_t requester = previous->thread;
    for (const char *const *point = cycle_points(s); *point; point++) {
        const lull_event *event = first_of(s, *point);
        assert_int_equal(event->type, is_pause(*point) ? LULL_EVENT_PAUSE : LULL_EVENT_CONCURRENT);
        assert_int_not_equal(event->thread, requester);
        assert_true(event->start_ns >= previous->start_ns);
        previous = event;
    }
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_pause_is_its_time_to_safepoint_and_its_phases),
        ON_BOTH(the_steps_of_a_cycle_come_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
