#include "seed.h"
#include <inttypes.h>
#include <lull/kit/base.h>
#include <stdlib.h>

uint64_t test_seed(void) {
    const char *text = getenv("LULL_TEST_SEED");
    uint64_t seed = text ? strtoull(text, NULL, 0) : 1;
    print_message("LULL_TEST_SEED=%" PRIu64 "\n", seed);
    return seed;
}

uint64_t random_between(uint64_t *state, uint64_t low, uint64_t high) {
    uint64_t choices = high - low + 1, bits = lull_random(state);
    return low + (choices ? bits % choices : bits);
}
