/* If the old generation grows by g bytes a second and a marking covers s, then E bytes of headroom
 * over L live ones cost L·g / (s·E) of the time. Weighing that against memory gives
 * E = sqrt(L·g / (c·s)). */
#include <lull/kit/policy.h>
#include <math.h>

/* 1/c: this much memory is worth as much as all of the time. */
#define BYTES_WORTH_ALL_TIME (1024.0 * LULL_MIB)
#define KEPT_SHARE 0.5
/* The headroom's bounds, as shares of what is live. */
#define LEAST_HEADROOM 0.25
#define MOST_HEADROOM 1.0

void lull_balance_learn(lull_balance *balance, lull_balance sample) {
    *balance = (lull_balance){balance->grown_bytes * KEPT_SHARE + sample.grown_bytes,
                              balance->elapsed_ns * KEPT_SHARE + sample.elapsed_ns,
                              balance->marked_bytes * KEPT_SHARE + sample.marked_bytes,
                              balance->marking_ns * KEPT_SHARE + sample.marking_ns};
}

size_t lull_balanced_heap(const lull_balance *balance, size_t live_bytes) {
    double live = (double)live_bytes;
    double growth = balance->grown_bytes / (balance->elapsed_ns + 1);
    double speed = (balance->marked_bytes + 1) / (balance->marking_ns + 1);
    double headroom = sqrt(BYTES_WORTH_ALL_TIME * live * growth / speed);
    headroom = fmax(fmin(headroom, MOST_HEADROOM * live), LEAST_HEADROOM * live);
    return live_bytes + (size_t)headroom + LULL_SMALLEST_BALANCED_HEAP;
}
