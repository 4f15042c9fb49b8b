/* When mutators must help a concurrent cycle, and for how long. */
#include "policy/policy.h"
#include <math.h>

/* A cycle is on schedule while it has used no more of its headroom than GRACE, plus what its
 * progress has earned. Help is rationed until it has used CRITICAL: to COLLECTORS_SHARE while what
 * is left covers what the remaining progress would earn, and ever less strictly below that. */
#define GRACE 0.15
#define EARNED 0.65
#define CRITICAL 0.9
#define COLLECTORS_SHARE 0.42

#define USUAL_SLICE_NS (100 * LULL_MICROSECOND)

/* Steeply, so that a cycle that needs more than its share gets it early, and not all at its end. */
static double share_of_time(double progress, double used) {
    double left = CRITICAL - used, plenty = EARNED * (1 - progress);
    return 1 - (1 - COLLECTORS_SHARE) * pow(left < plenty ? left / plenty : 1, 6);
}

static lull_pace pace(void *state, const lull_pacer_input *now) {
    (void)state;
    double used = 1 - (double)now->headroom / (double)(now->headroom_at_start + 1);
    if (used <= GRACE + EARNED * now->progress) return (lull_pace){0, COLLECTORS_SHARE};
    if (used > CRITICAL) return (lull_pace){now->target_ns / 4, 1};
    return (lull_pace){lull_min(USUAL_SLICE_NS, now->target_ns / 16),
                       share_of_time(now->progress, used)};
}

const lull_policy lull_built_in_pacer = {LULL_POLICY_VERSION, .name = "built-in", .pace = pace};

int64_t lull_pacer_credit_ns(int64_t credit_ns, double share, uint64_t elapsed_ns,
                             uint64_t paused_ns) {
    double credit = (double)credit_ns + share * (double)elapsed_ns - (double)paused_ns;
    return (int64_t)fmin(fmax(credit, -(double)LULL_MOST_CREDIT_NS), LULL_MOST_CREDIT_NS);
}
