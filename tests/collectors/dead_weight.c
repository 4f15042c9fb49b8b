/* Garbage that takes more than one marking to free is no reason to run out of memory. */
#include "support/everywhere.h"
#include <stdio.h>

#define SMALL "heap=2m block-size=4k verify=off"

static size_t nodes_that_fit(scene *s) {
    assert_false(list_grow(s, KEPT, SIZE_MAX));
    size_t count = list_length(s, rooted(s, KEPT));
    set_root(s, KEPT, NULL);
    return count;
}

static void dead_strings_and_entries_make_room(scene *s) {
    enum { ENTRIES = 2000 };
    size_t at_first = nodes_that_fit(s);
    set_root(s, SUBJECT, lull_weak_table_new(s->m));
    hold_items(s, ENTRIES);
    for (size_t i = 0; i < ENTRIES; i++) {
        char text[32];
        set_item(s, i, lull_intern(s->m, text, (size_t)sprintf(text, "key %zu", i)));
        assert_true(lull_weak_table_put(s->m, rooted(s, SUBJECT), item(s, i), lull_immediate(1)));
    }
    set_root(s, HOLDER, NULL);
    assert_in_range(nodes_that_fit(s), at_first / 100 * 97, SIZE_MAX);
}

static void memory_runs_out_though_no_table_can_be_shrunk(scene *s) {
    for (size_t i = 0; i < 1000; i++) {
        char text[32];
        assert_non_null(lull_intern(s->m, text, (size_t)sprintf(text, "key %zu", i)));
    }
    lull_root *all = lull_frame_push(s->m, (size_t)(s->m->root_limit - s->m->root_top) - 1);
    nodes_that_fit(s);
    lull_frame_pop(s->m, all);
}

static void allocate_slowly(lull_mutator *m, lull_ref object, void *context) {
    (void)object;
    scene *s = context;
    lull_enter_blocking(m);
    lull_sleep(1);
    lull_leave_blocking(m);
    required(lull_alloc(m, s->node), lull_last_error(m)->message);
}

static void a_backlog_of_finalizers_slows_their_producer(scene *s) {
    assert_true(lull_start_finalizer_thread(s->heap, NULL));
    for (size_t bytes = 0; bytes < 2 * s->heap->blocks.capacity; bytes += 1000)
        assert_non_null(lull_finalize(s->m, new_blob(s, 1000), allocate_slowly, s));
}

static bool load_and_drop(scene *s, void *context) {
    (void)context;
    enum { TYPES = 40000, PER_LOADER = 100 };
    const lull_type_spec spec = {"loaded", sizeof(node)};
    for (size_t i = 0; i < TYPES; i++) {
        if (i % PER_LOADER == 0) set_root(s, SUBJECT, lull_loader_new(s->m, 0, NULL, NULL));
        if (!rooted(s, SUBJECT) || !lull_loader_define(s->m, rooted(s, SUBJECT), &spec))
            return false;
    }
    return true;
}

static void dead_loaders_leave_room_for_many_threads_types(scene *s) {
    enum { GUESTS = 6 };
    guest *guests[GUESTS];
    for (size_t i = 0; i < GUESTS; i++) guests[i] = guest_start(s, load_and_drop, NULL);
    for (size_t i = 0; i < GUESTS; i++) guest_join(s, guests[i]);
}

/* Half of the heap is live, which soft-idle alone would let be. */
static void a_cycle_clears_idle_soft_references_in_a_crowded_heap(scene *s) {
    size_t values = s->heap->blocks.capacity / 100 * 65 / 1100;
    hold_items(s, values);
    for (size_t i = 0; i < values; i++) {
        set_item(s, i, new_reference(s, LULL_SOFT, new_blob(s, 1000)));
        if (i % 100 == 0) reclaim(s);
    }
    uint64_t fulls = collections(s).full;
    for (int cycles = 0; cycles < 3; cycles++) reclaim(s);
    assert_true(is_cleared(s, item(s, 0)));
    assert_int_equal(collections(s).full, fulls);
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(dead_strings_and_entries_make_room, BY_FULL, SMALL),
        SCENARIO(memory_runs_out_though_no_table_can_be_shrunk, BY_HELD_CYCLE, SMALL),
        SCENARIO(a_backlog_of_finalizers_slows_their_producer, BY_FULL, SMALL),
        SCENARIO(dead_loaders_leave_room_for_many_threads_types, BY_FULL, SMALL),
        SCENARIO(a_cycle_clears_idle_soft_references_in_a_crowded_heap, BY_CYCLE,
                 SMALL " soft-idle=1000s"),
    };
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios));
}
