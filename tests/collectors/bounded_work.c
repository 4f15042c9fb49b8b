/* The hard shapes, scaled down. Each test bounds a count of work, never a time. */
#include "support/shapes.h"
#include <lull/kit/marker.h>
#include <lull/kit/young.h>

enum { STEP_SIZE = 64, MOST_NODES_PER_STEP = 2 * STEP_SIZE, MOST_SLOTS_PER_STEP = 2048 };
enum { SLOTS = 200000, SLOTS_PER_NODE = 4000 };

static scene *open_for_steps(void **state) { return scene_open(*state, "heap=8m step-size=64"); }

/* Takes a marking's steps in its leader's place, and returns how many there were. `whole_bytes`
 * are those of an array, which is marked at once and scanned later. */
static size_t mark_in_bounded_steps(scene *s, size_t nodes, size_t whole_bytes) {
    run_cycle_to(s, "mark");
    lull_marker *marker = s->heap->marker;
    size_t steps = 0;
    for (uint64_t before = 0; lull_marker_step(marker, 0, true); steps++) {
        uint64_t bytes = marker->marked_bytes - before;
        if (bytes >= whole_bytes) bytes -= whole_bytes;
        assert_in_range(bytes, 0, MOST_NODES_PER_STEP * sizeof(node));
        before = marker->marked_bytes;
    }
    assert_int_equal(marker->marked_bytes, nodes * sizeof(node) + whole_bytes);
    return steps;
}

/* With so few nodes, only the slots can account for the steps. */
static void assert_slots_are_sliced(scene *s, lull_ref holder, lull_slot *slots) {
    for (size_t i = 0; i < SLOTS; i += SLOTS_PER_NODE)
        lull_store(s->m, holder, &slots[i], new_node(s, i));
    size_t bytes = holder ? lull_size_at(s->heap, holder) : 0;
    assert_in_range(mark_in_bounded_steps(s, SLOTS / SLOTS_PER_NODE, bytes),
                    SLOTS / MOST_SLOTS_PER_STEP, SLOTS);
}

static void a_marking_step_takes_a_slice_of_a_huge_array(void **state) {
    scene *s = open_for_steps(state);
    vector *array = new_vector(s, SLOTS);
    set_root(s, KEPT, array);
    assert_slots_are_sliced(s, array, array->items);
    scene_close(s);
}

static void a_marking_step_takes_a_slice_of_a_root_table(void **state) {
    scene *s = open_for_steps(state);
    assert_slots_are_sliced(s, NULL, required(lull_globals_new(s->m, SLOTS), "no globals"));
    scene_close(s);
}

static void a_marking_step_takes_a_stretch_of_a_long_list(void **state) {
    scene *s = open_for_steps(state);
    mark_in_bounded_steps(s, keep_old_list(s, 20000), 0);
    scene_close(s);
}

static void stores_all_over_an_array_bring_on_a_pause_at_the_logs_budget(void **state) {
    scene *s = scene_open(*state, "heap=8m pause-target=500us max-age=0 verify=off");
    const lull_queue *log = s->heap->young->evacuator.remembered;
    vector *array = new_vector(s, SLOTS);
    set_root(s, KEPT, array);
    for (size_t i = 0; i < SLOTS; i++) {
        if (!rooted(s, SUBJECT) || !is_young(s, rooted(s, SUBJECT)))
            set_root(s, SUBJECT, new_node(s, 1));
        lull_store(s->m, array, &array->items[i * 7919 % SLOTS], rooted(s, SUBJECT));
        assert_true(log->length <= log->budget + 1);
        lull_poll(s->m);
    }
    assert_int_not_equal(count_events(s, "young", "remembered-slots"), 0);
    assert_int_equal(collections(s).full, 0);
    for (size_t i = 0; i < SLOTS; i++) assert_true(is_node(lull_load(s->m, &array->items[i]), 1));
    scene_close(s);
}

/* Allocates `nodes`, and keeps one in `kept_every`. */
static void allocate_within_budgets(scene *s, size_t nodes, size_t kept_every) {
    const lull_young *young = s->heap->young;
    for (size_t i = 0; i < nodes; i++) {
        size_t span = s->heap->blocks.size / 2; /* The last one may pass eden's budget. */
        uint64_t copied = young->copied_bytes;
        size_t may_copy = young->eden_budget + span + young->survivor_bytes;
        size_t may_stay = lull_round_up(young->survivor_budget, s->heap->blocks.size);
        if (i % kept_every)
            new_node(s, 0);
        else
            assert_true(list_grow(s, KEPT, 1));
        if (young->copied_bytes == copied) continue;
        assert_in_range(young->copied_bytes - copied, 0, may_copy);
        assert_in_range(young->survivor_bytes, 0, may_stay);
    }
}

static void a_jump_in_survival_copies_no_more_than_was_planned(void **state) {
    enum { NODES = 100000 };
    scene *s = scene_open(*state, "heap=32m eden=auto max-young=1m pause-target=500us verify=off "
                                  "promote-in-place=off");
    allocate_within_budgets(s, NODES, 100);
    allocate_within_budgets(s, NODES, 1);
    allocate_within_budgets(s, NODES, 100);
    assert_true(s->heap->young->copied_bytes >= NODES * sizeof(node));
    assert_int_equal(collections(s).full, 0);
    assert_list(s, KEPT, NODES + 2 * NODES / 100);
    scene_close(s);
}

static void tables_that_are_dropped_in_turn_bring_no_full_collection(void **state) {
    enum { TABLES = 8, VALUES = 512, STAGGER = VALUES / TABLES, DROPS = 64 };
    scene *s = scene_open(*state, "heap=3m eden=64k verify=off");
    size_t least_bytes[TABLES] = {0};
    set_root(s, KEPT, new_vector(s, (size_t)TABLES * VALUES));
    vector *all = rooted(s, KEPT); /* It is large, so only a full collection would move it. */
    for (size_t step = 0; step < (size_t)DROPS * STAGGER; step++) {
        for (size_t table = 0; table < TABLES; table++) {
            size_t at = (step + table * STAGGER) % VALUES;
            lull_slot *values = &all->items[table * VALUES];
            if (!at) {
                for (size_t i = 0; i < VALUES; i++) lull_store(s->m, all, &values[i], NULL);
                least_bytes[table] = (size_t)16 << (step / STAGGER % 6);
                run_cycle(s);
            }
            blob *value =
                new_blob(s, random_between(&s->random, least_bytes[table], 2 * least_bytes[table]));
            assert_int_equal(collections(s).full, 0);
            lull_store(s->m, all, &values[at], value);
        }
    }
    assert_true(lull_stats_read(s->heap).allocated_bytes > 2 * s->heap->blocks.capacity);
    scene_close(s);
}

static void a_popular_objects_region_is_given_up(void **state) {
    scene *s = scene_open(*state, "");
    size_t length = keep_sparse_list(s, 40);
    node *star = rooted(s, KEPT);
    while (star->id > length / 2) star = list_next(s, star);
    for (node *fan = rooted(s, KEPT); fan; fan = list_next(s, fan))
        lull_store(s->m, fan, &fan->other, star);
    collect(s, IN_CYCLE);
    collect(s, IN_MIXED);
    if (is_g1(s)) assert_int_equal(counter(s, "regions_abandoned"), 1);
    assert_list(s, KEPT, length);
    for (node *fan = rooted(s, KEPT); fan; fan = list_next(s, fan))
        assert_ptr_equal(lull_load(s->m, &fan->other), star);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_marking_step_takes_a_slice_of_a_huge_array),
        ON_BOTH(a_marking_step_takes_a_slice_of_a_root_table),
        ON_BOTH(a_marking_step_takes_a_stretch_of_a_long_list),
        ON_BOTH(stores_all_over_an_array_bring_on_a_pause_at_the_logs_budget),
        ON_BOTH(a_jump_in_survival_copies_no_more_than_was_planned),
        ON_BOTH(tables_that_are_dropped_in_turn_bring_no_full_collection),
        ON_BOTH(a_popular_objects_region_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
