/* The tool's histogram, against sorted samples. */
#include "tool/measure/histogram.h"
#include "support/unit_kit.h"

static void quantiles_are_never_low_and_under_one_percent_high(void **state) {
    (void)state;
    enum { MAX_SAMPLES = 3000 };
    static const uint64_t quantiles[] = {1, 250000, P50, P99, P999, 1000000};
    uint64_t seed = test_seed(), samples[MAX_SAMPLES];
    for (unsigned round = 0; round < 100; round++) {
        histogram times = {0};
        size_t count = random_between(&seed, 1, round % 2 ? 10 : MAX_SAMPLES);
        for (size_t i = 0; i < count; i++) {
            samples[i] = random_magnitude(&seed);
            histogram_add(&times, samples[i]);
        }
        sort_numbers(samples, count);
        assert_int_equal(times.max, samples[count - 1]);
        for (size_t i = 0; i < LULL_COUNT_OF(quantiles); i++) {
            uint64_t exact = samples[(count * quantiles[i] - 1) / 1000000];
            uint64_t given = histogram_quantile(&times, quantiles[i]);
            assert_in_range(given, exact, times.max);
            assert_in_range(given - exact, 0, exact / 100);
        }
    }
}

static void a_quantile_turns_on_a_single_sample(void **state) {
    (void)state;
    histogram times = {0};
    assert_int_equal(histogram_quantile(&times, P99), 0);
    for (unsigned i = 0; i < 99; i++) histogram_add(&times, 10);
    histogram_add(&times, 123457);
    assert_int_equal(histogram_quantile(&times, P99), 10);
    histogram_add(&times, 123457);
    assert_int_equal(histogram_quantile(&times, P99), 123457);
    assert_int_equal(times.count, 101);
    assert_int_equal(times.total, 247904);
    histogram_add(&times, UINT64_MAX);
    assert_int_equal(histogram_quantile(&times, P999), UINT64_MAX);
}

static void merging_equals_adding_to_one(void **state) {
    (void)state;
    static histogram whole, parts[3], merged;
    uint64_t seed = test_seed();
    for (size_t i = 0; i < 3000; i++) {
        uint64_t ns = random_magnitude(&seed);
        histogram_add(&whole, ns);
        histogram_add(&parts[i % 3], ns);
    }
    for (size_t i = 0; i < 3; i++) histogram_merge(&merged, &parts[i]);
    assert_memory_equal(&merged, &whole, sizeof whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_are_never_low_and_under_one_percent_high),
        cmocka_unit_test(a_quantile_turns_on_a_single_sample),
        cmocka_unit_test(merging_equals_adding_to_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
