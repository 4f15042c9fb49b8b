/* Destroying a heap while its own thread is in a finalizer. */
#include "support/shapes.h"
#include <unistd.h>

enum { CYCLES = 20, HANG_SECONDS = 60 };

typedef struct progress {
    sem_t begun;
    int cycles;
} progress;

static void run_cycles(lull_mutator *m, lull_ref object, void *context) {
    (void)object;
    progress *made = context;
    sem_post(&made->begun);
    for (; made->cycles < CYCLES; made->cycles++) {
        lull_enter_blocking(m);
        lull_sleep(LULL_MILLISECOND);
        lull_leave_blocking(m);
        lull_collect(m, LULL_COLLECT_CONCURRENT);
        lull_await_cycle(m);
    }
}

static void the_last_finalizer_still_has_its_collector(void **state) {
    scene *s = scene_open(*state, "");
    progress made = {0};
    sem_init(&made.begun, 0, 0);
    assert_true(lull_start_finalizer_thread(s->heap, NULL));
    assert_non_null(lull_finalize(s->m, new_node(s, 1), run_cycles, &made));
    lull_collect(s->m, LULL_COLLECT_FULL);
    await_post(s, &made.begun);
    alarm(HANG_SECONDS);
    scene_destroy(s);
    alarm(0);
    assert_int_equal(made.cycles, CYCLES);
    sem_destroy(&made.begun);
}

int main(void) {
    const struct CMUnitTest tests[] = {ON_BOTH(the_last_finalizer_still_has_its_collector)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
