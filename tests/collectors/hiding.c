/* A mutator moves the only reference to an object from where the marker has yet to look to where
 * it has already been. cms must catch the write, and g1 the erasure. */
#include "support/routes.h"

/* Far more than the marker covers in a few steps. */
enum { CHAIN = 20000, TARGET = 77 };

static node *chain_end(scene *s) {
    node *n = rooted(s, KEPT);
    while (n->id > 1) n = list_next(s, n);
    return n;
}

/* Hangs SUBJECT from the end of a chain, and holds the marker after HOLDER and before that end. */
static node *hold_marker_short_of_subject(scene *s) {
    set_root(s, HOLDER, new_large_vector(s));
    keep_old_list(s, CHAIN);
    node *end = chain_end(s);
    lull_store(s->m, end, &end->other, rooted(s, SUBJECT));
    set_root(s, SUBJECT, NULL);
    do run_cycle_to(s, "mark");
    while (!is_marked(s, rooted(s, HOLDER)));
    run_cycle_to(s, "mark"); /* A large array is scanned after it is marked. */
    assert_false(is_marked(s, lull_load(s->m, &end->other)));
    return end;
}

static node *hold_marker_short_of_target(scene *s) {
    set_root(s, SUBJECT, new_node(s, TARGET));
    return hold_marker_short_of_subject(s);
}

static lull_slot *hide_target(scene *s, route way) {
    node *end = hold_marker_short_of_target(s);
    route_prepare(s, way);
    lull_slot *slot = route_put(s, way, lull_load(s->m, &end->other));
    route_overwrite(s, way, end, &end->other, NULL);
    return slot;
}

/* Nothing has been freed yet, and the marks are still there. */
static void finish_marking(scene *s) { run_cycle_to(s, is_g1(s) ? "reclaim" : "sweep"); }

static void assert_target_is_found(scene *s, lull_ref target) {
    finish_marking(s);
    assert_true(is_marked(s, target));
    finish_cycle(s);
    assert_true(is_node(target, TARGET));
}

static void each_barrier_catches_the_move(void **state) {
    for (route way = BY_STORE; way < BY_RAW_WRITE; way++) {
        scene *s = scene_open(*state, "");
        assert_target_is_found(s, lull_load(s->m, hide_target(s, way)));
        scene_close(s);
    }
}

static void without_a_barrier_the_verifier_fails(void **state) {
    scene *s = scene_open(*state, "verify=off");
    lull_slot *slot = hide_target(s, BY_RAW_WRITE);
    if (!is_g1(s)) assert_broken(s, "cards", rooted(s, HOLDER), slot);
    finish_marking(s);
    assert_broken(s, "marking", rooted(s, HOLDER), slot);
    slot->raw = NULL;
    scene_close(s);
}

static void a_weak_load_keeps_its_referent(void **state) {
    scene *s = scene_open(*state, "");
    node *end = hold_marker_short_of_target(s);
    lull_ref target = lull_load_weak(s->m, &end->other);
    route_put(s, BY_RAW_WRITE, target);
    route_overwrite(s, BY_RAW_WRITE, end, &end->other, NULL);
    assert_target_is_found(s, target);
    scene_close(s);
}

static void a_move_from_a_handle_to_the_stack_is_caught(void **state) {
    scene *s = scene_open(*state, "");
    lull_slot *handle = lull_handle_new(s->m, new_node(s, TARGET));
    collect(s, IN_FULL);
    run_cycle_to(s, "mark");
    lull_ref target = lull_load(s->m, handle);
    assert_false(is_marked(s, target));
    set_root(s, SUBJECT, target);
    lull_handle_free(s->m, handle);
    assert_target_is_found(s, target);
    scene_close(s);
}

/* In each log, some packets that filled and one that did not. Each slot is on a card of its own. */
enum { MOVES = 3 * LULL_PACKET_ITEMS - 1, SLOTS_PER_CARD = 8 };

typedef struct move {
    vector *from, *to;
} move;

/* Both vectors are old, so they stay where they are. */
static bool hide_targets_and_exit(scene *s, void *context) {
    const move *job = context;
    for (size_t i = 0; i < MOVES; i++) {
        lull_slot *pair = &job->to->items[i * SLOTS_PER_CARD];
        lull_store(s->m, job->to, &pair[0], lull_load(s->m, &job->from->items[i]));
        lull_store(s->m, job->from, &job->from->items[i], NULL);
        lull_store(s->m, job->to, &pair[1], new_node(s, MOVES + i));
    }
    unsigned unflushed = 0;
    for (unsigned i = 0; i < LULL_THREAD_LOGS; i++) unflushed += !!lull_thread_of(s->m)->logs[i];
    return unflushed == 2; /* Remembered slots, and cards or the snapshot. */
}

static void a_thread_that_exits_hands_over_its_logs(void **state) {
    scene *s = scene_open(*state, "");
    set_root(s, SUBJECT, new_vector(s, MOVES));
    for (size_t i = 0; i < MOVES; i++) {
        node *target = new_node(s, i);
        vector *from = rooted(s, SUBJECT);
        lull_store(s->m, from, &from->items[i], target);
    }
    node *end = hold_marker_short_of_subject(s);
    /* It is born marked, so the marker never scans it. */
    set_root(s, SCRATCH, new_vector(s, MOVES * SLOTS_PER_CARD));
    move job = {lull_load(s->m, &end->other), rooted(s, SCRATCH)};
    guest_join(s, guest_start(s, hide_targets_and_exit, &job));

    finish_marking(s);
    collect(s, IN_YOUNG);
    for (size_t i = 0; i < MOVES; i++) {
        lull_slot *pair = &job.to->items[i * SLOTS_PER_CARD];
        assert_true(is_node(lull_load(s->m, &pair[0]), i));
        assert_true(is_node(lull_load(s->m, &pair[1]), MOVES + i));
    }
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(each_barrier_catches_the_move),
        ON_BOTH(without_a_barrier_the_verifier_fails),
        ON("g1", a_weak_load_keeps_its_referent),
        ON_BOTH(a_move_from_a_handle_to_the_stack_is_caught),
        ON_BOTH(a_thread_that_exits_hands_over_its_logs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
