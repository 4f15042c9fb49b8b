/* If the old generation grows by g bytes a second and a marking covers s, then E bytes of headroom
 * over L live ones cost L·g / (s·E) of the time. Only the share d of that growth which dies is
 * wasted memory. Weighing the two gives E = sqrt(W·L·g / (s·d)). */
#include <lull/kit/policy.h>
#include <math.h>
#include <stdlib.h>
static double knob(const char *n, double d) { return getenv(n) ? atof(getenv(n)) : d; }

/* W: this much memory is worth as much as all of the time. */
#define BYTES_WORTH_ALL_TIME (knob("W", 4096.0) * LULL_MIB)
#define KEPT_SHARE 0.5
/* A program that has been building may start to churn at any time. */
#define LEAST_DYING_SHARE knob("D", 0.5)
#define LEAST_HEADROOM_SHARE 0.25

static void decay(double *sum, double sample) { *sum = *sum * KEPT_SHARE + sample; }

void lull_balance_learn(lull_balance *balance, lull_marking_sample sample) {
    decay(&balance->grown_bytes, (double)sample.grown_bytes);
    decay(&balance->died_bytes,
          (double)lull_minus(balance->live_bytes + sample.grown_bytes, sample.live_bytes));
    decay(&balance->elapsed_ns, (double)sample.elapsed_ns);
    decay(&balance->marked_bytes, (double)sample.live_bytes);
    decay(&balance->marking_ns, (double)sample.marking_ns);
    balance->live_bytes = sample.live_bytes;
}

size_t lull_balanced_headroom(const lull_balance *balance) {
    double live = (double)balance->live_bytes;
    double growth = balance->grown_bytes / (balance->elapsed_ns + 1);
    double speed = (balance->marked_bytes + 1) / (balance->marking_ns + 1);
    double dying =
        fmin(fmax(balance->died_bytes / (balance->grown_bytes + 1), LEAST_DYING_SHARE), 1);
    double headroom = sqrt(BYTES_WORTH_ALL_TIME * live * growth / (speed * dying));
    double most = live * balance->usual_percent / 100 / dying * knob("P", 1);
    headroom = fmin(fmax(headroom, LEAST_HEADROOM_SHARE * live), most);
    return lull_max((size_t)headroom + balance->least_headroom, (size_t)(knob("M", 6) * LULL_MIB));
}
