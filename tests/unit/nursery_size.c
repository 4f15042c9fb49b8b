/* A nursery's size follows what its collections cost, and it steps aside while they are futile. */
#include "policy/policy.h"
#include "support/unit_kit.h"

enum { COLLECTIONS = 200 };

/* Returns how much the last collection set aside. */
static size_t settle(lull_nursery_sizing *sizing, double survival, double ns_per_byte) {
    uint64_t random = test_seed();
    size_t aside = 0;
    for (int i = 0; i < COLLECTIONS; i++) {
        size_t bytes = lull_nursery_size(sizing),
               copied = (size_t)jittered(&random, survival * (double)bytes, 2);
        uint64_t ns = (uint64_t)jittered(&random, ns_per_byte * (double)copied, 2) + 1;
        aside = lull_nursery_learn(sizing, (lull_nursery_sample){bytes, copied, copied, ns});
    }
    return aside;
}

static void it_is_smaller_where_more_survives_or_copying_is_slower(void **state) {
    (void)state;
    lull_nursery_sizing cheap = {0}, crowded = {0}, slow = {0};
    assert_int_equal(settle(&cheap, 0.1, 1), 0);
    assert_int_equal(settle(&crowded, 0.4, 1), 0);
    assert_int_equal(settle(&slow, 0.1, 4), 0);
    assert_true(lull_nursery_size(&cheap) > 2 * lull_nursery_size(&crowded));
    assert_true(lull_nursery_size(&cheap) > 2 * lull_nursery_size(&slow));
    assert_true(lull_nursery_most_work(&cheap) > 2 * lull_nursery_most_work(&slow));
}

static void one_setback_is_forgiven_and_many_are_bounded(void **state) {
    (void)state;
    lull_nursery_sizing sizing = {0};
    assert_int_equal(lull_nursery_learn(&sizing, (lull_nursery_sample){LULL_MIB, LULL_MIB}), 0);
    assert_in_range(settle(&sizing, 0.95, 1), LULL_MIB, 16 * LULL_MIB);
    assert_int_equal(settle(&sizing, 0.1, 1), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_smaller_where_more_survives_or_copying_is_slower),
        cmocka_unit_test(one_setback_is_forgiven_and_many_are_bounded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
