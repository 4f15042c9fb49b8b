/* The monotonic clock, which OCaml's libraries lack. OCaml calls it with untagged integers. */
#include <stdint.h>
#include <time.h>

intptr_t service_monotonic_ns(intptr_t unit);

intptr_t service_monotonic_ns(intptr_t unit) {
    (void)unit;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}
