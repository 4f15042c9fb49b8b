/* Seeded randomness. A test prints its seed; LULL_TEST_SEED=N replays it, or tries another. */
#ifndef LULL_TESTS_SEED_H
#define LULL_TESTS_SEED_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The state for lull_random. */
uint64_t test_seed(void);

/* From `low` to `high`, both included. */
uint64_t random_between(uint64_t *state, uint64_t low, uint64_t high);

#endif
