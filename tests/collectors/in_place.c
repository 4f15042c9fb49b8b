/* Eden becomes old where it is, at each point of a cycle. */
#include "support/clock.h"
#include "support/shapes.h"
#include <lull/kit/young.h>

enum { SPARSE_PERCENT = 25, CARRIERS = 90, FIRST_CARGO = 1000000, TARGET = 77, BLOBS = 8 };

/* Poison fills what follows the last span of a block. */
static scene *open_in_place(void **state) {
    return scene_open(*state, "stress-in-place=1000 poison step-size=64");
}

/* Only a collection that copies, and leaves no survivors, can be followed by one in place. */
static void allow_in_place(scene *s) {
    for (int i = 0; i < 2; i++) collect(s, IN_YOUNG);
}

/* Returns whether it was done in place. */
static bool promote(scene *s) {
    set_root(s, SCRATCH, new_node(s, 0));
    lull_ref witness = rooted(s, SCRATCH);
    collect(s, IN_YOUNG);
    assert_false(is_young(s, rooted(s, SCRATCH)));
    return rooted(s, SCRATCH) == witness;
}

/* A carrier is young, and hangs from a stack root, an old vector or a handle. */
typedef struct convoy {
    lull_root *roots;
    lull_slot *handles[CARRIERS];
} convoy;

static void hang(scene *s, convoy *all, size_t i, node *carrier) {
    vector *holder = rooted(s, HOLDER);
    if (i % 3 == 0) lull_root_set(s->m, &all->roots[i], carrier);
    if (i % 3 == 1) lull_store(s->m, holder, &holder->items[i], carrier);
    if (i % 3 == 2) all->handles[i] = lull_handle_new(s->m, carrier);
}

static node *carrier_at(scene *s, const convoy *all, size_t i) {
    vector *holder = rooted(s, HOLDER);
    if (i % 3 == 0) return lull_root_get(&all->roots[i]);
    return lull_load(s->m, i % 3 == 1 ? &holder->items[i] : all->handles[i]);
}

/* The last nodes of the list, which the marker comes to last, each hold an old piece of cargo. */
static node *first_with_cargo(scene *s) {
    node *n = rooted(s, KEPT);
    while (n->id > CARRIERS) n = list_next(s, n);
    return n;
}

static size_t keep_list_with_cargo(scene *s) {
    set_root(s, HOLDER, new_large_vector(s));
    size_t length = keep_sparse_list(s, SPARSE_PERCENT);
    allow_in_place(s);
    for (node *n = first_with_cargo(s); n; n = list_next(s, n))
        lull_store(s->m, n, &n->other, new_node(s, FIRST_CARGO + n->id - 1));
    assert_true(promote(s));
    return length;
}

/* Between the carriers lie dead objects that point into the list, and the unused ends of spans
 * and of blocks. */
static void move_cargo_to_carriers(scene *s, convoy *all) {
    for (int i = 0; i < 4; i++) new_blob(s, s->heap->blocks.size / 8 * 3);
    for (node *n = first_with_cargo(s); n; n = list_next(s, n)) {
        vector *dead = new_vector(s, random_between(&s->random, 1, n->id % 8 ? 100 : 600));
        lull_store(s->m, dead, dead->items, n);
        node *carrier = new_node(s, n->id - 1);
        lull_store(s->m, carrier, &carrier->next, n);
        lull_store(s->m, carrier, &carrier->other, lull_load(s->m, &n->other));
        lull_store(s->m, n, &n->other, NULL);
        hang(s, all, n->id - 1, carrier);
    }
}

static void assert_convoy(scene *s, const convoy *all) {
    for (size_t i = 0; i < CARRIERS; i++) {
        node *carrier = carrier_at(s, all, i);
        assert_true(is_node(carrier, i));
        assert_true(is_node(list_next(s, carrier), i + 1));
        assert_true(is_node(lull_load(s->m, &carrier->other), FIRST_CARGO + i));
    }
}

static bool has_tracked_blocks(const scene *s) {
    for (uint32_t index = 0; index < s->heap->blocks.count; index++)
        if (lull_kind_of(&s->heap->blocks, index) & LULL_BLOCK_TRACKED) return true;
    return false;
}

static void promote_a_convoy_at(scene *s, const char *point) {
    convoy all = {lull_frame_push(s->m, CARRIERS)};
    size_t length = keep_list_with_cargo(s);
    if (point) run_cycle_to(s, point);
    move_cargo_to_carriers(s, &all);
    set_root(s, SUBJECT, new_blob(s, 2 * s->heap->blocks.size - sizeof(blob)));
    assert_true(is_young(s, rooted(s, SUBJECT)));
    if (point) {
        bool tracks = has_tracked_blocks(s);
        assert_int_equal(promote(s), !tracks);
        finish_cycle(s);
    } else {
        lull_ref carrier = carrier_at(s, &all, 0);
        run_cycle(s);
        assert_ptr_equal(carrier_at(s, &all, 0), carrier);
    }
    collect(s, IN_MIXED);
    assert_convoy(s, &all);
    assert_true(blob_is_intact(rooted(s, SUBJECT)));
    assert_list(s, KEPT, length);
}

/* The last point, NULL, stands for the initial mark. */
static void nothing_is_lost_at_any_point_of_a_cycle(void **state) {
    for (size_t i = 0, last = false; !last; i++) {
        scene *s = open_in_place(state);
        promote_a_convoy_at(s, cycle_points(s)[i]);
        last = !cycle_points(s)[i];
        scene_close(s);
    }
}

static void the_young_generation_is_copied_while_it_has_survivors(void **state) {
    scene *s = open_in_place(state);
    set_root(s, KEPT, new_node(s, TARGET));
    collect(s, IN_YOUNG);
    assert_true(is_young(s, rooted(s, KEPT)));
    assert_false(promote(s));
    assert_true(promote(s));
    scene_close(s);
}

/* On this clock the pause takes nearly all of the time, so only survival decides. */
static bool is_found_dense(void **state, size_t kept) {
    lull_thread_scheduler = &simulated_clock;
    scene *s = scene_open(*state, "workers=1");
    lull_young *young = s->heap->young;
    lull_root *roots = lull_frame_push(s->m, BLOBS);
    for (size_t i = 0; i < BLOBS; i++)
        lull_root_set(s->m, &roots[i % kept], new_blob(s, s->heap->blocks.size / 8 * 5));
    young->tenuring.rest = 2; /* As when survivors keep surviving. */
    young->last_pause_ns = lull_now_ns();
    collect(s, IN_YOUNG);
    bool dense = young->in_place_left;
    scene_close(s);
    lull_thread_scheduler = NULL;
    return dense;
}

static void the_unfilled_rest_of_a_large_objects_block_is_not_garbage(void **state) {
    assert_true(is_found_dense(state, BLOBS));
    assert_false(is_found_dense(state, BLOBS / 4 * 3));
}

/* Or each attempt would have a whole eden to mark, and might never end in time. */
static void a_remark_copies_eden(void **state) {
    scene *s = open_in_place(state);
    allow_in_place(s);
    run_cycle_to(s, "remark");
    set_root(s, KEPT, new_node(s, TARGET));
    lull_ref before = rooted(s, KEPT);
    finish_cycle(s);
    assert_ptr_not_equal(rooted(s, KEPT), before);
    scene_close(s);
}

static void count_call(lull_mutator *m, lull_ref object, void *count) {
    (void)m, (void)object;
    ++*(size_t *)count;
}

/* A cycle processes references only if it has found a dead referent. */
static void keep_dead_referents(scene *s, size_t *finalized) {
    lull_root *weak = lull_frame_push(s->m, 1);
    set_root(s, SUBJECT, lull_finalize(s->m, new_node(s, 0), count_call, finalized));
    lull_root_set(s->m, weak, lull_reference_new(s->m, LULL_WEAK, rooted(s, SUBJECT), NULL, NULL));
    allow_in_place(s);
    set_root(s, SUBJECT, NULL);
}

static void assert_referents_live(scene *s) {
    assert_ptr_equal(lull_reference_get(s->m, rooted(s, HOLDER)), rooted(s, SUBJECT));
    assert_true(is_node(lull_reference_value(s->m, rooted(s, KEPT)), TARGET));
}

static void live_referents_are_neither_cleared_nor_finalized(void **state) {
    const char *const points[] = {"mark", "remark", "references", "finalization"};
    for (size_t i = 0; i < LULL_COUNT_OF(points); i++) {
        scene *s = open_in_place(state);
        size_t dead = 0, live = 0;
        keep_dead_referents(s, &dead);
        run_cycle_to(s, points[i]);
        set_root(s, SUBJECT, lull_finalize(s->m, new_node(s, 1), count_call, &live));
        set_root(s, HOLDER, lull_reference_new(s->m, LULL_WEAK, rooted(s, SUBJECT), NULL, NULL));
        node *value = new_node(s, TARGET);
        set_root(s, KEPT, lull_ephemeron_new(s->m, rooted(s, SUBJECT), NULL, value));
        promote(s);
        assert_referents_live(s);
        finish_cycle(s);
        assert_referents_live(s);
        lull_run_finalizers(s->m, SIZE_MAX);
        assert_int_equal(dead, 1);
        assert_int_equal(live, 0);
        scene_close(s);
    }
}

static void count_unload(void *count) { ++*(size_t *)count; }

/* The instance is too large for a span, so allocating it touches the loader while that is young. */
static void an_instance_keeps_a_loader_that_was_young(void **state) {
    scene *s = open_in_place(state);
    size_t unloaded = 0;
    allow_in_place(s);
    run_cycle_to(s, "mark");
    set_root(s, SUBJECT, lull_loader_new(s->m, 0, count_unload, &unloaded));
    const lull_type *type = lull_loader_define(s->m, rooted(s, SUBJECT),
                                               &(lull_type_spec){"plugin", s->heap->blocks.size});
    set_root(s, KEPT, lull_alloc(s->m, type));
    set_root(s, SUBJECT, NULL);
    run_cycle_to(s, "remark");
    assert_true(promote(s));
    finish_cycle(s);
    assert_int_equal(unloaded, 0);
    assert_non_null(lull_loader_of(s->m, type));

    set_root(s, KEPT, NULL);
    run_cycle(s);
    assert_int_equal(unloaded, 1);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(nothing_is_lost_at_any_point_of_a_cycle),
        ON_BOTH(the_young_generation_is_copied_while_it_has_survivors),
        ON_BOTH(the_unfilled_rest_of_a_large_objects_block_is_not_garbage),
        ON("cms", a_remark_copies_eden),
        ON_BOTH(live_referents_are_neither_cleared_nor_finalized),
        ON_BOTH(an_instance_keeps_a_loader_that_was_young),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
