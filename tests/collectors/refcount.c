/* What counting frees, what only a trace does, and the jemalloc space under both. */
#include "support/shapes.h"
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 1000, MANY = 500, LONG_LIST = SANITIZED ? 100000 : 10000000 };

/* scene_open sets options of the young generation and the cycle, which refcount lacks. */
static scene *open_refcount(const char *options) {
    return scene_open_bare(named("refcount"), "heap=4m block-size=16k workers=2 verify poison",
                           options);
}

static void end_epoch(scene *s) { lull_collect(s->m, LULL_COLLECT_YOUNG); }
static uint64_t live_bytes(const scene *s) { return lull_stats_read(s->heap).live_bytes; }

static void drop(scene *s, int root) {
    set_root(s, root, NULL);
    end_epoch(s);
}

static void assert_all_blocks_free(const scene *s) {
    assert_int_equal(lull_free_bytes(&s->heap->blocks), s->heap->blocks.capacity);
    assert_int_equal(lull_stats_read(s->heap).used_bytes, 0);
}

static void fill(scene *s, vector *v, size_t count, lull_ref value) {
    for (size_t i = 0; i < count; i++) lull_store(s->m, v, &v->items[i], value);
}

/* Returns false if the heap is full. */
static bool make_old_cycle_and_drop_it(scene *s) {
    if (!list_grow(s, SCRATCH, LENGTH)) return false;
    node *head = rooted(s, SCRATCH);
    lull_store(s->m, head, &head->other, head);
    end_epoch(s);
    set_root(s, SCRATCH, NULL);
    return true;
}

static void acyclic_garbage_goes_without_a_trace(void **state) {
    (void)state;
    scene *s = open_refcount("epoch=16k");
    for (int round = 0; round < MANY; round++) {
        assert_true(list_grow(s, KEPT, LENGTH));
        assert_list(s, KEPT, LENGTH);
        set_root(s, KEPT, NULL);
    }
    end_epoch(s);
    assert_int_equal(counter(s, "bytes_freed_by_counting"), sizeof(node) * LENGTH * MANY);
    assert_int_equal(collections(s).full, 0);
    assert_all_blocks_free(s);
    scene_close(s);
}

static void objects_that_die_new_are_never_counted(void **state) {
    (void)state;
    scene *s = open_refcount("");
    assert_true(list_grow(s, KEPT, LENGTH));
    drop(s, KEPT);
    assert_int_equal(counter(s, "increments") + counter(s, "decrements"), 0);
    assert_all_blocks_free(s);
    scene_close(s);
}

static void cycles_leak_without_the_cycle_collector(void **state) {
    (void)state;
    scene *s = open_refcount("cycle-collector=off verify=off");
    size_t cycles = 0;
    while (cycles < MANY && make_old_cycle_and_drop_it(s)) cycles++;
    assert_int_equal(lull_last_error(s->m)->status, LULL_OUT_OF_MEMORY);
    set_root(s, SCRATCH, NULL);
    lull_collect(s->m, LULL_COLLECT_FULL);
    assert_int_equal(live_bytes(s), cycles * LENGTH * sizeof(node));
    assert_int_equal(collections(s).full, 0);
    scene_close(s);
}

static void cycles_do_not_leak_by_default(void **state) {
    (void)state;
    scene *s = open_refcount("");
    for (int i = 0; i < MANY; i++) assert_true(make_old_cycle_and_drop_it(s));
    assert_true(count_events(s, "trace", NULL) > 0);
    assert_int_equal(count_events(s, NULL, "heap-full"), 0);
    lull_collect(s->m, LULL_COLLECT_CONCURRENT);
    assert_int_equal(counter(s, "bytes_freed_by_tracing"), sizeof(node) * LENGTH * MANY);
    assert_all_blocks_free(s);
    scene_close(s);
}

static void many_stores_to_a_slot_count_as_one(void **state) {
    (void)state;
    scene *s = open_refcount("");
    lull_slot *global = lull_globals_new(s->m, 1);
    lull_store(s->m, NULL, global, new_node(s, 0));
    end_epoch(s);
    for (size_t id = 1; id <= LENGTH; id++) lull_store(s->m, NULL, global, new_node(s, id));
    end_epoch(s);
    assert_int_equal(counter(s, "increments"), 2);
    assert_int_equal(counter(s, "decrements"), 1);
    assert_true(is_node(lull_load(s->m, global), LENGTH));
    assert_int_equal(live_bytes(s), sizeof(node));
    scene_close(s);
}

static void a_trace_cures_a_stuck_count(void **state) {
    (void)state;
    scene *s = open_refcount("");
    vector *v = new_vector(s, MANY);
    set_root(s, HOLDER, v);
    fill(s, v, MANY, new_node(s, 1));
    end_epoch(s);
    uint64_t with_node = live_bytes(s);
    fill(s, v, MANY - 1, NULL);
    lull_collect(s->m, LULL_COLLECT_FULL);
    assert_true(is_node(lull_load(s->m, &v->items[MANY - 1]), 1));
    fill(s, v, MANY, NULL);
    end_epoch(s);
    assert_int_equal(live_bytes(s), with_node - sizeof(node));

    fill(s, v, MANY, new_node(s, 2));
    end_epoch(s);
    drop(s, HOLDER);
    assert_int_equal(live_bytes(s), sizeof(node));
    lull_collect(s->m, LULL_COLLECT_FULL);
    assert_all_blocks_free(s);
    scene_close(s);
}

static void a_trace_forgets_the_references_of_dead_cycles(void **state) {
    (void)state;
    scene *s = open_refcount("");
    set_root(s, SUBJECT, new_node(s, 1));
    node *loop = new_node(s, 2);
    set_root(s, SCRATCH, loop);
    lull_store(s->m, loop, &loop->next, loop);
    lull_store(s->m, loop, &loop->other, rooted(s, SUBJECT));
    end_epoch(s);
    set_root(s, SCRATCH, NULL);
    lull_collect(s->m, LULL_COLLECT_FULL);
    assert_true(is_node(rooted(s, SUBJECT), 1));
    drop(s, SUBJECT);
    assert_all_blocks_free(s);
    scene_close(s);
}

static void freeing_ten_million_nodes_overflows_no_stack(void **state) {
    (void)state;
    scene *s = open_refcount("heap=1g verify=off poison=off");
    assert_true(list_grow(s, KEPT, LONG_LIST));
    end_epoch(s);
    drop(s, KEPT);
    assert_int_equal(counter(s, "bytes_freed_by_counting"), sizeof(node) * LONG_LIST);
    assert_int_equal(collections(s).full, 0);
    assert_all_blocks_free(s);
    scene_close(s);
}

static void routine_pauses_share_the_freeing_of_a_long_list(void **state) {
    (void)state;
    scene *s = open_refcount("heap=64m pause-target=50us verify=off");
    assert_true(list_grow(s, KEPT, (size_t)MANY * LENGTH));
    end_epoch(s);
    set_root(s, KEPT, NULL);
    uint64_t before = collections(s).young;
    for (int i = 0; i < PATIENCE && live_bytes(s); i++) make_garbage(s, 16 * LULL_KIB);
    assert_int_equal(live_bytes(s), 0);
    assert_true(collections(s).young > before + 1);
    scene_close(s);
}

static void a_full_log_brings_a_pause_and_loses_nothing_without_one(void **state) {
    (void)state;
    scene *s = open_refcount("cycle-collector=off");
    lull_slot *globals = lull_globals_new(s->m, LULL_MIB);
    node *subject = new_node(s, 1);
    size_t stored = 0;
    while (!LULL_GET(s->m->poll)) lull_store(s->m, NULL, &globals[stored++], subject);
    lull_poll(s->m);
    assert_int_equal(count_events(s, "count", "remembered-slots"), 1);

    while (stored < LULL_MIB - 1) lull_store(s->m, NULL, &globals[stored++], subject);
    lull_store(s->m, NULL, &globals[stored], new_node(s, 2));
    lull_poll(s->m);
    assert_int_equal(collections(s).full, 0);
    assert_true(is_node(lull_load(s->m, &globals[stored]), 2));
    lull_store(s->m, NULL, &globals[stored], NULL);
    end_epoch(s);
    assert_int_equal(live_bytes(s), sizeof(node));
    scene_close(s);
}

/* The verifier sees an object that crosses a block's edge. */
static void every_size_fits_every_block_size_and_gives_its_blocks_back(void **state) {
    (void)state;
    for (size_t block = 4 * LULL_KIB; block <= 32 * LULL_MIB; block *= 2) {
        char options[96];
        snprintf(options, sizeof options, "block-size=%zu heap=%zu poison=off verify=off", block,
                 lull_max(8 * block, 4 * LULL_MIB));
        scene *s = open_refcount(options);
        for (size_t bytes = sizeof(blob); bytes <= block; bytes += lull_max(bytes / 8, 8)) {
            size_t count = lull_clamp(256 * LULL_KIB / bytes, 2, 100);
            lull_root *frame = lull_frame_push(s->m, count);
            for (size_t i = 0; i < count; i++) {
                lull_ref object = lull_alloc_array(s->m, s->blob, bytes - sizeof(blob));
                lull_root_set(s->m, &frame[i], required(object, "the heap is full"));
            }
            assert_sound(s);
            lull_frame_pop(s->m, frame);
            end_epoch(s);
            assert_all_blocks_free(s);
        }
        scene_close(s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(acyclic_garbage_goes_without_a_trace),
        cmocka_unit_test(objects_that_die_new_are_never_counted),
        cmocka_unit_test(cycles_leak_without_the_cycle_collector),
        cmocka_unit_test(cycles_do_not_leak_by_default),
        cmocka_unit_test(many_stores_to_a_slot_count_as_one),
        cmocka_unit_test(a_trace_cures_a_stuck_count),
        cmocka_unit_test(a_trace_forgets_the_references_of_dead_cycles),
        cmocka_unit_test(freeing_ten_million_nodes_overflows_no_stack),
        cmocka_unit_test(routine_pauses_share_the_freeing_of_a_long_list),
        cmocka_unit_test(a_full_log_brings_a_pause_and_loses_nothing_without_one),
        cmocka_unit_test(every_size_fits_every_block_size_and_gives_its_blocks_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
