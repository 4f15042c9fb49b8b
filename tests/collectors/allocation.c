/* Large objects, and allocations that cannot be served. */
#include "support/shapes.h"
#include <stdio.h>
#include <string.h>

enum { THREADS = 6 };

#define SELF_SIZING "heap=1m block-size=8k eden=auto start-occupancy=auto pacing=on"

static void large_objects_without_references_die_young(void **state) {
    scene *s = scene_open(*state, "");
    size_t bytes = 5 * s->heap->blocks.size;
    set_root(s, SUBJECT, new_blob(s, bytes));
    for (size_t total = 0; total < 3 * s->heap->blocks.capacity; total += bytes) {
        blob *b = required(lull_alloc_array(s->m, s->blob, bytes), "no room for a blob");
        assert_int_equal(b->bytes[0] | b->bytes[bytes - 1], 0);
        b->bytes[0] = b->bytes[bytes - 1] = 1;
    }
    assert_true(collections(s).young > 0);
    assert_int_equal(count_events(s, "initial-mark", NULL) + collections(s).full, 0);
    assert_true(blob_is_intact(rooted(s, SUBJECT)));
    scene_close(s);
}

/* The thread's span may have room for the object, and yet it must get blocks of its own. */
static void an_object_just_over_half_a_block_is_large(void **state) {
    for (size_t block = 4 * LULL_KIB; block <= 64 * LULL_KIB; block *= 2) {
        char options[64];
        snprintf(options, sizeof options, "verify=off block-size=%zu", block);
        scene *s = scene_open(*state, options);
        make_garbage(s, sizeof(node));
        set_root(s, SUBJECT, new_blob(s, block / 2));
        assert_sound(s);
        keep_old_list(s, 1000);
        assert_true(blob_is_intact(rooted(s, SUBJECT)));
        scene_close(s);
    }
}

/* Returns whether the failure was reported, with nothing lost. */
static bool exhaust(scene *s) {
    bool grown = list_grow(s, KEPT, s->heap->blocks.capacity);
    const lull_error *error = lull_last_error(s->m);
    return !grown && error->status == LULL_OUT_OF_MEMORY && strstr(error->message, " is live") &&
           list_length(s, rooted(s, KEPT)) != SIZE_MAX;
}

static void assert_usable(scene *s) {
    set_root(s, KEPT, NULL);
    size_t length = s->heap->blocks.capacity / 2 / sizeof(node);
    assert_true(list_grow(s, KEPT, length));
    make_garbage(s, s->heap->blocks.capacity / 2);
    assert_list(s, KEPT, length);
}

static void running_out_of_memory_reports_the_live_size(void **state) {
    scene *s = scene_open(*state, SELF_SIZING " verify=off");
    assert_true(exhaust(s));
    size_t live = list_length(s, rooted(s, KEPT)) * sizeof(node);
    assert_true(live > s->heap->blocks.capacity / 10 * 9);
    char phrase[128];
    snprintf(phrase, sizeof phrase, "%s is live", lull_format_size(live).text);
    assert_non_null(strstr(lull_last_error(s->m)->message, phrase));
    assert_sound(s);
    assert_usable(s);
    scene_close(s);
}

typedef struct rendezvous {
    sem_t exhausted, dismissed;
} rendezvous;

/* Each keeps its list until all have failed. */
static bool exhaust_together(scene *s, void *context) {
    rendezvous *meeting = context;
    bool reported = exhaust(s);
    sem_post(&meeting->exhausted);
    await_post(s, &meeting->dismissed);
    return reported;
}

static void every_thread_is_told_when_memory_runs_out(void **state) {
    scene *s = scene_open(*state, SELF_SIZING " verify=off");
    rendezvous meeting;
    sem_init(&meeting.exhausted, 0, 0);
    sem_init(&meeting.dismissed, 0, 0);
    guest *guests[THREADS];
    for (int i = 0; i < THREADS; i++) guests[i] = guest_start(s, exhaust_together, &meeting);
    for (int i = 0; i < THREADS; i++) await_post(s, &meeting.exhausted);
    assert_true(lull_stats_read(s->heap).live_bytes > s->heap->blocks.capacity / 10 * 9);
    assert_sound(s);
    for (int i = 0; i < THREADS; i++) sem_post(&meeting.dismissed);
    for (int i = 0; i < THREADS; i++) guest_join(s, guests[i]);
    assert_usable(s);
    scene_close(s);
}

static void assert_refused(scene *s, const lull_type *type, size_t length, lull_status status) {
    assert_null(lull_alloc_array(s->m, type, length));
    assert_int_equal(lull_last_error(s->m)->status, status);
}

static void absurd_lengths_are_refused_without_collecting(void **state) {
    scene *s = scene_open(*state, "heap=1m");
    /* With a span to bump through, a size that wrapped around would seem to fit. */
    make_garbage(s, sizeof(node));
    const size_t absurd[] = {LULL_MAX_ARRAY_LENGTH + 1, SIZE_MAX / 8 + 1, SIZE_MAX - 8, SIZE_MAX};
    for (size_t i = 0; i < LULL_COUNT_OF(absurd); i++) {
        assert_refused(s, s->vector, absurd[i], LULL_INVALID);
        assert_refused(s, s->blob, LULL_MAX_ARRAY_LENGTH - i, LULL_OUT_OF_MEMORY);
        assert_refused(s, s->blob, absurd[i], LULL_INVALID);
    }
    assert_refused(s, s->blob, s->heap->blocks.capacity, LULL_OUT_OF_MEMORY);
    assert_refused(s, s->node, 1, LULL_INVALID);
    assert_int_equal(collections(s).young + collections(s).full, 0);
    assert_int_equal(new_vector(s, 0)->header.length, 0);
    scene_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(large_objects_without_references_die_young),
        ON_BOTH(an_object_just_over_half_a_block_is_large),
        ON_BOTH(running_out_of_memory_reports_the_live_size),
        ON_BOTH(every_thread_is_told_when_memory_runs_out),
        ON_BOTH(absurd_lengths_are_refused_without_collecting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
