/* Cycles and pauses with no core to spare, and time that a host lends. */
#include "control/cycle.h"
#include "support/shapes.h"
#include <lull/kit/marker.h>

enum { LENGTH = 200000 };
#define ROOMY "heap=64m verify=off pacing=on "

static scene *open_with_list(const char *collector, const char *options) {
    scene *s = scene_open(collector, options);
    keep_old_list(s, LENGTH);
    return s;
}

static bool is_sliced(const scene *s) { return LULL_GET(s->heap->cycle->state->is_sliced); }

static void compute_through_a_cycle(scene *s) {
    uint64_t ended = collections(s).concurrent;
    lull_collect(s->m, LULL_COLLECT_CONCURRENT);
    while (collections(s).concurrent == ended) lull_poll(s->m);
}

static void a_cycle_ends_beside_a_mutator_that_never_allocates(void **state) {
    scene *s = open_with_list(*state, ROOMY "cores=1");
    compute_through_a_cycle(s);
    assert_true(is_sliced(s));
    assert_list(s, KEPT, LENGTH);
    scene_close(s);
}

static void a_cycle_with_a_core_of_its_own_is_not_sliced(void **state) {
    scene *s = open_with_list(*state, ROOMY "cores=2");
    compute_through_a_cycle(s);
    assert_false(is_sliced(s));
    scene_close(s);
}

static void a_mutator_that_blocks_leaves_its_core_to_the_cycle(void **state) {
    scene *s = open_with_list(*state, ROOMY "cores=1");
    compute_through_a_cycle(s);
    for (int i = 0; i < PATIENCE && is_sliced(s); i++) run_cycle(s);
    assert_false(is_sliced(s));
    scene_close(s);
}

/* The pacer has nothing to ask, since hardly any of the headroom is used. */
static void mutators_take_the_steps_of_a_cycle_that_has_no_core(void **state) {
    scene *s = open_with_list(*state, ROOMY "cores=1");
    run_cycle_to(s, "mark");
    LULL_SET(s->heap->cycle->state->is_sliced, true);
    LULL_SET(s->heap->cycle->state->headroom_at_start, 0);
    for (int i = 0; i < PATIENCE && !count_events(s, "assist", NULL); i++)
        make_garbage(s, LULL_KIB);
    assert_true(count_events(s, "assist", NULL));
    scene_close(s);
}

static void lent_time_marks_and_is_no_stall(void **state) {
    scene *s = open_with_list(*state, ROOMY);
    assert_false(lull_lend_idle_time(s->m, UINT64_MAX));
    run_cycle_to(s, "mark");
    assert_false(lull_lend_idle_time(s->m, 0));
    assert_true(lull_lend_idle_time(s->m, UINT64_MAX));
    assert_in_range(s->heap->marker->marked_bytes, LENGTH * sizeof(node), SIZE_MAX);
    assert_int_equal(count_events(s, "assist", NULL), 0);
    scene_close(s);
}

static void lent_time_collects_an_eden_that_is_half_full_if_that_fits(void **state) {
    scene *s = scene_open(*state, "heap=16m eden=1m");
    assert_true(list_grow(s, KEPT, 1000));
    lull_collect(s->m, LULL_COLLECT_YOUNG);
    make_garbage(s, LULL_MIB / 4);
    assert_false(lull_lend_idle_time(s->m, UINT64_MAX));
    make_garbage(s, LULL_MIB / 2);
    assert_false(lull_lend_idle_time(s->m, 0));
    assert_true(lull_lend_idle_time(s->m, UINT64_MAX));
    assert_int_equal(count_events(s, "young", "idle"), 1);
    scene_close(s);
}

typedef struct bystander {
    uint32_t id;
    bool may_leave;
} bystander;

static bool compute(scene *s, void *context) {
    bystander *self = context;
    LULL_SET(self->id, lull_thread_of(s->m)->id);
    while (!LULL_GET(self->may_leave)) lull_poll(s->m);
    return true;
}

static bool has_helped(scene *s, uint32_t thread) {
    read_events(s);
    for (const lull_event *event = s->events; event < s->events + s->event_count; event++)
        if (event->type == LULL_EVENT_WORKER && event->thread == thread) return true;
    return false;
}

static void a_stopped_mutator_works_for_the_pause(void **state) {
    scene *s = scene_open(*state, "heap=16m verify=off cores=2 workers=2 step-size=8");
    bystander other = {0};
    guest *g = guest_start(s, compute, &other);
    for (int i = 0; i < PATIENCE && !has_helped(s, LULL_GET(other.id)); i++) {
        set_root(s, KEPT, NULL);
        assert_true(list_grow(s, KEPT, LENGTH / 10));
        lull_collect(s->m, LULL_COLLECT_FULL);
    }
    assert_true(has_helped(s, LULL_GET(other.id)));
    LULL_SET(other.may_leave, true);
    guest_join(s, g);
    assert_list(s, KEPT, LENGTH / 10);
    scene_close(s);
}

#define ON_ALL(test) ON_BOTH(test), ON("onthefly", test)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL(a_cycle_ends_beside_a_mutator_that_never_allocates),
        ON("zgc", a_cycle_ends_beside_a_mutator_that_never_allocates),
        ON("shenandoah", a_cycle_ends_beside_a_mutator_that_never_allocates),
        ON("cms", a_cycle_with_a_core_of_its_own_is_not_sliced),
        ON("onthefly", a_mutator_that_blocks_leaves_its_core_to_the_cycle),
        ON_ALL(mutators_take_the_steps_of_a_cycle_that_has_no_core),
        ON_ALL(lent_time_marks_and_is_no_stall),
        ON_BOTH(lent_time_collects_an_eden_that_is_half_full_if_that_fits),
        ON("g1", a_stopped_mutator_works_for_the_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
