/* References while a cycle marks and clears them beside the mutators. */
#include "support/everywhere.h"

/* Enough for several steps of clearing. */
enum { MANY = 6000, WATCHED = 64, ROUNDS = 12 };

/* MANY weak references to one finalizable object, which has just died. */
static void doom_subject(scene *s, size_t *finalized) {
    set_root(s, SUBJECT, new_finalizable(s, 7, count_finalization, finalized));
    set_root(s, SCRATCH, lull_reference_queue_new(s->m));
    hold_items(s, MANY);
    for (size_t i = 0; i < MANY; i++)
        set_item(s, i, new_reference(s, LULL_WEAK, rooted(s, SUBJECT)));
    make_old(s);
    set_root(s, SUBJECT, NULL);
}

static size_t count_yielding(scene *s) {
    size_t count = 0;
    for (size_t i = 0; i < MANY; i++) count += is_node(lull_reference_get(s->m, item(s, i)), 7);
    return count;
}

static size_t drain_queue(scene *s) {
    size_t count = 0;
    while (lull_reference_queue_poll(s->m, rooted(s, SCRATCH))) count++;
    return count;
}

static void reading_during_marking_keeps_the_referent(scene *s) {
    size_t finalized = 0;
    doom_subject(s, &finalized);
    run_cycle_to(s, "remark");
    set_root(s, SUBJECT, lull_reference_get(s->m, item(s, 0)));
    finish_cycle(s);
    assert_int_equal(count_yielding(s), MANY);
    assert_int_equal(drain_queue(s), 0);
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 0);
}

static void comparing_during_marking_does_not(scene *s) {
    size_t finalized = 0;
    doom_subject(s, &finalized);
    run_cycle_to(s, "remark");
    assert_false(is_cleared(s, item(s, 0)));
    finish_cycle(s);
    assert_int_equal(drain_queue(s), MANY);
}

/* Returns how many have been queued so far. */
static size_t stop_in_the_middle_of_clearing(scene *s, size_t *finalized) {
    doom_subject(s, finalized);
    run_cycle_to(s, "references");
    assert_int_equal(count_yielding(s), 0);
    assert_int_equal(drain_queue(s), 0);
    run_cycle_to(s, "references");
    size_t queued = drain_queue(s);
    assert_in_range(queued, 1, MANY - 1);
    assert_int_equal(count_yielding(s), 0);
    assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 0);
    return queued;
}

static void interrupt_at_each_point(scene *s, void (*interrupt)(scene *s)) {
    enum { FINALIZATION_STEPS = 5 };
    for (int steps = 0; steps <= FINALIZATION_STEPS; steps++) {
        size_t finalized = 0, queued = stop_in_the_middle_of_clearing(s, &finalized);
        for (int i = 0; i < steps; i++) run_cycle_to(s, "finalization");
        interrupt(s);
        assert_int_equal(count_yielding(s), 0);
        finish_cycle(s);
        assert_int_equal(queued + drain_queue(s), MANY);
        assert_int_equal(lull_run_finalizers(s->m, SIZE_MAX), 1);
    }
}

static void a_full_collection_may_abort_the_clearing(scene *s) {
    interrupt_at_each_point(s, reclaim);
    assert_int_equal(count_events(s, "references", "aborted"), 1);
}

static void allocate_for_a_while(scene *s) { make_garbage(s, 300 * LULL_KIB); }

static void mutators_may_allocate_during_the_clearing(scene *s) {
    interrupt_at_each_point(s, allocate_for_a_while);
}

/* A reference that has yielded is held, so every other must yield too; and none may yield after
 * one has not. */
static bool sees_all_or_nothing(scene *s) {
    size_t first = random_between(&s->random, 0, WATCHED - 1);
    set_root(s, SUBJECT, lull_reference_get(s->m, item(s, first)));
    for (size_t i = 0; i < WATCHED; i++, lull_poll(s->m)) {
        lull_ref referent = lull_reference_get(s->m, item(s, i));
        if (referent != rooted(s, SUBJECT) || (referent && !is_node(referent, 7))) return false;
    }
    set_root(s, SUBJECT, NULL);
    return true;
}

static bool watch_references_die(scene *s, void *context) {
    (void)context;
    for (int round = 0; round < ROUNDS; round++) {
        set_root(s, SUBJECT, new_node(s, 7));
        hold_items(s, WATCHED);
        for (size_t i = 0; i < WATCHED; i++)
            set_item(s, i, new_reference(s, LULL_WEAK, rooted(s, SUBJECT)));
        if (!sees_all_or_nothing(s)) return false;
        for (size_t i = 0; !is_cleared(s, item(s, i % WATCHED)); i++) {
            if (i % 16 == 0) lull_collect(s->m, LULL_COLLECT_YOUNG);
            if (i < 8 && !sees_all_or_nothing(s)) return false;
            lull_enter_blocking(s->m);
            lull_sleep(50 * LULL_MICROSECOND);
            lull_leave_blocking(s->m);
        }
        for (size_t i = 0; i < WATCHED; i++)
            if (lull_reference_get(s->m, item(s, i))) return false;
    }
    return true;
}

static void no_thread_sees_one_cleared_and_another_not(scene *s) {
    reclaim_beside(s, watch_references_die, NULL);
}

typedef struct pollers {
    lull_slot *queue;
    size_t taken, finalized;
} pollers;

static bool poll_until_all_are_taken(scene *s, void *context) {
    pollers *all = context;
    while (LULL_GET(all->taken) < MANY || !LULL_GET(all->finalized)) {
        set_root(s, SCRATCH, lull_load(s->m, all->queue));
        LULL_ADD(all->taken, drain_queue(s));
        lull_run_finalizers(s->m, 1);
    }
    return true;
}

static void threads_share_a_queue(scene *s) {
    pollers all = {0};
    doom_subject(s, &all.finalized);
    all.queue = lull_handle_new(s->m, rooted(s, SCRATCH));
    reclaim_beside(s, poll_until_all_are_taken, &all);
    assert_int_equal(all.taken + drain_queue(s), MANY);
    assert_int_equal(all.finalized, 1);
}

int main(void) {
    static const scenario scenarios[] = {
        SCENARIO(reading_during_marking_keeps_the_referent, BY_HELD_CYCLE, ""),
        SCENARIO(comparing_during_marking_does_not, BY_HELD_CYCLE, ""),
        SCENARIO(a_full_collection_may_abort_the_clearing, BY_HELD_CYCLE, ""),
        SCENARIO(mutators_may_allocate_during_the_clearing, BY_HELD_CYCLE, ""),
        SCENARIO(no_thread_sees_one_cleared_and_another_not, BOTH_WAYS, "verify=off"),
        SCENARIO(threads_share_a_queue, BOTH_WAYS, ""),
    };
    return play_everywhere(scenarios, LULL_COUNT_OF(scenarios));
}
