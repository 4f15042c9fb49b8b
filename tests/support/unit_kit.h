/* For testing one part of the kit by itself. */
#ifndef LULL_TESTS_UNIT_KIT_H
#define LULL_TESTS_UNIT_KIT_H

#include "seed.h"
#include <lull/kit/heap.h>

/* It sets nothing up and never runs, so the test alone touches the heap. */
extern const lull_collector idle_collector;

/* Fails the test if the heap cannot be created. */
lull_heap *idle_heap(const char *options);

/* A cmocka test whose `*state` is an idle heap with these options. */
#define IDLE_HEAP_TEST(test, options)                                                              \
    cmocka_unit_test_prestate_setup_teardown(test, idle_heap_set_up, idle_heap_tear_down,          \
                                             (void *)(options))
int idle_heap_set_up(void **state);
int idle_heap_tear_down(void **state);

/* Runs `body` on `count` threads at once and waits for them. cmocka's assertions belong to the
 * main thread, so `body` records what it sees instead. */
enum { MAX_RACERS = 8 };
void race(unsigned count, void (*body)(void *context, unsigned racer), void *context);

/* Each of `count` tallies is exactly 1. */
void assert_each_once(const unsigned *tallies, size_t count);

void assert_invalid(const lull_error *error, const char *part_of_message);

/* Of any magnitude, where an even draw would nearly always be huge. */
uint64_t random_magnitude(uint64_t *state);

/* `value`, off by up to `percent` either way. */
double jittered(uint64_t *state, double value, unsigned percent);

void sort_numbers(uint64_t *numbers, size_t count);

#endif
