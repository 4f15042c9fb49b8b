/* The series and the pause predictor, against simulated evacuations. */
#include "policy/policy.h"
#include "support/unit_kit.h"

static void a_series_gives_the_ninth_decile_of_its_recent_samples(void **state) {
    (void)state;
    enum { SAMPLES = 3000 };
    uint64_t seed = test_seed(), history[SAMPLES], window[LULL_SERIES_SAMPLES];
    lull_series series = {0};
    assert_int_equal(lull_series_high(&series, 77), 77);
    for (size_t n = 0; n < SAMPLES; n++) {
        history[n] = random_between(&seed, 0, n / 200 % 2 ? 3 : 1000000); /* Spells of ties. */
        lull_series_add(&series, (double)history[n]);
        size_t held = lull_min(n + 1, LULL_SERIES_SAMPLES);
        for (size_t i = 0; i < held; i++) window[i] = history[n - i];
        sort_numbers(window, held);
        assert_int_equal(lull_series_high(&series, 77), window[held * 9 / 10]);
    }
}

enum { PAUSES = 2000, TARGET_NS = 2000000, FIXED_NS = 50000 };

typedef struct phase {
    double ns_per_byte, survival;
} phase;

/* Changes from one phase to the other every `period` pauses. */
typedef struct load {
    phase phases[2];
    unsigned period, jitter_percent;
} load;

typedef struct outcome {
    lull_predictor predictor;
    unsigned misses, underestimates;
    uint64_t mean_ns;
} outcome;

static outcome simulate(load given) {
    outcome result = {0};
    lull_predictor *predictor = &result.predictor;
    uint64_t seed = test_seed(), total_ns = 0;
    for (unsigned pause = 0; pause < PAUSES; pause++) {
        phase now = given.phases[given.period ? pause / given.period % 2 : 0];
        size_t eden = lull_eden_for_work(predictor, lull_work_budget(predictor, TARGET_NS, false));
        double work = (double)eden * now.survival;
        lull_evacuation_sample sample = {
            eden, (size_t)work,
            .copy_ns = (uint64_t)jittered(&seed, work * now.ns_per_byte, given.jitter_percent),
            .fixed_ns = (uint64_t)jittered(&seed, FIXED_NS, given.jitter_percent)};
        uint64_t ns = sample.copy_ns + sample.fixed_ns;
        uint64_t predicted =
            lull_predict_pause_ns(predictor, lull_predict_eden_work(predictor, eden), false);
        result.misses += ns > TARGET_NS;
        result.underestimates += ns > predicted + predicted / 5;
        total_ns += ns;
        lull_predictor_learn(predictor, &sample);
    }
    result.mean_ns = total_ns / PAUSES;
    return result;
}

/* The lower bound is there because tiny pauses would keep any target. */
static void assert_keeps_the_target(load given, unsigned allowed_misses) {
    outcome result = simulate(given);
    assert_in_range(result.misses, 0, allowed_misses);
    assert_in_range(result.mean_ns, TARGET_NS / 20, TARGET_NS);
    assert_in_range(result.underestimates, 0, PAUSES / 10);
}

static void a_steady_load_never_misses(void **state) {
    (void)state;
    assert_keeps_the_target((load){{{0.3, 0.9}}}, 0);
    assert_keeps_the_target((load){{{1.5, 0.2}}}, 0);
}

static void a_jittery_load_keeps_the_target(void **state) {
    (void)state;
    assert_keeps_the_target((load){{{1, 0.8}}, .jitter_percent = 80}, PAUSES / 100);
}

static void a_step_in_cost_is_learnt_within_a_few_pauses(void **state) {
    (void)state;
    assert_keeps_the_target((load){{{0.5, 0.8}, {4, 0.8}}, PAUSES / 2, 10}, 8);
}

static void a_jump_in_survival_is_absorbed(void **state) {
    (void)state;
    assert_keeps_the_target((load){{{1, 0.1}, {1, 1}}, 200, 10}, PAUSES / 100);
    outcome quiet = simulate((load){{{1, 0.1}}});
    assert_in_range(lull_eden_for_work(&quiet.predictor, LULL_MIB), LULL_MIB, 2 * LULL_MIB);
}

static void an_oscillating_load_is_planned_for_its_bad_half(void **state) {
    (void)state;
    for (unsigned period = 1; period <= 16; period *= 4)
        assert_keeps_the_target((load){{{0.5, 0.1}, {2, 0.9}}, period, 20}, PAUSES / 100);
}

static void the_budget_recovers_after_a_slow_spell(void **state) {
    (void)state;
    outcome recovered = simulate((load){{{4, 0.8}, {0.5, 0.8}}, PAUSES - 200});
    outcome steady = simulate((load){{{0.5, 0.8}}});
    size_t budget = lull_work_budget(&steady.predictor, TARGET_NS, false);
    assert_in_range(lull_work_budget(&recovered.predictor, TARGET_NS, false), budget * 9 / 10,
                    budget * 11 / 10);
}

static void a_longer_target_buys_more_work_that_still_fits(void **state) {
    (void)state;
    outcome learnt = simulate((load){{{1, 0.8}}, .jitter_percent = 20});
    size_t before = 0;
    for (uint64_t target = FIXED_NS / 2; target < 1000 * LULL_MILLISECOND; target *= 2) {
        size_t budget = lull_work_budget(&learnt.predictor, target, false);
        assert_true(budget > before);
        if (target > 2 * FIXED_NS)
            assert_true(lull_predict_pause_ns(&learnt.predictor, budget, false) <= target);
        before = budget;
    }
}

static void idle_and_mixed_pauses_leave_the_young_cost_alone(void **state) {
    (void)state;
    lull_predictor predictor = simulate((load){{{1, 0.8}}}).predictor;
    uint64_t young_ns = lull_predict_work_ns(&predictor, LULL_MIB, false);
    for (unsigned pause = 0; pause < 100; pause++) {
        lull_predictor_learn(&predictor, &(lull_evacuation_sample){LULL_MIB, 64, .copy_ns = 100});
        lull_predictor_learn(&predictor,
                             &(lull_evacuation_sample){.old_work = LULL_MIB, .copy_ns = 10000000});
    }
    assert_int_equal(lull_predict_work_ns(&predictor, LULL_MIB, false), young_ns);
    assert_in_range(lull_predict_work_ns(&predictor, LULL_MIB, true), 9000000, 12000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_gives_the_ninth_decile_of_its_recent_samples),
        cmocka_unit_test(a_steady_load_never_misses),
        cmocka_unit_test(a_jittery_load_keeps_the_target),
        cmocka_unit_test(a_step_in_cost_is_learnt_within_a_few_pauses),
        cmocka_unit_test(a_jump_in_survival_is_absorbed),
        cmocka_unit_test(an_oscillating_load_is_planned_for_its_bad_half),
        cmocka_unit_test(the_budget_recovers_after_a_slow_spell),
        cmocka_unit_test(a_longer_target_buys_more_work_that_still_fits),
        cmocka_unit_test(idle_and_mixed_pauses_leave_the_young_cost_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
