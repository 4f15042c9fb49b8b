/* What the collectors do when their own stacks and logs fill. */
#include "support/shapes.h"
#include <lull/kit/barriers.h>

enum { WIDTH = 8192, BRANCH = 2, TARGET = 77, MAX_STORES = 1000 * PATIENCE };

static void assert_branches(scene *s) {
    vector *fan = rooted(s, KEPT);
    for (size_t i = 0; i < WIDTH; i++)
        assert_int_equal(list_length(s, lull_load(s->m, &fan->items[i])), BRANCH);
}

static void marking_survives_a_full_mark_stack(void **state) {
    scene *s = scene_open(*state, "mark-stack=1k");
    set_root(s, KEPT, new_vector(s, WIDTH));
    for (size_t i = 0; i < WIDTH; i++) {
        assert_true(list_grow(s, SCRATCH, BRANCH));
        vector *fan = rooted(s, KEPT);
        lull_store(s->m, fan, &fan->items[i], rooted(s, SCRATCH));
        set_root(s, SCRATCH, NULL);
    }
    const collection_way markings[] = {IN_FULL, IN_CYCLE};
    for (size_t i = 0; i < LULL_COUNT_OF(markings); i++) {
        uint64_t before = counter(s, "mark_stack_overflows");
        collect(s, markings[i]);
        assert_true(counter(s, "mark_stack_overflows") > before);
        assert_int_equal(lull_stats_read(s->heap).live_bytes,
                         lull_array_bytes(s->vector, WIDTH) + sizeof(node) * BRANCH * WIDTH);
        assert_branches(s);
    }
    scene_close(s);
}

static scene *open_with_young_subject(const char *collector, bool marking) {
    scene *s = scene_open(collector, "");
    set_root(s, HOLDER, new_large_vector(s));
    if (marking) run_cycle_to(s, "mark");
    set_root(s, SUBJECT, new_node(s, TARGET));
    return s;
}

/* Logs one more entry each time, with no allocation and no safepoint. */
static void store_subject(scene *s, size_t index) {
    vector *holder = rooted(s, HOLDER);
    lull_store(s->m, holder, &holder->items[index], NULL);
    lull_store(s->m, holder, &holder->items[index], rooted(s, SUBJECT));
}

static void assert_holds_target(scene *s, size_t index) {
    vector *holder = rooted(s, HOLDER);
    assert_ptr_equal(lull_load(s->m, &holder->items[index]), rooted(s, SUBJECT));
    assert_true(is_node(rooted(s, SUBJECT), TARGET));
}

static void too_many_remembered_slots_bring_a_young_collection(void **state) {
    scene *s = open_with_young_subject(*state, false);
    for (int i = 0; i < MAX_STORES && !LULL_GET(s->m->poll); i++) store_subject(s, 0);
    lull_poll(s->m);
    assert_int_equal(count_events(s, "young", "remembered-slots"), 1);
    assert_holds_target(s, 0);
    scene_close(s);
}

static size_t longest_log(const scene *s) {
    const lull_barriers *barriers = s->heap->barriers;
    return lull_max(LULL_GET(barriers->remembered.length), LULL_GET(barriers->inbox->length));
}

static void a_thread_that_never_polls_loses_no_remembered_slot(void **state) {
    for (int marking = 0; marking < 2; marking++) {
        scene *s = open_with_young_subject(*state, marking);
        size_t limit = s->heap->barriers->remembered.limit;
        for (size_t i = 0; i < 3 * limit * LULL_PACKET_ITEMS; i++) store_subject(s, 0);
        store_subject(s, 1);
        assert_in_range(longest_log(s), limit, limit + 2);
        if (marking) finish_cycle(s);
        collect(s, IN_YOUNG);
        assert_int_equal(collections(s).full, 0);
        assert_holds_target(s, 1);
        scene_close(s);
    }
}

static void shifting_an_array_beside_a_marking_brings_no_full_pause(void **state) {
    scene *s = scene_open(*state, "verify=off");
    set_root(s, KEPT, new_vector(s, WIDTH));
    for (size_t i = 0; i < WIDTH; i++) {
        node *fresh = new_node(s, i);
        vector *row = rooted(s, KEPT);
        lull_store(s->m, row, &row->items[i], fresh);
    }
    lull_collect(s->m, LULL_COLLECT_FULL);
    run_cycle_to(s, "mark");
    size_t limit = s->heap->barriers->inbox->limit, shifts = 3 * limit * LULL_PACKET_ITEMS / WIDTH;
    vector *row = rooted(s, KEPT);
    for (size_t shift = 0; shift < shifts; shift++) {
        lull_ref first = lull_load(s->m, &row->items[0]);
        lull_copy(s->m, row, row->items, row->items + 1, WIDTH - 1);
        lull_store(s->m, row, &row->items[WIDTH - 1], first);
    }
    assert_true(longest_log(s) <= limit + 1);
    finish_cycle(s);
    assert_int_equal(collections(s).full, 1);
    row = rooted(s, KEPT);
    for (size_t i = 0; i < WIDTH; i++)
        assert_true(is_node(lull_load(s->m, &row->items[i]), (i + shifts) % WIDTH));
    scene_close(s);
}

static void repeats_of_a_slot_do_not_pile_up_while_its_referent_is_pinned(void **state) {
    scene *s = open_with_young_subject(*state, false);
    lull_pinned *pin = lull_pin(s->m, rooted(s, SUBJECT));
    for (int i = 0; i < 10 * LULL_PACKET_ITEMS; i++) store_subject(s, 0);
    collect(s, IN_YOUNG);
    assert_true(is_young(s, rooted(s, SUBJECT)));
    assert_int_equal(longest_log(s), 1);
    lull_unpin(s->m, pin);
    collect(s, IN_YOUNG);
    assert_holds_target(s, 0);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(marking_survives_a_full_mark_stack),
        ON_BOTH(too_many_remembered_slots_bring_a_young_collection),
        ON_BOTH(repeats_of_a_slot_do_not_pile_up_while_its_referent_is_pinned),
        ON_BOTH(a_thread_that_never_polls_loses_no_remembered_slot),
        ON_BOTH(shifting_an_array_beside_a_marking_brings_no_full_pause),
        ON("onthefly", shifting_an_array_beside_a_marking_brings_no_full_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
