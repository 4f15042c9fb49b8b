/* Pauses and handshakes, beside threads that poll, that block, and that do neither. */
#include "support/shapes.h"
#include <sched.h>
#include <unistd.h>

enum { NODES = 1000, MAX_MUTATORS = 4 };

typedef enum manner { POLLING, BLOCKED, DEAF } manner;

/* A thread that holds a young list, waits to be dismissed, and then checks the list. */
typedef struct bystander {
    manner manner;
    sem_t ready, dismissed;
    guest *guest;
    uint32_t id, shaken_by, handshakes;
} bystander;

static bool stand_by(scene *s, void *context) {
    bystander *self = context;
    self->id = (uint32_t)gettid();
    bool grown = list_grow(s, KEPT, NODES);
    if (self->manner == BLOCKED) lull_enter_blocking(s->m);
    sem_post(&self->ready);
    while ((self->manner == POLLING ? sem_trywait : sem_wait)(&self->dismissed) != 0) {
        if (self->manner == POLLING) lull_poll(s->m);
        sched_yield();
    }
    if (self->manner == BLOCKED) lull_leave_blocking(s->m);
    lull_poll(s->m);
    return grown && list_length(s, rooted(s, KEPT)) == NODES;
}

static void summon(scene *s, bystander *b, manner how) {
    *b = (bystander){how};
    sem_init(&b->ready, 0, 0);
    sem_init(&b->dismissed, 0, 0);
    b->guest = guest_start(s, stand_by, b);
    await_post(s, &b->ready);
}

static void dismiss(scene *s, bystander *b) {
    sem_post(&b->dismissed);
    guest_join(s, b->guest);
}

static lull_mutator_info info_on(const scene *s, const bystander *b) {
    lull_mutator_info infos[MAX_MUTATORS];
    for (size_t i = lull_mutators_read(s->heap, infos, MAX_MUTATORS); i-- > 0;)
        if (infos[i].thread == b->id) return infos[i];
    fail_msg("thread %u is not listed", b->id);
    return (lull_mutator_info){0};
}

static void note_handshake(lull_thread *thread, void *context) {
    for (bystander *b = context; b < (bystander *)context + 2; b++) {
        if (b->id != thread->id) continue;
        b->shaken_by = (uint32_t)gettid();
        b->handshakes++;
    }
}

static void a_running_thread_answers_a_handshake_and_a_blocked_one_is_answered_for(void **state) {
    scene *s = scene_open(*state, "");
    bystander pair[2];
    summon(s, &pair[POLLING], POLLING);
    summon(s, &pair[BLOCKED], BLOCKED);
    for (uint32_t round = 1; round <= 10; round++) {
        lull_handshake(lull_thread_of(s->m), note_handshake, pair);
        assert_int_equal(pair[POLLING].handshakes, round);
        assert_int_equal(pair[POLLING].shaken_by, pair[POLLING].id);
        assert_int_equal(pair[BLOCKED].handshakes, round);
        assert_int_equal(pair[BLOCKED].shaken_by, gettid());
    }
    dismiss(s, &pair[POLLING]);
    dismiss(s, &pair[BLOCKED]);
    assert_int_equal(count_events(s, "handshake", NULL), 10);
    for (size_t i = 0; i < s->event_count; i++)
        assert_int_not_equal(s->events[i].type, LULL_EVENT_PAUSE);
    scene_close(s);
}

static void collect_in_most_ways(scene *s) {
    collect(s, IN_YOUNG);
    collect(s, IN_CYCLE);
    collect(s, IN_FULL);
}

static void neither_a_polling_nor_a_blocked_thread_holds_up_a_collection(void **state) {
    for (manner how = POLLING; how <= BLOCKED; how++) {
        scene *s = scene_open(*state, "");
        bystander b;
        summon(s, &b, how);
        assert_int_equal(info_on(s, &b).at_safepoint, how == BLOCKED);
        collect_in_most_ways(s);
        assert_int_equal(lull_stats_read(s->heap).live_bytes, NODES * sizeof(node));
        dismiss(s, &b);
        scene_close(s);
    }
}

static bool request_pause(scene *s, void *context) {
    (void)context;
    lull_collect(s->m, LULL_COLLECT_YOUNG);
    return true;
}

static void a_stuck_pause_names_its_thread_and_holds_up_no_other_heap(void **state) {
    scene *stuck = scene_open(*state, "");
    bystander blocked, deaf;
    summon(stuck, &blocked, BLOCKED);
    summon(stuck, &deaf, DEAF);
    assert_false(info_on(stuck, &deaf).awaited);
    lull_enter_blocking(stuck->m);
    guest *leader = guest_start(stuck, request_pause, NULL);
    while (!info_on(stuck, &deaf).awaited) sched_yield();
    assert_false(info_on(stuck, &blocked).awaited);

    scene *other = scene_open(is_g1(stuck) ? "cms" : "g1", "");
    assert_true(list_grow(other, KEPT, NODES));
    collect_in_most_ways(other);
    assert_list(other, KEPT, NODES);
    scene_close(other);

    assert_true(info_on(stuck, &deaf).awaited);
    assert_int_equal(collections(stuck).young, 0);
    sem_post(&deaf.dismissed);
    lull_leave_blocking(stuck->m);
    guest_join(stuck, deaf.guest);
    guest_join(stuck, leader);
    dismiss(stuck, &blocked);
    assert_int_equal(collections(stuck).young, 1);
    scene_close(stuck);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_running_thread_answers_a_handshake_and_a_blocked_one_is_answered_for),
        ON_BOTH(neither_a_polling_nor_a_blocked_thread_holds_up_a_collection),
        ON_BOTH(a_stuck_pause_names_its_thread_and_holds_up_no_other_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
