/* What the pacer charges to a thread's credit. */
#include "control/cycle.h"
#include "support/shapes.h"
#include "threads/safepoints.h"

/* Half of the headroom is gone, and the cycle has got nowhere. */
static void hold_a_cycle_behind(scene *s) {
    run_cycle_to(s, "mark");
    lull_cycle *cycle = s->heap->cycle;
    LULL_SET(cycle->state->headroom_at_start, 2 * lull_cycle_occupancy(cycle).headroom);
}

/* A pause stops its clock before it stops the threads. */
static void a_pause_that_is_beginning_is_charged_only_from_its_start(void **state) {
    uint64_t opened = lull_now_ns();
    scene *s = scene_open(*state, "pacing=on");
    const lull_thread *thread = lull_thread_of(s->m);
    hold_a_cycle_behind(s);
    uint64_t *clock = &safepoints_of(s->heap)->pause_clock, running = LULL_GET(*clock);
    LULL_SET(*clock, (lull_now_ns() - (running >> 1)) << 1 | 1);
    while (!thread->credited_at_ns) new_node(s, 0);
    LULL_SET(*clock, running);
    assert_in_range(thread->paused_ns, running >> 1, lull_now_ns() - opened);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_pause_that_is_beginning_is_charged_only_from_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
