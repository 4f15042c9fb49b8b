/* The cycle that has no pauses. Its leader is held before a handshake: the first turns snooping on,
 * and each of the next scans a slice of every stack. nursery.c has the nursery. */
#include "support/shapes.h"
#include <lull/kit/detail/references.h>

#define HEAP_BYTES (4 * LULL_MIB)

enum { TARGET = 77, SLICE = 2048, DEEP = 5 * SLICE };

static scene *open_scene(void) { return scene_open("onthefly", "poison nursery=0"); }

static void hold_before_roots(scene *s) {
    run_cycle_to(s, "handshake");
    run_cycle_to(s, "handshake");
}

static void hold_after_terminating_handshake(scene *s) {
    do run_cycle_to(s, "mark");
    while (LULL_GET(s->heap->references->closing) != LULL_CLOSING);
}

static bool is_scanned(const scene *s) { return !(s->m->barriers & LULL_BARRIER_SNOOP); }

static size_t count_pauses(scene *s) {
    read_events(s);
    size_t count = 0;
    for (size_t i = 0; i < s->event_count; i++) count += s->events[i].type == LULL_EVENT_PAUSE;
    return count;
}

/* A second mutator on this thread, which stays blocked except in its turns. Its roots lie on top of
 * `depth` others. */
static scene blocked_twin(const scene *s, size_t depth) {
    scene twin = {s->heap, required(lull_attach(s->heap, NULL), "cannot attach"), .node = s->node};
    twin.roots = lull_frame_push(twin.m, depth + SCENE_ROOTS) + depth;
    set_root(&twin, SUBJECT, new_node(&twin, TARGET));
    lull_enter_blocking(twin.m);
    return twin;
}

static void a_steady_state_has_no_pause(void **state) {
    (void)state;
    scene *s = scene_open("onthefly", "verify=off pacing=on start-occupancy=50 nursery=0");
    assert_true(list_grow(s, KEPT, 10000));
    make_garbage(s, 10 * HEAP_BYTES);
    assert_true(collections(s).concurrent >= 5);
    assert_int_equal(count_pauses(s), 0);
    assert_list(s, KEPT, 10000);
    scene_close(s);
}

static bool litter(scene *s, void *context) {
    (void)context;
    make_garbage(s, HEAP_BYTES);
    return true;
}

static void a_crowd_that_competes_for_memory_brings_no_pause(void **state) {
    (void)state;
    scene *s = scene_open("onthefly", "verify=off pacing=on start-occupancy=50");
    enum { THREADS = 48 };
    guest *crowd[THREADS];
    for (size_t i = 0; i < THREADS; i++) crowd[i] = guest_start(s, litter, NULL);
    for (size_t i = 0; i < THREADS; i++) guest_join(s, crowd[i]);
    assert_int_equal(collections(s).full, 0);
    scene_close(s);
}

static void a_blocked_threads_handshakes_are_done_for_it(void **state) {
    (void)state;
    scene *s = open_scene(), twin = blocked_twin(s, 0);
    run_cycle(s);
    lull_leave_blocking(twin.m);
    assert_true(is_node(rooted(&twin, SUBJECT), TARGET));
    lull_detach(twin.m);
    scene_close(s);
}

static void a_deep_stack_is_scanned_in_bounded_slices(void **state) {
    (void)state;
    scene *s = open_scene();
    lull_root *deep = lull_frame_push(s->m, DEEP);
    for (size_t i = 0; i < DEEP; i++) lull_root_set(s->m, &deep[i], new_node(s, i));
    hold_before_roots(s);
    run_cycle_to(s, "handshake");

    /* This hides the topmost object in a root that has been scanned. */
    lull_root_set(s->m, &deep[0], lull_root_pop(s->m));
    while (!is_scanned(s)) {
        const lull_root *before = s->m->root_watermark;
        run_cycle_to(s, "handshake");
        assert_in_range(s->m->root_watermark - before, 1, SLICE);
    }
    finish_cycle(s);
    for (size_t i = 0; i < DEEP - 1; i++)
        assert_true(is_node(lull_root_get(&deep[i]), i ? i : DEEP - 1));
    scene_close(s);
}

static void a_reference_cannot_hide_between_two_threads_turns(void **state) {
    (void)state;
    scene *s = open_scene(), twin = blocked_twin(s, DEEP);
    lull_slot *global = lull_globals_new(s->m, 1);
    hold_before_roots(s);
    run_cycle_to(s, "handshake");
    assert_true(is_scanned(s));
    node *black = new_node(s, 1);
    assert_true(is_marked(s, black));
    lull_store(s->m, NULL, global, black);

    lull_leave_blocking(twin.m);
    assert_false(is_scanned(&twin));
    node *holder = lull_load(twin.m, global);
    lull_store(twin.m, holder, &holder->other, rooted(&twin, SUBJECT));
    lull_detach(twin.m);

    finish_cycle(s);
    assert_true(is_node(lull_load(s->m, &black->other), TARGET));
    scene_close(s);
}

static void a_first_handle_made_before_the_barrier_is_on_is_scanned(void **state) {
    (void)state;
    scene *s = open_scene();
    run_cycle_to(s, "handshake");
    lull_slot *handle = lull_handle_new(s->m, new_node(s, TARGET));
    finish_cycle(s);
    assert_true(is_node(lull_load(s->m, handle), TARGET));
    scene_close(s);
}

static void an_instance_made_before_the_scan_keeps_its_loader(void **state) {
    (void)state;
    /* Of the second size, an object takes blocks of its own. */
    for (size_t bytes = 4 * LULL_KIB; bytes <= 32 * LULL_KIB; bytes *= 8) {
        scene *s = open_scene();
        set_root(s, HOLDER, lull_loader_new(s->m, 0, NULL, NULL));
        const lull_type *type =
            lull_loader_define(s->m, rooted(s, HOLDER), &(lull_type_spec){"instance", bytes});
        hold_before_roots(s);
        lull_take_back_span(lull_thread_of(s->m));
        new_node(s, 0); /* So that a small instance is made inline, in a new span. */
        set_root(s, SUBJECT, lull_alloc(s->m, required((void *)type, "no type")));
        set_root(s, HOLDER, NULL);
        finish_cycle(s);
        assert_int_equal(counter(s, "loaders_unloaded"), 0);
        scene_close(s);
    }
}

static scene *open_with_weak_target(void) {
    scene *s = open_scene();
    set_root(s, HOLDER, lull_reference_new(s->m, LULL_WEAK, new_node(s, TARGET), NULL, NULL));
    return s;
}

static void a_weak_read_after_the_last_handshake_reopens_the_marking(void **state) {
    (void)state;
    scene *s = open_with_weak_target();
    hold_after_terminating_handshake(s);
    set_root(s, SUBJECT, lull_reference_get(s->m, rooted(s, HOLDER)));
    assert_false(is_marked(s, rooted(s, SUBJECT)));
    finish_cycle(s);
    assert_true(is_node(rooted(s, SUBJECT), TARGET));
    assert_ptr_equal(lull_reference_get(s->m, rooted(s, HOLDER)), rooted(s, SUBJECT));
    scene_close(s);
}

static void an_ephemeron_reopens_the_marking_only_once(void **state) {
    (void)state;
    scene *s = open_scene();
    lull_ref key = new_node(s, TARGET);
    set_root(s, HOLDER, lull_ephemeron_new(s->m, key, NULL, lull_immediate(1)));
    hold_after_terminating_handshake(s);
    assert_non_null(lull_reference_value(s->m, rooted(s, HOLDER)));
    run_cycle_to(s, "references");
    assert_true(is_marked(s, key));
    scene_close(s);
}

static void a_weak_read_after_the_marking_finds_null(void **state) {
    (void)state;
    scene *s = open_with_weak_target();
    run_cycle_to(s, "references");
    assert_null(lull_reference_get(s->m, rooted(s, HOLDER)));
    scene_close(s);
}

static void a_full_collection_may_come_before_any_handshake(void **state) {
    (void)state;
    /* Snooping, one slice of roots, the barrier's end, and retiring. */
    for (unsigned last = 0; last < 4; last++) {
        scene *s = open_scene();
        assert_true(list_grow(s, KEPT, 1000));
        for (unsigned i = 0; i <= last; i++) run_cycle_to(s, "handshake");
        lull_collect(s->m, LULL_COLLECT_FULL);
        assert_true(list_grow(s, KEPT, 1000));
        run_cycle(s);
        assert_list(s, KEPT, 2000);
        scene_close(s);
    }
}

static void a_listed_block_that_empties_goes_back_to_the_pool(void **state) {
    (void)state;
    scene *s = open_scene();
    for (size_t i = 0; i < 100; i++) {
        assert_true(list_grow(s, KEPT, 1));
        make_garbage(s, LULL_KIB);
    }
    run_cycle(s);
    assert_true(lull_spare_bytes(s->heap) > 0);
    set_root(s, KEPT, NULL);
    run_cycle(s);
    assert_int_equal(lull_spare_bytes(s->heap), 0);
    assert_int_equal(lull_used_bytes(s->heap), 0);
    scene_close(s);
}

static void the_last_resort_is_reported_as_a_pause(void **state) {
    (void)state;
    scene *s = scene_open("onthefly", "verify=off nursery=0 defragment=off");
    size_t length = 0;
    for (; length < HEAP_BYTES / 4 * 3 / LULL_KIB; length++) {
        assert_true(list_grow(s, KEPT, 1));
        for (size_t i = 1; i < LULL_KIB / sizeof(node); i++) new_node(s, i);
    }
    assert_true(blob_is_intact(new_blob(s, HEAP_BYTES / 2)));
    assert_true(collections(s).concurrent >= 2);
    assert_int_equal(count_pauses(s), 1);
    assert_int_equal(count_events(s, "full", "allocation"), 1);
    assert_list(s, KEPT, length);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_state_has_no_pause),
        cmocka_unit_test(a_crowd_that_competes_for_memory_brings_no_pause),
        cmocka_unit_test(a_blocked_threads_handshakes_are_done_for_it),
        cmocka_unit_test(a_deep_stack_is_scanned_in_bounded_slices),
        cmocka_unit_test(a_reference_cannot_hide_between_two_threads_turns),
        cmocka_unit_test(a_first_handle_made_before_the_barrier_is_on_is_scanned),
        cmocka_unit_test(an_instance_made_before_the_scan_keeps_its_loader),
        cmocka_unit_test(a_weak_read_after_the_last_handshake_reopens_the_marking),
        cmocka_unit_test(an_ephemeron_reopens_the_marking_only_once),
        cmocka_unit_test(a_weak_read_after_the_marking_finds_null),
        cmocka_unit_test(a_full_collection_may_come_before_any_handshake),
        cmocka_unit_test(a_listed_block_that_empties_goes_back_to_the_pool),
        cmocka_unit_test(the_last_resort_is_reported_as_a_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
