/* The padded mean of the promotion guarantee, and adaptive sizing. */
#include "policy/policy.h"
#include "support/unit_kit.h"

enum { TRIALS = 2000 };

static void a_steady_promotion_needs_no_padding(void **state) {
    (void)state;
    uint64_t random = test_seed();
    assert_int_equal(lull_padded(&(lull_padded_mean){0}), 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        lull_padded_mean padded = {0};
        size_t steady = random_between(&random, 1, LULL_MIB * LULL_KIB);
        for (uint64_t i = random_between(&random, 0, 10); i; i--)
            lull_padded_add(&padded, random_between(&random, 0, 4 * steady));
        for (int i = 0; i < 100; i++) lull_padded_add(&padded, steady);
        assert_in_range(lull_padded(&padded), steady - 1, steady + 1);
    }
}

static void the_padding_covers_most_of_a_varying_one(void **state) {
    (void)state;
    uint64_t random = test_seed();
    lull_padded_mean padded = {0};
    size_t covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t sample = random_between(&random, LULL_MIB, 3 * LULL_MIB);
        covered += sample <= lull_padded(&padded);
        lull_padded_add(&padded, sample);
        assert_in_range(lull_padded(&padded), LULL_MIB, 9 * LULL_MIB);
    }
    assert_in_range(covered, TRIALS * 85 / 100, TRIALS);
}

static void the_goals_are_pause_then_throughput_then_footprint(void **state) {
    (void)state;
    uint64_t random = test_seed();
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t ratio = random_between(&random, 1, 200),
                 pause = random_between(&random, 1000, 1000000);
        bool too_slow = lull_random(&random) % 2;
        lull_goals goals = {0};
        for (uint64_t i = random_between(&random, 1, 20); i; i--)
            lull_goals_learn(&goals, pause, pause * (1 + ratio) * (too_slow ? 98 : 102) / 100);
        size_t eden = random_between(&random, LULL_MIB, 100 * LULL_MIB);
        size_t for_pause = random_between(&random, 32 * LULL_KIB, 200 * LULL_MIB);
        size_t unbound = lull_eden_for_goals(&goals, eden, SIZE_MAX, ratio);
        if (too_slow)
            assert_in_range(unbound, eden + 1, 2 * eden);
        else
            assert_in_range(unbound, eden / 2, eden - 1);
        assert_int_equal(lull_eden_for_goals(&goals, eden, for_pause, ratio),
                         lull_min(unbound, for_pause));
    }
}

static void eden_never_shrinks_to_nothing(void **state) {
    (void)state;
    size_t eden = LULL_MIB;
    for (int i = 0; i < TRIALS; i++)
        eden = lull_eden_for_goals(&(lull_goals){1, 1e9}, eden, SIZE_MAX, 99);
    assert_int_equal(eden, 256 * LULL_KIB);
    assert_int_equal(lull_eden_for_goals(&(lull_goals){0}, eden, 0, 99), 32 * LULL_KIB);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_promotion_needs_no_padding),
        cmocka_unit_test(the_padding_covers_most_of_a_varying_one),
        cmocka_unit_test(the_goals_are_pause_then_throughput_then_footprint),
        cmocka_unit_test(eden_never_shrinks_to_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
