/* Frames, globals, handles, immediates and copies, through each kind of collection. */
#include "support/shapes.h"
#include <string.h>

enum { COUNT = 600, DEPTH = 50 };

static size_t live_nodes(scene *s) {
    collect(s, IN_FULL);
    return lull_stats_read(s->heap).live_bytes / sizeof(node);
}

static void descend(scene *s, size_t depth, jmp_buf escape) {
    lull_root *frame = lull_frame_push(s->m, 2);
    assert_null(lull_root_get(&frame[1]));
    lull_root_set(s->m, &frame[1], new_node(s, depth));
    collect(s, IN_YOUNG);
    if (depth < DEPTH) descend(s, depth + 1, escape);
    if (depth == DEPTH) assert_int_equal(live_nodes(s), DEPTH + 1);
    assert_true(is_node(lull_root_get(&frame[1]), depth));
    if (depth == DEPTH / 2) longjmp(escape, 1);
    lull_frame_pop(s->m, frame);
}

static void unwind_by_longjmp(scene *s) {
    jmp_buf escape;
    lull_root *position = lull_frame_position(s->m);
    if (!setjmp(escape)) descend(s, 1, escape);
    assert_ptr_not_equal(lull_frame_position(s->m), position);
    lull_frame_pop(s->m, position);
}

/* The second descent reuses roots that the collector has already seen. */
static void frames_hold_their_objects_until_they_are_unwound(void **state) {
    scene *s = scene_open(*state, "");
    assert_true(list_grow(s, KEPT, 1));
    unwind_by_longjmp(s);
    unwind_by_longjmp(s);
    assert_int_equal(live_nodes(s), 1);
    assert_list(s, KEPT, 1);
    scene_close(s);
}

static void a_full_root_stack_is_an_error(void **state) {
    scene *s = scene_open(*state, "verify=off");
    size_t room = LULL_ROOT_STACK_SLOTS - SCENE_ROOTS;
    assert_null(lull_frame_push(s->m, SIZE_MAX));
    lull_root *frame = required(lull_frame_push(s->m, room), "the stack is too small");
    assert_null(lull_frame_push(s->m, 1));
    assert_int_equal(lull_last_error(s->m)->status, LULL_OUT_OF_MEMORY);
    lull_root_set(s->m, &frame[room - 1], new_node(s, 1));
    collect(s, IN_YOUNG);
    assert_true(is_node(lull_root_get(&frame[room - 1]), 1));
    lull_frame_pop(s->m, frame);
    assert_non_null(lull_frame_push(s->m, 1));
    scene_close(s);
}

/* The globals share the nodes of the sparse list, which g1's mixed collections move. */
static void globals_and_handles_follow_their_objects(void **state) {
    scene *s = scene_open(*state, "");
    size_t length = keep_sparse_list(s, 25);
    lull_slot *globals = lull_globals_new(s->m, COUNT), *handles[COUNT];
    node *n = rooted(s, KEPT);
    for (size_t i = 0; i < COUNT; i++, n = list_next(s, n)) {
        assert_null(lull_load(s->m, &globals[i]));
        lull_store(s->m, NULL, &globals[i], n);
    }
    set_root(s, KEPT, NULL);
    for (size_t i = 0; i < COUNT; i++) handles[i] = lull_handle_new(s->m, new_node(s, i));
    for (collection_way way = IN_YOUNG; way < WAYS; way++) {
        collect(s, way);
        for (size_t i = 0; i < COUNT; i++) {
            assert_true(is_node(lull_load(s->m, &globals[i]), length - i));
            assert_true(is_node(lull_load(s->m, handles[i]), i));
        }
    }
    for (size_t i = 0; i < COUNT; i++) lull_handle_free(s->m, handles[i]);
    assert_int_equal(live_nodes(s), length);
    assert_null(lull_globals_new(s->m, SIZE_MAX));
    assert_int_equal(lull_last_error(s->m)->status, LULL_OUT_OF_MEMORY);
    scene_close(s);
}

static void immediates_are_left_alone(void **state) {
    scene *s = scene_open(*state, "");
    keep_sparse_list(s, 25);
    set_root(s, HOLDER, new_vector(s, 5));
    vector *v = rooted(s, HOLDER);
    /* The last looks like the address of a young object, but for its low bit. */
    const intptr_t numbers[] = {0, -1, INTPTR_MAX / 2, INTPTR_MIN / 2, (intptr_t)v / 2};
    lull_slot *globals = lull_globals_new(s->m, 5);
    for (size_t i = 0; i < 5; i++) lull_store(s->m, v, &v->items[i], lull_immediate(numbers[i]));
    lull_copy(s->m, NULL, globals, v->items, 5);
    set_root(s, SUBJECT, lull_immediate(numbers[4]));
    for (collection_way way = IN_YOUNG; way < WAYS; way++) collect(s, way);
    v = rooted(s, HOLDER);
    for (size_t i = 0; i < 5; i++) {
        assert_int_equal(lull_immediate_value(lull_load(s->m, &v->items[i])), numbers[i]);
        assert_int_equal(lull_immediate_value(lull_load(s->m, &globals[i])), numbers[i]);
    }
    assert_int_equal(lull_immediate_value(rooted(s, SUBJECT)), numbers[4]);
    scene_close(s);
}

static void an_overlapping_copy_is_a_memmove(void **state) {
    scene *s = scene_open(*state, "");
    set_root(s, HOLDER, new_large_vector(s));
    vector *v = rooted(s, HOLDER);
    size_t ids[COUNT];
    for (int round = 0; round < 40; round++) {
        for (size_t i = 0; i < COUNT; i++)
            lull_store(s->m, v, &v->items[i], new_node(s, ids[i] = i));
        size_t from = random_between(&s->random, 0, 4), to = random_between(&s->random, 0, 4);
        size_t count = round ? random_between(&s->random, 1, COUNT - 4) : 0;
        lull_copy(s->m, v, &v->items[to], &v->items[from], count);
        memmove(&ids[to], &ids[from], count * sizeof *ids);
        collect(s, IN_YOUNG);
        for (size_t i = 0; i < COUNT; i++)
            assert_true(is_node(lull_load(s->m, &v->items[i]), ids[i]));
    }
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(frames_hold_their_objects_until_they_are_unwound),
        ON_BOTH(a_full_root_stack_is_an_error),
        ON_BOTH(globals_and_handles_follow_their_objects),
        ON_BOTH(immediates_are_left_alone),
        ON_BOTH(an_overlapping_copy_is_a_memmove),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
