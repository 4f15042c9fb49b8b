/* Threads that wait for a cycle with no pauses, or help it. The main thread's scheduler lets the
 * others act at the worst moments. */
#include "control/cycle.h"
#include "support/clock.h"
#include "support/shapes.h"
#include <lull/kit/free_lists.h>
#include <string.h>

/* More rivals than the heap has spans. */
enum { RIVALS = 600, OVERTAKINGS = 6 };

static scene *host;
static scene rivals[RIVALS];
static unsigned cycles_per_nap, naps;

/* Each takes a whole span for one node, and the next cycle takes the rest back. */
static void let_rivals_fill_the_heap(void) {
    for (scene *rival = rivals; lull_free_bytes(&host->heap->blocks); rival++) {
        assert_true(rival < rivals + RIVALS);
        lull_leave_blocking(rival->m);
        new_node(rival, 0);
        lull_enter_blocking(rival->m);
    }
    while (lull_free_lists_refill(host->heap->free_lists, sizeof(node), LULL_KIB).cursor) {
    }
}

static void overtake_the_napper(uint64_t ns) {
    (void)ns;
    const lull_scheduler *own = lull_thread_scheduler;
    lull_thread_scheduler = NULL;
    lull_leave_blocking(host->m);
    for (unsigned cycle = 0; cycle < cycles_per_nap; cycle++) run_cycle(host);
    if (++naps < OVERTAKINGS) {
        run_cycle_to(host, "handshake");
        let_rivals_fill_the_heap();
    }
    lull_enter_blocking(host->m);
    lull_thread_scheduler = own;
}

static void assert_overtaking_brings_no_pause(unsigned cycles) {
    host = scene_open("onthefly", "verify=off nursery=0");
    cycles_per_nap = cycles;
    naps = 0;
    for (scene *rival = rivals; rival < rivals + RIVALS; rival++) {
        *rival = (scene){host->heap, required(lull_attach(host->heap, NULL), "cannot attach"),
                         .node = host->node};
        lull_enter_blocking(rival->m);
    }
    run_cycle_to(host, "handshake");
    let_rivals_fill_the_heap();

    lull_scheduler scheduler = simulated_clock;
    scheduler.give_way = overtake_the_napper;
    lull_thread_scheduler = &scheduler;
    new_node(host, 0);
    lull_thread_scheduler = NULL;
    assert_int_equal(collections(host).full, 0);
    assert_int_equal(naps, OVERTAKINGS);

    for (scene *rival = rivals; rival < rivals + RIVALS; rival++) {
        lull_leave_blocking(rival->m);
        lull_detach(rival->m);
    }
    scene_close(host);
}

static void rivals_that_hardly_use_their_spans_count_as_overtaking(void **state) {
    (void)state;
    assert_overtaking_brings_no_pause(1);
}

static void cycles_that_a_waiter_sleeps_through_do_not_count(void **state) {
    (void)state;
    assert_overtaking_brings_no_pause(70);
}

static bool door_closed;

/* The leader runs out of work while this thread is in a step, and must then let no other in. */
static void await_closed_door(const char *point) {
    if (strcmp(point, "step") != 0) return;
    lull_thread_scheduler = NULL;
    release_leader(host);
    for (size_t turn = 0; turn < PATIENCE && !door_closed; turn++) {
        lull_sleep(NAP_NS);
        door_closed = LULL_GET(host->heap->cycle->state->steppers) == EXCLUSIVE + 1;
    }
}

static void helpers_cannot_keep_a_phase_from_ending(void **state) {
    (void)state;
    host = scene_open("onthefly", "verify=off nursery=0");
    run_cycle_to(host, "mark");
    lull_scheduler scheduler = simulated_clock;
    scheduler.may_switch = await_closed_door;
    lull_thread_scheduler = &scheduler;
    while (lull_thread_scheduler) new_node(host, 0);
    assert_true(door_closed);
    scene_close(host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rivals_that_hardly_use_their_spans_count_as_overtaking),
        cmocka_unit_test(cycles_that_a_waiter_sleeps_through_do_not_count),
        cmocka_unit_test(helpers_cannot_keep_a_phase_from_ending),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
