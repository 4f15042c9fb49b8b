#ifndef LULL_TESTS_CLOCK_H
#define LULL_TESTS_CLOCK_H

#include <lull/kit/scheduler.h>

/* A scheduler that leaves threads alone, and on whose clock each reading takes a microsecond. */
extern const lull_scheduler simulated_clock;
extern uint64_t simulated_ns;

#endif
