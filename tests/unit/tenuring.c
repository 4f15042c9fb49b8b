/* The age of promotion, against a simulated survivor space. */
#include "policy/policy.h"
#include "support/unit_kit.h"

enum { BUDGET = 1000000, MAX_AGE = 6, COLLECTIONS = 1000 };

typedef struct nursery {
    lull_tenuring tenuring;
    lull_survival_sample last;
    size_t promoted, copied_again;
} nursery;

/* Each time, `intake` bytes outlive eden, and so does `percent` of what survived before. */
static void collect(nursery *young, unsigned times, size_t intake, size_t percent) {
    while (times--) {
        lull_survival_sample sample = {0};
        for (unsigned age = 0; age <= MAX_AGE; age++) {
            size_t before = young->last.bytes_by_age[age],
                   alive = age ? before * percent / 100 : intake;
            sample.survivors_before += before;
            if (age) sample.survived_again += alive;
            if (age >= young->tenuring.age)
                young->promoted += alive;
            else
                sample.bytes_by_age[age + 1] = alive;
        }
        young->copied_again += sample.survived_again;
        young->last = sample;
        lull_tenuring_update(&young->tenuring, &sample, BUDGET, MAX_AGE);
        assert_in_range(young->tenuring.age, 0, MAX_AGE);
    }
}

static void objects_that_die_soon_are_not_promoted(void **state) {
    (void)state;
    nursery young = {0};
    collect(&young, COLLECTIONS, BUDGET / 10, 30);
    assert_in_range(young.promoted, 0, BUDGET / 10 * COLLECTIONS / 100);
}

static void objects_that_never_die_are_seldom_copied_twice(void **state) {
    (void)state;
    nursery young = {0};
    collect(&young, COLLECTIONS, BUDGET / 2, 100);
    assert_in_range(young.copied_again, 0, BUDGET / 2 * COLLECTIONS / 4);
}

static void a_few_lasting_objects_do_not_stop_ageing(void **state) {
    (void)state;
    nursery young = {0};
    for (unsigned i = 0; i < COLLECTIONS; i++) {
        collect(&young, 1, BUDGET / 1000, 100);
        assert_int_equal(young.tenuring.age, MAX_AGE);
    }
}

static void ageing_resumes_when_objects_start_dying_again(void **state) {
    (void)state;
    nursery young = {0};
    for (unsigned swing = 0; swing < 4; swing++) {
        collect(&young, 100, BUDGET / 2, 100);
        collect(&young, 200, BUDGET / 10, 10);
        assert_int_equal(young.tenuring.age, MAX_AGE);
    }
}

static void a_fuller_survivor_space_never_promotes_later(void **state) {
    (void)state;
    uint64_t seed = test_seed();
    for (unsigned round = 0; round < 200; round++) {
        unsigned max_age = round % (LULL_MAX_AGE + 1);
        lull_tenuring tenuring = {max_age};
        lull_survival_sample sample = {0};
        for (unsigned step = 0; step < 50; step++) {
            unsigned before = tenuring.age;
            sample.bytes_by_age[random_between(&seed, 1, LULL_MAX_AGE)] += BUDGET / 10;
            lull_tenuring_update(&tenuring, &sample, BUDGET, max_age);
            assert_in_range(tenuring.age, 0, before);
        }
        assert_in_range(tenuring.age, 0, LULL_MAX_AGE - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_that_die_soon_are_not_promoted),
        cmocka_unit_test(objects_that_never_die_are_seldom_copied_twice),
        cmocka_unit_test(a_few_lasting_objects_do_not_stop_ageing),
        cmocka_unit_test(ageing_resumes_when_objects_start_dying_again),
        cmocka_unit_test(a_fuller_survivor_space_never_promotes_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
