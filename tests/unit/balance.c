/* The headroom of a heap that sizes itself, on simulated programs. */
#include "policy/policy.h"
#include "support/unit_kit.h"

enum { TRIALS = 500, MARKINGS = 12 };

typedef struct program {
    size_t live_bytes;
    uint64_t grown_per_ms, marked_per_ms;
} program;

static size_t settled_headroom(const program *self, lull_balance balance) {
    balance.live_bytes = self->live_bytes;
    for (int marking = 0; marking < MARKINGS; marking++) {
        size_t grown = lull_balanced_headroom(&balance);
        lull_balance_learn(
            &balance, (lull_marking_sample){
                          grown, self->live_bytes, grown * LULL_MILLISECOND / self->grown_per_ms,
                          self->live_bytes * LULL_MILLISECOND / self->marked_per_ms});
    }
    return lull_balanced_headroom(&balance);
}

static program any_program(uint64_t *random) {
    return (program){random_between(random, 0, 4096 * LULL_MIB),
                     random_between(random, LULL_KIB, 2 * LULL_MIB),
                     random_between(random, 200 * LULL_KIB, 4 * LULL_MIB)};
}

static void the_headroom_stays_within_its_bounds(void **state) {
    (void)state;
    uint64_t random = test_seed();
    for (int trial = 0; trial < TRIALS; trial++) {
        program steady = any_program(&random);
        lull_balance allowed = {random_between(&random, 0, 64 * LULL_MIB),
                                (unsigned)random_between(&random, 0, 200)};
        size_t most = steady.live_bytes / 100 * (allowed.most_percent + 1) + allowed.spare_bytes;
        assert_in_range(settled_headroom(&steady, allowed),
                        lull_max(allowed.spare_bytes, LULL_LEAST_HEADROOM),
                        lull_max(most, LULL_LEAST_HEADROOM));
    }
}

static void four_times_the_growth_earns_twice_the_headroom(void **state) {
    (void)state;
    lull_balance unbounded = {.most_percent = 10000};
    program slow = {1024 * LULL_MIB, 100 * LULL_KIB, LULL_MIB}, fast = slow;
    fast.grown_per_ms *= 4;
    size_t twice = 2 * settled_headroom(&slow, unbounded);
    assert_in_range(settled_headroom(&fast, unbounded), twice / 100 * 97, twice / 100 * 103);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_headroom_stays_within_its_bounds),
        cmocka_unit_test(four_times_the_growth_earns_twice_the_headroom),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
