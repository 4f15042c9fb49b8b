/* onthefly finds room for buffers in a fragmented heap, with no full collection. */
#include "support/everywhere.h"
#include <sys/mman.h>
#include <unistd.h>

enum { KEPT_ONE_IN = 64, BUFFERS = 512 };

static size_t capacity(const scene *s) { return s->heap->blocks.capacity; }

/* Returns the length of the list in KEPT, which has a node in every block that it was given. */
static size_t scatter_list(scene *s, size_t heap_percent) {
    size_t length = capacity(s) / 100 * heap_percent / sizeof(node) / KEPT_ONE_IN;
    for (size_t i = 0; i < length; i++)
        assert_true(list_grow(s, KEPT, 1) && list_grow(s, SCRATCH, KEPT_ONE_IN - 1));
    set_root(s, SCRATCH, NULL);
    return length;
}

static void churn_buffers(scene *s, size_t heap_percent) {
    size_t lengths[BUFFERS] = {0}, held = 0;
    hold_items(s, BUFFERS);
    for (size_t made = 0, next = 0, oldest = 0; made < 6 * capacity(s); next++) {
        size_t length = (size_t)8192 << random_between(&s->random, 0, 7);
        while (held + length > capacity(s) / 100 * heap_percent) {
            assert_true(blob_is_intact(item(s, oldest % BUFFERS)));
            set_item(s, oldest % BUFFERS, NULL);
            held -= lengths[oldest++ % BUFFERS];
        }
        set_item(s, next % BUFFERS, new_blob(s, length));
        held += lengths[next % BUFFERS] = length;
        made += length;
    }
}

static scene *fragment_and_churn(bool has_company) {
    scene *s = scene_open("onthefly", "heap=16m block-size=32k verify=off nursery=0");
    lull_mutator *other = has_company ? lull_attach(s->heap, NULL) : NULL;
    if (other) lull_enter_blocking(other);
    size_t length = scatter_list(s, 85);
    churn_buffers(s, 60);
    finish_cycle(s);
    assert_int_equal(collections(s).full, 0);
    assert_in_range(counter(s, "defragment_freed_bytes"), capacity(s) / 3, SIZE_MAX);
    assert_list(s, KEPT, length);
    if (other) lull_leave_blocking(other);
    if (other) lull_detach(other);
    return s;
}

static void a_sole_mutator_defragments_with_no_pause(void **state) {
    (void)state;
    scene *s = fragment_and_churn(false);
    read_events(s);
    for (size_t i = 0; i < s->event_count; i++)
        assert_int_not_equal(s->events[i].type, LULL_EVENT_PAUSE);
    scene_close(s);
}

static void several_are_paused_for_each_step(void **state) {
    (void)state;
    scene *s = fragment_and_churn(true);
    assert_int_equal(count_events(s, "defragment", NULL), counter(s, "defragment_steps"));
    scene_close(s);
}

/* Far more stores than the log has room for, of objects that are to be moved. */
static void a_log_that_has_dropped_repeats_loses_nothing(void **state) {
    (void)state;
    enum { STORES = 2000000 };
    scene *s = scene_open("onthefly", "heap=16m block-size=32k nursery=0 defragment=on");
    hold_items(s, 1);
    size_t length = scatter_list(s, 30);
    run_cycle(s);
    for (const char *const *point = (const char *[]){"mark", "sweep", NULL}; *point; point++) {
        run_cycle_to(s, *point);
        node *each = NULL;
        for (size_t i = 0; i < STORES; i++)
            set_item(s, 0, each = each ? list_next(s, each) : rooted(s, KEPT));
        set_item(s, 0, list_next(s, rooted(s, KEPT)));
        lull_pause pause;
        lull_pause_begin(&pause, lull_thread_of(s->m), "request");
        lull_pause_end(&pause);
    }
    finish_cycle(s);
    assert_true(s->heap->repeats_dropped);
    assert_list(s, KEPT, length);
    assert_ptr_equal(item(s, 0), list_next(s, rooted(s, KEPT)));
    scene_close(s);
}

static size_t resident_bytes(const scene *s) {
    const lull_blocks *blocks = &s->heap->blocks;
    size_t page = (size_t)getpagesize(), bytes = 0;
    for (size_t at = 0; at < lull_range_bytes(blocks); at += page) {
        unsigned char is_in = 0;
        assert_int_equal(mincore(blocks->base + at, page, &is_in), 0);
        bytes += (is_in & 1) * page;
    }
    return bytes;
}

/* Every second run of blocks is free, so no gap is longer than a sixteenth of the heap. */
static void a_large_object_needs_no_run_and_no_more_memory(void **state) {
    (void)state;
    enum { RUNS = 15 };
    scene *s = scene_open("onthefly", "heap=16m block-size=64k nursery=0");
    hold_items(s, RUNS);
    for (size_t i = 0; i < RUNS; i++) set_item(s, i, new_blob(s, LULL_MIB - sizeof(blob)));
    for (size_t i = 1; i < RUNS; i += 2) set_item(s, i, NULL);
    for (int round = 0; round < 3; round++) {
        set_root(s, KEPT, NULL);
        run_cycle(s);
        run_cycle(s);
        set_root(s, KEPT, new_blob(s, 6 * LULL_MIB));
        assert_in_range(resident_bytes(s), 0, capacity(s));
    }
    assert_int_equal(collections(s).full, 0);

    make_old(s);
    assert_in_range(resident_bytes(s), 0, capacity(s));
    assert_true(blob_is_intact(rooted(s, KEPT)));
    for (size_t i = 0; i < RUNS; i += 2) assert_true(blob_is_intact(item(s, i)));
    assert_null(lull_alloc_array(s->m, s->blob, 3 * LULL_MIB));
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sole_mutator_defragments_with_no_pause),
        cmocka_unit_test(several_are_paused_for_each_step),
        cmocka_unit_test(a_log_that_has_dropped_repeats_loses_nothing),
        cmocka_unit_test(a_large_object_needs_no_run_and_no_more_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
