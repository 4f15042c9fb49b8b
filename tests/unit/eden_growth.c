/* Eden grows past the cache only for loads whose objects die as they age. */
#include "policy/policy.h"
#include "support/unit_kit.h"
#include <math.h>

enum { COLLECTIONS = 2000 };

/* `immortal` of the objects live on, and the rest for an exponential time with this mean. */
static size_t settle(lull_eden_growth *growth, double immortal, double mean_life_bytes) {
    uint64_t random = test_seed();
    for (int i = 0; i < COLLECTIONS; i++) {
        double half = (double)lull_eden_growth_limit(growth, 1) / 2,
               decay = exp(-half / mean_life_bytes);
        double newer = (1 - immortal) * mean_life_bytes * (1 - decay);
        lull_eden_growth_learn(growth, (size_t)(2 * half),
                               (size_t)jittered(&random, immortal * half + newer * decay, 2),
                               (size_t)jittered(&random, immortal * half + newer, 2));
    }
    return lull_eden_growth_limit(growth, 1);
}

static void it_stays_small_when_age_makes_no_difference(void **state) {
    (void)state;
    size_t smallest = lull_eden_growth_limit(&(lull_eden_growth){0}, 1);
    assert_int_equal(settle(&(lull_eden_growth){0}, 1, 1000), smallest);
    assert_int_equal(settle(&(lull_eden_growth){0}, 0.2, 1000), smallest);
}

static void it_follows_the_objects_lifetime_up_and_down(void **state) {
    (void)state;
    lull_eden_growth growth = {0};
    size_t smallest = lull_eden_growth_limit(&growth, 1);
    assert_true(settle(&growth, 0, (double)smallest) >= 8 * smallest);
    assert_int_equal(settle(&growth, 0.5, 1000), smallest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_stays_small_when_age_makes_no_difference),
        cmocka_unit_test(it_follows_the_objects_lifetime_up_and_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
