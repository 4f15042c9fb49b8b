/* When a concurrent cycle starts, and when mutators must help it. */
#include <lull/kit/policy.h>
#include <math.h>

/* A cycle starts with room for this many times the growth that is expected while it runs... */
#define SAFETY_FACTOR 1.5
/* ...and with at least this share of the old generation, against a surge. */
#define MIN_HEADROOM_SHARE 0.08

/* A cycle is on schedule while it has used no more of its headroom than GRACE, plus what its
 * progress has earned. Help is rationed until it has used CRITICAL: to COLLECTORS_SHARE while what
 * is left covers what the remaining progress would earn, and ever less strictly below that. */
#define GRACE 0.15
#define EARNED 0.65
#define CRITICAL 0.9
#define COLLECTORS_SHARE 0.42
#define MOST_CREDIT_NS 500000.0

#define USUAL_SLICE_NS (100 * LULL_MICROSECOND)

void lull_trigger_learn_growth(lull_trigger *trigger, size_t bytes, uint64_t ns) {
    lull_series_add(&trigger->growth_per_ns, (double)bytes / (double)(ns + 1));
}

void lull_trigger_learn_cycle(lull_trigger *trigger, size_t used_at_start, uint64_t ns) {
    /* A cycle in a nearly empty heap is all fixed costs, which do not grow with it. */
    lull_series_add(&trigger->cycle_ns_per_byte,
                    (double)ns / (double)lull_max(used_at_start, LULL_MIB));
}

bool lull_trigger_due(const lull_trigger *trigger, lull_occupancy occupancy) {
    double capacity = (double)(occupancy.used + occupancy.headroom);
    double duration = lull_series_high(&trigger->cycle_ns_per_byte, 0) * (double)occupancy.used;
    double growth = lull_series_high(&trigger->growth_per_ns, 0) * duration;
    double needed = trigger->cycle_ns_per_byte.added ? SAFETY_FACTOR * growth : capacity / 2;
    /* Starting with more free than half of what is there to gain only adds cycles. */
    needed = fmax(fmin(needed, capacity / 2), MIN_HEADROOM_SHARE * capacity);
    return (double)occupancy.headroom <= needed + (double)occupancy.next_growth;
}

static double used_share(size_t headroom, size_t headroom_at_start) {
    return 1 - (double)headroom / (double)(headroom_at_start + 1);
}

bool lull_pacer_is_critical(size_t headroom, size_t headroom_at_start) {
    return used_share(headroom, headroom_at_start) > CRITICAL;
}

/* Steeply, so that a cycle that needs more than its share gets it early, and not all at its end. */
double lull_pacer_share(double progress, size_t headroom, size_t headroom_at_start) {
    double left = fmax(CRITICAL - used_share(headroom, headroom_at_start), 0);
    double plenty = EARNED * (1 - progress), supply = left < plenty ? left / plenty : 1;
    return 1 - (1 - COLLECTORS_SHARE) * pow(supply, 6);
}

int64_t lull_pacer_credit_ns(int64_t credit_ns, double share, uint64_t elapsed_ns,
                             uint64_t paused_ns) {
    double credit = (double)credit_ns + share * (double)elapsed_ns - (double)paused_ns;
    return (int64_t)fmin(fmax(credit, -MOST_CREDIT_NS), MOST_CREDIT_NS);
}

uint64_t lull_pacer_slice_ns(double progress, size_t headroom, size_t headroom_at_start,
                             uint64_t target_ns) {
    double used = used_share(headroom, headroom_at_start);
    if (used <= GRACE + EARNED * progress) return 0;
    return used > CRITICAL ? target_ns / 4 : lull_min(USUAL_SLICE_NS, target_ns / 16);
}
