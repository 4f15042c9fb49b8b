/* A thread that stays blocked, with a deep stack whose objects are spread thinly over old blocks.
 */
#include "support/shapes.h"
#include "threads/safepoints.h"
#include <sys/mman.h>

enum { ROOTS = 16384, KEPT_EVERY = 4, PAUSES_TO_PARK = 6 };

typedef struct sleeper {
    sem_t asleep, woken;
    bool leaves;
    lull_thread *thread;
    guest *guest;
} sleeper;

/* At each waking, it checks its roots. */
static bool sleep_deeply(scene *s, void *context) {
    sleeper *self = context;
    self->thread = lull_thread_of(s->m);
    lull_root *roots = lull_frame_push(s->m, ROOTS);
    for (size_t i = 0; i < ROOTS; i++) lull_root_set(s->m, &roots[i], new_node(s, i));
    lull_collect(s->m, LULL_COLLECT_FULL);
    for (size_t i = 0; i < ROOTS; i++)
        if (i % KEPT_EVERY) lull_root_set(s->m, &roots[i], NULL);
    bool intact = true;
    do {
        lull_enter_blocking(s->m);
        sem_post(&self->asleep);
        while (sem_wait(&self->woken) != 0) {
        }
        lull_leave_blocking(s->m);
        for (size_t i = 0; i < ROOTS; i += KEPT_EVERY)
            intact &= is_node(lull_root_get(&roots[i]), i);
    } while (!self->leaves);
    return intact;
}

static bool is_parked(const sleeper *self) {
    return LULL_GET(self->thread->mutator.poll) & POLL_PARKED;
}

static void collect_enough_to_park(scene *s) {
    for (unsigned i = 0; i < PAUSES_TO_PARK; i++) lull_collect(s->m, LULL_COLLECT_YOUNG);
}

static void put_to_sleep(scene *s, sleeper *self) {
    *self = (sleeper){0};
    sem_init(&self->asleep, 0, 0);
    sem_init(&self->woken, 0, 0);
    self->guest = guest_start(s, sleep_deeply, self);
    await_post(s, &self->asleep);
}

static scene *open_with_parked(void **state, sleeper *self, const char *options) {
    scene *s = scene_open(*state, options);
    put_to_sleep(s, self);
    collect_enough_to_park(s);
    assert_true(is_parked(self));
    return s;
}

static void dismiss_and_close(scene *s, sleeper *self) {
    self->leaves = true;
    sem_post(&self->woken);
    guest_join(s, self->guest);
    scene_close(s);
}

static void protect_stack(const sleeper *self, int access) {
    assert_int_equal(mprotect(self->thread->root_base, ROOTS * sizeof(lull_root), access), 0);
}

static void no_pause_or_handshake_touches_a_parked_thread(void **state) {
    sleeper one;
    scene *s = open_with_parked(state, &one, "verify=off");
    unsigned times_stopped = one.thread->idle_pauses;
    protect_stack(&one, PROT_NONE);
    collect(s, IN_YOUNG);
    lull_handshake(lull_thread_of(s->m), NULL, NULL);
    run_cycle_to(s, "mark");
    protect_stack(&one, PROT_READ | PROT_WRITE);

    run_cycle_to(s, "remark");
    protect_stack(&one, PROT_NONE);
    run_cycle_to(s, is_g1(s) ? "cleanup" : "sweep");
    protect_stack(&one, PROT_READ | PROT_WRITE);
    assert_true(is_parked(&one));
    assert_int_equal(one.thread->idle_pauses, times_stopped);
    dismiss_and_close(s, &one);
}

static void a_parked_threads_objects_survive_every_kind_of_collection(void **state) {
    sleeper one;
    scene *s = open_with_parked(state, &one, "poison");
    collect(s, IN_CYCLE);
    assert_int_equal(lull_stats_read(s->heap).live_bytes, ROOTS / KEPT_EVERY * sizeof(node));
    collect(s, IN_MIXED);
    collect_enough_to_park(s);
    assert_true(is_parked(&one));
    collect(s, IN_FULL);
    dismiss_and_close(s, &one);
}

static void a_thread_that_wakes_half_visited_loses_nothing(void **state) {
    sleeper one;
    scene *s = open_with_parked(state, &one, "poison");
    lull_safepoints *world = safepoints_of(s->heap);
    run_cycle_to(s, "mark");
    lull_lock_take(&world->lock);
    lull_visit_parked_roots(s->heap, false);
    lull_lock_drop(&world->lock);
    assert_in_range(world->visited_roots, 1, ROOTS / 2);
    sem_post(&one.woken);
    await_post(s, &one.asleep);
    assert_int_equal(world->visited_roots, 0);
    finish_cycle(s);
    collect(s, IN_MIXED);
    dismiss_and_close(s, &one);
}

static void a_thread_may_wake_beside_any_part_of_a_cycle(void **state) {
    for (size_t at = 0, more = 1; more; at++) {
        sleeper one;
        scene *s = open_with_parked(state, &one, "poison");
        more = cycle_points(s)[at + 1] != NULL;
        run_cycle_to(s, cycle_points(s)[at]);
        sem_post(&one.woken);
        finish_cycle(s);
        await_post(s, &one.asleep);
        collect(s, IN_MIXED);
        dismiss_and_close(s, &one);
    }
}

/* An allocation may hold the world lock until that thread is back. */
static void a_thread_that_may_be_zeroing_is_not_parked(void **state) {
    scene *s = scene_open(*state, "");
    sleeper one;
    put_to_sleep(s, &one);
    LULL_ADD(safepoints_of(s->heap)->zeroing, 1);
    collect_enough_to_park(s);
    assert_false(is_parked(&one));
    LULL_SUB(safepoints_of(s->heap)->zeroing, 1);
    dismiss_and_close(s, &one);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(no_pause_or_handshake_touches_a_parked_thread),
        ON_BOTH(a_parked_threads_objects_survive_every_kind_of_collection),
        ON_BOTH(a_thread_that_wakes_half_visited_loses_nothing),
        ON_BOTH(a_thread_may_wake_beside_any_part_of_a_cycle),
        ON_BOTH(a_thread_that_may_be_zeroing_is_not_parked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
