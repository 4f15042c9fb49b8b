/* What the collectors do when their own stacks and logs fill. */
#include "support/shapes.h"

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

/* The next pause finds out, whether it is the mutator's or the cycle's. */
static void lost_log_entries_bring_a_full_collection(void **state) {
    for (int marking = 0; marking < 2; marking++) {
        scene *s = open_with_young_subject(*state, marking);
        for (int i = 0; i < MAX_STORES && !LULL_GET(s->heap->logs_lost); i++) store_subject(s, 0);
        /* Every entry for this slot is lost. */
        store_subject(s, 1);
        for (int i = 0; i < LULL_PACKET_ITEMS; i++) store_subject(s, 0);
        if (marking)
            finish_cycle(s);
        else
            lull_poll(s->m);
        assert_int_equal(count_events(s, "full", "log-overflow"), 1);
        assert_int_equal(collections(s).concurrent, 0);
        assert_holds_target(s, 1);
        run_cycle(s);
        scene_close(s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(marking_survives_a_full_mark_stack),
        ON_BOTH(too_many_remembered_slots_bring_a_young_collection),
        ON_BOTH(lost_log_entries_bring_a_full_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
