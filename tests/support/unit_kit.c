#include "unit_kit.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool start_nothing(lull_heap *heap, lull_error *error) {
    (void)heap, (void)error;
    return true;
}

static lull_span refill_nothing(lull_heap *heap, size_t min_bytes, size_t max_bytes) {
    (void)heap, (void)min_bytes, (void)max_bytes;
    return (lull_span){0};
}

static void collect_nothing(lull_pause *pause, lull_collection collection) {
    (void)pause, (void)collection;
}

const lull_collector idle_collector = {
    LULL_THIS_VERSION,         .name = "idle",
    .summary = "Does nothing", .reclaims_within = LULL_NEVER_RECLAIMS,
    .start = start_nothing,    .refill = refill_nothing,
    .collect = collect_nothing};

lull_heap *idle_heap(const char *options) {
    lull_error error;
    lull_heap *heap = lull_heap_create(&idle_collector, options, &error);
    if (!heap) fail_msg("%s", error.message);
    return heap;
}

int idle_heap_set_up(void **state) {
    *state = idle_heap(*state);
    return 0;
}

int idle_heap_tear_down(void **state) { return lull_heap_destroy(*state, NULL) ? 0 : -1; }

typedef struct racer {
    pthread_t thread;
    pthread_barrier_t *start;
    void (*body)(void *context, unsigned racer);
    void *context;
    unsigned number;
} racer;

static void *racer_main(void *argument) {
    const racer *self = argument;
    pthread_barrier_wait(self->start);
    self->body(self->context, self->number);
    return NULL;
}

void race(unsigned count, void (*body)(void *context, unsigned racer), void *context) {
    racer racers[MAX_RACERS];
    pthread_barrier_t start;
    assert_in_range(count, 1, MAX_RACERS);
    assert_int_equal(pthread_barrier_init(&start, NULL, count), 0);
    for (unsigned i = 0; i < count; i++) {
        racers[i] = (racer){.start = &start, .body = body, .context = context, .number = i};
        assert_int_equal(pthread_create(&racers[i].thread, NULL, racer_main, &racers[i]), 0);
    }
    for (unsigned i = 0; i < count; i++) pthread_join(racers[i].thread, NULL);
    pthread_barrier_destroy(&start);
}

void assert_each_once(const unsigned *tallies, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tallies[i] != 1) fail_msg("item %zu was seen %u times", i, tallies[i]);
}

void assert_invalid(const lull_error *error, const char *part_of_message) {
    if (!strstr(error->message, part_of_message))
        fail_msg("\"%s\" does not say \"%s\"", error->message, part_of_message);
    assert_int_equal(error->status, LULL_INVALID);
}

uint64_t random_magnitude(uint64_t *state) {
    uint64_t shift = random_between(state, 0, 63);
    return lull_random(state) >> shift;
}

double jittered(uint64_t *state, double value, unsigned percent) {
    return value * (double)random_between(state, 100 - percent, 100 + percent) / 100;
}

static int compare_numbers(const void *a, const void *b) {
    const uint64_t *first = a, *second = b;
    return *first < *second ? -1 : *first > *second;
}

void sort_numbers(uint64_t *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, compare_numbers);
}
