#include "platform/platform.h"
#include <lull/kit/scheduler.h>
#include <time.h>

static uint64_t read_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t lull_now_ns(void) {
    return LULL_UNLIKELY(lull_thread_scheduler) ? lull_thread_scheduler->now_ns()
                                                : read_ns(CLOCK_MONOTONIC);
}

uint64_t lull_thread_cpu_ns(void) { return read_ns(CLOCK_THREAD_CPUTIME_ID); }
