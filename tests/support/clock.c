#include "clock.h"
#include <sched.h>

uint64_t simulated_ns;

static uint64_t tick(void) { return LULL_ADD(simulated_ns, LULL_MICROSECOND); }
static void stay(const char *point) { (void)point; }

static int spawn_unscheduled(pthread_t *handle, void *(*main)(void *), void *argument) {
    return pthread_create(handle, NULL, main, argument);
}

static void wait_briefly(const uint32_t *word, uint32_t value) {
    (void)word, (void)value, sched_yield();
}
static void give_way(uint64_t ns) { (void)ns, sched_yield(); }

static void *anywhere(size_t bytes) {
    (void)bytes;
    return NULL;
}

const lull_scheduler simulated_clock = {stay, give_way,          wait_briefly,
                                        tick, spawn_unscheduled, anywhere};
