/* If the old generation grows by g bytes a second and a marking covers s, then E bytes of headroom
 * over L live ones cost L·g / (s·E) of the time. Weighing that against memory gives
 * E = sqrt(W·L·g / s). */
#include "policy/policy.h"
#include <math.h>

/* W: this much memory is worth as much as all of the time. */
#define BYTES_WORTH_ALL_TIME (4096.0 * LULL_MIB)
#define KEPT_SHARE 0.5
#define LEAST_HEADROOM_SHARE 0.25

static void decay(double *sum, double sample) { *sum = *sum * KEPT_SHARE + sample; }

void lull_balance_learn(lull_balance *balance, lull_marking_sample sample) {
    decay(&balance->grown_bytes, (double)sample.grown_bytes);
    decay(&balance->elapsed_ns, (double)sample.elapsed_ns);
    decay(&balance->marked_bytes, (double)sample.live_bytes);
    decay(&balance->marking_ns, (double)sample.marking_ns);
    balance->live_bytes = sample.live_bytes;
}

size_t lull_balanced_headroom(const lull_balance *balance) {
    double live = (double)balance->live_bytes;
    double growth = balance->grown_bytes / (balance->elapsed_ns + 1);
    double speed = (balance->marked_bytes + 1) / (balance->marking_ns + 1);
    double headroom = sqrt(BYTES_WORTH_ALL_TIME * live * growth / speed);
    headroom =
        fmin(fmax(headroom, LEAST_HEADROOM_SHARE * live), live * balance->most_percent / 100);
    return lull_max((size_t)headroom + balance->spare_bytes, LULL_LEAST_HEADROOM);
}
