/* References into what an evacuation moves, from places that it does not scan. */
#include "support/routes.h"
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TARGET = 77, HANDLER_WAS_TOLD = 42 };

static scene *open_with_holder(const char *collector, const char *options) {
    scene *s = scene_open(collector, options);
    set_root(s, HOLDER, new_large_vector(s));
    return s;
}

static lull_slot *put_subject(scene *s, route way) {
    route_prepare(s, way);
    return route_put(s, way, rooted(s, SUBJECT));
}

static lull_slot *put_young_target(scene *s, route way) {
    set_root(s, SUBJECT, new_node(s, TARGET));
    lull_slot *slot = put_subject(s, way);
    assert_true(is_young(s, rooted(s, SUBJECT)));
    set_root(s, SUBJECT, NULL);
    return slot;
}

static void an_old_slot_follows_a_young_object_until_it_is_promoted(void **state) {
    for (route way = BY_STORE; way < BY_RAW_WRITE; way++) {
        scene *s = open_with_holder(*state, "max-age=3");
        lull_slot *slot = put_young_target(s, way);
        for (int age = 0; age <= 3; age++) {
            collect(s, IN_YOUNG);
            assert_true(is_node(lull_load(s->m, slot), TARGET));
        }
        assert_false(is_young(s, lull_load(s->m, slot)));
        scene_close(s);
    }
}

static void assert_is_not_remembered(scene *s, lull_slot *slot) {
    assert_broken(s, "remembered set", rooted(s, HOLDER), slot);
    slot->raw = NULL;
}

static void an_unremembered_young_object_fails_the_verifier(void **state) {
    scene *s = open_with_holder(*state, "verify=off");
    assert_is_not_remembered(s, put_young_target(s, BY_RAW_WRITE));
    scene_close(s);
}

/* The remembered sets are complete by then, so only the barrier can add the slot. */
static lull_slot *put_tracked_target(scene *s, route way) {
    keep_sparse_list(s, 25);
    run_cycle(s);
    node *n = rooted(s, KEPT);
    while (!(lull_kind_at(&s->heap->blocks, n) & LULL_BLOCK_TRACKED))
        n = required(list_next(s, n), "no region is tracked");
    set_root(s, SUBJECT, n);
    return put_subject(s, way);
}

static void an_old_slot_follows_an_object_out_of_its_region(void **state) {
    for (route way = BY_STORE; way < BY_RAW_WRITE; way++) {
        scene *s = open_with_holder(*state, "");
        lull_slot *slot = put_tracked_target(s, way);
        lull_ref before = rooted(s, SUBJECT);
        collect(s, IN_MIXED);
        assert_ptr_not_equal(rooted(s, SUBJECT), before);
        assert_ptr_equal(lull_load(s->m, slot), rooted(s, SUBJECT));
        scene_close(s);
    }
}

static void an_unremembered_reference_into_a_region_fails_the_verifier(void **state) {
    scene *s = open_with_holder(*state, "verify=off");
    assert_is_not_remembered(s, put_tracked_target(s, BY_RAW_WRITE));
    scene_close(s);
}

static void a_root_must_be_written_with_its_setter(void **state) {
    scene *s = scene_open(*state, "verify=off");
    collect(s, IN_YOUNG);
    s->roots[SUBJECT].raw = new_node(s, TARGET);
    assert_broken(s, "root watermark", NULL, &s->roots[SUBJECT]);
    set_root(s, SUBJECT, rooted(s, SUBJECT));
    collect(s, IN_YOUNG);
    assert_true(is_node(rooted(s, SUBJECT), TARGET));
    scene_close(s);
}

static void exit_if_it_names(const lull_error *error, void *invariant) {
    _exit(error->status == LULL_CORRUPT && strstr(error->message, invariant) ? HANDLER_WAS_TOLD
                                                                             : 1);
}

static void a_verified_pause_reports_a_missed_barrier_to_the_handler(void **state) {
    pid_t child = fork();
    if (child == 0) {
        scene *s = open_with_holder(*state, "");
        lull_on_corruption(s->heap, exit_if_it_names, (void *)"remembered set");
        route_put(s, BY_RAW_WRITE, new_node(s, TARGET));
        lull_collect(s->m, LULL_COLLECT_YOUNG);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), HANDLER_WAS_TOLD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        /* First, since a failed test leaves its threads behind, and this one forks. */
        ON_BOTH(a_verified_pause_reports_a_missed_barrier_to_the_handler),
        ON_BOTH(an_old_slot_follows_a_young_object_until_it_is_promoted),
        ON_BOTH(an_unremembered_young_object_fails_the_verifier),
        ON("g1", an_old_slot_follows_an_object_out_of_its_region),
        ON("g1", an_unremembered_reference_into_a_region_fails_the_verifier),
        ON_BOTH(a_root_must_be_written_with_its_setter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
