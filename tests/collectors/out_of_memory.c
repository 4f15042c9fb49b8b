/* An allocation fails when it must, and only then. */
#include "support/everywhere.h"
#include <lull/kit/detail/references.h>

#define SMALL "heap=1m block-size=4k verify=off"

static size_t capacity(const scene *s) { return s->heap->blocks.capacity; }

static void fill_heap(scene *s) {
    assert_false(list_grow(s, KEPT, SIZE_MAX));
    assert_failed(s, LULL_OUT_OF_MEMORY, "out of memory");
}

static void every_soft_reference_goes_first(scene *s) {
    enum { VALUES = 400 };
    hold_items(s, VALUES);
    for (size_t i = 0; i < VALUES; i++)
        set_item(s, i, new_reference(s, LULL_SOFT, new_blob(s, 1000)));
    reclaim(s);
    for (size_t i = 0; i < VALUES; i++)
        assert_true(blob_is_intact(lull_reference_get(s->m, item(s, i))));
    fill_heap(s);
    for (size_t i = 0; i < VALUES; i++) assert_true(is_cleared(s, item(s, i)));
}

typedef struct shortage {
    scene *scene;
    size_t calls;
    bool nested_failed, recovered;
} shortage;

static void drop_the_list(lull_mutator *m, const lull_error *error, void *context) {
    shortage *seen = context;
    seen->calls += error->status == LULL_OUT_OF_MEMORY;
    seen->nested_failed = !lull_alloc_array(m, seen->scene->blob, capacity(seen->scene) / 4 * 3);
    set_root(seen->scene, KEPT, NULL);
    seen->recovered = list_grow(seen->scene, SCRATCH, 100);
}

static void the_handler_is_told_and_the_heap_stays_usable(scene *s) {
    shortage seen = {s};
    lull_on_out_of_memory(s->heap, drop_the_list, &seen);
    for (size_t round = 1; round <= 2; round++) {
        fill_heap(s);
        assert_failed(s, LULL_OUT_OF_MEMORY, "(node)");
        assert_int_equal(seen.calls, round);
        assert_true(seen.nested_failed && seen.recovered);
        make_garbage(s, capacity(s));
        assert_list(s, SCRATCH, 100 * round);
    }
}

/* Each collection frees a few nodes, which is enough to go on for ever. */
static void futile_collections_end_at_the_overhead_limit(scene *s) {
    fill_heap(s);
    if (lull_used_bytes(s->heap) < capacity(s) / 100 * 99) return; /* It keeps a reserve. */
    for (size_t i = 0; i < 2 * s->heap->blocks.size / sizeof(node); i++)
        set_root(s, KEPT, list_next(s, rooted(s, KEPT)));
    size_t allocated = 0;
    while (allocated < PATIENCE && lull_alloc(s->m, s->node)) allocated++;
    /* The two blocks may become a nursery, in which the garbage dies with no futile collection. */
    lull_collection_counts counts = lull_stats_read(s->heap).collections;
    if (allocated == PATIENCE && s->heap->nurseries && counts.young > 4 * counts.full) return;
    assert_in_range(allocated, 1, PATIENCE - 1);
    assert_failed(s, LULL_OUT_OF_MEMORY, "overhead limit");
    set_root(s, KEPT, NULL);
    make_garbage(s, capacity(s));
}

static bool allocate_finalizable(scene *s, lull_finalizer *finalizer, void *context) {
    lull_ref object = lull_alloc_array(s->m, s->blob, 1000);
    return object && lull_finalize(s->m, object, finalizer, context);
}

static void wait_for_gate(lull_mutator *m, lull_ref object, void *is_open) {
    (void)object;
    lull_enter_blocking(m);
    while (!LULL_GET(*(bool *)is_open)) lull_sleep(LULL_MILLISECOND);
    lull_leave_blocking(m);
}

static void a_slow_finalizer_ends_in_a_clear_error(scene *s) {
    static bool is_open;
    LULL_SET(is_open, false);
    s->heap->references->impatience = 4;
    assert_true(lull_start_finalizer_thread(s->heap, NULL));
    while (allocate_finalizable(s, wait_for_gate, &is_open)) {
    }
    LULL_SET(is_open, true);
    s->heap->references->impatience = 0;
    assert_failed(s, LULL_OUT_OF_MEMORY, "waiting for their finalizers");
    make_garbage(s, capacity(s));
}

static void do_nothing(lull_mutator *m, lull_ref object, void *context) {
    (void)m, (void)object, (void)context;
}

static bool churn_finalizable(scene *s, void *context) {
    (void)context;
    for (size_t bytes = 0; bytes < 3 * capacity(s); bytes += 1000)
        if (!allocate_finalizable(s, do_nothing, NULL)) return false;
    return true;
}

static void run_crowd(scene *s, guest_main *run) {
    guest *guests[CROWD];
    for (size_t i = 0; i < CROWD; i++) guests[i] = guest_start(s, run, NULL);
    for (size_t i = 0; i < CROWD; i++) guest_join(s, guests[i]);
}

static void a_quick_finalizer_never_causes_one(scene *s) {
    assert_true(lull_start_finalizer_thread(s->heap, NULL));
    assert_true(churn_finalizable(s, NULL));
    run_crowd(s, churn_finalizable);
}

static bool put_number(lull_mutator *m, lull_slot *table, intptr_t key) {
    return lull_weak_table_put(m, lull_load(m, table), lull_immediate(key), lull_immediate(key));
}

static void put_zero(lull_mutator *m, lull_ref object, void *table) {
    (void)object;
    put_number(m, table, 0);
}

/* The next allocation has to wait for the finalizer. */
static void fill_heap_with_finalizable(scene *s, lull_finalizer *finalizer, void *context) {
    set_root(s, SUBJECT, new_finalizable(s, 0, finalizer, context));
    fill_heap(s);
    lull_store(s->m, rooted(s, SUBJECT), &((node *)rooted(s, SUBJECT))->next, rooted(s, KEPT));
    set_root(s, KEPT, NULL);
    set_root(s, SUBJECT, NULL);
}

static void nor_does_one_that_uses_the_table_being_filled(scene *s) {
    lull_slot *table = lull_handle_new(s->m, lull_weak_table_new(s->m));
    assert_true(put_number(s->m, table, 0) && lull_start_finalizer_thread(s->heap, NULL));
    fill_heap_with_finalizable(s, put_zero, table);
    for (intptr_t key = 1; key < 1000; key++) assert_true(put_number(s->m, table, key));
}

static void pause_beyond_all_patience(lull_mutator *m, lull_ref object, void *context) {
    (void)object, (void)context;
    lull_pause pause;
    lull_pause_begin(&pause, lull_thread_of(m), "request");
    lull_sleep(3000 * LULL_MILLISECOND);
    lull_pause_end(&pause);
}

static void nor_does_a_long_pause_that_holds_one_up(void **state) {
    (void)state;
    scene *s = scene_open("markcompact", SMALL);
    assert_true(lull_start_finalizer_thread(s->heap, NULL));
    fill_heap_with_finalizable(s, pause_beyond_all_patience, NULL);
    assert_true(list_grow(s, KEPT, capacity(s) / 4 / sizeof(node)));
    scene_close(s);
}

static bool churn_beside_a_list(scene *s, void *context) {
    (void)context;
    for (int round = 0; round < 12; round++) {
        set_root(s, KEPT, NULL);
        if (!list_grow(s, KEPT, capacity(s) / 16 / sizeof(node)) ||
            !lull_alloc_array(s->m, s->blob, random_between(&s->random, 1, capacity(s) / 16)))
            return false;
    }
    return list_length(s, rooted(s, KEPT)) == capacity(s) / 16 / sizeof(node);
}

static void threads_that_allocate_at_once_cause_none(scene *s) {
    run_crowd(s, churn_beside_a_list);
}

/* Each block gets many pins, and a tenth of the heap is pinned in the end. */
static void scattered_pins_cause_none(scene *s) {
    enum { PINS = 2500 };
    lull_pinned *pins[PINS];
    const node *pinned[PINS];
    for (size_t i = 0; i < PINS; i++) {
        make_garbage(s, 2 * capacity(s) / PINS);
        pinned[i] = new_node(s, i);
        pins[i] = lull_pin(s->m, (lull_ref)pinned[i]);
    }
    assert_true(list_grow(s, KEPT, capacity(s) / 8 / sizeof(node)));
    make_garbage(s, capacity(s));
    assert_list(s, KEPT, capacity(s) / 8 / sizeof(node));
    assert_sound(s);
    for (size_t i = 0; i < PINS; i++) {
        assert_true(is_node((lull_ref)pinned[i], i));
        lull_unpin(s->m, pins[i]);
    }
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(every_soft_reference_goes_first, BY_FULL, "heap=2m verify=off soft-idle=3600s"),
        SCENARIO(the_handler_is_told_and_the_heap_stays_usable, BY_FULL, SMALL),
        SCENARIO(futile_collections_end_at_the_overhead_limit, BY_FULL, SMALL),
        SCENARIO(a_slow_finalizer_ends_in_a_clear_error, BY_FULL, SMALL),
        SCENARIO(a_quick_finalizer_never_causes_one, BY_FULL, SMALL),
        SCENARIO(nor_does_one_that_uses_the_table_being_filled, BY_FULL, SMALL),
        SCENARIO(threads_that_allocate_at_once_cause_none, BY_FULL, SMALL),
        SCENARIO(scattered_pins_cause_none, BY_FULL, SMALL),
    };
    const struct CMUnitTest tests[] = {cmocka_unit_test(nor_does_a_long_pause_that_holds_one_up)};
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios)) |
           cmocka_run_group_tests(tests, NULL, NULL);
}
