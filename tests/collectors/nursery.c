/* The nursery that each of onthefly's threads collects alone. */
#include "support/shapes.h"
#include <lull/host.h>

#define NURSERY_BYTES (32 * LULL_KIB)

enum { TARGET = 77 };

static scene *open_scene(const char *options) {
    scene *s = scene_open("onthefly", options);
    set_root(s, HOLDER, new_large_vector(s));
    return s;
}

static scene *open_fixed(void) { return open_scene("poison nursery=32k"); }

static lull_slot *old_slot(const scene *s) { return &((vector *)rooted(s, HOLDER))->items[0]; }

static node *publish_new(scene *s) {
    node *fresh = new_node(s, TARGET);
    assert_true(is_young(s, fresh));
    lull_store(s->m, rooted(s, HOLDER), old_slot(s), fresh);
    return fresh;
}

static void fill_nursery(scene *s) {
    for (uint64_t before = collections(s).young; collections(s).young == before;) new_node(s, 0);
}

static lull_mutator *attach_blocked(const scene *s) {
    lull_mutator *other = required(lull_attach(s->heap, NULL), "cannot attach");
    lull_enter_blocking(other);
    return other;
}

static void detach_blocked(lull_mutator *other) {
    lull_leave_blocking(other);
    lull_detach(other);
}

static void young_garbage_takes_no_cycle_and_no_pause(void **state) {
    (void)state;
    scene *s = open_fixed();
    assert_true(list_grow(s, KEPT, 3000));
    make_garbage(s, 40 * LULL_MIB);
    assert_int_equal(collections(s).concurrent + collections(s).full, 0);
    assert_in_range(collections(s).young, 40 * LULL_MIB / NURSERY_BYTES / 2, SIZE_MAX);
    assert_int_equal(count_events(s, "nursery", NULL), collections(s).young);
    for (size_t i = 0; i < s->event_count; i++)
        assert_int_equal(s->events[i].type, LULL_EVENT_STALL);
    assert_list(s, KEPT, 3000);
    scene_close(s);
}

static void a_sole_mutator_remembers_old_slots(void **state) {
    (void)state;
    scene *s = open_fixed();
    node *original = publish_new(s);
    assert_true(is_young(s, original));
    assert_sound(s);
    fill_nursery(s);
    assert_ptr_not_equal(lull_load(s->m, old_slot(s)), original);
    assert_true(is_node(lull_load(s->m, old_slot(s)), TARGET));
    scene_close(s);
}

static void what_another_thread_can_reach_never_moves(void **state) {
    (void)state;
    for (int attaches_first = 0; attaches_first < 2; attaches_first++) {
        scene *s = open_fixed();
        lull_mutator *other = attaches_first ? attach_blocked(s) : NULL;
        node *shared = publish_new(s);
        if (!other) other = attach_blocked(s);
        assert_false(is_young(s, shared));
        fill_nursery(s);
        assert_ptr_equal(lull_load(s->m, old_slot(s)), shared);
        assert_true(is_node(shared, TARGET));
        detach_blocked(other);
        scene_close(s);
    }
}

/* The other thread never polls, so a pause or a handshake would hang. */
static void a_collection_waits_for_no_other_thread(void **state) {
    (void)state;
    scene *s = open_fixed();
    lull_mutator *other = required(lull_attach(s->heap, NULL), "cannot attach");
    assert_true(list_grow(s, KEPT, 100));
    fill_nursery(s);
    assert_false(is_young(s, rooted(s, KEPT)));
    assert_list(s, KEPT, 100);
    lull_detach(other);
    scene_close(s);
}

static void a_pinned_object_stays(void **state) {
    (void)state;
    scene *s = open_fixed();
    node *pinned = new_node(s, TARGET);
    lull_pinned *pin = lull_pin(s->m, pinned);
    fill_nursery(s);
    fill_nursery(s);
    assert_true(is_node(pinned, TARGET));
    lull_unpin(s->m, pin);
    scene_close(s);
}

static void what_leaves_it_during_a_marking_is_black(void **state) {
    (void)state;
    scene *s = open_fixed();
    run_cycle_to(s, "mark");
    publish_new(s);
    fill_nursery(s);
    assert_true(is_marked(s, lull_load(s->m, old_slot(s))));
    node *tenured = publish_new(s);
    detach_blocked(attach_blocked(s));
    assert_true(is_marked(s, tenured));
    scene_close(s);
}

static void an_old_object_that_only_a_young_one_holds_is_marked(void **state) {
    (void)state;
    scene *s = open_fixed();
    set_root(s, SUBJECT, new_node(s, TARGET));
    fill_nursery(s);
    node *holder = new_node(s, 0), *old = rooted(s, SUBJECT);
    lull_store(s->m, holder, &holder->next, old);
    set_root(s, SUBJECT, holder);
    run_cycle(s);
    assert_true(is_node(old, TARGET));
    scene_close(s);
}

static void a_long_run_of_stores_tenures_it(void **state) {
    (void)state;
    scene *s = open_fixed();
    vector *all = new_vector(s, 50000);
    set_root(s, KEPT, all);
    node *fresh = new_node(s, TARGET);
    for (size_t i = 0; i < all->header.length; i++) lull_store(s->m, all, &all->items[i], fresh);
    assert_false(is_young(s, fresh));
    scene_close(s);
}

static node *try_node(const scene *s) {
    return lull_try_alloc_raw(s->m, s->node->header, sizeof(node));
}

/* A host may be filling an old object from a lent span, with no barrier. */
static void nothing_is_young_again_before_a_safepoint(void **state) {
    (void)state;
    scene *s = open_fixed();
    node *fresh = new_node(s, TARGET);
    assert_true(is_young(s, fresh));
    lull_tenure_nursery(s->m);
    assert_false(is_young(s, fresh));
    for (int i = 0; i < 100; i++) assert_false(is_young(s, required(try_node(s), "no memory")));
    scene_close(s);
}

static void without_a_safepoint_it_only_doubles(void **state) {
    (void)state;
    scene *s = open_fixed();
    assert_true(is_young(s, new_node(s, 0)));
    size_t young_bytes = 0;
    for (size_t bytes = 0; bytes < LULL_MIB; bytes += sizeof(node))
        young_bytes += is_young(s, required(try_node(s), "no memory")) ? sizeof(node) : 0;
    assert_in_range(young_bytes, 1, 2 * NURSERY_BYTES);
    scene_close(s);
}

static void it_steps_aside_while_everything_survives_and_then_comes_back(void **state) {
    (void)state;
    scene *s = open_scene("heap=64m");
    size_t length = 16 * LULL_MIB / sizeof(node);
    assert_true(list_grow(s, KEPT, length));
    assert_in_range(counter(s, "nursery_copied_bytes"), 1, 4 * LULL_MIB);
    make_garbage(s, 64 * LULL_MIB);
    assert_in_range(counter(s, "nursery_died_bytes"), 40 * LULL_MIB, SIZE_MAX);
    assert_list(s, KEPT, length);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(young_garbage_takes_no_cycle_and_no_pause),
        cmocka_unit_test(a_sole_mutator_remembers_old_slots),
        cmocka_unit_test(what_another_thread_can_reach_never_moves),
        cmocka_unit_test(a_collection_waits_for_no_other_thread),
        cmocka_unit_test(a_pinned_object_stays),
        cmocka_unit_test(what_leaves_it_during_a_marking_is_black),
        cmocka_unit_test(an_old_object_that_only_a_young_one_holds_is_marked),
        cmocka_unit_test(a_long_run_of_stores_tenures_it),
        cmocka_unit_test(nothing_is_young_again_before_a_safepoint),
        cmocka_unit_test(without_a_safepoint_it_only_doubles),
        cmocka_unit_test(it_steps_aside_while_everything_survives_and_then_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
