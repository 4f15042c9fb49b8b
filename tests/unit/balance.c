/* The headroom of a heap that sizes itself, on simulated programs. */
#include "support/unit_kit.h"
#include <lull/kit/policy.h>

enum { TRIALS = 500, MARKINGS = 12 };

typedef struct program {
    size_t live_bytes;
    unsigned surviving_percent; /* Of what is promoted. */
    uint64_t grown_per_ms, marked_per_ms;
} program;

static size_t settled_headroom(program *self, lull_balance balance) {
    balance.live_bytes = self->live_bytes;
    for (int marking = 0; marking < MARKINGS; marking++) {
        size_t grown = lull_balanced_headroom(&balance);
        self->live_bytes += grown / 100 * self->surviving_percent;
        lull_balance_learn(
            &balance, (lull_marking_sample){
                          grown, self->live_bytes, grown * LULL_MILLISECOND / self->grown_per_ms,
                          self->live_bytes * LULL_MILLISECOND / self->marked_per_ms});
    }
    return lull_balanced_headroom(&balance);
}

static program any_program(uint64_t *random) {
    return (program){random_between(random, 0, 4096 * LULL_MIB), 0,
                     random_between(random, LULL_KIB, 2 * LULL_MIB),
                     random_between(random, 200 * LULL_KIB, 4 * LULL_MIB)};
}

static void garbage_stays_within_its_share(void **state) {
    (void)state;
    uint64_t random = test_seed();
    for (int trial = 0; trial < TRIALS; trial++) {
        program steady = any_program(&random);
        lull_balance allowed = {random_between(&random, 0, 64 * LULL_MIB),
                                (unsigned)random_between(&random, 0, 200)};
        size_t most =
            steady.live_bytes / 100 * (allowed.usual_percent + 1) + allowed.least_headroom;
        assert_in_range(settled_headroom(&steady, allowed),
                        lull_max(allowed.least_headroom, LULL_LEAST_HEADROOM),
                        lull_max(most, LULL_LEAST_HEADROOM));
    }
}

static void four_times_the_growth_earns_twice_the_headroom(void **state) {
    (void)state;
    lull_balance unbounded = {.usual_percent = 10000};
    program slow = {1024 * LULL_MIB, 0, 100 * LULL_KIB, LULL_MIB}, fast = slow;
    fast.grown_per_ms *= 4;
    size_t twice = 2 * settled_headroom(&slow, unbounded);
    assert_in_range(settled_headroom(&fast, unbounded), twice / 100 * 97, twice / 100 * 103);
}

static void a_program_that_only_builds_is_marked_less_often(void **state) {
    (void)state;
    program building = {0, 100, LULL_MIB, LULL_MIB};
    size_t while_building = settled_headroom(&building, (lull_balance)LULL_USUAL_BALANCE);
    program churning = building;
    churning.surviving_percent = 0;
    assert_true(while_building > settled_headroom(&churning, (lull_balance)LULL_USUAL_BALANCE));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(garbage_stays_within_its_share),
        cmocka_unit_test(four_times_the_growth_earns_twice_the_headroom),
        cmocka_unit_test(a_program_that_only_builds_is_marked_less_often),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
