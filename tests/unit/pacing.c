/* The trigger and the pacer, against a simulated old generation. */
#include "policy/policy.h"
#include "support/unit_kit.h"
#include <lull/simulation.h>
#include <stdlib.h>

enum { CAPACITY = 400000000, TARGET_NS = 2000000 };

static lull_pace pace(double progress, size_t headroom, size_t at_start, uint64_t target_ns) {
    return lull_built_in_pacer.pace(NULL,
                                    &(lull_pacer_input){progress, headroom, at_start, target_ns});
}

static uint64_t slice_ns(double progress, size_t headroom, size_t at_start, uint64_t target_ns) {
    return pace(progress, headroom, at_start, target_ns).slice_ns;
}

static double share_at(double progress, size_t headroom, size_t at_start) {
    return pace(progress, headroom, at_start, TARGET_NS).share;
}

static bool is_due(const lull_cycle_history *history, lull_occupancy now) {
    lull_trigger_input input = lull_trigger_input_from(history, now);
    return lull_built_in_trigger.is_due(NULL, &input);
}

static lull_outcome simulate(const lull_policy *policy, lull_load load) {
    load.seed = test_seed();
    return lull_simulate(policy, NULL, load);
}

/* Collecting without a break would also end in time, so the cycles must be few as well. */
static void assert_ends_in_time(const lull_policy *policy, lull_load load,
                                unsigned allowed_exhaustions) {
    lull_outcome outcome = simulate(policy, load);
    assert_in_range(outcome.exhaustions, 0, allowed_exhaustions);
    assert_in_range(outcome.cycles, 10, 300);
}

static void the_trigger_alone_keeps_up_with_steady_and_jittery_loads(void **state) {
    (void)state;
    assert_ends_in_time(&lull_built_in_trigger, (lull_load){{0.1}}, 0);
    assert_ends_in_time(&lull_built_in_trigger, (lull_load){{0.7}}, 0);
    assert_ends_in_time(&lull_built_in_trigger, (lull_load){{0.6}, .jitter_percent = 90}, 0);
}

static void the_trigger_alone_keeps_up_with_an_oscillating_load(void **state) {
    (void)state;
    assert_ends_in_time(&lull_built_in_trigger, (lull_load){{0.1, 0.9}, 1, 20}, 0);
    assert_ends_in_time(&lull_built_in_trigger, (lull_load){{0.1, 0.9}, 12, 20}, 0);
}

static void a_step_surprises_the_trigger_once_at_most(void **state) {
    (void)state;
    assert_ends_in_time(&lull_built_in_trigger, lull_load_of(LULL_LOAD_STEP, 0.9, 0), 1);
}

static void the_pacer_absorbs_surges_that_the_trigger_cannot_foresee(void **state) {
    (void)state;
    assert_ends_in_time(&lull_built_in_pacer, lull_load_of(LULL_LOAD_OSCILLATING, 0.9, 0), 0);
}

static void the_pacer_saves_a_marker_that_is_outrun(void **state) {
    (void)state;
    assert_true(simulate(&lull_built_in_trigger, (lull_load){{2}}).exhaustions > 0);
    assert_int_equal(simulate(&lull_built_in_pacer, (lull_load){{2}}).exhaustions, 0);
}

static void a_light_load_hardly_pays_the_pacer(void **state) {
    (void)state;
    lull_outcome outcome = simulate(&lull_built_in_pacer, (lull_load){{0.1}, .jitter_percent = 20});
    assert_in_range(outcome.assist_ns, 0, LULL_SIMULATED_MS * LULL_MILLISECOND / 100);
}

static void a_cycle_that_is_due_stays_due_as_the_heap_fills(void **state) {
    (void)state;
    lull_cycle_history histories[2] = {0};
    lull_history_add_growth(&histories[1], 500000, LULL_MILLISECOND);
    lull_history_add_cycle(&histories[1], CAPACITY / 4 * 3, 100 * LULL_MILLISECOND);
    for (size_t i = 0; i < LULL_COUNT_OF(histories); i++) {
        bool was_due = false;
        for (size_t used = 0; used < CAPACITY; used += CAPACITY / 100) {
            bool due = is_due(&histories[i], (lull_occupancy){used, CAPACITY - used});
            assert_true(used ? due >= was_due : !due);
            was_due = due;
        }
        assert_true(was_due);
    }
}

static void slices_grow_with_the_lag_and_keep_the_target(void **state) {
    (void)state;
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 20000; round++) {
        uint64_t target = random_between(&seed, 50, round % 2 ? 500 : 100000) * LULL_MICROSECOND;
        size_t start = random_between(&seed, LULL_MIB, CAPACITY),
               left = random_between(&seed, 0, start);
        double progress = (double)random_between(&seed, 0, 100) / 100;
        uint64_t slice = slice_ns(progress, left, start, target);
        assert_in_range(slice_ns(progress, left / 2, start, target), slice, target);
        assert_in_range(slice_ns(progress / 2, left, start, target), slice, target);
        assert_int_equal(slice_ns(progress, start + left, start, target), 0);
        assert_true(slice_ns(progress / 2, 0, start, target) > 0);
    }
}

enum { SHARE_PERCENT = 42, MOST_CREDIT_NS = 500000 };
#define SHARE share_at(0, CAPACITY, CAPACITY)

static void credit_is_bounded_and_grows_only_with_unpaused_time(void **state) {
    (void)state;
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 20000; round++) {
        int64_t before = (int64_t)random_between(&seed, 0, 4000000) - 3000000;
        uint64_t elapsed = random_between(&seed, 0, UINT64_C(1) << (round % 62 + 1)),
                 paused = random_between(&seed, 0, elapsed);
        int64_t credit = lull_pacer_credit_ns(before, SHARE, elapsed, paused);
        assert_true(llabs(credit) <= MOST_CREDIT_NS);
        assert_true(lull_pacer_credit_ns(before, SHARE, 2 * elapsed, paused) >= credit);
        assert_true(lull_pacer_credit_ns(before, SHARE, elapsed, paused / 2) >= credit);
        assert_true(lull_pacer_credit_ns(credit, SHARE, elapsed, elapsed) <= credit);
    }
}

/* The cycle is always behind, so the thread helps whenever its credit covers a slice. */
static void short_pauses_and_help_take_their_share_and_no_more(void **state) {
    (void)state;
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 100; round++) {
        uint64_t target = random_between(&seed, 200, 100000) * LULL_MICROSECOND;
        uint64_t slice = slice_ns(0, CAPACITY / 2, CAPACITY, target);
        uint64_t total = 0, taken = 0, helped = 0;
        int64_t credit = 0;
        for (unsigned turn = 1; turn <= 5000; turn++) {
            uint64_t paused = turn % 100 ? 0 : random_between(&seed, 0, MOST_CREDIT_NS / 2);
            uint64_t elapsed = helped + paused + random_between(&seed, slice / 2, slice);
            credit = lull_pacer_credit_ns(credit, SHARE, elapsed, paused);
            helped = credit >= (int64_t)slice ? slice : 0;
            credit -= (int64_t)helped;
            total += elapsed;
            taken += paused + helped;
        }
        uint64_t share = total / 100 * SHARE_PERCENT;
        assert_in_range(taken, share - MOST_CREDIT_NS, share + MOST_CREDIT_NS);
    }
}

/* A marking that the mutator cannot speed up, and that would see it use up its headroom `overload`
 * times. */
static void an_overload_slows_the_mutator_without_stopping_it(void **state) {
    (void)state;
    for (unsigned overload = 1; overload <= 8; overload++) {
        double used = 0;
        for (unsigned tick = 0; tick < 1000; tick++) {
            double left = 1 - share_at(tick / 1000.0, (size_t)(CAPACITY * (1 - used)), CAPACITY);
            assert_true(left * overload > 0.25);
            used += left * overload / 1000;
        }
        assert_true(used < 0.91);
    }
}

static void help_is_unrationed_before_the_headroom_is_gone(void **state) {
    (void)state;
    assert_true(share_at(1, CAPACITY / 8, CAPACITY) < 1);
    assert_true(share_at(1, CAPACITY / 12, CAPACITY) >= 1);
    assert_true(slice_ns(1, CAPACITY / 12, CAPACITY, TARGET_NS) > 0);
    assert_true(share_at(1, 0, 0) >= 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trigger_alone_keeps_up_with_steady_and_jittery_loads),
        cmocka_unit_test(the_trigger_alone_keeps_up_with_an_oscillating_load),
        cmocka_unit_test(a_step_surprises_the_trigger_once_at_most),
        cmocka_unit_test(the_pacer_absorbs_surges_that_the_trigger_cannot_foresee),
        cmocka_unit_test(the_pacer_saves_a_marker_that_is_outrun),
        cmocka_unit_test(a_light_load_hardly_pays_the_pacer),
        cmocka_unit_test(a_cycle_that_is_due_stays_due_as_the_heap_fills),
        cmocka_unit_test(slices_grow_with_the_lag_and_keep_the_target),
        cmocka_unit_test(credit_is_bounded_and_grows_only_with_unpaused_time),
        cmocka_unit_test(short_pauses_and_help_take_their_share_and_no_more),
        cmocka_unit_test(an_overload_slows_the_mutator_without_stopping_it),
        cmocka_unit_test(help_is_unrationed_before_the_headroom_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
