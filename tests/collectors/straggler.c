/* A thread that does not poll holds up a pause, and lull says which and for how long. */
#include "support/shapes.h"
#include <sched.h>
#include <unistd.h>

typedef struct straggler {
    sem_t running;
    uint32_t id;
    uint64_t awaited_ns;
} straggler;

static uint64_t time_awaited(scene *s, uint32_t id) {
    lull_mutator_info infos[2];
    for (size_t i = lull_mutators_read(s->heap, infos, LULL_COUNT_OF(infos)); i-- > 0;)
        if (infos[i].thread == id && infos[i].awaited) return infos[i].awaited_ns;
    return 0;
}

/* It polls only when it has seen its time grow. */
static bool straggle(scene *s, void *context) {
    straggler *self = context;
    self->id = (uint32_t)gettid();
    bool blameless = !time_awaited(s, self->id);
    sem_post(&self->running);
    uint64_t first;
    while (!(first = time_awaited(s, self->id))) sched_yield();
    while ((self->awaited_ns = time_awaited(s, self->id)) <= first) sched_yield();
    lull_poll(s->m);
    return blameless && !time_awaited(s, self->id);
}

static void a_thread_that_does_not_poll_is_named_with_its_delay(void **state) {
    scene *s = scene_open(*state, "");
    straggler late;
    sem_init(&late.running, 0, 0);
    guest *g = guest_start(s, straggle, &late);
    await_post(s, &late.running);
    collect(s, IN_YOUNG);
    guest_join(s, g);
    assert_int_equal(count_events(s, "young", NULL), 1);
    for (const lull_event *event = s->events; event < s->events + s->event_count; event++) {
        if (event->type != LULL_EVENT_PAUSE) continue;
        assert_int_equal(event->pause.last_thread, late.id);
        assert_in_range(late.awaited_ns, 1, event->pause.safepoint_ns);
    }
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_thread_that_does_not_poll_is_named_with_its_delay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
